import os

# Processes that compile different kernels at once would overwrite each other's entries in Numba's cache index.
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    os.environ["NUMBA_CACHE_DIR"] = os.path.join(os.path.dirname(__file__), ".pytest_cache", f"numba-{worker}")


def pytest_configure(config):
    """The other tests expect the CPU's exact results, so a GPU is seen only by `pytest -m cuda`."""
    if "cuda" not in config.option.markexpr:
        os.environ["CUDA_VISIBLE_DEVICES"] = ""

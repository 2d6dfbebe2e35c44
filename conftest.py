import os

# Processes that compile different kernels at once would overwrite each other's entries in Numba's cache index.
if worker := os.environ.get("PYTEST_XDIST_WORKER"):
    os.environ["NUMBA_CACHE_DIR"] = os.path.join(os.path.dirname(__file__), ".pytest_cache", f"numba-{worker}")

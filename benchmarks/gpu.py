"""All that needs a GPU, in under 8 minutes. A part that fails, or lacks a package, does not stop the others."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from benchmarks.interfaces.inputs import write_inputs
from benchmarks.interfaces.workers import ROOT, environment
from benchmarks.measuring import DEVICE, save

_KEPT_LINES = 30
_WORKS = ("command: train, 10 steps", "python: summarize, 1,000 functions")


def run(module: str, *arguments: str, limit: int, folder: Path = ROOT, lines: tuple[str, ...] = ()) -> dict[str, Any]:
    """Run a module for at most `limit` seconds with `lines` as its input, and keep the end of its output."""
    command = [sys.executable, "-m", module, *arguments]
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+", encoding="utf-8") as output:
        try:
            status: int | str = subprocess.run(
                command, cwd=folder, env=environment(ROOT), input="\n".join(lines), text=True, timeout=limit,
                stdout=output, stderr=subprocess.STDOUT,
            ).returncode  # fmt: skip
        except subprocess.TimeoutExpired:
            status = "out of time"
        output.seek(0)
        ending = output.read().splitlines()[-_KEPT_LINES:]
    return {"status": status, "seconds": time.perf_counter() - start, "output": ending}


def main() -> None:
    if DEVICE.type != "cuda":
        sys.exit("torch finds no GPU")
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        parts = {
            "tests": run("pytest", "--quiet", "-m", "cuda", limit=170),
            "attention": run("benchmarks.attention", "--sizes", "200", "1000", limit=160),
            "training and generation": run("benchmarks.interfaces.works", limit=130, folder=Path(folder), lines=_WORKS),
        }
    save("gpu", parts)
    sys.exit(any(part["status"] for part in parts.values()))


if __name__ == "__main__":
    main()

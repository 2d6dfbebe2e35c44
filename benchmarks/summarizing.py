"""`graphsum summarize` with its default settings, as a user starts it: over a repository, and on one small file."""

import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.measuring import save
from graphsum.source.functions import Source

FUNCTIONS = 5000
ROUNDS = 5
SUMMARIZE = (sys.executable, "-m", "graphsum", "summarize")


def run(*command: str | Path) -> tuple[float, int, float]:
    """The seconds that it took, the lines that it printed, and the most memory of all its processes in MB."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        peak = 0.0
        process = subprocess.Popen(command, stdout=output)
        while process.poll() is None:
            peak = max(peak, megabytes(process.pid))
            time.sleep(0.2 if time.perf_counter() - start > 8 else 0.02)
        seconds = time.perf_counter() - start
        if process.returncode:
            sys.exit(process.returncode)
        output.seek(0)
        return seconds, len(output.readlines()), peak


def megabytes(pid: int) -> float:
    """A process's resident memory, and what its workers hold beyond it."""
    process = psutil.Process(pid)
    try:
        return (process.memory_info().rss + sum(c.memory_full_info().uss for c in process.children())) / 2**20
    except psutil.Error:  # it has just ended
        return 0.0


def fill(repository: Path) -> None:
    """With the standard library's modules, in alphabetical order."""
    count = 0
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        if count < FUNCTIONS:
            count += len(Source.read(path).functions())
            (repository / path.name).write_bytes(path.read_bytes())


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = Path(folder, "small.py")
        repository = Path(folder, "repository")
        small.write_text("def add(a, b):\n    return a + b\n")
        repository.mkdir()
        fill(repository)
        run(*SUMMARIZE, small)  # compiles the kernels
        rounds = [
            (run(sys.executable, "-c", "import torch_geometric")[0], run(*SUMMARIZE, small)[0]) for _ in range(ROUNDS)
        ]
        seconds, functions, peak = run(*SUMMARIZE, repository)
    importing, summarizing = map(statistics.median, zip(*rounds, strict=True))
    save("summarizing", {
        "repository": {"functions": functions, "functions a second": functions / seconds, "peak MB": peak},
        "seconds": {"importing PyG": importing, "one small file": summarizing},
    })  # fmt: skip


if __name__ == "__main__":
    main()

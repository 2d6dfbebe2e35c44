"""Processes that time the works, each with its own copy of graphsum."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).parents[2]
RELEASE = "2ca5afe"  # 0.1.0

Worker = subprocess.Popen[str]


def export(revision: str, folder: Path) -> None:
    """Only the package and its configs, so that both revisions are timed by this checkout's benchmarks."""
    command = ["git", "archive", revision, "graphsum", "configs"]
    archive = subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE)
    folder.mkdir()
    subprocess.run(["tar", "--extract"], input=archive.stdout, cwd=folder, check=True)


def environment(package_parent: Path) -> dict[str, str]:
    """For a process that imports graphsum from that folder, and the benchmarks from this checkout."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(package_parent), str(ROOT)])}


@contextmanager
def worker(package_parent: Path, inputs: Path) -> Iterator[Worker]:
    command = [sys.executable, "-m", "benchmarks.interfaces.works"]
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, cwd=inputs, env=environment(package_parent), stdin=pipe, stdout=pipe, text=True
    ) as process:
        yield process


def ask(process: Worker, name: str) -> dict[str, float]:
    assert process.stdin and process.stdout
    print(name, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit(f"{name} failed"))

"""Time each interface that users call, in turns with an earlier revision of graphsum."""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.interfaces.inputs import write_inputs
from benchmarks.interfaces.works import WORKS
from benchmarks.measuring import save

ROOT = Path(__file__).parents[2]
RELEASE = "2ca5afe"  # 0.1.0

Worker = subprocess.Popen[str]


def export(revision: str, folder: Path) -> None:
    """Only the package, so that both revisions are timed by this checkout's benchmarks."""
    archive = subprocess.run(["git", "archive", revision, "graphsum"], cwd=ROOT, check=True, stdout=subprocess.PIPE)
    folder.mkdir()
    subprocess.run(["tar", "--extract"], input=archive.stdout, cwd=folder, check=True)


@contextmanager
def worker(package_parent: Path, inputs: Path) -> Iterator[Worker]:
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(package_parent), str(ROOT)])}
    command = [sys.executable, "-m", "benchmarks.interfaces.works"]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=inputs, env=environment, stdin=pipe, stdout=pipe, text=True) as process:
        yield process


def ask(process: Worker, name: str) -> dict[str, float]:
    assert process.stdin and process.stdout
    print(name, file=process.stdin, flush=True)
    return json.loads(process.stdout.readline() or sys.exit(f"{name} failed"))


def compared(name: str, now: Worker, earlier: Worker, rounds: int) -> dict[str, float]:
    turns = [(ask(now, name), ask(earlier, name)) for _ in range(rounds)]
    result = {}
    for unit in turns[0][0]:
        result[unit] = statistics.median(ours[unit] for ours, _ in turns)
        result[f"earlier {unit}"] = statistics.median(theirs[unit] for _, theirs in turns)
    result["times as fast"] = result["earlier ms"] / result["ms"]
    print(f"{name}: {result['times as fast']:.2f}", file=sys.stderr)
    return result


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interfaces", description=__doc__)
    parser.add_argument("--against", default=RELEASE, metavar="REVISION", help="a git revision; by default 0.1.0")
    parser.add_argument("--only", default="", metavar="TEXT", help="time the works with this in their name, unsaved")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        inputs = Path(folder)
        write_inputs(inputs)
        export(arguments.against, inputs / "earlier")
        with worker(ROOT, inputs) as now, worker(inputs / "earlier", inputs) as earlier:
            results = {name: compared(name, now, earlier, arguments.rounds) for name in WORKS if arguments.only in name}
    if arguments.only:
        print(json.dumps(results, indent=1))
    else:
        save("interfaces", {"against": arguments.against, **results})


if __name__ == "__main__":
    main()

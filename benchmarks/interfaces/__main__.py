"""Time each interface that users call, in turns with an earlier revision of graphsum."""

import argparse
import json
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.interfaces.inputs import write_inputs
from benchmarks.interfaces.workers import RELEASE, ROOT, Worker, ask, export, worker
from benchmarks.interfaces.works import WORKS
from benchmarks.measuring import save


def compared(name: str, now: Worker, earlier: Worker, rounds: int) -> dict[str, float]:
    # The median leaves out a first turn that compiles kernels.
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

"""Training in float32 on real data, in turns with an earlier revision, by the speed that each run records."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.interfaces.workers import RELEASE, ROOT, environment, export
from benchmarks.measuring import save

_SHORT_VALIDATION = ["training.metric=loss", "decoding.beam=1", "decoding.max_length=4"]


def measure(package_parent: Path, config: str, overrides: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        own_config = package_parent / "configs" / config
        command = [sys.executable, "-m", "graphsum", "train", str(own_config), "output=run", *overrides]
        subprocess.run(command, cwd=folder, env=environment(package_parent), check=True, stdout=subprocess.DEVNULL)
        entry = json.loads(Path(folder, "run", "metrics.jsonl").read_text("utf-8"))
    return {"examples a second": entry["examples_per_second"], "MB": entry["peak_megabytes"], **entry["train"]}


def compared(config: str, data: Path, steps: int, folder: Path, rounds: int) -> dict[str, float]:
    overrides = [f"data.root={data.resolve()}", "training.precision=fp32", f"training.max_steps={steps}"]
    revisions = {"": ROOT, "earlier ": folder / "earlier"}
    turns = [
        {
            prefix + unit: value
            for prefix, parent in revisions.items()
            for unit, value in measure(parent, config, [*overrides, *_SHORT_VALIDATION, f"data.cache={folder}"]).items()
        }
        for _ in range(rounds)
    ]
    result = {unit: statistics.median(turn[unit] for turn in turns) for unit in turns[0]}
    return result | {"times as fast": result["examples a second"] / result["earlier examples a second"]}


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.interfaces.training", description=__doc__)
    parser.add_argument("--tlcodesum", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--webnlg", type=Path, required=True, metavar="FOLDER")
    parser.add_argument("--against", default=RELEASE, metavar="REVISION", help="a git revision; by default 0.1.0")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    runs = {"code/ast-trans.yaml": (arguments.tlcodesum, 100), "webnlg.yaml": (arguments.webnlg, 40)}
    with tempfile.TemporaryDirectory() as name:
        export(arguments.against, Path(name, "earlier"))
        results = {config: compared(config, *run, Path(name), arguments.rounds) for config, run in runs.items()}
    save("training", {"against": arguments.against, **results})


if __name__ == "__main__":
    main()

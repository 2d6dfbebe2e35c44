"""Rebuild the bundled model: fetch and mine its sources, train, and copy the result into the package.

It needs Debian 12 with npm. Run it again with the same folder to resume. Overrides go to each `graphsum train`.
"""

import argparse
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import torch

import graphsum
from benchmarks.measuring import save
from bundling.corpus import VALIDATION_PROJECTS, write_corpus
from bundling.keeping_out import kept_out
from graphsum.experiments.finished_run import FinishedRun
from graphsum.inference.model_folder import BUNDLED, CARD
from graphsum.inference.tensor_files import load_tensors
from graphsum.source.languages import LANGUAGES
from graphsum.training.run_folder import RunFolder

CONFIG = Path(__file__).parents[1] / "configs" / "bundled.yaml"
STAGES = sorted(CONFIG.with_name("bundled-stages").glob("*.yaml"))
PILOT_MINUTES = 20


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bundling", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the downloads, the corpus and the runs")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    parser.add_argument(
        "--keep-out", nargs="+", action="extend", default=[], metavar="[LANGUAGE:]PATH",
        help="files of records, or folders of code, whose functions must not be in the corpus; FOLDER remembers them",
    )  # fmt: skip
    parser.add_argument(
        "--project", action="append", type=Path, default=[], metavar="PATH",
        help="a folder of code on which a pilot is also measured; repeatable",
    )  # fmt: skip
    stages = parser.add_mutually_exclusive_group()
    stages.add_argument("--corpus-only", action="store_true", help="stop once the corpus is written")
    stages.add_argument("--pilot", metavar="NAME", help="train briefly, measure truth, and leave the package as it is")
    arguments = parser.parse_intermixed_args()
    if arguments.project and not arguments.pilot:
        parser.error("--project is for a pilot: add --pilot NAME")
    work = arguments.folder
    try:
        pairs = write_corpus(work, kept_out(arguments.keep_out, work))
    except graphsum.InputError as error:
        sys.exit(f"error: {error}")

    if arguments.corpus_only:
        for language in LANGUAGES:
            counts = {
                file: sum(number for key, number in pairs.items() if key[:2] == (file, language))
                for file in ("train", "untellable", "names")
            }
            print(f"{language}: " + ", ".join(f"{count:,} in {file}.jsonl" for file, count in counts.items()))
    elif arguments.pilot:
        run = RunFolder(work / "pilots" / arguments.pilot)
        train(CONFIG, work, run, [f"training.max_minutes={PILOT_MINUTES}", *arguments.overrides])
        projects = work / VALIDATION_PROJECTS, *arguments.project
        run_module("benchmarks.truth", "measure", run.path, *projects, f"--save=pilot-{arguments.pilot}")
    else:
        install(train_stages(work, arguments.overrides), pairs)


def train_stages(work: Path, overrides: list[str]) -> list[RunFolder]:
    """Each stage starts from the best model of the one before it."""
    runs: list[RunFolder] = []
    for config in STAGES:
        start = [f"start_from={runs[-1].path}"] if runs else []
        runs.append(RunFolder(work / "stages" / config.stem))
        train(config, work, runs[-1], [*start, *overrides])
    return runs


def train(config: Path, work: Path, run: RunFolder, overrides: list[str]) -> None:
    run_module("graphsum", "train", config, f"data.root={work}", f"output={run.path}", *overrides)


def run_module(*command: str | Path) -> None:
    if status := subprocess.run([sys.executable, "-m", *command]).returncode:
        sys.exit(status)


def install(stages: list[RunFolder], pairs: Counter[tuple[str, str, str]]) -> None:
    """Make the last stage's model the bundled one, and keep the figures of its training."""
    run = stages[-1]
    model = graphsum.load(run.path, "cpu")
    # The last weights: what the matching objective teaches does not show in the validation loss.
    model.network.load_state_dict(saved_average(run.last))
    model.save(BUNDLED, torch.float16)
    (BUNDLED / CARD).unlink()  # its card is docs/model-card.md
    shutil.copyfile(run.fingerprints, BUNDLED / run.fingerprints.name)
    save("bundled_training", {
        "parameters": sum(weight.numel() for weight in model.network.parameters()),
        "stages": {config.stem: figures(stage) for config, stage in zip(STAGES, stages, strict=True)},
        "pairs": {" ".join(key): count for key, count in sorted(pairs.items())},
    })  # fmt: skip


def figures(run: RunFolder) -> dict[str, Any]:
    """Its minutes, and its training and validation losses."""
    history = [entry for entry in FinishedRun(run.path).history if entry["step"]]
    losses = {f"epoch {entry['epoch']:.3g}": [entry[side]["loss"] for side in ("train", "valid")] for entry in history}
    return {"minutes": history[-1]["minutes"], "losses": losses}


def saved_average(path: Path) -> dict[str, torch.Tensor]:
    """The weights that a validation at the checkpoint's step would score."""
    tensors = load_tensors(path, "checkpoint").tensors
    return {name.removeprefix("average."): value for name, value in tensors.items() if name.startswith("average.")}


if __name__ == "__main__":
    main()

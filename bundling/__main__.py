"""Rebuild the bundled model: fetch and mine its sources, train, and copy the result into the package.

It needs Debian 12 with npm. Run it again with the same folder to resume. Overrides go to `graphsum train`.
"""

import argparse
import shutil
import subprocess
import sys
from pathlib import Path

import torch

import graphsum
from benchmarks.measuring import save
from bundling.corpus import write_corpus
from graphsum.experiments.finished_run import FinishedRun
from graphsum.inference.model_folder import BUNDLED
from graphsum.inference.tensor_files import load_tensors
from graphsum.training.run_folder import RunFolder

CONFIG = Path(__file__).parents[1] / "configs" / "bundled.yaml"
# Positions are relative, so the model reads larger trees than it was trained on. That costs little in use.
MAX_NODES_IN_USE = 200


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bundling", description=__doc__)
    parser.add_argument("folder", type=Path, help="for the downloads, the corpus and the run")
    parser.add_argument("overrides", nargs="*", metavar="KEY=VALUE")
    arguments = parser.parse_args()
    work = arguments.folder
    run = RunFolder(arguments.folder / "run")
    pairs = write_corpus(work)
    train = [sys.executable, "-m", "graphsum", "train", CONFIG, f"data.root={work}", f"output={run.path}"]
    if status := subprocess.run([*train, *arguments.overrides]).returncode:
        sys.exit(status)

    model = graphsum.load(run.path, "cpu")
    # The last weights: validation BLEU goes on rising for a while after the loss has turned.
    model.network.load_state_dict(saved_average(run.last))
    model.preprocessing = model.preprocessing.model_copy(update={"max_nodes": MAX_NODES_IN_USE})
    model.save(BUNDLED, torch.float16)
    shutil.copyfile(run.fingerprints, BUNDLED / run.fingerprints.name)
    history = FinishedRun(run.path).history
    save("bundled_training", {
        "parameters": sum(weight.numel() for weight in model.network.parameters()),
        "minutes": history[-1]["minutes"],
        "losses": {f"epoch {entry['epoch']:.3g}": [entry[side]["loss"] for side in ("train", "valid")]
                   for entry in history},
        "pairs": {" ".join(key): count for key, count in sorted(pairs.items())},
    })  # fmt: skip


def saved_average(path: Path) -> dict[str, torch.Tensor]:
    """The weights that a validation at the checkpoint's step would score."""
    tensors = load_tensors(path, "checkpoint").tensors
    return {name.removeprefix("average."): value for name, value in tensors.items() if name.startswith("average.")}


if __name__ == "__main__":
    main()

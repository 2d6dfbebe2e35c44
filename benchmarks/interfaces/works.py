"""What is timed, through names that every release documents. The process is not tuned, as a user's is not.

As a program in the inputs' folder, it answers each line with a work's name by a line with its measures.
"""

import json
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import Compose

import graphsum
from benchmarks.measuring import DEVICE, Work, median_milliseconds, peak_megabytes, seconds
from graphsum.io import from_code
from graphsum.nn import ASTTransConv
from graphsum.transforms import SplitSubtokens, TreeRelations, Truncate

_WIDTH = 256
_SINGLE_FUNCTIONS = 20
_BATCH = 64
_TRAINING = {
    "data": {"train": "train.jsonl", "valid": "valid.jsonl"},
    "vocabulary": {"size": 4000},
    "training": {"max_epochs": 1, "metric": "loss", "precision": "fp32"},
    "decoding": {"max_length": 20},
}


@cache
def functions() -> list[str]:
    return json.loads(Path("functions.json").read_text("utf-8"))


def trees(count: int, nodes: int) -> Batch:
    """The beginnings of the repository's modules, or of all of them joined."""
    modules = [path.read_text("utf-8") for path in sorted(Path("repository").iterdir())]
    sources = modules[:count] if count > 1 else ["\n".join(modules)]
    cut = [Truncate(nodes)(from_code(source, "python", on_error="keep")) for source in sources]
    bare = [Data(edge_index=tree.edge_index, num_nodes=tree.num_nodes) for tree in cut]
    return Batch.from_data_list([TreeRelations()(tree) for tree in bare]).to(DEVICE)


def layer(count: int, nodes: int, backend: Any = "auto") -> Work:
    batch = trees(count, nodes)
    conv = ASTTransConv(_WIDTH, _WIDTH // 8, backend=backend).to(DEVICE)
    x = torch.randn(batch.num_nodes, _WIDTH, device=DEVICE, requires_grad=True)
    return lambda: conv(x, batch.edge_index, batch.edge_type, batch.edge_distance).sum().backward()


def readers_and_transforms() -> Work:
    transform = Compose([SplitSubtokens(), Truncate(200), TreeRelations()])

    def work() -> None:
        graphs = [transform(from_code(source, "python", on_error="keep")) for source in functions()]
        for start in range(0, len(graphs), _BATCH):
            Batch.from_data_list(graphs[start : start + _BATCH])

    return work


def warm_model() -> Any:
    model = graphsum.load()
    model.summarize(functions()[-3:], "python", "keep")  # compiles the kernels
    return model


def summarize_one_by_one() -> Work:
    model = warm_model()
    return lambda: [model.summarize(source, "python", "keep") for source in functions()[:_SINGLE_FUNCTIONS]]


def summarize_together() -> Work:
    return partial(warm_model().summarize, functions(), "python", "keep")


def command(*arguments: str) -> Work:
    """`{output}` in an argument is a new path each time."""

    def work() -> None:
        with tempfile.TemporaryDirectory() as folder:
            filled = [argument.format(output=Path(folder, "output")) for argument in arguments]
            subprocess.run([sys.executable, "-m", "graphsum", *filled], check=True, capture_output=True)

    return work


def train() -> Work:
    Path("config.yaml").write_text(json.dumps(_TRAINING), "utf-8")
    return command("train", "config.yaml", "output={output}", "data.cache={output}-cache")


WORKS: dict[str, Callable[[], Work]] = {
    "layer: 1 tree of 200 nodes": partial(layer, 1, 200),
    "layer: 16 trees of 200 nodes": partial(layer, 16, 200),
    "layer: 1 tree of 32,000 nodes": partial(layer, 1, 32_000),
    "layer: scatter, 1 tree of 200 nodes": partial(layer, 1, 200, "scatter"),
    "layer: scatter, 16 trees of 200 nodes": partial(layer, 16, 200, "scatter"),
    "python: from_code and transforms, 1,000 functions": readers_and_transforms,
    "python: summarize, 20 functions one by one": summarize_one_by_one,
    "python: summarize, 1,000 functions": summarize_together,
    "command: summarize, 1 function": partial(command, "summarize", "small.py"),
    "command: summarize, 1,000 functions": partial(command, "summarize", "repository"),
    "command: mine, 1,000 functions": partial(command, "mine", "repository", "--output", "{output}.jsonl"),
    "command: train, 10 steps": train,
}


@cache
def prepared(name: str) -> Work:
    return WORKS[name]()


def measure(name: str) -> dict[str, float]:
    work = prepared(name)
    if not name.startswith("layer"):
        return {"ms": 1000 * seconds(work)}
    return {"ms": median_milliseconds({name: work}, rounds=1, round_seconds=0.3)[name], "MB": peak_megabytes(work)}


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for line in sys.stdin:
        print(json.dumps(measure(line.strip())), flush=True)

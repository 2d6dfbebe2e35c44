"""Trees to measure on: real ones from the running Python's standard library, and random ones."""

import itertools
import random
import sysconfig
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import networkx as nx
import torch
from torch_geometric.data import Data

from graphsum.io import from_code, read_functions
from graphsum.source.functions import Source
from graphsum.source.mining import reason_to_drop
from graphsum.transforms import SplitSubtokens, Truncate


def library_files() -> list[Path]:
    """The top-level modules, in a fixed random order."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return random.Random(0).sample(files, len(files))


def real_trees(count: int, nodes: int) -> list[Data]:
    """Functions, or whole modules where functions are too small, each cut to exactly `nodes`. If too few
    are large enough, they repeat."""
    candidates = _functions() if nodes <= 200 else map(_module, library_files())
    large = (Truncate(nodes)(tree) for tree in candidates if tree.num_nodes >= nodes)
    trees = list(itertools.islice(large, count))
    return [
        Data(edge_index=tree.edge_index, num_nodes=nodes) for tree in itertools.islice(itertools.cycle(trees), count)
    ]


def prufer_tree(nodes: int, seed: int) -> Data:
    edges = nx.bfs_edges(nx.random_labeled_tree(nodes, seed=seed), 0)
    return Data(edge_index=torch.tensor(list(edges)).t(), num_nodes=nodes)


def documented_functions(count: int) -> list[tuple[str, str]]:
    """Code and summary of functions that `graphsum mine` would keep."""
    functions = (function for path in library_files() for function in Source.read(path).functions())
    return list(itertools.islice(((f.code, f.summary) for f in functions if not reason_to_drop(f)), count))


def _functions() -> Iterator[Data]:
    return (SplitSubtokens()(graph) for path in library_files() for graph in read_functions(path))


@cache
def _module(path: Path) -> Data:
    return SplitSubtokens()(from_code(path.read_text("utf-8"), "python", on_error="keep"))

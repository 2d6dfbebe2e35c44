"""Real trees that need no parser but Python's own: the `ast` of its standard library."""

import ast
import itertools
import random
import sysconfig
from collections.abc import Iterator
from pathlib import Path

import torch
from torch_geometric.data import Data

_LARGEST_FUNCTION = 200  # nodes; too few functions are larger


def library_files() -> list[Path]:
    """The top-level modules, in a fixed random order."""
    files = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    return random.Random(0).sample(files, len(files))


def ast_trees(count: int, nodes: int) -> list[Data]:
    """The first `nodes` nodes of functions, or of modules where functions are too small. If too few are large
    enough, they repeat."""
    roots: Iterator[ast.AST] = (ast.parse(path.read_bytes()) for path in library_files())
    if nodes <= _LARGEST_FUNCTION:
        roots = (node for module in roots for node in ast.walk(module) if isinstance(node, ast.FunctionDef))
    beginnings = (list(itertools.islice(_parents(root), nodes - 1)) for root in roots)
    large = itertools.islice((parents for parents in beginnings if len(parents) == nodes - 1), count)
    return [
        Data(edge_index=torch.tensor([parents, range(1, nodes)]), num_nodes=nodes)
        for parents in itertools.islice(itertools.cycle(large), count)
    ]


def _parents(root: ast.AST) -> Iterator[int]:
    """The parent of each node but the root, in pre-order."""
    pending = [(root, -1)]
    for number in itertools.count():
        if not pending:
            return
        node, parent = pending.pop()
        if number:
            yield parent
        pending += [(child, number) for child in reversed(list(ast.iter_child_nodes(node)))]

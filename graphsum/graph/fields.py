"""A user's own values on a graph, and whose they are."""

from collections.abc import Mapping
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

NODES, EDGES, GRAPH = "nodes", "edges", "graph"


class Field(NamedTuple):
    """A value, which may be a list, an array or a tensor.

    Attributes:
        level: `NODES`, `EDGES` or `GRAPH`. Or the name of a field of node numbers such as `call_index`, for that
            field itself and for those with a value for each of its columns, such as `call_weight`.
    """

    value: Any
    level: str = GRAPH


def as_fields(values: Mapping[str, Any], num_nodes: int, num_edges: int) -> dict[str, Field]:
    """Tell each value's level by its name and its length, as PyG does."""
    indices = {name: value for name, value in values.items() if name.endswith("_index") and hasattr(value, "shape")}
    by_prefix = {"edge_": (EDGES, num_edges)}
    for name, index in indices.items():
        if index.ndim and name != "node_index":
            by_prefix[name.removesuffix("index")] = (name, index.shape[-1])

    def level_of(name: str, value: Any) -> str:
        if name.startswith("graph_"):
            return GRAPH
        if name in indices:
            return name
        count = length_of(value)
        for prefix in sorted(by_prefix, key=len, reverse=True):
            if f"{name}_".startswith(prefix) and count == by_prefix[prefix][1]:
                return by_prefix[prefix][0]
        # With one node, a value for the whole graph, such as `y`, has a node field's length too.
        is_ambiguous = num_nodes == 1 and not name.startswith("node_") and name not in ("x", "pos")
        return NODES if count == num_nodes and not is_ambiguous else GRAPH

    return {name: Field(value, level_of(name, value)) for name, value in values.items()}


def length_of(value: Any) -> int | None:
    """The length of a list, or of the first dimension of an array or a tensor. None for anything else."""
    shape = (len(value),) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return shape[0] if shape else None


def layout_of(name: str, value: Any) -> Any:
    """What two values of a field must share to be joined into one tensor or list. An empty list fits any: None."""
    if length_of(value) == 0:
        return None
    if isinstance(value, np.ndarray):
        return value.shape[:-1] if name.endswith("_index") else value.shape[1:]
    if isinstance(value, dict):
        return {key: layout_of("", item) for key, item in sorted(value.items())}
    return "number" if isinstance(value, int | float) else type(value).__name__


def take(values: Any, rows: np.ndarray) -> Any:
    """Some rows of a list, an array or a tensor."""
    if isinstance(values, np.ndarray):
        return values.take(rows, axis=0)  # for small arrays, faster than indexing
    if not isinstance(values, list | tuple):
        return values[rows]
    return list(itemgetter(*rows.tolist())(values)) if len(rows) > 1 else [values[row] for row in rows]

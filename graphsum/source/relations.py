"""The relations that a config can name, and the fields of node numbers that hold them."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.fields import Field
from graphsum.graph.graph import Graph
from graphsum.graph.next_token import NEXT_TOKEN_INDEX, next_token

FIELD_OF = {
    "same-name": "same_name_index",
    "data-flow": "data_flow_index",
    "control-flow": "control_flow_index",
    "next-token": NEXT_TOKEN_INDEX,
}


def check_relation_name(name: str) -> str:
    """The name, if it is that of a built-in relation or could be that of a user's own."""
    if name not in FIELD_OF and (not name.endswith("_index") or name == "edge_index"):
        known = ", ".join(FIELD_OF)
        raise InputError(f"unknown relation {name!r}: choose one of {known}, or your own field, named like call_index")
    return name


def with_relations(graph: Graph, names: Iterable[str]) -> Graph:
    """The graph with a field for each named relation. Built-in ones that it lacks are worked out."""
    result = graph.copy()
    analysis = None
    for name in names:
        field = FIELD_OF.get(name, name)
        if field in graph.fields:
            index = checked_index(field, graph.fields[field].value, graph.num_nodes)
        elif field == NEXT_TOKEN_INDEX:
            index = next_token(graph)
        elif name in FIELD_OF:
            from graphsum.source.flow import Analysis  # only here, since the layers work without tree-sitter

            analysis = analysis or Analysis(graph)
            index = getattr(analysis, field.removesuffix("_index"))()
        else:
            raise missing_relation(field)
        result.fields[field] = Field(index, field)
    return result


def checked_index(field: str, value: Any, num_nodes: int) -> np.ndarray:
    """A field's value as edges between the graph's nodes, [2, E]."""
    try:
        index = np.asarray(value)
    except ValueError:  # rows of different lengths
        index = np.asarray(None)
    if not index.size:
        return np.zeros((2, 0), np.int64)
    if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu":
        raise InputError(f"{field} must be whole numbers of shape [2, E], not {index.dtype} of {list(index.shape)}")
    if not 0 <= index.min() <= index.max() < num_nodes:
        raise InputError(f"{field} holds a node number out of range: the graph has {num_nodes} nodes")
    return index.astype(np.int64, copy=False)


def missing_relation(field: str) -> InputError:
    return InputError(f"the graph has no {field}: give each graph its edges, [2, E], which may be empty")

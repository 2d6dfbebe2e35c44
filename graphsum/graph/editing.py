"""Dropping, copying and adding nodes, with all that belongs to them."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphsum.graph.fields import EDGES, GRAPH, NODES, Field, take
from graphsum.graph.graph import NODE_FIELDS, Graph, edges_between


def take_nodes(graph: Graph, parent: np.ndarray, origin: np.ndarray) -> Graph:
    """The forest whose node n is a copy of node `origin[n]`.

    `origin` is sorted, holds the parent of each node in it, and repeats only leaves. A field of node numbers is
    renumbered to each node's first copy, and loses its columns for dropped nodes.
    """
    old_parent = parent[origin]
    children = (old_parent >= 0).nonzero()[0]
    result = graph.copy()
    result.edge_index = edges_between(origin.searchsorted(old_parent[children]), children)
    for name, value in _node_values(graph).items():
        setattr(result, name, take(value, origin))
    if graph.edge_token is None and all(field.level == GRAPH for field in graph.fields.values()):
        return result  # as for all code that graphsum has parsed

    renumbered = np.full(graph.num_nodes, -1)
    renumbered[origin] = origin.searchsorted(origin)
    edge_into = np.zeros(graph.num_nodes, np.int64)
    edge_into[graph.edge_index[1]] = np.arange(graph.num_edges)
    rows = {NODES: origin, EDGES: edge_into[origin[children]]}
    if graph.edge_token is not None:
        result.edge_token = take(graph.edge_token, rows[EDGES])
    for name, (value, level) in graph.fields.items():
        if level == name:
            index = np.asarray(renumbered[value])
            if index.ndim:
                rows[name] = np.flatnonzero((index >= 0).all(axis=tuple(range(index.ndim - 1))))
                index = index[..., rows[name]]
            result.fields[name] = Field(index, level)
    for name, (value, level) in graph.fields.items():
        if level in rows and level != name:
            result.fields[name] = Field(take(value, rows[level]), level)
    return result


def append_nodes(graph: Graph, tokens: list[str]) -> Graph:
    """The graph with more nodes at its end, which are text. Their other values are zeros or empty strings."""
    declared = {name: _extended(value, len(tokens)) for name, value in _node_values(graph).items()}
    declared["node_token"] = graph.node_token + tokens
    declared["node_kind"][graph.num_nodes :] = not graph.is_code
    fields = {
        name: Field(_extended(value, len(tokens)) if level == NODES else value, level)
        for name, (value, level) in graph.fields.items()
    }
    return replace(graph, fields=fields, **declared)


def _node_values(graph: Graph) -> dict[str, Any]:
    return {name: value for name in NODE_FIELDS if (value := getattr(graph, name)) is not None}


def _extended(values: Any, count: int) -> Any:
    if isinstance(values, list | tuple):
        return [*values, *(type(values[0])() for _ in range(count))]
    extended = values[np.minimum(np.arange(len(values) + count), len(values) - 1)]
    extended[len(values) :] = 0
    return extended

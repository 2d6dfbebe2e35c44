"""Cutting a function's tree, and giving it the name of what is around it."""

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.editing import take_nodes
from graphsum.graph.forest import parents
from graphsum.graph.graph import SYNTAX, TEXT, Graph

ENCLOSING_NAME = "enclosing_name"  # the token and the type of a node that is no part of the code


def truncate(graph: Graph, max_nodes: int) -> Graph:
    """The signature with its ancestors, and then the first other nodes up to `max_nodes`."""
    if graph.num_nodes <= max_nodes:
        return graph
    parent = parents(graph.edge_index, graph.num_nodes)
    if (parent >= np.arange(graph.num_nodes)).any():
        raise InputError("Truncate needs each parent numbered before its children, as in pre-order")
    keep = np.zeros(graph.num_nodes, bool)
    nodes = np.flatnonzero(keep if graph.signature_mask is None else graph.signature_mask)
    while len(nodes):
        keep[nodes] = True
        nodes = parent[nodes]
        nodes = nodes[(nodes >= 0) & ~keep[nodes]]
    keep[np.flatnonzero(~keep)[: max(0, max_nodes - np.count_nonzero(keep))]] = True
    result = take_nodes(graph, parent, np.flatnonzero(keep))
    result.truncated = graph.truncated or result.num_nodes < graph.num_nodes
    return result


def add_enclosing_name(graph: Graph) -> Graph:
    """The tree with the last but one part of its `qualified_name` as its root's last subtree."""
    graph = graph.copy()
    graph.preprocessed = graph.steps_with("enclosing_name")
    name = graph.qualified_name.removesuffix(graph.name).removesuffix(".").rpartition(".")[2]
    count = graph.num_nodes
    if not name or count == 1:
        return graph
    # Two copies of the last leaf carry a user's own fields along.
    graph = take_nodes(graph, parents(graph.edge_index, count), np.append(np.arange(count), [count - 1] * 2))
    graph.node_token[count:] = ENCLOSING_NAME, name
    if graph.node_type is not None:
        graph.node_type[count:] = ENCLOSING_NAME, "identifier"
    if graph.node_field is not None:
        graph.node_field[count:] = "", ""
    if graph.whole_token is not None:
        graph.whole_token[count:] = ENCLOSING_NAME, name
    graph.edge_index[0, -2:] = 0, count
    graph.node_kind[count:] = SYNTAX, TEXT
    graph.node_position[count:] = 1, 2
    if graph.node_span is not None and graph.signature_mask is not None:
        graph.node_span[count:] = graph.node_span[0, 0]
        graph.signature_mask[count:] = True
    return graph

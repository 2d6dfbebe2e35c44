"""The order in which a tree's tokens are read."""

import numpy as np

from graphsum.graph.forest import parents, pre_order
from graphsum.graph.graph import Graph, edges_between
from graphsum.graph.trees import ENCLOSING_NAME

NEXT_TOKEN_INDEX = "next_token_index"


def next_token(graph: Graph) -> np.ndarray:
    """An edge from each leaf of a forest to the next, or from each word of a sentence to the next, [2, E]."""
    if graph.kind == "sentence":
        tokens = np.arange(graph.num_nodes)
    else:
        parent = parents(graph.edge_index, graph.num_nodes)
        is_token = np.ones(graph.num_nodes, bool)
        is_token[graph.edge_index[0]] = False
        if graph.node_type and ENCLOSING_NAME in graph.node_type:
            is_token[np.array(graph.node_type, object)[parent] == ENCLOSING_NAME] = False
        order = pre_order(parent)
        tokens = order[is_token[order]]
    return edges_between(tokens[:-1], tokens[1:])

"""Graphs whose nodes have numbers in place of text, as PyG's data sets do."""

import numpy as np

from graphsum.graph.graph import Graph


def features_of(graph: Graph) -> np.ndarray | None:
    """The field `x` as [N, features], if no node has a token. A model reads it in their place."""
    x = graph.fields["x"].value if "x" in graph.fields else None
    if not isinstance(x, np.ndarray) or x.shape[:1] != (graph.num_nodes,) or any(graph.node_token):
        return None
    return x.reshape(graph.num_nodes, -1)

"""The Levi graph, in which labels are nodes."""

from dataclasses import replace

import numpy as np

from graphsum.graph.editing import append_nodes
from graphsum.graph.fields import EDGES
from graphsum.graph.graph import Graph


def levi_graph(graph: Graph) -> Graph:
    """Each labelled edge as a node after the others, with its source's position. The edges' own fields go."""
    graph = replace(graph, preprocessed=graph.steps_with("levi_graph"))
    labels = graph.edge_token or []
    if not any(labels):
        return graph
    source, target = graph.edge_index
    result = append_nodes(graph, labels)
    middle = np.arange(graph.num_nodes, result.num_nodes)
    result.edge_index = np.stack([np.concatenate([source, middle]), np.concatenate([middle, target])])
    result.edge_token = ["source"] * len(labels) + ["target"] * len(labels)
    result.node_position[middle] = graph.node_position[source]
    result.fields = {name: field for name, field in result.fields.items() if field.level != EDGES}
    return result

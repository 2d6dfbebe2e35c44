"""The Levi graph, in which labels are nodes."""

from dataclasses import replace

import numpy as np

from graphsum.graph.editing import append_nodes
from graphsum.graph.fields import EDGES, Field, take
from graphsum.graph.graph import Graph


def levi_graph(graph: Graph) -> Graph:
    """Each labelled edge as a node after the others, with its source's position.

    Both of its new edges get its own fields.
    """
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
    twice = np.tile(np.arange(graph.num_edges), 2)
    for name, (value, level) in graph.fields.items():
        if level == EDGES:
            result.fields[name] = Field(take(value, twice), level)
    return result

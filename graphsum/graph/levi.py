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


def is_levi_graph(graph: Graph) -> bool:
    """Whether labels have become nodes. A graph without labels stays as it is."""
    return "levi_graph" in graph.preprocessed and any(graph.edge_token or ())


def labelled_edges(graph: Graph) -> list[tuple[int, int, str]]:
    """Each edge's source, target and label, also as they were before the graph became a Levi graph."""
    sources, targets = graph.edge_index.tolist()
    if not is_levi_graph(graph):
        return list(zip(sources, targets, graph.edge_token or [""] * graph.num_edges, strict=True))
    half = graph.num_edges // 2
    labels = [graph.node_token[node] for node in targets[:half]]
    return list(zip(sources, targets[half:], labels, strict=False))

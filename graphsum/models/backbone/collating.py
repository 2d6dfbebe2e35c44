"""Graphs as the tokens that a backbone reads, beside the nodes that its adapters read."""

from collections.abc import Sequence

import numpy as np

from graphsum.graph.graph import Graph
from graphsum.graph.levi import levi_graph
from graphsum.models.batch import GraphBatch
from graphsum.models.collating import collate_with
from graphsum.text.linearizing import NO_NODE, linearize
from graphsum.text.pretrained import PretrainedVocabulary


def collate_tokens(
    graphs: Sequence[Graph], vocabulary: PretrainedVocabulary, targets: Sequence[Sequence[int]], code_tokens: int
) -> GraphBatch:
    """A batch of Levi graphs, whose `piece_id` are the backbone's tokens. Code is cut to `code_tokens`.

    It also has each graph's `piece_count`, each token's `token_node`, which is -1 where it has none, and each node's
    `node_label`. An `edge_role` is 1 out of a label and else 0.
    """
    sources = [vocabulary.source(linearize(graph), code_tokens if graph.is_code else None) for graph in graphs]
    levi_graphs = [graph if graph.is_code else levi_graph(graph) for graph in graphs]
    pairs = list(zip(graphs, levi_graphs, strict=True))
    sizes = np.array([graph.num_nodes for graph in levi_graphs])
    counts = np.array([len(source.ids) for source in sources])
    first_node = (sizes.cumsum() - sizes).repeat(counts)
    node = np.concatenate([source.nodes for source in sources])
    values = {
        "edge_role": np.concatenate([levi.edge_index[0] >= graph.num_nodes for graph, levi in pairs], dtype=np.int64),
        "node_label": np.concatenate([_node_labels(graph, levi, vocabulary) for graph, levi in pairs]),
        "piece_id": np.concatenate([source.ids for source in sources]),
        "piece_count": counts,
        "piece_node": first_node + node.clip(0),
        "token_node": np.where(node == NO_NODE, NO_NODE, first_node + node),
    }
    return collate_with(values, levi_graphs, targets)


def _node_labels(graph: Graph, levi: Graph, vocabulary: PretrainedVocabulary) -> np.ndarray:
    """0 for a node that the text spells. Then come the syntax types, and the labels of a sentence's dependencies."""
    if graph.is_code:
        return vocabulary.type_ids(graph)
    labels = np.zeros(levi.num_nodes, np.int64)
    if graph.kind == "sentence" and levi.num_nodes > graph.num_nodes:
        labels[graph.num_nodes :] = 1 + len(vocabulary.labels["types"]) + vocabulary.edge_roles(graph)
    return labels

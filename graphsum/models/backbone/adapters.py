"""The adapters of a backbone's layers, and the edges that those of its encoder share."""

from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from graphsum.errors import InputError
from graphsum.graph.forest import parents
from graphsum.graph.graph import Graph
from graphsum.graph.paths import MAX_NODES, MAX_PATHS, all_pairs
from graphsum.models.backbone.settings import AdapterConfig
from graphsum.models.backbone.stacks import Adapt
from graphsum.models.batch import GraphBatch
from graphsum.nn import ASTTransConv, GraphAdapter, GraphTransformerConv, RelationEncoder
from graphsum.ops.edges import Edges
from graphsum.text.vocabulary import Vocabulary
from graphsum.transforms import TreeRelations

_MAX_PATH_LENGTH = 8  # in the Levi graph, where each labelled edge is two steps
_RELATION_WIDTH = 32
_LEVI_ROLES = 2


class Adapters(nn.Module):
    """One adapter after each layer. These are plain, and a subclass gives each a graph layer."""

    def __init__(self, width: int, hidden_width: int, layers: int) -> None:
        super().__init__()
        self.layers: Any = nn.ModuleList(GraphAdapter(width, hidden_width) for _ in range(layers))

    def check(self, graph: Graph) -> None:
        """Raise an `InputError` if they cannot read a preprocessed graph."""

    def graphs_per_batch(self, num_nodes: int) -> int:
        return MAX_PATHS

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return batch

    def adapt(self, layer: int, x: Tensor, *graph: Any, **options: Any) -> Tensor:
        return self.layers[layer](x, *graph, **options) if self.layers else x

    def for_batch(self, batch: GraphBatch) -> Adapt:
        return self.adapt


class GraphAdapters(Adapters):
    """A node that has no text, such as a syntax type, is known by its `node_label`."""

    def __init__(self, width: int, hidden_width: int, layers: int, num_labels: int) -> None:
        super().__init__(width, hidden_width, layers)
        self.label_table = nn.Parameter(torch.randn(num_labels, hidden_width) * 0.5)

    def edges(self, batch: GraphBatch) -> tuple[Any, ...]:
        """What the graph layers take after the node features."""
        raise NotImplementedError

    def for_batch(self, batch: GraphBatch) -> Adapt:
        graph = batch.token_node, *self.edges(batch)
        adapt = partial(self.adapt, node_x=self.label_table.index_select(0, batch.node_label))
        return lambda layer, x: adapt(layer, x, *graph)


class PathAdapters(GraphAdapters):
    """`GraphTransformerConv` over the Levi graph. A path says only which way each step goes, and the labels are
    nodes whose text the backbone reads, so a label that training never saw is read like any other."""

    def __init__(self, config: AdapterConfig, width: int, layers: int, num_labels: int) -> None:
        super().__init__(width, config.width, layers, num_labels)
        self.relations = RelationEncoder(_LEVI_ROLES, _RELATION_WIDTH, label_channels=_RELATION_WIDTH // 2)
        for adapter in self.layers:
            adapter.conv = GraphTransformerConv(
                config.width, config.width // config.heads, _RELATION_WIDTH, config.heads
            )

    def check(self, graph: Graph) -> None:
        count = graph.num_nodes + (graph.num_edges if any(graph.edge_token or ()) else 0)
        if count > MAX_NODES:
            raise InputError(f"has {count:,} nodes and labels, and this adapter reads {MAX_NODES:,}", graph.origin)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return max(1, MAX_PATHS // num_nodes**2)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        sizes = torch.bincount(batch.batch).numpy()
        pairs = all_pairs(batch.edge_index.numpy(), batch.edge_role.numpy(), sizes, _MAX_PATH_LENGTH, False)
        return batch.update({name: torch.from_numpy(array) for name, array in pairs._asdict().items()})

    def edges(self, batch: GraphBatch) -> tuple[Any, ...]:
        relation, pair_relation = self.relations(batch.pair_labels)
        return Edges(batch.pair_index, pair_relation), pair_relation, relation


class TreeAdapters(GraphAdapters):
    """`ASTTransConv`, with half of its heads for ancestors and half for siblings."""

    def __init__(self, config: AdapterConfig, width: int, layers: int, num_labels: int) -> None:
        super().__init__(width, config.width, layers, num_labels)
        siblings = config.heads // 2
        for adapter in self.layers:
            adapter.conv = ASTTransConv(config.width, config.width // config.heads, config.heads - siblings, siblings)

    def check(self, graph: Graph) -> None:
        try:
            if not graph.is_code:
                parents(graph.edge_index, graph.num_nodes)
        except InputError as error:
            raise InputError(f"the ast-trans adapter reads trees, and {error.cause}", graph.origin) from None

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return TreeRelations()(batch)

    def edges(self, batch: GraphBatch) -> tuple[Any, ...]:
        relations = batch.edge_type, batch.edge_distance
        return self.layers[0].conv.edges(batch.edge_index, *relations, batch.num_nodes), *relations


def encoder_adapters(config: AdapterConfig, width: int, layers: int, vocabulary: Vocabulary) -> Adapters:
    if config.name in ("plain", "none"):
        return Adapters(width, config.width, layers if config.name == "plain" else 0)
    types = vocabulary.labels["types"]
    is_for_code = config.name == "graph" and types and not vocabulary.labels["roles"]
    kind = TreeAdapters if is_for_code or config.name == "ast-trans" else PathAdapters
    return kind(config, width, layers, num_labels=1 + len(types) + vocabulary.sizes.roles)

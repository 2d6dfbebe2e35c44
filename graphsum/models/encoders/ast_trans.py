"""AST-Trans (Tang et al., 2022) as a model's encoder."""

from typing import Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, TreeEncoder
from graphsum.models.encoders.relations import RelationSettings
from graphsum.models.views import ItemEmbedding, structure_based
from graphsum.nn import ASTTransEncoder, Relation
from graphsum.settings import Probability
from graphsum.text.pieces import VocabularySizes

_ITEMS = 4  # of a node in SBT


class ASTTransConfig(RelationSettings):
    name: Literal["ast-trans"] = "ast-trans"
    view: Literal["pot", "sbt"] = "pot"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    ancestor_heads: NonNegativeInt = 1
    sibling_heads: NonNegativeInt = 7
    attention_dropout: Probability = 0.0

    @property
    def heads(self) -> int:
        """The number that must divide the width. With extra relations, each head's width is rounded up instead."""
        return 1 if self.extra_relations else self.ancestor_heads + self.sibling_heads

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return (ASTTrans if self.view == "pot" else ASTTransOverSBT)(self, width, dropout)


class ASTTrans(TreeEncoder):
    """`ASTTransEncoder` over a tree's nodes."""

    def __init__(self, config: ASTTransConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.relations = config.tree_relations()
        self.stack = ASTTransEncoder(
            channels=width,
            num_layers=config.layers,
            feed_forward_channels=config.feed_forward,
            ancestor_heads=config.ancestor_heads,
            sibling_heads=config.sibling_heads,
            max_ancestor_distance=config.max_ancestor_distance,
            max_sibling_distance=config.max_sibling_distance,
            dropout=dropout,
            attention_dropout=config.attention_dropout,
            extra_relations=[Relation(each.heads, each.max_distance) for each in config.extra_relations],
        )

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return self.relations(batch)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        return Encoded(self.stack(x, batch.edge_index, batch.edge_type, batch.edge_distance))


class ASTTransOverSBT(ASTTrans):
    """Each node has four items. Two items are related as their nodes are, and at distance 0 within one node."""

    def __init__(self, config: ASTTransConfig, width: int, dropout: float) -> None:
        super().__init__(config, width, dropout)
        self.embedding = ItemEmbedding(width)
        self.edge_types = len(config.max_distances())

    def transform(self, batch: GraphBatch) -> GraphBatch:
        batch.sbt = structure_based(batch)
        batch = self.relations(batch)

        # Each node is paired with itself once for each edge type.
        loops = torch.arange(batch.num_nodes).repeat(self.edge_types)
        pairs = torch.cat([batch.edge_index, loops.expand(2, -1)], 1)
        edge_type = torch.cat([batch.edge_type, torch.arange(self.edge_types).repeat_interleave(batch.num_nodes)])
        edge_distance = torch.cat([batch.edge_distance, torch.zeros_like(loops)])

        # A pair of nodes becomes all pairs of their items.
        items_of_node = batch.sbt.node.argsort(stable=True).view(-1, _ITEMS)
        source, target = items_of_node[pairs]  # each [pairs, items]
        batch.edge_index = torch.stack(torch.broadcast_tensors(source.unsqueeze(1), target.unsqueeze(2))).flatten(1)
        batch.edge_type = edge_type.repeat_interleave(_ITEMS**2)
        batch.edge_distance = edge_distance.repeat_interleave(_ITEMS**2)
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        encoded = super().forward(self.embedding(x, batch.sbt), batch)
        return Encoded(encoded.states, node=batch.sbt.node)

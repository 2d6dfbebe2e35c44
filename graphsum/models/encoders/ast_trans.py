from typing import Literal

import torch
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, TreeEncoder
from graphsum.models.views import ItemEmbedding, structure_based
from graphsum.nn import ASTTransEncoder
from graphsum.settings import Probability
from graphsum.text.pieces import VocabularySizes
from graphsum.transforms import TreeRelations


class ASTTransConfig(EncoderSettings):
    name: Literal["ast-trans"] = "ast-trans"
    view: Literal["pot", "sbt"] = "pot"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    ancestor_heads: NonNegativeInt = 1
    sibling_heads: NonNegativeInt = 7
    max_ancestor_distance: NonNegativeInt = 10
    max_sibling_distance: NonNegativeInt = 5
    attention_dropout: Probability = 0.0

    @property
    def heads(self) -> int:
        return self.ancestor_heads + self.sibling_heads

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return (ASTTrans if self.view == "pot" else ASTTransOverSBT)(self, width, dropout)


class ASTTrans(TreeEncoder):
    def __init__(self, config: ASTTransConfig, width: int, dropout: float) -> None:
        super().__init__()
        limits = config.max_ancestor_distance, config.max_sibling_distance
        self.relations = TreeRelations(*limits)
        self.stack = ASTTransEncoder(
            width,
            config.layers,
            config.feed_forward,
            config.ancestor_heads,
            config.sibling_heads,
            *limits,
            dropout=dropout,
            attention_dropout=config.attention_dropout,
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

    def transform(self, batch: GraphBatch) -> GraphBatch:
        batch.sbt = structure_based(batch)
        batch, own = self.relations(batch), torch.arange(batch.num_nodes).repeat(2)
        items = batch.sbt.node.argsort(stable=True).view(-1, 4)
        source, target = items[torch.cat([batch.edge_index, own.expand(2, -1)], 1)]  # each [pairs, 4]
        batch.edge_index = torch.stack(torch.broadcast_tensors(source.unsqueeze(1), target.unsqueeze(2))).flatten(1)
        both_types = torch.arange(2).repeat_interleave(batch.num_nodes)
        batch.edge_type = torch.cat([batch.edge_type, both_types]).repeat_interleave(16)
        batch.edge_distance = torch.cat([batch.edge_distance, torch.zeros_like(own)]).repeat_interleave(16)
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        return super().forward(self.embedding(x, batch.sbt), batch)._replace(node=batch.sbt.node)

"""Encoders that read a graph as one sequence: plain embeddings, an LSTM, or a Transformer."""

from collections.abc import Sequence
from typing import Literal, Self

import torch
from pydantic import NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn

from graphsum.models.baselines.labelled_edges import EdgeLabels
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, TreeEncoder, with_position_and_roles
from graphsum.models.encoders.relations import RelationSettings
from graphsum.models.full_attention import Transformer
from graphsum.models.related_pairs import with_stand_ins
from graphsum.models.relative_attention import RelativeAttention
from graphsum.models.stacks import BiLSTM
from graphsum.models.views import VIEWS, ItemEmbedding, View
from graphsum.text.pieces import VocabularySizes
from graphsum.transforms import TreeRelations

_NEEDS = {"tokens": ["all_tokens"], "calls": ["all_tokens"], "linearized": ["levi_graph"]}
_ITEMS_PER_NODE = {"sbt": 4, "linearized": 4}  # at most, about
_MAX_LENGTH = 32_000  # under full attention, whose time grows with the square
_ITEMS_PER_BATCH = 16_000


class SequenceConfig(EncoderSettings):
    view: View = "tokens"

    def needs(self) -> Sequence[str]:
        return _NEEDS.get(self.view, ())


class EmbeddingsConfig(SequenceConfig):
    name: Literal["embeddings"] = "embeddings"

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return SequenceEncoder(self.view, width, BiLSTM(width, hidden=width, layers=0, dropout=dropout))


class LSTMConfig(SequenceConfig):
    name: Literal["lstm"] = "lstm"
    layers: PositiveInt = 2
    hidden: PositiveInt = 160

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return SequenceEncoder(self.view, width, BiLSTM(width, self.hidden, self.layers, dropout))


class TransformerConfig(SequenceConfig, RelationSettings):
    name: Literal["transformer"] = "transformer"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    heads: PositiveInt = 8
    max_distance: PositiveInt = 16
    max_ancestor_distance: NonNegativeInt = 0
    max_sibling_distance: NonNegativeInt = 0

    @model_validator(mode="after")
    def _relations_need_all_nodes(self) -> Self:
        if any(self.max_distances()) and self.view != "pot":
            raise ValueError("extra_relations, max_ancestor_distance and max_sibling_distance need view=pot")
        return self

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        labels = EdgeLabels(self.max_distances(), "distance")
        num_labels = labels.count if any(self.max_distances()) else 0
        attentions = [RelativeAttention(width, self.heads, self.max_distance, num_labels) for _ in range(self.layers)]
        stack = Transformer(attentions, width, self.feed_forward, dropout)
        if num_labels:
            return TransformerWithEdges(width, stack, self.tree_relations(), labels)
        return SequenceEncoder(self.view, width, stack)


class SequenceEncoder(TreeEncoder):
    """Runs a stack of layers over one view of each graph."""

    def __init__(self, view: View, width: int, stack: nn.Module) -> None:
        super().__init__()
        self.view = view
        self.reads_any_graph = view == "linearized"
        self.embedding = ItemEmbedding(width)
        self.stack = stack
        if isinstance(stack, Transformer):
            self.max_nodes = _MAX_LENGTH // _ITEMS_PER_NODE.get(view, 1)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return max(1, _ITEMS_PER_BATCH // (num_nodes * _ITEMS_PER_NODE.get(self.view, 1)))

    def transform(self, batch: GraphBatch) -> GraphBatch:
        batch[self.view] = VIEWS[self.view](batch)
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        items = batch[self.view]
        if self.reads_any_graph:
            x = with_position_and_roles(x, batch)
        lengths = torch.bincount(batch.batch[items.node])
        states = self.stack(self.embedding(x, items), lengths)
        return Encoded(states, node=None if self.view == "pot" else items.node)


class TransformerWithEdges(SequenceEncoder):
    """Full attention over a tree's nodes, and in the same softmax along the pairs that AST-Trans relates."""

    def __init__(self, width: int, stack: Transformer, relations: TreeRelations, labels: EdgeLabels) -> None:
        super().__init__("pot", width, stack)
        self.relations = relations
        self.labels = labels

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return self.relations(super().transform(batch))

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        edges = with_stand_ins(batch.edge_index, self.labels(batch.edge_type, batch.edge_distance), len(x))
        return Encoded(self.stack(self.embedding(x, batch.pot), torch.bincount(batch.batch), edges=edges))

"""The Code Transformer (Zügner et al., 2021): full attention among tokens, which knows their distances in the tree."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn

from graphsum.graph.graph import SYNTAX
from graphsum.models.baselines.tree_paths import tree_distances, trees_of
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, TreeEncoder
from graphsum.models.full_attention import FullAttention, Transformer
from graphsum.models.sequences import sinusoids
from graphsum.models.views import tokens
from graphsum.text.pieces import VocabularySizes

_DISTANCES = 5  # the four of the tree, and that in the sequence
_SINUSOIDS = 32
# Bins widen with the distance. The last is for pairs that have no such distance.
_FAR = [1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 19, 25, 34, 48, 70]
_BIN_VALUES = np.array([*(-value for value in reversed(_FAR)), 0, *_FAR, 1000], np.float32)
_BIN_EDGES = (_BIN_VALUES[1:] + _BIN_VALUES[:-1]) / 2


class CodeTransformerConfig(EncoderSettings):
    name: Literal["code-transformer"] = "code-transformer"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    heads: PositiveInt = 8

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return CodeTransformer(self, width, dropout)

    def needs(self) -> Sequence[str]:
        return ["all_tokens"]


class DistanceAttention(FullAttention):
    """score(i, j) = q_i · k_j + Σ_s (q_i + u_s) · W_s sinusoids(distance_s(i, j)), as in XLNet."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.keys = nn.ModuleList(nn.Linear(_SINUSOIDS, width) for _ in range(_DISTANCES))
        self.query_biases = nn.Parameter(torch.zeros(_DISTANCES, heads, 1, width // heads))

    def attend(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor, relation: Tensor) -> Tensor:
        """`relation` holds each distance's bins, [distances, B, L, L]."""
        encoded = sinusoids(torch.from_numpy(_BIN_VALUES).to(query.device), _SINUSOIDS)
        scores = query @ key.mT
        spare_rows = len(scores) - relation.size(1)
        margin = scores.size(-1) - relation.size(-1)
        relation = F.pad(relation, (0, margin, 0, margin, 0, spare_rows))
        for keys, bias, bins in zip(self.keys, self.query_biases, relation, strict=True):
            by_bin = (query + bias) @ keys(encoded).unflatten(1, (self.heads, -1)).permute(1, 2, 0)
            scores = scores + by_bin.gather(-1, bins.long().unsqueeze(1).expand_as(scores))
        return torch.add(mask.to(scores.dtype), scores, alpha=query.size(-1) ** -0.5).softmax(-1) @ value


class CodeTransformer(TreeEncoder):
    """Reads a tree's leaves, each with its parent's type."""

    max_nodes = 2400  # one such tree takes about a gigabyte

    def __init__(self, config: CodeTransformerConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.type_gain = nn.Parameter(0.5 * torch.randn(width))
        attentions = [DistanceAttention(width, config.heads) for _ in range(config.layers)]
        self.stack = Transformer(attentions, width, config.feed_forward, dropout)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return max(1, 4_000_000 // num_nodes**2)  # which keeps the scores to some hundred megabytes

    def transform(self, batch: GraphBatch) -> GraphBatch:
        batch.tokens = tokens(batch)
        lengths = torch.bincount(batch.batch[batch.tokens.node]).tolist()
        bins = np.zeros((_DISTANCES, len(lengths), max(lengths), max(lengths)), np.uint8)
        token_parents = []
        leaves_by_tree = batch.tokens.node.split(lengths)
        for row, (first, parent) in enumerate(trees_of(batch)):
            leaves = leaves_by_tree[row]
            own = leaves.numpy() - first
            place = np.arange(len(leaves))
            above = np.where(parent[own] >= 0, parent[own], own)
            # A keyword or a sign stands for the construct that it is part of.
            anchors = np.where(batch.node_kind[leaves].numpy() == SYNTAX, above, own)
            distances = [*tree_distances(parent, anchors), place[:, None] - place]
            bins[:, row, : len(own), : len(own)] = np.searchsorted(_BIN_EDGES, distances)
            token_parents.append(above + first)
        batch.distance_bins = torch.from_numpy(bins)
        batch.token_parent = torch.from_numpy(np.concatenate(token_parents))
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        node = batch.tokens.node
        x = torch.addcmul(x.index_select(0, node), x.index_select(0, batch.token_parent), self.type_gain)
        return Encoded(self.stack(x, torch.bincount(batch.batch[node]), batch.distance_bins), node=node)

"""Code2Seq (Alon et al., 2019): a tree as a set of paths between its leaves."""

from typing import Literal, NamedTuple

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.models.baselines.tree_paths import leaf_paths, trees_of
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, TreeEncoder
from graphsum.models.full_attention import Transformer
from graphsum.models.relative_attention import RelativeAttention
from graphsum.models.stacks import BiLSTM
from graphsum.nn.blocks import dropout
from graphsum.text.pieces import VocabularySizes


class Paths(NamedTuple):
    """A batch's paths. Those with the same node types between their leaves share one route."""

    leaves: Tensor  # [paths, 2]
    route: Tensor  # [paths]
    between: Tensor  # [routes, max length]: the nodes of one path on each route, padded with -1
    peak: Tensor  # [routes]: the highest node's place


class PathsConfig(EncoderSettings):
    paths: PositiveInt = 200
    max_path_length: PositiveInt = 8


class Code2SeqConfig(PathsConfig):
    name: Literal["code2seq"] = "code2seq"
    hidden: PositiveInt = 224

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        along = BiLSTM(width, self.hidden, layers=1, dropout=dropout)
        across = BiLSTM(width, width, layers=0, dropout=dropout)  # only a norm
        return Code2Seq(self, width, dropout, along, across)


class Code2SeqTransformerConfig(PathsConfig):
    name: Literal["code2seq-transformer"] = "code2seq-transformer"
    layers: PositiveInt = 1
    feed_forward: PositiveInt = 768
    heads: PositiveInt = 8

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        def transformer() -> Transformer:
            attentions = [RelativeAttention(width, self.heads, self.max_path_length) for _ in range(self.layers)]
            return Transformer(attentions, width, self.feed_forward, dropout)

        return Code2Seq(self, width, dropout, along=transformer(), across=transformer())


class Code2Seq(TreeEncoder):
    """`along` reads each path's nodes, and `across` all paths of a tree. A path belongs to its first leaf."""

    max_nodes = 5_000  # paths are drawn from all pairs of leaves, so time and memory grow with the square

    def __init__(self, config: PathsConfig, width: int, dropout: float, along: nn.Module, across: nn.Module) -> None:
        super().__init__()
        self.config = config
        self.dropout = dropout
        self.along = along
        self.across = across
        self.peak = nn.Parameter(0.5 * torch.randn(width))
        self.combine = nn.Linear(3 * width, width)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        """Training draws new paths each time. Otherwise a tree always has the same."""
        seed = int(torch.randint(2**62, ())) if self.training else 0
        found = []
        for first, parent in trees_of(batch):
            random = np.random.default_rng([seed, first if self.training else 0])
            leaves, between, peak = leaf_paths(parent, self.config.paths, self.config.max_path_length, random)
            found.append((leaves + first, np.where(between < 0, -1, between + first), peak))
        leaves, between, peak = map(np.concatenate, zip(*found, strict=True))
        labels = np.append(np.unique(batch.node_token, return_inverse=True)[1], -1)
        keys = np.column_stack([labels[between], peak])
        _, example, route = np.unique(keys, return_index=True, return_inverse=True, axis=0)
        batch.paths = Paths(
            leaves=torch.from_numpy(leaves),
            route=torch.from_numpy(route.ravel()),
            between=torch.from_numpy(between[example]),
            peak=torch.from_numpy(peak[example]),
        )
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        paths: Paths = batch.paths
        route, place = (paths.between >= 0).nonzero().unbind(1)
        is_peak = place == paths.peak[route]
        steps = x.index_select(0, paths.between[route, place]) + is_peak.unsqueeze(1) * self.peak
        routes = scatter(self.along(steps, torch.bincount(route)), route, reduce="mean")
        ends = x.index_select(0, paths.leaves.flatten()).view(len(paths.leaves), -1)
        joined = dropout(torch.cat([ends, routes.index_select(0, paths.route)], 1), self.dropout, self.training)
        node = paths.leaves[:, 0]
        vectors = self.combine(joined).tanh().float()
        return Encoded(self.across(vectors, torch.bincount(batch.batch[node])), node=node)

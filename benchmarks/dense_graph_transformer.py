"""The Graph Transformer's encoder by its authors' method: padded dense tensors, and a GRU over each distinct path."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence
from torch_geometric.data import Batch
from torch_geometric.utils import to_dense_batch

from graphsum.graph.path_labels import num_labels


class DenseBatch(NamedTuple):
    x: Tensor  # [B, n, width]
    is_node: Tensor  # [B, n]
    paths: Tensor  # the distinct ones, [R, max_length]
    path_of_pair: Tensor  # [B, n, n]

    @classmethod
    def of(cls, x: Tensor, batch: Batch) -> "DenseBatch":
        padded, is_node = to_dense_batch(x, batch.batch)
        paths, row = batch.pair_labels.unique(dim=0, return_inverse=True)
        graph = batch.batch[batch.pair_index[0]]
        j, i = batch.pair_index - batch.ptr[graph]
        return cls(padded, is_node, paths, row.new_zeros(*is_node.shape, is_node.size(1)).index_put((graph, i, j), row))


class DenseBlock(nn.Module):
    def __init__(self, width: int, feed_forward: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads = heads
        self.dropout = dropout
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        self.relation = nn.Linear(width, 2 * width, bias=False)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width),
            nn.Linear(width, feed_forward),
            nn.GELU(),
            nn.Linear(feed_forward, width),
            nn.Dropout(dropout),
        )

    def forward(self, x: Tensor, relation: Tensor, is_node: Tensor) -> Tensor:
        q, k, v = self.qkv(self.norm(x)).unflatten(-1, (3, self.heads, -1)).unbind(2)
        to_query, to_key = self.relation(relation).unflatten(-1, (2, self.heads, -1)).unbind(3)  # [B, n, n, heads, d]
        score = ((q[:, :, None] + to_query) * (k[:, None] + to_key)).sum(-1) * q.size(-1) ** -0.5
        weight = score.masked_fill(~is_node[:, None, :, None], -torch.inf).softmax(2)
        attended = self.output(torch.einsum("bijh,bjhd->bihd", weight, v).flatten(2))
        x = x + F.dropout(attended, self.dropout, self.training)
        return x + self.feed_forward(x)


class DenseEncoder(nn.Module):
    def __init__(self, num_roles: int, width: int = 512, layers: int = 4, feed_forward: int = 1024) -> None:
        super().__init__()
        self.embedding = nn.Embedding(num_labels(num_roles), 100)
        self.gru = nn.GRU(100, width // 2, num_layers=2, bidirectional=True)
        self.blocks = nn.ModuleList(DenseBlock(width, feed_forward, 8, 0.2) for _ in range(layers))
        self.norm = nn.LayerNorm(width)

    def relations(self, paths: Tensor) -> Tensor:
        lengths = (paths > 0).sum(1).cpu()
        packed = pack_padded_sequence(self.embedding(paths), lengths, batch_first=True, enforce_sorted=False)
        return torch.cat(tuple(self.gru(packed)[1][-2:]), dim=1)

    def forward(self, batch: DenseBatch) -> Tensor:
        x = batch.x
        relation = F.embedding(batch.path_of_pair, self.relations(batch.paths))
        for block in self.blocks:
            x = block(x, relation, batch.is_node)
        return self.norm(x)

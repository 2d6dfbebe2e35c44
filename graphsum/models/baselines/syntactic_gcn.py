"""The GCN of Bastings et al. (2017), which may lie over a biLSTM as there, or under one (Damonte and Cohen, 2019)."""

from typing import Literal

import torch
import torch.nn.functional as F
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, with_position_and_roles
from graphsum.models.stacks import BiLSTM
from graphsum.nn.blocks import dropout
from graphsum.text.pieces import VocabularySizes

_DIRECTIONS = 3  # along an edge, against it, and the node itself


class SyntacticGCNConfig(EncoderSettings):
    name: Literal["syntactic-gcn"] = "syntactic-gcn"
    layers: PositiveInt = 2
    lstm_layers_below: NonNegativeInt = 0
    lstm_layers_above: NonNegativeInt = 0
    hidden: PositiveInt = 160

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return SyntacticGCN(self, width, dropout, sizes.roles)


class SyntacticConv(nn.Module):
    """relu(Σ gate · (W_direction h + b_label)), where each edge's gate is a scalar of the same form."""

    def __init__(self, width: int, num_roles: int) -> None:
        super().__init__()
        self.num_roles = num_roles
        self.norm = nn.LayerNorm(width)
        self.by_direction = nn.Linear(width, _DIRECTIONS * (width + 1), bias=False)
        self.by_label = nn.Parameter(0.3 * torch.randn(2 * num_roles + 1, width + 1))

    def forward(self, x: Tensor, edge_index: Tensor, edge_role: Tensor) -> Tensor:
        nodes = torch.arange(len(x), device=x.device)
        source, target = torch.cat([edge_index, edge_index.flip(0), nodes.expand(2, -1)], 1)
        label = torch.cat([edge_role, edge_role + self.num_roles, torch.full_like(nodes, 2 * self.num_roles)])
        projected = self.by_direction(self.norm(x)).view(len(x) * _DIRECTIONS, -1)
        direction = label // self.num_roles
        rows = projected.index_select(0, source * _DIRECTIONS + direction) + F.embedding(label, self.by_label)
        messages = rows[:, 1:]
        gate = rows[:, :1].sigmoid()
        return scatter(messages * gate, target).relu()


class SyntacticGCN(Encoder):
    """The LSTMs read the nodes in their own order: a sentence's words, or an AMR's concepts as they are written."""

    def __init__(self, config: SyntacticGCNConfig, width: int, dropout: float, num_roles: int) -> None:
        super().__init__()
        self.dropout = dropout
        self.below = BiLSTM(width, config.hidden, config.lstm_layers_below, dropout)
        self.convs = nn.ModuleList(SyntacticConv(width, num_roles) for _ in range(config.layers))
        self.above = BiLSTM(width, config.hidden, config.lstm_layers_above, dropout)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        lengths = torch.bincount(batch.batch)
        x = self.below(with_position_and_roles(x, batch), lengths)
        for conv in self.convs:
            x = dropout(conv(x, batch.edge_index, batch.edge_role), self.dropout, self.training, add_to=x)
        return Encoded(self.above(x, lengths))

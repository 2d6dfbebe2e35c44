"""The graph-state LSTM (Song et al., 2018)."""

from typing import Literal

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, with_position_and_roles
from graphsum.nn.blocks import dropout
from graphsum.text.pieces import VocabularySizes


class GraphLSTMConfig(EncoderSettings):
    name: Literal["graph-lstm"] = "graph-lstm"
    steps: PositiveInt = 9

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return GraphLSTM(self.steps, width, dropout, sizes.roles)


class GraphLSTM(Encoder):
    """At each step all nodes take an LSTM step at once, on the sums over their incoming and their outgoing edges."""

    def __init__(self, steps: int, width: int, dropout: float, num_roles: int) -> None:
        super().__init__()
        self.steps, self.dropout = steps, dropout
        self.labels = nn.Parameter(torch.randn(num_roles, width))
        self.neighbour = nn.Linear(width, width)
        self.from_input, self.from_states = nn.Linear(3 * width, 4 * width), nn.Linear(2 * width, 4 * width, bias=False)
        self.output, self.norm = nn.Linear(width, width), nn.LayerNorm(width)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        x = with_position_and_roles(x, batch)
        directions = (batch.edge_index, batch.edge_index.flip(0))
        label, neighbour = F.embedding(batch.edge_role, self.labels), self.neighbour(x)
        edges = (scatter((label + neighbour[far]).tanh(), near, dim_size=len(x)) for far, near in directions)
        inputs = self.from_input(torch.cat([x, *edges], 1))
        state = cell = torch.zeros_like(x)
        for _ in range(self.steps):
            heard = [scatter(state.index_select(0, far), near, dim_size=len(x)) for far, near in directions]
            enter, forget, leave, new = (inputs + self.from_states(torch.cat(heard, 1))).chunk(4, 1)
            cell = forget.sigmoid() * cell + enter.sigmoid() * new.tanh()
            state = leave.sigmoid() * cell.tanh()
        return Encoded(self.norm(dropout(self.output(state), self.dropout, self.training, add_to=x)))

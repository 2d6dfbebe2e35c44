"""The graph-state LSTM (Song et al., 2018)."""

from typing import Literal

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, with_position_and_roles
from graphsum.nn.blocks import stack_dropout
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
        self.steps = steps
        self.dropout = dropout
        self.labels = nn.Parameter(torch.randn(num_roles, width))
        self.neighbour = nn.Linear(width, width)
        self.from_input = nn.Linear(3 * width, 4 * width)
        self.from_states = nn.Linear(2 * width, 4 * width, bias=False)
        self.output = nn.Linear(width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        x = with_position_and_roles(x, batch)
        directions = (batch.edge_index, batch.edge_index.flip(0))
        label = F.embedding(batch.edge_role, self.labels)
        neighbour = self.neighbour(x)
        edge_sums = (
            scatter((label + neighbour[source]).tanh(), target, dim_size=len(x)) for source, target in directions
        )
        inputs = self.from_input(torch.cat([x, *edge_sums], 1))
        state = cell = torch.zeros_like(x)
        for _ in range(self.steps):
            sums = [scatter(state.index_select(0, source), target, dim_size=len(x)) for source, target in directions]
            gates = inputs + self.from_states(torch.cat(sums, 1))
            input_gate, forget_gate, output_gate, candidate = gates.chunk(4, 1)
            cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()
            state = output_gate.sigmoid() * cell.tanh()
        x = stack_dropout(self.output(state), self.dropout, self.training, add_to=x)
        return Encoded(self.norm(x))

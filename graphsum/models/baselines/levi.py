"""Two encoders of the Levi graph, whose edges differ only in their kind: the GGNN of Beck et al. (2018), and the
densely connected GCN of Guo et al. (2019)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import Field, PositiveInt
from torch import Tensor, nn
from torch_geometric.utils import scatter, softmax

from graphsum.models.baselines.gnn_layers import gru_step
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, with_position_and_roles
from graphsum.models.stored_names import use_stored_names
from graphsum.nn.blocks import stack_dropout
from graphsum.text.pieces import VocabularySizes

_KINDS = 5


class LeviConfig(EncoderSettings):
    def needs(self) -> Sequence[str]:
        return ["levi_graph"]


class GGNNConfig(LeviConfig):
    name: Literal["ggnn"] = "ggnn"
    steps: PositiveInt = 8
    hidden: PositiveInt = 384

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return GGNN(self, width, dropout)


class DCGCNConfig(LeviConfig):
    name: Literal["dcgcn"] = "dcgcn"
    sub_blocks: tuple[PositiveInt, ...] = Field((6, 3), min_length=1)

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return DCGCN(self, width, dropout)


def edges_by_kind(batch: GraphBatch) -> list[Tensor]:
    """The edges, their reverses, self-loops, and in a sentence's tree those to each next and previous word."""
    nodes = torch.arange(batch.num_nodes, device=batch.batch.device)
    first = torch.searchsorted(batch.batch, batch.batch)
    # A sentence's words come first and count up. The labels that follow them repeat their positions.
    counts_up = batch.node_position - batch.node_position[first] == nodes - first
    later_words = nodes[batch.is_sentence[batch.batch] & counts_up & (nodes > first)]
    to_next = torch.stack([later_words - 1, later_words])
    return [batch.edge_index, batch.edge_index.flip(0), nodes.expand(2, -1), to_next, to_next.flip(0)]


class Edges(NamedTuple):
    """The edges of all kinds, laid end to end."""

    source: Tensor
    target: Tensor
    kind: Tensor


def _joined(kinds: list[Tensor]) -> Edges:
    source, target = torch.cat(kinds, 1)
    counts = source.new_tensor([edges.size(1) for edges in kinds])
    return Edges(source, target, torch.repeat_interleave(counts))


class GGNN(Encoder):
    """At each step a GRU, the same every time, takes in the mean of W_kind h + b_kind over a node's edges."""

    def __init__(self, config: GGNNConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.config = config
        self.dropout = dropout
        hidden = config.hidden
        self.input = nn.Linear(width, hidden)
        self.output = nn.Linear(hidden, width)
        self.by_kind = nn.Linear(hidden, _KINDS * hidden)
        self.from_edges = nn.Linear(hidden, 3 * hidden)
        self.from_state = nn.Linear(hidden, 3 * hidden)
        self.norm = nn.LayerNorm(width)
        use_stored_names(self)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        source, target, kind = _joined(edges_by_kind(batch))
        x = with_position_and_roles(x, batch)
        state = self.input(x).tanh()
        for _ in range(self.config.steps):
            messages = self.by_kind(state).view(-1, state.size(1)).index_select(0, source * _KINDS + kind)
            aggregated = scatter(messages, target, dim_size=len(x), reduce="mean")
            state = gru_step(state, self.from_edges(aggregated), self.from_state(state))
        x = stack_dropout(self.output(state), self.dropout, self.training, add_to=x)
        return Encoded(self.norm(x))


class DenseSubLayer(nn.Module):
    """Graph attention within each kind of edge, and a linear map over the kinds' results."""

    def __init__(self, in_width: int, out_width: int, kinds: int) -> None:
        super().__init__()
        self.kinds = kinds
        self.by_kind = nn.Linear(in_width, kinds * out_width)
        self.over_kinds = nn.Linear(kinds * out_width, out_width)
        self.attention = nn.Parameter(torch.randn(2, kinds, out_width) * out_width**-0.5)

    def forward(self, x: Tensor, source_row: Tensor, target_row: Tensor) -> Tensor:
        """An edge's rows are `node · kinds + kind`."""
        rows = self.by_kind(x).unflatten(1, (self.kinds, -1))
        source_score, target_score = (rows * self.attention.unsqueeze(1)).sum(-1).flatten(1)
        weight = softmax(F.leaky_relu(source_score[source_row] + target_score[target_row], 0.2), target_row)
        messages = rows.flatten(0, 1).index_select(0, source_row) * weight.unsqueeze(1)
        aggregated = scatter(messages, target_row, dim_size=len(x) * self.kinds)
        return self.over_kinds(aggregated.relu().view(len(x), -1)).relu()


class DenseSubBlock(nn.Module):
    """Each sub-layer reads the input and the outputs of all sub-layers before it."""

    def __init__(self, width: int, sub_layers: int, kinds: int, dropout: float) -> None:
        super().__init__()
        self.dropout = dropout
        self.norm = nn.LayerNorm(width)
        growth = max(1, width // sub_layers)
        self.sub_layers = nn.ModuleList(DenseSubLayer(width + n * growth, growth, kinds) for n in range(sub_layers))
        self.combine = nn.Linear(sub_layers * growth, width)

    def forward(self, x: Tensor, source_row: Tensor, target_row: Tensor) -> Tensor:
        outputs = [self.norm(x)]
        for sub_layer in self.sub_layers:
            outputs.append(sub_layer(torch.cat(outputs, 1), source_row, target_row))
        return stack_dropout(self.combine(torch.cat(outputs[1:], 1)), self.dropout, self.training, add_to=x)


class DCGCN(Encoder):
    """A global node is joined to all others by one more kind of edge, and starts the decoder."""

    def __init__(self, config: DCGCNConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.global_node = nn.Parameter(torch.randn(width))
        kinds = _KINDS + 1
        self.sub_blocks = nn.ModuleList(DenseSubBlock(width, size, kinds, dropout) for size in config.sub_blocks)
        self.combine = nn.Linear(len(config.sub_blocks) * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        num_nodes = len(x)
        num_graphs = int(batch.batch[-1]) + 1
        from_global = torch.stack([batch.batch + num_nodes, torch.arange(num_nodes, device=x.device)])
        kinds = [*edges_by_kind(batch), torch.cat([from_global, from_global.flip(0)], 1)]
        source, target, kind = _joined(kinds)
        x = torch.cat([with_position_and_roles(x, batch), self.global_node.expand(num_graphs, -1)])
        outputs = [x]
        for sub_block in self.sub_blocks:
            outputs.append(sub_block(outputs[-1], source * len(kinds) + kind, target * len(kinds) + kind))
        states = self.norm(outputs[-1] + self.combine(torch.cat(outputs[1:], 1)))
        return Encoded(states[:num_nodes], graphs=states[num_nodes:])

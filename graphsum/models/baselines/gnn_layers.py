"""The GNNs' layers, each from x and `LabelledEdges` to new features of the same width.

GCN, GAT and the local Transformer hold PyG's own layers and compute what those compute. They do so without a message
for each edge in memory, as AST-Trans does, so that a comparison of speeds is one of the methods.
"""

from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, TransformerConv
from torch_geometric.utils import softmax

from graphsum.models.baselines.labelled_edges import LabelledEdges
from graphsum.models.stored_names import use_stored_names
from graphsum.ops import Relations
from graphsum.ops.attention import attend


class GCNLayer(nn.Module):
    """The sum of a `GCNConv` for each label."""

    def __init__(self, width: int, num_labels: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(GCNConv(width, width) for _ in range(num_labels))

    def forward(self, x: Tensor, edges: LabelledEdges) -> Tensor:
        convs: list[GCNConv] = list(self.convs)
        weight = torch.cat([conv.lin.weight for conv in convs], 1)
        bias = reduce(torch.add, [conv.bias for conv in convs])  # a stack's sum would make them share one gradient
        return F.linear(edges.gcn_sums(x), weight, bias)


class RGCNLayer(nn.Module):
    """PyG's `RGCNConv`: W x_i + b, and for each label W_label times the mean of x over the node's sources."""

    def __init__(self, width: int, num_labels: int) -> None:
        super().__init__()
        self.root = nn.Linear(width, width)
        self.by_label = nn.Linear(num_labels * width, width, bias=False)
        for weight in (self.root.weight, *self.by_label.weight.detach().split(width, 1)):
            nn.init.xavier_uniform_(weight)
        nn.init.zeros_(self.root.bias)

    def forward(self, x: Tensor, edges: LabelledEdges) -> Tensor:
        return self.root(x) + self.by_label(edges.means(x))


class GGNNLayer(nn.Module):
    """At each step a GRU, the same every time, takes in Σ_label W_label times the mean state of a node's sources."""

    def __init__(self, width: int, num_labels: int, steps: int) -> None:
        super().__init__()
        self.steps = steps
        self.by_label = nn.Linear(num_labels * width, width)
        self.from_edges = nn.Linear(width, 3 * width)
        self.from_state = nn.Linear(width, 3 * width)
        for weight in self.by_label.weight.detach().split(width, 1):
            nn.init.xavier_uniform_(weight)

    def forward(self, x: Tensor, edges: LabelledEdges) -> Tensor:
        for _ in range(self.steps):
            x = gru_step(x, self.from_edges(self.by_label(edges.means(x))), self.from_state(x))
        return x


def gru_step(state: Tensor, from_input: Tensor, from_state: Tensor) -> Tensor:
    """A GRU's next state. Its matrices are linear layers of the caller's, so that optimizers treat them like others."""
    input_reset, input_update, input_candidate = from_input.chunk(3, 1)
    state_reset, state_update, state_candidate = from_state.chunk(3, 1)
    reset = (input_reset + state_reset).sigmoid()
    update = (input_update + state_update).sigmoid()
    candidate = torch.addcmul(input_candidate, reset, state_candidate).tanh()
    return torch.lerp(state, candidate.to(state.dtype), update.to(state.dtype))


class GATLayer(nn.Module):
    """A `GATConv` whose edge attribute is the one-hot label. Self-loops have a label of their own."""

    def __init__(self, width: int, num_labels: int, heads: int) -> None:
        super().__init__()
        self.conv = GATConv(width, width // heads, heads, add_self_loops=False, edge_dim=num_labels + 1)
        use_stored_names(self)

    def forward(self, x: Tensor, edges: LabelledEdges) -> Tensor:
        conv = self.conv
        source, target = edges.with_loops.index
        value = conv.lin(x).unflatten(1, (conv.heads, -1)).to(conv.bias.dtype)
        by_label = conv.lin_edge.weight.T.unflatten(1, (conv.heads, -1))
        score = (
            (value * conv.att_src).sum(-1).index_select(0, source)
            + (value * conv.att_dst).sum(-1).index_select(0, target)
            + (by_label * conv.att_edge).sum(-1).index_select(0, edges.with_loops.relation)
        )
        weight = softmax(F.leaky_relu(score, conv.negative_slope), target, num_nodes=len(x))
        return edges.weighted_by_head(weight, value).flatten(1) + conv.bias


class LocalTransformerLayer(nn.Module):
    """A `TransformerConv` whose edge attribute is the one-hot label. Self-loops have a label of their own."""

    def __init__(self, width: int, num_labels: int, heads: int) -> None:
        super().__init__()
        self.conv = TransformerConv(width, width // heads, heads, edge_dim=num_labels + 1)
        use_stored_names(self)

    def forward(self, x: Tensor, edges: LabelledEdges) -> Tensor:
        conv = self.conv
        shape = (conv.heads, conv.out_channels)
        qkv = torch.stack([conv.lin_query(x), conv.lin_key(x), conv.lin_value(x)], 1).unflatten(2, shape)
        by_label = conv.lin_edge.weight.T.unflatten(1, shape)
        tables = Relations(query=torch.zeros_like(by_label), key=by_label, value=by_label)
        attended = attend(qkv, edges.with_loops, tables, conv.out_channels**-0.5, dropout=0.0, backend="auto")
        return attended.flatten(1) + conv.lin_skip(x)

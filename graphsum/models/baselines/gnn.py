"""PyG's own GCN, GAT and local Transformer layers, in AST-Trans's block or without one."""

from typing import Literal

import torch
import torch.nn.functional as F
from pydantic import NonNegativeInt, PositiveInt
from torch import Tensor, nn
from torch_geometric.nn import GATConv, GCNConv, TransformerConv
from torch_geometric.utils import add_self_loops

from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import (
    Encoded,
    Encoder,
    EncoderSettings,
    TreeEncoder,
    role_table,
    with_position_and_roles,
)
from graphsum.models.stored_names import use_stored_names
from graphsum.nn.blocks import EncoderStack, stack_dropout
from graphsum.text.pieces import VocabularySizes
from graphsum.transforms import TreeRelations

_RELATIONS = 2  # ancestors and siblings, or along and against an edge


class GNNConfig(EncoderSettings):
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    edges: Literal["tree-relations", "graph"] = "tree-relations"
    max_ancestor_distance: NonNegativeInt = 10
    max_sibling_distance: NonNegativeInt = 5
    block: bool = True

    def conv(self, width: int) -> nn.Module:
        """A layer that takes x, `edge_index` and `edge_type`."""
        raise NotImplementedError

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        convs = [self.conv(width) for _ in range(self.layers)]
        stack = EncoderStack(convs, width, self.feed_forward, dropout) if self.block else PlainStack(convs, dropout)
        if self.edges == "graph":
            return GraphGNN(stack, role_table(sizes.roles, width))
        return TreeGNN(stack, TreeRelations(self.max_ancestor_distance, self.max_sibling_distance))


class GCNConfig(GNNConfig):
    name: Literal["gcn"] = "gcn"

    def conv(self, width: int) -> nn.Module:
        return GCNByRelation(width)


class GATConfig(GNNConfig):
    name: Literal["gat"] = "gat"
    heads: PositiveInt = 8

    def conv(self, width: int) -> nn.Module:
        return TypedEdges(
            GATConv(width, width // self.heads, self.heads, add_self_loops=False, edge_dim=_RELATIONS + 1)
        )


class LocalTransformerConfig(GNNConfig):
    name: Literal["local-transformer"] = "local-transformer"
    heads: PositiveInt = 8

    def conv(self, width: int) -> nn.Module:
        return TypedEdges(TransformerConv(width, width // self.heads, self.heads, edge_dim=_RELATIONS + 1))


class GCNByRelation(nn.Module):
    """The sum of a `GCNConv` for each edge type."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.convs = nn.ModuleList(GCNConv(width, width) for _ in range(_RELATIONS))

    def forward(self, x: Tensor, edge_index: Tensor, edge_type: Tensor) -> Tensor:
        first, second = (conv(x, edge_index[:, edge_type == kind]) for kind, conv in enumerate(self.convs))
        return first + second


class TypedEdges(nn.Module):
    """Gives a layer each edge's type as its attribute, and self-loops of a type of their own."""

    def __init__(self, conv: nn.Module) -> None:
        super().__init__()
        self.conv = conv
        use_stored_names(self)

    def forward(self, x: Tensor, edge_index: Tensor, edge_type: Tensor) -> Tensor:
        edge_index, edge_type = add_self_loops(edge_index, edge_type, fill_value=_RELATIONS, num_nodes=len(x))
        return self.conv(x, edge_index, F.one_hot(edge_type, _RELATIONS + 1).to(x.dtype))


class PlainStack(nn.Module):
    """Layers with only a ReLU between them, as in the AST-Trans paper's baselines."""

    def __init__(self, convs: list[nn.Module], dropout: float) -> None:
        super().__init__()
        self.convs = nn.ModuleList(convs)
        self.dropout = dropout

    def run(self, x: Tensor, *edges: Tensor) -> Tensor:
        for layer, conv in enumerate(self.convs):
            if layer:
                x = stack_dropout(x.relu(), self.dropout, self.training)
            x = conv(x, *edges)
        return x.float()


class TreeGNN(TreeEncoder):
    """A GNN over the pairs that AST-Trans relates, without their distances."""

    def __init__(self, stack: EncoderStack | PlainStack, relations: TreeRelations) -> None:
        super().__init__()
        self.stack = stack
        self.relations = relations

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return self.relations(batch)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        return Encoded(self.stack.run(x, batch.edge_index, batch.edge_type))


class GraphGNN(Encoder):
    """A GNN over a graph's own edges and their reverses."""

    def __init__(self, stack: EncoderStack | PlainStack, roles: nn.Parameter) -> None:
        super().__init__()
        self.stack = stack
        self.roles = roles

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        edges = batch.edge_index
        edge_type = torch.arange(_RELATIONS, device=x.device).repeat_interleave(edges.size(1))
        x = with_position_and_roles(x, batch, self.roles)
        return Encoded(self.stack.run(x, torch.cat([edges, edges.flip(0)], 1), edge_type))

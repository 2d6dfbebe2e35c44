"""GNNs over AST-Trans's pairs or a graph's own edges, in AST-Trans's block or without one."""

from typing import Annotated, Any, Literal, Self

import torch
from pydantic import Discriminator, PositiveInt, Tag, model_validator
from torch import Tensor, nn

from graphsum.models.baselines.gnn_layers import GATLayer, GCNLayer, GGNNLayer, LocalTransformerLayer, RGCNLayer
from graphsum.models.baselines.labelled_edges import Detail, EdgeLabels, LabelledEdges
from graphsum.models.baselines.levi import GGNNConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, TreeEncoder, with_position_and_roles
from graphsum.models.encoders.relations import RelationSettings
from graphsum.nn.blocks import EncoderStack, stack_dropout
from graphsum.nn.role_features import role_table
from graphsum.text.pieces import VocabularySizes
from graphsum.transforms import TreeRelations

_DIRECTIONS = 2  # along and against an edge


class GNNConfig(RelationSettings):
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    edges: Literal["tree-relations", "graph"] = "tree-relations"
    edge_labels: Detail = "relation"
    block: bool = True

    @model_validator(mode="after")
    def _relations_need_a_tree(self) -> Self:
        if self.edges != "tree-relations" and (self.extra_relations or self.edge_labels == "distance"):
            raise ValueError("extra_relations and edge_labels=distance need edges=tree-relations")
        return self

    def layer(self, width: int, num_labels: int) -> nn.Module:
        """A layer that takes x and `LabelledEdges`."""
        raise NotImplementedError

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        if self.edges == "graph":
            return GraphGNN(self._stack(width, dropout, _DIRECTIONS), role_table(sizes.roles, width))
        labels = EdgeLabels(self.max_distances(), self.edge_labels)
        return TreeGNN(self._stack(width, dropout, labels.count), self.tree_relations(), labels)

    def _stack(self, width: int, dropout: float, num_labels: int) -> "EncoderStack | PlainStack":
        layers = [self.layer(width, num_labels) for _ in range(self.layers)]
        return EncoderStack(layers, width, self.feed_forward, dropout) if self.block else PlainStack(layers, dropout)


class GCNConfig(GNNConfig):
    name: Literal["gcn"] = "gcn"

    def layer(self, width: int, num_labels: int) -> nn.Module:
        return GCNLayer(width, num_labels)


class RGCNConfig(GNNConfig):
    name: Literal["rgcn"] = "rgcn"
    edge_labels: Detail = "direction"

    def layer(self, width: int, num_labels: int) -> nn.Module:
        return RGCNLayer(width, num_labels)


class BlockGGNNConfig(GNNConfig):
    name: Literal["ggnn"] = "ggnn"
    edge_labels: Detail = "direction"
    steps: PositiveInt = 2

    def layer(self, width: int, num_labels: int) -> nn.Module:
        return GGNNLayer(width, num_labels, self.steps)


def _form_of_ggnn(values: Any) -> str:
    """A `ggnn` reads the Levi graph, as in Beck et al., unless it is given other edges."""
    return "<block>" if {"edges", "extra_relations"} & dict(values).keys() else "<levi>"


AnyGGNNConfig = Annotated[
    Annotated[GGNNConfig, Tag("<levi>")] | Annotated[BlockGGNNConfig, Tag("<block>")], Discriminator(_form_of_ggnn)
]


class GATConfig(GNNConfig):
    name: Literal["gat"] = "gat"
    heads: PositiveInt = 8

    def layer(self, width: int, num_labels: int) -> nn.Module:
        return GATLayer(width, num_labels, self.heads)


class LocalTransformerConfig(GNNConfig):
    name: Literal["local-transformer"] = "local-transformer"
    heads: PositiveInt = 8

    def layer(self, width: int, num_labels: int) -> nn.Module:
        return LocalTransformerLayer(width, num_labels, self.heads)


class PlainStack(nn.Module):
    """Layers with only a ReLU between them, as in the AST-Trans paper's baselines."""

    def __init__(self, convs: list[nn.Module], dropout: float) -> None:
        super().__init__()
        self.convs = nn.ModuleList(convs)
        self.dropout = dropout

    def run(self, x: Tensor, edges: LabelledEdges) -> Tensor:
        for layer, conv in enumerate(self.convs):
            if layer:
                x = stack_dropout(x.relu(), self.dropout, self.training)
            x = conv(x, edges)
        return x.float()


class TreeGNN(TreeEncoder):
    """A GNN over the pairs that AST-Trans relates."""

    def __init__(self, stack: EncoderStack | PlainStack, relations: TreeRelations, labels: EdgeLabels) -> None:
        super().__init__()
        self.stack = stack
        self.relations = relations
        self.labels = labels

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return self.relations(batch)

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        label = self.labels(batch.edge_type, batch.edge_distance)
        return Encoded(self.stack.run(x, LabelledEdges(batch.edge_index, label, self.labels.count, len(x))))


class GraphGNN(Encoder):
    """A GNN over a graph's own edges and their reverses."""

    def __init__(self, stack: EncoderStack | PlainStack, roles: nn.Parameter) -> None:
        super().__init__()
        self.stack = stack
        self.roles = roles

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        index = torch.cat([batch.edge_index, batch.edge_index.flip(0)], 1)
        label = torch.arange(_DIRECTIONS, device=x.device).repeat_interleave(batch.edge_index.size(1))
        x = with_position_and_roles(x, batch, self.roles)
        return Encoded(self.stack.run(x, LabelledEdges(index, label, _DIRECTIONS, len(x))))

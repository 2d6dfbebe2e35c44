"""The Graph Transformer (Cai and Lam, 2020) as a model's encoder."""

from typing import Annotated, Literal

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from graphsum.graph.graph import Graph
from graphsum.graph.paths import MAX_NODES, MAX_PATHS, PathLimits, all_pairs
from graphsum.models.batch import GraphBatch
from graphsum.models.encoders.base import Encoded, Encoder, EncoderSettings, with_position_and_roles
from graphsum.models.stored_names import use_stored_names
from graphsum.nn import GraphTransformerEncoder
from graphsum.settings import Probability
from graphsum.text.pieces import VocabularySizes


class GraphTransformerConfig(EncoderSettings):
    name: Literal["graph-transformer"] = "graph-transformer"
    layers: PositiveInt = 3
    feed_forward: PositiveInt = 768
    heads: PositiveInt = 8
    relation_width: Annotated[int, Field(gt=0, multiple_of=2)] = 64
    relation_layers: PositiveInt = 1
    label_width: PositiveInt = 64
    max_path_length: PositiveInt = 8
    role_features: bool = True
    attention_dropout: Probability = 0.0
    max_nodes: PositiveInt = MAX_NODES
    max_paths: PositiveInt = MAX_PATHS

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        return GraphTransformer(self, width, dropout, sizes.roles)


class GraphTransformer(Encoder):
    """`GraphTransformerEncoder` over each graph's nodes and a global node, whose state starts the decoder."""

    def __init__(self, config: GraphTransformerConfig, width: int, dropout: float, num_roles: int) -> None:
        super().__init__()
        self.paths = PathLimits(
            config.max_path_length, global_node=True, max_nodes=config.max_nodes, max_paths=config.max_paths
        )
        self.global_node = nn.Parameter(torch.randn(width))
        self.stack = GraphTransformerEncoder(
            num_roles,
            channels=width,
            num_layers=config.layers,
            feed_forward_channels=config.feed_forward,
            heads=config.heads,
            relation_channels=config.relation_width,
            relation_layers=config.relation_layers,
            label_channels=config.label_width,
            dropout=dropout,
            attention_dropout=config.attention_dropout,
            role_features=config.role_features,
        )
        use_stored_names(self)

    def check(self, graph: Graph, roles: np.ndarray) -> None:
        if graph.num_nodes > self.paths.max_nodes or (graph.num_nodes + 1) ** 2 > self.paths.max_paths:
            self.paths.pairs(graph.edge_index, roles, graph.num_nodes, graph.origin)

    def graphs_per_batch(self, num_nodes: int) -> int:
        return max(1, self.paths.max_paths // (num_nodes + 1) ** 2)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        sizes = torch.bincount(batch.batch).numpy()
        pairs = all_pairs(
            batch.edge_index.numpy(), batch.edge_role.numpy(), sizes, self.paths.max_length, global_nodes=True
        )
        batch.pair_index = torch.from_numpy(pairs.pair_index)
        batch.pair_labels = torch.from_numpy(pairs.pair_labels)
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        x = with_position_and_roles(x, batch)
        num_graphs = int(batch.batch[-1]) + 1
        x = torch.cat([x, self.global_node.expand(num_graphs, -1)])
        states = self.stack(x, batch.pair_index, batch.pair_labels, batch.edge_index, batch.edge_role)
        nodes, global_nodes = states.tensor_split([batch.num_nodes])
        return Encoded(nodes, graphs=global_nodes)

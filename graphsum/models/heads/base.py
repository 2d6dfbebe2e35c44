"""An embedding and an encoder, for a head to build on."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.errors import InputError
from graphsum.graph.features import features_of
from graphsum.graph.graph import Graph
from graphsum.models.batch import GraphBatch
from graphsum.models.config import ModelConfig
from graphsum.models.embedding import PieceEmbedding
from graphsum.models.network import Loss, Network
from graphsum.nn.blocks import dropout
from graphsum.text.vocabulary import Vocabulary


class States(NamedTuple):
    """The encoder's states, [M, width], with the node of each, or None where state n is node n's."""

    values: Tensor
    node: Tensor | None
    inputs: Tensor  # [N, width]

    def graph(self, batch: GraphBatch) -> Tensor:
        """The graph of each state, [M]."""
        return batch.batch if self.node is None else batch.batch[self.node]

    def of_nodes(self, nodes: Tensor) -> Tensor:
        """One state for each of some nodes. A baseline may have several, or none and so only the node's input."""
        if self.node is None:
            return self.values.index_select(0, nodes)
        mean = scatter(self.values, self.node, dim_size=len(self.inputs), reduce="mean")
        has_state = torch.bincount(self.node, minlength=len(self.inputs)) > 0
        return torch.where(has_state.unsqueeze(1), mean, self.inputs).index_select(0, nodes)

    def pooled(self, batch: GraphBatch) -> Tensor:
        """Each graph's mean state and its largest, [B, 2 · width]."""
        graph = self.graph(batch)
        count = len(batch.is_sentence)
        return torch.cat([scatter(self.values, graph, dim_size=count, reduce=how) for how in ("mean", "max")], dim=1)


class Head(Network, ABC):
    """A network whose predictions are choices: of a class, or of nodes.

    Args:
        config: A config's `model` section, whose decoder is not used.
        vocabulary: Gives the sizes of the input, and the classes if there are any.
    """

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.config = config
        self.num_features = len(vocabulary.labels.get("features", ()))
        self.embedding = PieceEmbedding(vocabulary.sizes.source, config.width)
        self.features = nn.Linear(self.num_features, config.width) if self.num_features else None
        self.encoder = config.encoder.build(config.width, config.dropout, vocabulary.sizes)
        self.norm = nn.LayerNorm(config.width)

    @abstractmethod
    def loss(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        """The cross-entropy of the batch's `target_id`."""

    @abstractmethod
    def predict(self, batch: GraphBatch) -> list[Any]:
        """For each graph, what a model needs to make its choice."""

    def check(self, graph: Graph, vocabulary: Vocabulary) -> None:
        features = features_of(graph)
        width = 0 if features is None else features.shape[1]
        if width != self.num_features:
            learned, given = (
                f"{count} columns of x" if count else "node_token" for count in (self.num_features, width)
            )
            raise InputError(f"the model reads {learned}, and this graph has {given}", graph.origin)
        if features is not None and not np.isfinite(features).all():
            raise InputError("x holds NaN or infinity", graph.origin)
        self.encoder.check(graph, vocabulary.edge_roles(graph))

    def graphs_per_batch(self, num_nodes: int) -> int:
        return self.encoder.graphs_per_batch(num_nodes)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        return self.encoder.transform(batch)

    def encode(self, batch: GraphBatch) -> States:
        """Run the embedding and the encoder on a transformed batch."""
        if self.features is None:
            nodes = self.embedding(batch).nodes
        else:
            nodes = self.features(batch.x.reshape(batch.num_nodes, -1).float())
        if self.training and self.config.token_dropout:
            nodes = nodes * (torch.rand_like(nodes[:, :1]) >= self.config.token_dropout)
        encoded = self.encoder(dropout(nodes, self.config.dropout, self.training), batch)
        return States(self.norm(encoded.states).float(), encoded.node, nodes.float())

    def embed(self, batch: GraphBatch) -> list[Tensor]:
        states = self.encode(batch)
        return list(states.values.split(torch.bincount(states.graph(batch)).tolist()))

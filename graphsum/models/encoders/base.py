"""What every encoder is, and what the encoders of one kind of input share."""

import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import Tensor, nn

from graphsum.errors import InputError
from graphsum.graph.forest import parents
from graphsum.graph.graph import Graph
from graphsum.models.batch import GraphBatch
from graphsum.models.sequences import sinusoids
from graphsum.nn.role_features import with_edge_roles
from graphsum.settings import Settings
from graphsum.text.pieces import VocabularySizes


class Encoded(NamedTuple):
    """What an encoder gives: the states that the decoder attends to, in the order of the graphs.

    Attributes:
        states: The states of all graphs, laid end to end. [M, width]
        graphs: Optionally a state for each graph, which starts the decoder. [B, width]
        node: The node that each state belongs to, or None where state n is node n's. [M]
    """

    states: Tensor
    graphs: Tensor | None = None
    node: Tensor | None = None


class Encoder(nn.Module):
    """The base class of encoders, which map the node features of a packed batch to states.

    An encoder of your own is built with `width`, `dropout`, the vocabulary's `sizes` and the config's options. It
    needs only `forward`.

    Examples:
        >>> import torch
        >>> from torch_geometric.nn import GCNConv
        >>> class OneLayer(Encoder):
        ...     def __init__(self, width, dropout, sizes):
        ...         super().__init__()
        ...         self.conv = GCNConv(width, width)
        ...
        ...     def forward(self, x, batch):
        ...         return Encoded(x + self.conv(x, batch.edge_index))
        >>> batch = GraphBatch(edge_index=torch.tensor([[0, 0], [1, 2]]))
        >>> OneLayer(8, 0.0, None)(torch.randn(3, 8), batch).states.shape
        torch.Size([3, 8])
    """

    def check(self, graph: Graph, roles: np.ndarray) -> None:
        """Raise an `InputError` if the encoder cannot read a preprocessed graph, whose edges have these role ids."""

    def graphs_per_batch(self, num_nodes: int) -> int:
        """How many graphs of this size may be encoded together for generation."""
        return sys.maxsize

    def transform(self, batch: GraphBatch) -> GraphBatch:
        """Add what `forward` needs to a batch's graph structure. This runs on the CPU, once per batch."""
        return batch

    def forward(self, x: Tensor, batch: GraphBatch) -> Encoded:
        """Encode a batch.

        Args:
            x: The node features. [N, width]
            batch: The graphs, as `transform` returned them.
        """
        raise NotImplementedError


class TreeEncoder(Encoder):
    """An encoder of forests with up to `max_nodes` nodes. With `reads_any_graph`, only the size is checked."""

    reads_any_graph = False
    max_nodes = sys.maxsize

    def check(self, graph: Graph, roles: np.ndarray) -> None:
        if graph.num_nodes > self.max_nodes:
            raise InputError(f"has {graph.num_nodes:,} nodes, and this encoder reads {self.max_nodes:,}", graph.origin)
        try:
            if not (graph.is_code or self.reads_any_graph):
                parents(graph.edge_index, graph.num_nodes)
        except InputError as error:
            raise InputError(f"this encoder reads trees, and {error.cause}", graph.origin) from None


class EncoderSettings(Settings):
    """A config's `model.encoder`. Each kind has a `name` of its own."""

    def build(self, width: int, dropout: float, sizes: VocabularySizes) -> Encoder:
        """A new encoder with these settings."""
        raise NotImplementedError

    def needs(self) -> Sequence[str]:
        """The keys of `preprocessing` that must be on."""
        return ()

    def relations(self) -> Sequence[str]:
        """The names of the relations that `preprocessing.relations` must add, such as `same-name`."""
        return ()

    def members(self) -> Sequence["EncoderSettings"]:
        """The encoders that this one consists of."""
        return (self,)


def with_position_and_roles(x: Tensor, batch: GraphBatch, roles: Tensor | None = None) -> Tensor:
    """Node features that also give `node_position`, and with a `role_table` the labels into and out of each node."""
    x = x + sinusoids(batch.node_position, x.size(1))
    return x if roles is None else with_edge_roles(x, roles, batch.edge_index, batch.edge_role)

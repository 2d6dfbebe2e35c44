"""The generator that is trained from scratch."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.graph.graph import Graph
from graphsum.models.batch import GraphBatch
from graphsum.models.config import ModelConfig
from graphsum.models.decoders.base import Cache
from graphsum.models.embedding import PieceEmbedding
from graphsum.models.encoders.base import Encoded
from graphsum.models.generator import Generator, Step, TeacherForced
from graphsum.models.network import Loss
from graphsum.models.output import Output
from graphsum.models.sequences import Memory, shifted
from graphsum.nn.blocks import dropout
from graphsum.text.pieces import VocabularySizes
from graphsum.text.vocabulary import Vocabulary


class Encoding(NamedTuple):
    """The encoder's states, and the decoder's view of them."""

    encoded: Encoded
    memory: Memory


class GraphToSequence(Generator):
    """An embedding, an encoder, a decoder, and an output layer that can copy from the graph.

    Args:
        config: A config's `model` section.
        sizes: The vocabulary's `sizes`.
    """

    def __init__(self, config: ModelConfig, sizes: VocabularySizes) -> None:
        super().__init__()
        self.config = config
        self.sizes = sizes
        width = config.width
        self.embedding = PieceEmbedding(sizes.source, width)
        self.encoder = config.encoder.build(width, config.dropout, sizes)
        self.decoder = config.decoder.build(width, config.dropout)
        self.output = Output(width, config.decoder.copying)
        self.own_target_table = None if sizes.shared else nn.Parameter(torch.randn(sizes.target, width) * width**-0.5)

    @property
    def target_table(self) -> Tensor:
        """The table that embeds the decoder's input and scores its output, [vocabulary, width]."""
        return self.embedding.table[: self.sizes.target] if self.own_target_table is None else self.own_target_table

    def check(self, graph: Graph, vocabulary: Vocabulary) -> None:
        """Raise an `InputError` if the encoder cannot read a preprocessed graph."""
        self.encoder.check(graph, vocabulary.edge_roles(graph))

    def graphs_per_batch(self, num_nodes: int) -> int:
        """How many graphs of this size the encoder takes at once outside training."""
        return self.encoder.graphs_per_batch(num_nodes)

    def transform(self, batch: GraphBatch) -> GraphBatch:
        """Add the relations, paths or sequences that the encoder reads to a batch."""
        return self.encoder.transform(batch)

    def encode(self, batch: GraphBatch) -> Encoding:
        """Run the embedding and the encoder on a transformed batch."""
        nodes, pieces = self.embedding(batch)
        if self.training and self.config.token_dropout:  # the decoder still sees the pieces, and can copy them
            nodes = nodes * (torch.rand_like(nodes[:, :1]) >= self.config.token_dropout)
        encoded = self.encoder(dropout(nodes, self.config.dropout, self.training), batch)
        return Encoding(encoded, self.embedding.memory(encoded, pieces, batch))

    def embed(self, batch: GraphBatch) -> list[Tensor]:
        """The encoder's states for each graph: one for each node, or for each of a baseline's tokens or paths."""
        encoded = self.encode(batch).encoded
        graph = batch.batch if encoded.node is None else batch.batch[encoded.node]
        return list(encoded.states.split(torch.bincount(graph).tolist()))

    def loss(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        """The label-smoothed cross-entropy of the batch's texts."""
        memory = self.encode(batch).memory
        return self.teacher_force(memory, batch.target_id, batch.target_length, label_smoothing).loss

    def loss_with_states(self, batch: GraphBatch) -> TeacherForced:
        """The cross-entropy of the batch's texts, and the decoder's last states."""
        return self.teacher_force(self.encode(batch).memory, batch.target_id, batch.target_length)

    def teacher_force(
        self, memory: Memory, ids: Tensor, lengths: Tensor, label_smoothing: float = 0.0
    ) -> TeacherForced:
        """Decode given texts, whose `ids` are laid end to end."""
        previous, packing = shifted(ids, lengths)
        table = self.target_table
        states = self.decoder(F.embedding(previous, table), packing, memory)
        return TeacherForced(states, self.output.loss(states, table, memory, ids, packing, label_smoothing))

    def start(self, batch: GraphBatch, hypotheses: int, max_length: int) -> Cache:
        """Encode a batch, and give the decoder's empty cache for this many hypotheses of each graph."""
        return self.decoder.start(self.encode(batch).memory, hypotheses, max_length)

    def step(self, previous: Tensor, cache: Cache) -> Tensor:
        """The log-probabilities of the pieces that follow `previous`: [B, K] to [B, K, vocabulary]."""
        return self.step_with_states(previous, cache).log_probabilities

    def step_with_states(self, previous: Tensor, cache: Cache) -> Step:
        """The decoder's last states after `previous`, and the log-probabilities that they give."""
        table = self.target_table
        states = self.decoder.step(F.embedding(previous, table), cache)
        return Step(states, self.output.log_probabilities(states, table, cache.memory))

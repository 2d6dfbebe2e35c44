import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.batch import GraphBatch
from graphsum.models.config import ModelConfig
from graphsum.models.decoders.base import Cache
from graphsum.models.embedding import PieceEmbedding
from graphsum.models.encoders.base import Encoded
from graphsum.models.output import Output
from graphsum.models.sequences import Memory, shifted
from graphsum.nn.blocks import dropout
from graphsum.text.pieces import VocabularySizes


class GraphToSequence(nn.Module):
    """An encoder and a decoder. Its batches come from `graphsum.datasets.collate`."""

    def __init__(self, config: ModelConfig, sizes: VocabularySizes) -> None:
        super().__init__()
        self.config, self.sizes = config, sizes
        width = config.width
        self.embedding = PieceEmbedding(sizes.source, width)
        self.encoder = config.encoder.build(width, config.dropout, sizes)
        self.decoder = config.decoder.build(width, config.dropout)
        self.output = Output(width, config.decoder.copying)
        self.own_target_table = None if sizes.shared else nn.Parameter(torch.randn(sizes.target, width) * width**-0.5)

    @property
    def target_table(self) -> Tensor:
        """Embeds the decoder's input and scores its output."""
        return self.embedding.table[: self.sizes.target] if self.own_target_table is None else self.own_target_table

    def encode(self, batch: GraphBatch) -> tuple[Encoded, Memory]:
        """The encoder's states, and the decoder's view of them."""
        nodes, pieces = self.embedding(batch)
        if self.training and self.config.token_dropout:  # the decoder still sees the pieces, and can copy them
            nodes = nodes * (torch.rand_like(nodes[:, :1]) >= self.config.token_dropout)
        encoded = self.encoder(dropout(nodes, self.config.dropout, self.training), batch)
        return encoded, self.embedding.memory(encoded, pieces, batch)

    def forward(self, batch: GraphBatch, label_smoothing: float = 0.0) -> tuple[Tensor, Tensor]:
        """The loss and the negative log-likelihood, each summed over the target pieces."""
        _, loss, surprises = self.read(self.encode(batch)[1], batch.target_id, batch.target_length, label_smoothing)
        return loss, surprises.detach().sum()

    def read(self, memory: Memory, ids: Tensor, lengths: Tensor, smoothing: float) -> tuple[Tensor, Tensor, Tensor]:
        """For packed texts: the states that predict their pieces, the summed loss, and each piece's surprise."""
        (previous, packing), table = shifted(ids, lengths), self.target_table
        states = self.decoder(F.embedding(previous, table), packing, memory)
        return states[: len(ids)], *self.output.loss(states, table, memory, ids, packing, smoothing)

    def start(self, batch: GraphBatch, hypotheses: int, max_length: int) -> Cache:
        return self.decoder.start(self.encode(batch)[1], hypotheses, max_length)

    def step(self, previous: Tensor, cache: Cache) -> Tensor:
        """The log-probabilities of the pieces that follow `previous`: [B, K] to [B, K, vocabulary]."""
        states = self.decoder.step(F.embedding(previous, self.target_table), cache)
        return self.output.log_probabilities(states, self.target_table, cache.memory)

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch_geometric.data import Data

from graphsum.models.config import ModelConfig
from graphsum.models.decoder import Cache, TransformerDecoder
from graphsum.models.embedding import PieceEmbedding
from graphsum.models.output import Output
from graphsum.models.sequences import START, Memory, Packing, VocabularySizes
from graphsum.nn.blocks import dropout


class GraphToSequence(nn.Module):
    """An encoder and a decoder. Its batches come from `graphsum.datasets.collate`."""

    def __init__(self, config: ModelConfig, sizes: VocabularySizes) -> None:
        super().__init__()
        self.config, self.sizes = config, sizes
        width = config.width
        self.embedding = PieceEmbedding(sizes.source, width)
        self.encoder = config.encoder.build(width, config.dropout, sizes)
        self.decoder = TransformerDecoder(config.decoder, width, config.dropout)
        self.output = Output(width, config.decoder.copying)
        self.own_target_table = None if sizes.shared else nn.Parameter(torch.randn(sizes.target, width) * width**-0.5)

    @property
    def target_table(self) -> Tensor:
        """Embeds the decoder's input and scores its output."""
        return self.embedding.table[: self.sizes.target] if self.own_target_table is None else self.own_target_table

    def encode(self, batch: Data) -> tuple[Tensor, Memory]:
        """The node states, [N, width], and the decoder's view of them."""
        nodes, pieces = self.embedding(batch)
        if self.training and self.config.token_dropout:  # the decoder still sees the pieces, and can copy them
            nodes = nodes * (torch.rand_like(nodes[:, :1]) >= self.config.token_dropout)
        encoded = self.encoder(dropout(nodes, self.config.dropout, self.training), batch)
        return encoded.nodes, self.embedding.memory(encoded, pieces, batch)

    def forward(self, batch: Data, label_smoothing: float = 0.0) -> tuple[Tensor, Tensor]:
        """The loss and the negative log-likelihood, each summed over the target pieces."""
        _, memory = self.encode(batch)
        packing, table = Packing.of(batch.target_length).filled(), self.target_table
        previous = F.pad(batch.target_id.roll(1), (0, len(packing.slot) - len(batch.target_id))).masked_fill(
            packing.position == 0, START
        )
        states = self.decoder(F.embedding(previous, table), packing, memory)
        return self.output.loss(states, table, memory, batch.target_id, packing, label_smoothing)

    def start(self, batch: Data, hypotheses: int, max_length: int) -> Cache:
        return self.decoder.start(self.encode(batch)[1], hypotheses, max_length)

    def step(self, previous: Tensor, cache: Cache) -> Tensor:
        """The log-probabilities of the pieces that follow `previous`: [B, K] to [B, K, vocabulary]."""
        states = self.decoder.step(F.embedding(previous, self.target_table), cache)
        return self.output.log_probabilities(states, self.target_table, cache.memory)

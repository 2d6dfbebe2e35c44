"""Summarizing and generating code as dual tasks (Wei et al., 2019)."""

from typing import Literal

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.models import GraphToSequence, ModelConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.decoders.lstm import LSTMDecoder
from graphsum.models.embedding import pieces_in_view
from graphsum.models.output import Output
from graphsum.models.sequences import Memory, Packing, shifted
from graphsum.models.stacks import BiLSTM
from graphsum.settings import Settings
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.objectives.likelihood import Likelihood

Texts = tuple[Tensor, Tensor]  # packed ids, and their lengths
_HIDDEN = -1e4


class DualConfig(Settings):
    name: Literal["dual"] = "dual"
    probability_weight: NonNegativeFloat = 0.001
    attention_weight: NonNegativeFloat = 0.1

    def build(self, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> Likelihood:
        return Dual(self, model, vocabulary, smoothing)


class LanguageModel(nn.Module):
    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.randn(size, width) * width**-0.5)
        self.lstm, self.norm = nn.LSTM(width, width, batch_first=True), nn.LayerNorm(width)
        self.output = Output(width, copying=False)

    def embed(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, self.table) * self.table.size(1) ** 0.5

    def forward(self, texts: Texts, memory: Memory) -> Tensor:
        """Each text's negative log-likelihood. Without copying, the memory is not read."""
        previous, packing = shifted(*texts)
        states = self.norm(packing.unpad(self.lstm(packing.pad(self.embed(previous)))[0]))
        return _by_text(self.output.loss(states, self.table, memory, texts[0], packing, 0.0)[1], texts)


class Dual(Likelihood):
    """A second model learns to write the code from the summary. Two losses tie the models together: both must
    give a pair the same joint probability, and both must align its pieces alike."""

    def __init__(self, config: DualConfig, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> None:
        super().__init__(smoothing)
        self.config, width = config, model.width
        self.code_model = LanguageModel(vocabulary.sizes.source, width)
        self.text_model = LanguageModel(vocabulary.sizes.target, width)
        self.encoder, self.decoder = BiLSTM(width, width // 2, 1, model.dropout), LSTMDecoder(width, 1, model.dropout)

    def forward(self, network: GraphToSequence, batch: GraphBatch, epoch: float) -> tuple[Tensor, Tensor]:
        terms, surprise = self.terms(network, batch)
        loss = terms["likelihood"] + self.config.probability_weight * terms["probability"]
        return loss + self.config.attention_weight * terms["attention"], surprise

    def terms(self, network: GraphToSequence, batch: GraphBatch) -> tuple[dict[str, Tensor], Tensor]:
        encoded, code_memory = network.encode(batch)
        text = batch.target_id, batch.target_length
        code = batch.piece_id[pieces_in_view(encoded, batch)[0]], code_memory.is_piece.sum(1)
        text_memory = self._remember(text)
        assert isinstance(network.decoder, LSTMDecoder)
        summarizing = network.decoder, network.output, network.target_table
        generating = self.decoder, self.code_model.output, self.code_model.table
        text_loss, text_given_code, to_code = self._write(*summarizing, code_memory, text)
        code_loss, code_given_text, to_text = self._write(*generating, text_memory, code)
        code_alone, text_alone = self.code_model(code, code_memory), self.text_model(text, code_memory)

        gap = (code_alone.detach() + text_given_code) - (text_alone.detach() + code_given_text)
        is_pair = text_memory.is_piece.unsqueeze(2) & code_memory.is_piece.unsqueeze(1)
        return {
            "likelihood": text_loss + code_loss + code_alone.sum() + text_alone.sum(),
            "probability": gap.square().sum(),
            "attention": disagreement(to_code, to_text.mT, is_pair),
        }, text_given_code.detach().sum()

    def _remember(self, texts: Texts) -> Memory:
        ids, lengths = texts
        packing, states = Packing.of(lengths), self.encoder(self.text_model.embed(ids), lengths)
        is_piece = packing.pad(torch.ones_like(ids, dtype=torch.bool))
        return Memory(packing.pad(states), packing.pad(ids), is_piece, states.new_zeros(len(lengths), states.size(1)))

    def _write(
        self, decoder: LSTMDecoder, output: Output, table: Tensor, memory: Memory, texts: Texts
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The loss, each text's negative log-likelihood, and the attention's scores."""
        previous, packing = shifted(*texts)
        states, scores = decoder.aligned(F.embedding(previous, table), packing, memory)
        loss, surprises = output.loss(states, table, memory, texts[0], packing, self.smoothing)
        return loss, _by_text(surprises, texts), scores


def disagreement(first: Tensor, second: Tensor, is_pair: Tensor) -> Tensor:
    """The Jensen–Shannon divergence between the softmaxes of two scores [B, T, S], summed over rows and columns."""
    total = first.new_zeros((), dtype=torch.float32)
    for side in (1, 2):
        logs = torch.stack([first, second]).float().masked_fill(~is_pair, _HIDDEN).log_softmax(side + 1)
        mixture = logs.logsumexp(0) - torch.tensor(2.0).log()
        total = total + (logs.exp() * (logs - mixture) * is_pair).sum() / 2
    return total


def _by_text(surprises: Tensor, texts: Texts) -> Tensor:
    return scatter(surprises, torch.repeat_interleave(texts[1]))

"""Summarizing and generating code as dual tasks (Wei et al., 2019)."""

from typing import Literal, NamedTuple

import torch
import torch.nn.functional as F
from pydantic import NonNegativeFloat
from torch import Tensor, nn

from graphsum.models import GraphToSequence, Loss, ModelConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.decoders.lstm import LSTMDecoder
from graphsum.models.embedding import pieces_in_view
from graphsum.models.output import Output
from graphsum.models.sequences import Memory, Packing, shifted, sum_by_sequence
from graphsum.models.stacks import BiLSTM
from graphsum.settings import Settings
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.objectives.likelihood import Likelihood

_MASKED = -1e4


class Texts(NamedTuple):
    ids: Tensor  # of all texts, laid end to end
    lengths: Tensor


class Decoded(NamedTuple):
    loss: Loss
    text_nll: Tensor  # [B]
    attention_scores: Tensor  # [B, T, S]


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
        self.lstm = nn.LSTM(width, width, batch_first=True)
        self.norm = nn.LayerNorm(width)
        self.output = Output(width, copying=False)

    def embed(self, ids: Tensor) -> Tensor:
        return F.embedding(ids, self.table) * self.table.size(1) ** 0.5

    def forward(self, texts: Texts, memory: Memory) -> Tensor:
        """Each text's negative log-likelihood. Without copying, the memory is not read."""
        previous, packing = shifted(*texts)
        padded, _ = self.lstm(packing.pad(self.embed(previous)))
        states = self.norm(packing.unpad(padded))
        _, nll = self.output.loss(states, self.table, memory, texts.ids, packing, 0.0)
        return sum_by_sequence(nll, texts.lengths)


class Dual(Likelihood):
    """A second model learns to write the code from the summary. Two losses tie the models together: both must
    give a pair the same joint probability, and both must align its pieces alike."""

    def __init__(self, config: DualConfig, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> None:
        super().__init__(smoothing)
        self.config = config
        width = model.width
        self.code_model = LanguageModel(vocabulary.sizes.source, width)
        self.text_model = LanguageModel(vocabulary.sizes.target, width)
        self.encoder = BiLSTM(width, width // 2, 1, model.dropout)
        self.decoder = LSTMDecoder(width, 1, model.dropout)

    def forward(self, network: GraphToSequence, batch: GraphBatch, epoch: float) -> Loss:
        terms, nll = self.terms(network, batch)
        total = terms["likelihood"] + self.config.probability_weight * terms["probability"]
        return Loss(total + self.config.attention_weight * terms["attention"], nll)

    def terms(self, network: GraphToSequence, batch: GraphBatch) -> tuple[dict[str, Tensor], Tensor]:
        """The three parts of the loss, and the negative log-likelihood of each piece of the summaries."""
        encoded, code_memory = network.encode(batch)
        pieces, _ = pieces_in_view(encoded, batch)
        text = Texts(batch.target_id, batch.target_length)
        code = Texts(batch.piece_id[pieces], code_memory.is_piece.sum(1))
        text_memory = self._encode(text)
        assert isinstance(network.decoder, LSTMDecoder)
        to_text = self._teacher_force(network.decoder, network.output, network.target_table, code_memory, text)
        to_code = self._teacher_force(self.decoder, self.code_model.output, self.code_model.table, text_memory, code)
        code_alone = self.code_model(code, code_memory)
        text_alone = self.text_model(text, code_memory)

        gap = (code_alone.detach() + to_text.text_nll) - (text_alone.detach() + to_code.text_nll)
        is_pair = text_memory.is_piece.unsqueeze(2) & code_memory.is_piece.unsqueeze(1)
        return {
            "likelihood": to_text.loss.total + to_code.loss.total + code_alone.sum() + text_alone.sum(),
            "probability": gap.square().sum(),
            "attention": disagreement(to_text.attention_scores, to_code.attention_scores.mT, is_pair),
        }, to_text.loss.nll

    def _encode(self, texts: Texts) -> Memory:
        packing = Packing.of(texts.lengths)
        states = self.encoder(self.text_model.embed(texts.ids), texts.lengths)
        return Memory(
            states=packing.pad(states),
            ids=packing.pad(texts.ids),
            is_piece=packing.pad(torch.ones_like(texts.ids, dtype=torch.bool)),
            start=states.new_zeros(len(texts.lengths), states.size(1)),
        )

    def _teacher_force(
        self, decoder: LSTMDecoder, output: Output, table: Tensor, memory: Memory, texts: Texts
    ) -> Decoded:
        previous, packing = shifted(*texts)
        states, scores = decoder.aligned(F.embedding(previous, table), packing, memory)
        total, nll = output.loss(states, table, memory, texts.ids, packing, self.smoothing)
        return Decoded(Loss(total, nll), sum_by_sequence(nll, texts.lengths), scores)


def disagreement(first: Tensor, second: Tensor, is_pair: Tensor) -> Tensor:
    """The Jensen–Shannon divergence between the softmaxes of two scores [B, T, S], summed over rows and columns."""
    total = first.new_zeros((), dtype=torch.float32)
    for side in (1, 2):
        logs = torch.stack([first, second]).float().masked_fill(~is_pair, _MASKED).log_softmax(side + 1)
        mixture = logs.logsumexp(0) - torch.tensor(2.0).log()
        total = total + (logs.exp() * (logs - mixture) * is_pair).sum() / 2
    return total

"""An LSTM decoder with Luong's attention after each layer, which the next layer reads (Wu et al., 2016).

No layer waits for the step before in a higher one, so each runs over a whole text at once.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from graphsum.models.decoders.base import Cache, Decoder
from graphsum.models.sequences import Memory, Packing
from graphsum.nn.blocks import dropout
from graphsum.settings import Settings


class LSTMDecoderConfig(Settings):
    name: Literal["lstm"] = "lstm"
    layers: PositiveInt = 2
    copying: bool = True

    def build(self, width: int, dropout: float) -> Decoder:
        return LSTMDecoder(width, self.layers, dropout)


@dataclass
class LSTMCache(Cache):
    summary: Tensor  # the mean of each hypothesis's memory, [B · K, 1, width]
    states: Tensor  # [layers, 2 (hidden, cell), 1, B · K, width]

    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        super().keep(graphs, hypotheses)
        self.summary, self.states = self.summary[hypotheses], self.states[:, :, :, hypotheses]


class LSTMDecoder(Decoder[LSTMCache]):
    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.width, self.dropout = width, dropout
        self.lstms = nn.ModuleList(nn.LSTM(2 * width, width, batch_first=True) for _ in range(layers))
        self.queries = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(layers))
        self.combine, self.norm = nn.Linear(2 * width, width), nn.LayerNorm(width)

    def forward(self, embedded: Tensor, packing: Packing, memory: Memory) -> Tensor:
        return self.aligned(embedded, packing, memory)[0]

    def attending(self, embedded: Tensor, packing: Packing, memory: Memory) -> tuple[Tensor, Tensor]:
        states, scores = self.aligned(embedded, packing, memory)
        return states, scores.masked_fill(~memory.is_piece.unsqueeze(1), -torch.inf).softmax(-1)

    def aligned(self, embedded: Tensor, packing: Packing, memory: Memory) -> tuple[Tensor, Tensor]:
        """The states, and the last attention's scores before its mask and softmax, [B, L, S]."""
        states, scores = self._run(packing.pad(embedded), self.start(memory, 1, packing.length))
        return packing.unpad(states), scores

    def start(self, memory: Memory, hypotheses: int, max_length: int) -> LSTMCache:
        mean = memory.states.sum(1) / memory.is_piece.sum(1, keepdim=True)
        summary = (mean + memory.start).repeat_interleave(hypotheses, 0).unsqueeze(1)
        return LSTMCache(memory, summary, summary.new_zeros(len(self.lstms), 2, 1, len(summary), self.width))

    def step(self, embedded: Tensor, cache: LSTMCache) -> Tensor:
        return self._run(embedded.flatten(0, 1).unsqueeze(1), cache)[0].view_as(embedded)

    def _run(self, embedded: Tensor, cache: LSTMCache) -> tuple[Tensor, Tensor]:
        """[B · K, L, width], from the cache's states, which it moves on."""
        x, memory, states = dropout(embedded * self.width**0.5, self.dropout, self.training), cache.memory, []
        context, mask = cache.summary.expand_as(x), torch.where(memory.is_piece, 0.0, -torch.inf).unsqueeze(1)
        for lstm, query, state in zip(self.lstms, self.queries, cache.states, strict=True):
            hidden, state = lstm(torch.cat([x, context], -1), tuple(state))
            states.append(torch.stack(state))
            asked = query(torch.cat([x, hidden], -1)).reshape(len(memory.ids), -1, self.width)
            scores = asked @ memory.states.mT * self.width**-0.5
            context = ((scores + mask).softmax(-1) @ memory.states).view_as(x)
            x = dropout(hidden, self.dropout, self.training, add_to=x)
        cache.states = torch.stack(states).to(x.dtype)
        combined = self.combine(torch.cat([hidden, context], -1))
        return self.norm(dropout(combined, self.dropout, self.training, add_to=x)), scores

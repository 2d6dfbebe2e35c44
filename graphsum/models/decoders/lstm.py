"""An LSTM decoder with Luong's attention after each layer, which the next layer reads (Wu et al., 2016).

No layer waits for the step before in a higher one, so each runs over a whole text at once.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from graphsum.models.decoders.base import Attended, Cache, Decoder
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
        self.summary = self.summary[hypotheses]
        self.states = self.states[:, :, :, hypotheses]


class LSTMDecoder(Decoder[LSTMCache]):
    def __init__(self, width: int, layers: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.dropout = dropout
        self.lstms = nn.ModuleList(nn.LSTM(2 * width, width, batch_first=True) for _ in range(layers))
        self.queries = nn.ModuleList(nn.Linear(2 * width, width) for _ in range(layers))
        self.combine = nn.Linear(2 * width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, embedded: Tensor, packing: Packing, memory: Memory) -> Tensor:
        return self.aligned(embedded, packing, memory).states

    def attending(self, embedded: Tensor, packing: Packing, memory: Memory) -> Attended:
        states, scores = self.aligned(embedded, packing, memory)
        return Attended(states, scores.masked_fill(~memory.is_piece.unsqueeze(1), -torch.inf).softmax(-1))

    def aligned(self, embedded: Tensor, packing: Packing, memory: Memory) -> Attended:
        """The states, and the last attention's scores before its mask and softmax, [B, L, S]."""
        padded = packing.pad(embedded)
        cache = self.start(memory, hypotheses=1, max_length=packing.length)
        states, scores = self._run(padded, cache)
        return Attended(packing.unpad(states), scores)

    def start(self, memory: Memory, hypotheses: int, max_length: int) -> LSTMCache:
        mean = memory.states.sum(1) / memory.is_piece.sum(1, keepdim=True)
        summary = (mean + memory.start).repeat_interleave(hypotheses, 0).unsqueeze(1)
        return LSTMCache(memory, summary, summary.new_zeros(len(self.lstms), 2, 1, len(summary), self.width))

    def step(self, embedded: Tensor, cache: LSTMCache) -> Tensor:
        return self._run(embedded.flatten(0, 1).unsqueeze(1), cache).states.view_as(embedded)

    def _run(self, embedded: Tensor, cache: LSTMCache) -> Attended:
        """Read embeddings [B · K, L, width] on from the cache's states, and move those on."""
        x = dropout(embedded * self.width**0.5, self.dropout, self.training)
        memory = cache.memory
        states = []
        context = cache.summary.expand_as(x)
        mask = torch.where(memory.is_piece, 0.0, -torch.inf).unsqueeze(1)
        for lstm, to_query, state in zip(self.lstms, self.queries, cache.states, strict=True):
            hidden, state = lstm(torch.cat([x, context], -1), tuple(state))
            states.append(torch.stack(state))
            query = to_query(torch.cat([x, hidden], -1)).reshape(len(memory.ids), -1, self.width)
            scores = query @ memory.states.mT * self.width**-0.5
            context = ((scores + mask).softmax(-1) @ memory.states).view_as(x)
            x = dropout(hidden, self.dropout, self.training, add_to=x)
        cache.states = torch.stack(states).to(x.dtype)
        combined = self.combine(torch.cat([hidden, context], -1))
        return Attended(self.norm(dropout(combined, self.dropout, self.training, add_to=x)), scores)

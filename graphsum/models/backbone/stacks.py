"""The encoder and the decoder of T5 (Raffel et al., 2020) and BART (Lewis et al., 2020)."""

import math
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from graphsum.models.backbone.architecture import Architecture, Side
from graphsum.models.backbone.sublayers import CrossAttention, FeedForward, SelfAttention, Sequences, norm_of
from graphsum.models.decoders.key_values import KeyValues
from graphsum.nn.blocks import dropout

Adapt = Callable[[int, Tensor], Tensor]  # from a layer's number and its states to what the next one reads

_FIRST_POSITION = 2  # of BART's table


class Stack(nn.Module):
    """Layers, with what comes before and after them. States are packed, [tokens, width]."""

    def __init__(self, architecture: Architecture, side: Side, dropout: float) -> None:
        super().__init__()
        self.architecture = architecture
        self.is_causal = side == "decoder"
        self.dropout = dropout
        sizes = getattr(architecture, side)
        kinds = {"attention": SelfAttention, "cross_attention": CrossAttention, "feed_forward": FeedForward}
        if not self.is_causal:
            del kinds["cross_attention"]
        self.layers: Any = nn.ModuleList(
            nn.ModuleDict({name: kind(architecture, sizes, dropout) for name, kind in kinds.items()})
            for _ in range(sizes.layers)
        )
        self.norm = norm_of(architecture)
        if architecture.positions:
            self.positions = nn.Embedding(_FIRST_POSITION + architecture.positions, architecture.width)
        else:
            self.distances = nn.Embedding(architecture.buckets, sizes.heads)

    def first_states(self, embedded: Tensor, position: Tensor) -> Tensor:
        if last := self.architecture.positions:  # a text that goes on past it stays there
            embedded = self.norm(embedded + self.positions(_FIRST_POSITION + position.clamp_max(last - 1)))
        return dropout(embedded, self.dropout, self.training)

    def last_states(self, x: Tensor) -> Tensor:
        return dropout(self.norm(x), self.dropout, self.training) if self.architecture.is_t5 else x

    def bias_among(self, sequences: Sequences) -> Tensor | None:
        """What is added to the scores of self-attention. [heads or 1, L, L]"""
        length = sequences.packing.length
        distance = torch.arange(1 - length, length, device=sequences.mask.device)
        bias = self.bias_at(distance)
        if self.is_causal:
            bias = torch.where(distance.unsqueeze(1) > 0, -torch.inf, 0.0 if bias is None else bias)
        return None if bias is None else bias.T.unfold(1, length, 1).flip(1).contiguous()

    def bias_at(self, distance: Tensor) -> Tensor | None:
        """T5's bias for a key that many places after its query, [distances, heads]. Far ones share a bucket."""
        if not self.architecture.is_t5:
            return None
        buckets = self.architecture.buckets // (1 if self.is_causal else 2)
        size = (-distance).clamp_min(0) if self.is_causal else distance.abs()
        exact = buckets // 2
        spread = torch.log(size.clamp_min(1).float() / exact) / math.log(self.architecture.max_distance / exact)
        bucket = torch.where(size < exact, size, (exact + (spread * (buckets - exact)).long()).clamp_max(buckets - 1))
        return self.distances(bucket if self.is_causal else bucket + buckets * (distance > 0))


class EncoderStack(Stack):
    def forward(self, embedded: Tensor, sources: Sequences, adapt: Adapt) -> Tensor:
        x = self.first_states(embedded, sources.packing.position)
        bias = self.bias_among(sources)
        for number, layer in enumerate(self.layers):
            x = layer.attention(x, sources, bias)
            x = adapt(number, layer.feed_forward(x))
        return self.last_states(x)


class DecoderStack(Stack):
    def forward(self, embedded: Tensor, texts: Sequences, memory: Tensor, sources: Sequences, adapt: Adapt) -> Tensor:
        x = self.first_states(embedded, texts.packing.position)
        bias = self.bias_among(texts)
        for number, layer in enumerate(self.layers):
            x = layer.attention(x, texts, bias)
            x = layer.cross_attention(x, texts, memory, sources)
            x = adapt(number, layer.feed_forward(x))
        return self.last_states(x)

    def start(self, memory: Tensor, sources: Sequences, hypotheses: int, max_length: int) -> KeyValues:
        keys_and_values = [layer.cross_attention.kv(memory) for layer in self.layers]
        return KeyValues.empty(keys_and_values, sources.mask.flatten(1) == 0, hypotheses, max_length)

    def step(self, embedded: Tensor, cache: KeyValues, adapt: Adapt) -> Tensor:
        """The state after the newest piece of each hypothesis, [B, K, width]. This moves the cache on."""
        position = cache.text_rows.size(1)
        cache.add_rows()
        x = self.first_states(embedded, torch.tensor(position, device=embedded.device))
        bias = self.bias_at(torch.arange(-position, 1, device=embedded.device))
        for number, layer in enumerate(self.layers):
            x = layer.attention.step(x, cache, number, bias)
            x = layer.cross_attention.step(x, cache, number)
            x = adapt(number, layer.feed_forward(x))
        return self.last_states(x)

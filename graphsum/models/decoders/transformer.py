"""A pre-norm Transformer decoder, on packed targets in training and with a key-value cache in search."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, cast

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn

from graphsum.models.decoders.base import Attended, Cache, Decoder
from graphsum.models.decoders.key_values import KeyValues
from graphsum.models.sequences import Memory, Packing, sinusoids
from graphsum.models.step_linear import StepLinear
from graphsum.nn.blocks import FeedForward, Linear, stack_dropout
from graphsum.ops.cached_attention import cached_attention
from graphsum.settings import Settings


class TransformerDecoderConfig(Settings):
    name: Literal["transformer"] = "transformer"
    layers: PositiveInt = 2
    heads: PositiveInt = 8
    feed_forward: PositiveInt = 768
    copying: bool = True

    def build(self, width: int, dropout: float) -> Decoder:
        return TransformerDecoder(self, width, dropout)


@dataclass
class KeyValueCache(KeyValues, Cache):
    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        Cache.keep(self, graphs, hypotheses)
        KeyValues.keep(self, graphs, hypotheses)


class DecoderBlock(nn.Module):
    """Attention to the text so far, attention to the graph, and a feed-forward layer."""

    def __init__(self, config: TransformerDecoderConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.heads = config.heads
        self.dropout = dropout
        self.text_norm = nn.LayerNorm(width)
        self.graph_norm = nn.LayerNorm(width)
        self.text_qkv = StepLinear(width, 3 * width)
        self.text_output = StepLinear(width, width)
        self.graph_query = StepLinear(width, width)
        self.graph_output = StepLinear(width, width)
        self.graph_kv = Linear(width, 2 * width)
        self.feed_forward = FeedForward(width, config.feed_forward, dropout, linear=StepLinear)

    def forward(self, x: Tensor, packing: Packing, memory: Memory) -> Tensor:
        """x is packed, [T, width], and is padded only for attention."""
        query, key, value = self._split_heads(packing.pad(self.text_qkv(self.text_norm(x))), 3)
        is_past = torch.ones(packing.length, packing.length, dtype=torch.bool, device=x.device).tril()
        attended = packing.unpad(_merge_heads(_attention(query, key, value, is_past)))
        x = stack_dropout(self.text_output(attended), self.dropout, self.training, add_to=x)
        query = packing.pad(self.graph_query(self.graph_norm(x)))
        attended = packing.unpad(self._attend_to_graph(query, self.project(memory), memory))
        x = stack_dropout(self.graph_output(attended), self.dropout, self.training, add_to=x)
        return self.feed_forward(x)

    def step(self, x: Tensor, cache: KeyValueCache, layer: int) -> Tensor:
        """x is the newest piece of each hypothesis, [B, K, width]."""
        width = x.size(-1)
        qkv = self.text_qkv(self.text_norm(x)).view(-1, 1, 3 * width)
        cache.text[layer][cache.newest] = qkv[:, 0, width:]
        attended = cached_attention(qkv[..., :width], cache.text[layer], cache.text_rows, self.heads)
        x = x + self.text_output(attended.reshape_as(x))
        query = self.graph_query(self.graph_norm(x))
        attended = cached_attention(query, cache.graph[layer], cache.graph_rows, self.heads)
        return self.feed_forward(x + self.graph_output(attended))

    def project(self, memory: Memory) -> Tensor:
        """The memory's keys and values. [2, B, heads, S, d]"""
        return self._split_heads(self.graph_kv(memory.states), 2)

    def graph_attention(self, query: Tensor, memory: Memory) -> Tensor:
        """The mean over heads of the weights for some queries [B, L, width]."""
        key, _ = self.project(memory)
        scores = self._split_heads(query, 1).squeeze(0) @ key.mT * (query.size(-1) / self.heads) ** -0.5
        return scores.masked_fill(~memory.is_piece[:, None, None], -torch.inf).softmax(-1).mean(1)

    def _attend_to_graph(self, query: Tensor, projected: Tensor, memory: Memory) -> Tensor:
        key, value = projected
        mask = memory.is_piece[:, None, None]
        return _merge_heads(_attention(self._split_heads(query, 1).squeeze(0), key, value, mask))

    def _split_heads(self, x: Tensor, parts: int) -> Tensor:
        return x.unflatten(-1, (parts, self.heads, -1)).permute(2, 0, 3, 1, 4)  # [parts, B, heads, L, d]


def _attention(query: Tensor, key: Tensor, value: Tensor, is_visible: Tensor) -> Tensor:
    if query.device.type != "cpu" or not query.requires_grad:
        return F.scaled_dot_product_attention(query, key, value, attn_mask=is_visible)
    # On short sequences, the backward pass of the CPU's flash attention is several times slower than this.
    scores = (query * query.size(-1) ** -0.5) @ key.mT
    return scores.add_(torch.where(is_visible, 0.0, -torch.inf).to(scores.dtype)).softmax(-1) @ value


def _merge_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)  # [B, L, width]


@lru_cache(maxsize=1024)
def _sinusoid(position: int, width: int, device: torch.device) -> Tensor:
    return sinusoids(torch.tensor(position, device=device), width)


class TransformerDecoder(Decoder[KeyValueCache]):
    def __init__(self, config: TransformerDecoderConfig, width: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.heads = config.heads
        self.dropout = dropout
        self.blocks = nn.ModuleList(DecoderBlock(config, width, dropout) for _ in range(config.layers))
        self.norm = nn.LayerNorm(width)

    def forward(self, embedded: Tensor, packing: Packing, memory: Memory) -> Tensor:
        x = embedded * self.width**0.5 + sinusoids(packing.position, self.width)
        first = (packing.position == 0).nonzero().squeeze(1)
        x = x.index_add(0, first, memory.start.to(x.dtype))
        x = stack_dropout(x, self.dropout, self.training)
        for block in self.blocks:
            x = block(x, packing, memory)
        return self.norm(x)

    def attending(self, embedded: Tensor, packing: Packing, memory: Memory) -> Attended:
        last = cast(DecoderBlock, self.blocks[-1])
        queries = list[Tensor]()
        with last.graph_query.register_forward_hook(lambda _, inputs, query: queries.append(query)):
            states = self(embedded, packing, memory)
        return Attended(states, last.graph_attention(packing.pad(queries[0]), memory))

    def start(self, memory: Memory, hypotheses: int, max_length: int) -> KeyValueCache:
        states = memory.states[memory.is_piece]
        graph = [block.graph_kv(states) for block in self.blocks]  # type: ignore[operator]
        return KeyValueCache(memory, **vars(KeyValues.empty(graph, memory.is_piece, hypotheses, max_length)))

    def step(self, embedded: Tensor, cache: KeyValueCache) -> Tensor:
        position = cache.text_rows.size(1)
        x = embedded * self.width**0.5 + _sinusoid(position, self.width, embedded.device)
        if not position:
            x = x + cache.memory.start.unsqueeze(1)
        cache.add_rows()
        for layer, block in enumerate(self.blocks):
            x = block.step(x, cache, layer)  # type: ignore[operator]
        return self.norm(x)

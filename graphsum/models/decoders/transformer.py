"""A pre-norm Transformer decoder, on packed targets in training and with a key-value cache in search."""

from dataclasses import dataclass
from typing import Literal, cast

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn

from graphsum.models.decoders.base import Attended, Cache, Decoder
from graphsum.models.sequences import Memory, Packing, sinusoids
from graphsum.models.step_linear import StepLinear
from graphsum.nn.blocks import FeedForward, stack_dropout
from graphsum.settings import Settings

_FIRST_CAPACITY = 128  # pieces in a new cache, which doubles when it is full: few texts come near their limit


class TransformerDecoderConfig(Settings):
    name: Literal["transformer"] = "transformer"
    layers: PositiveInt = 2
    heads: PositiveInt = 8
    feed_forward: PositiveInt = 768
    copying: bool = True

    def build(self, width: int, dropout: float) -> Decoder:
        return TransformerDecoder(self, width, dropout)


@dataclass
class KeyValueCache(Cache):
    graph: Tensor  # the memory's keys and values, which hypotheses share: [layers, 2, B, heads, S, d]
    text: Tensor  # those of the pieces so far, and room for more: [layers, 2, B · K, heads, capacity, d]
    length: int = 0

    def keep(self, graphs: Tensor, hypotheses: Tensor) -> None:
        if len(graphs) < len(self.memory.ids):
            _move_rows(self.graph, graphs)
            self.graph = self.graph[:, :, : len(graphs)]
        super().keep(graphs, hypotheses)
        _move_rows(self.text[..., : self.length, :], hypotheses)
        self.text = self.text[:, :, : len(hypotheses)]


def _move_rows(keys_and_values: Tensor, rows: Tensor) -> None:
    """In place, put the earlier row `rows[n]` at n. Most rows stay where they are, and are not copied."""
    moved = (rows != torch.arange(len(rows), device=rows.device)).nonzero().squeeze(1)
    keys_and_values[:, :, moved] = keys_and_values[:, :, rows[moved]]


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
        self.graph_kv = nn.Linear(width, 2 * width)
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
        qkv = self._split_heads(self.text_qkv(self.text_norm(x)).flatten(0, 1).unsqueeze(1), 3)
        past = cache.text[layer, ..., : cache.length + 1, :]
        past[..., -1:, :] = qkv[1:]
        attended = F.scaled_dot_product_attention(query=qkv[0], key=past[0], value=past[1])
        x = x + self.text_output(attended.reshape(x.shape))
        attended = self._attend_to_graph(self.graph_query(self.graph_norm(x)), cache.graph[layer], cache.memory)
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
        graph = torch.stack([block.project(memory) for block in self.blocks])  # type: ignore[operator]
        capacity = min(max_length, _FIRST_CAPACITY)
        shape = len(graph), 2, len(memory.ids) * hypotheses, self.heads, capacity, self.width // self.heads
        return KeyValueCache(memory, graph, graph.new_empty(shape))

    def step(self, embedded: Tensor, cache: KeyValueCache) -> Tensor:
        x = embedded * self.width**0.5 + sinusoids(torch.tensor(cache.length, device=embedded.device), self.width)
        if cache.length == cache.text.size(-2):
            cache.text = F.pad(cache.text, (0, 0, 0, cache.length))
        if not cache.length:
            x = x + cache.memory.start.unsqueeze(1)
        for layer, block in enumerate(self.blocks):
            x = block.step(x, cache, layer)  # type: ignore[operator]
        cache.length += 1
        return self.norm(x)

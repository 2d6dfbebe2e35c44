"""The sublayers of T5 and BART, on tokens that are laid end to end. Only attention pads them."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.backbone.architecture import Architecture, StackSizes
from graphsum.models.decoders.key_values import KeyValues
from graphsum.models.sequences import Packing
from graphsum.models.step_linear import StepLinear
from graphsum.nn.blocks import dropout
from graphsum.ops.cached_attention import cached_attention

_ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "relu": F.relu,
    "gelu": F.gelu,
    "gelu_new": partial(F.gelu, approximate="tanh"),
    "gelu_pytorch_tanh": partial(F.gelu, approximate="tanh"),
    "silu": F.silu,
    "swish": F.silu,
}


class Sequences(NamedTuple):
    """The sequences of a batch.

    Attributes:
        mask: What is added to the scores of keys in the padded grid. [B, 1, 1, L]
    """

    lengths: list[int]
    packing: Packing
    mask: Tensor

    @classmethod
    def of(cls, lengths: Tensor) -> "Sequences":
        packing = Packing.of(lengths)
        places = torch.arange(packing.length, device=lengths.device)
        return cls(lengths.tolist(), packing, torch.where(places < lengths[:, None, None, None], 0.0, -torch.inf))


class PretrainedLinear(StepLinear):
    """Its weights are always loaded, and drawing them first would take longer than that does."""

    def reset_parameters(self) -> None:
        for weight in self.parameters():
            nn.init.zeros_(weight)


def norm_of(architecture: Architecture) -> nn.Module:
    return (nn.RMSNorm if architecture.is_t5 else nn.LayerNorm)(architecture.width, architecture.epsilon)


class Sublayer(nn.Module):
    """A norm, an output projection and a residual connection. T5 also has dropout within."""

    def __init__(self, architecture: Architecture, inner_width: int, dropout: float) -> None:
        super().__init__()
        self.is_t5 = architecture.is_t5
        self.dropout = dropout
        self.inner_dropout = dropout if self.is_t5 else 0.0
        self.norm = norm_of(architecture)
        self.output = self.linear(inner_width, architecture.width)

    def linear(self, in_width: int, out_width: int) -> nn.Linear:
        return PretrainedLinear(in_width, out_width, bias=not self.is_t5)

    def normed(self, x: Tensor) -> Tensor:
        return self.norm(x) if self.is_t5 else x

    def residual(self, x: Tensor, inner: Tensor) -> Tensor:
        x = dropout(self.output(inner), self.dropout, self.training, add_to=x)
        return x if self.is_t5 else self.norm(x)


class FeedForward(Sublayer):
    def __init__(self, architecture: Architecture, sizes: StackSizes, dropout: float) -> None:
        super().__init__(architecture, sizes.feed_forward, dropout)
        self.is_gated = architecture.is_gated
        self.activation = architecture.activation
        self.expand = self.linear(architecture.width, sizes.feed_forward * (2 if self.is_gated else 1))

    def forward(self, x: Tensor) -> Tensor:
        hidden = self.expand(self.normed(x))
        if self.is_gated:
            gate, value = hidden.chunk(2, -1)
            hidden = _ACTIVATIONS[self.activation](gate) * value
        else:
            hidden = _ACTIVATIONS[self.activation](hidden)
        return self.residual(x, dropout(hidden, self.inner_dropout, self.training))


class Attention(Sublayer):
    def __init__(self, architecture: Architecture, sizes: StackSizes, dropout: float) -> None:
        self.heads = sizes.heads
        self.inner_width = sizes.heads * sizes.head_width
        self.scale = 1.0 if architecture.is_t5 else sizes.head_width**-0.5
        super().__init__(architecture, self.inner_width, dropout)

    def attend(self, query: Tensor, kv: Tensor, queries: Sequences, keys: Sequences, bias: Tensor | None) -> Tensor:
        """Queries [T, inner] attend to the keys and values [S, 2 · inner] of their own sequence.

        `bias` is for any sequence, [heads or 1, L, L]. Outside training the CPU takes one sequence at a time, so
        nothing is padded, and a result does not depend on the batch.
        """
        if query.is_cpu and not self.training:
            pairs = zip(query.split(queries.lengths), kv.split(keys.lengths), strict=True)
            return torch.cat([self._attend_in_one(*pair, bias) for pair in pairs])
        (query,) = self._split_heads(queries.packing.pad(query), 1)
        key, value = self._split_heads(keys.packing.pad(kv), 2)
        mask = keys.mask if bias is None else keys.mask + bias
        if query.is_cpu:  # where the backward pass of flash attention is several times slower on short sequences
            attended = self._attend_in_float32(query, key, value, mask).to(query.dtype)
        else:
            mask = mask.to(query.dtype)
            probability = self.inner_dropout * self.training
            attended = F.scaled_dot_product_attention(query, key, value, mask, probability, scale=self.scale)
        return queries.packing.unpad(attended.transpose(1, 2).flatten(2))

    @torch.autocast("cpu", enabled=False)
    def _attend_in_float32(self, query: Tensor, key: Tensor, value: Tensor, mask: Tensor) -> Tensor:
        """In bfloat16, oneDNN would keep megabytes of code and buffers for each shape of the padded grid."""
        scores = (query.float() if self.is_t5 else query.float() * self.scale) @ key.float().mT
        return dropout(scores.add_(mask).softmax(-1), self.inner_dropout, self.training) @ value.float()

    def _attend_in_one(self, query: Tensor, kv: Tensor, bias: Tensor | None) -> Tensor:
        mask = None if bias is None else bias[None, :, : len(query), : len(kv)].to(query.dtype)
        (query,) = self._split_heads(query.unsqueeze(0), 1)
        key, value = self._split_heads(kv.unsqueeze(0), 2)
        return F.scaled_dot_product_attention(query, key, value, mask, scale=self.scale)[0].transpose(0, 1).flatten(1)

    def _split_heads(self, x: Tensor, parts: int) -> tuple[Tensor, ...]:
        return tuple(
            part.transpose(1, 2) for part in x.unflatten(-1, (parts, self.heads, -1)).unbind(2)
        )  # [B, H, L, d]


class SelfAttention(Attention):
    def __init__(self, architecture: Architecture, sizes: StackSizes, dropout: float) -> None:
        super().__init__(architecture, sizes, dropout)
        self.qkv = self.linear(architecture.width, 3 * self.inner_width)

    def forward(self, x: Tensor, sequences: Sequences, bias: Tensor | None) -> Tensor:
        query, kv = self.qkv(self.normed(x)).split([self.inner_width, 2 * self.inner_width], -1)
        return self.residual(x, self.attend(query, kv, sequences, sequences, bias))

    def step(self, x: Tensor, cache: KeyValues, layer: int, bias: Tensor | None) -> Tensor:
        """x is the newest piece of each hypothesis, [B, K, width]. `bias` is for the pieces so far, [L, heads]."""
        inner = self.inner_width
        qkv = self.qkv(self.normed(x)).reshape(-1, 1, 3 * inner)
        cache.text[layer][cache.newest] = qkv[:, 0, inner:]
        attended = cached_attention(qkv[..., :inner], cache.text[layer], cache.text_rows, self.heads, self.scale, bias)
        return self.residual(x, attended.reshape(*x.shape[:2], inner))


class CrossAttention(Attention):
    def __init__(self, architecture: Architecture, sizes: StackSizes, dropout: float) -> None:
        super().__init__(architecture, sizes, dropout)
        self.query = self.linear(architecture.width, self.inner_width)
        self.kv = self.linear(architecture.width, 2 * self.inner_width)

    def forward(self, x: Tensor, texts: Sequences, memory: Tensor, sources: Sequences) -> Tensor:
        return self.residual(x, self.attend(self.query(self.normed(x)), self.kv(memory), texts, sources, None))

    def step(self, x: Tensor, cache: KeyValues, layer: int) -> Tensor:
        query = self.query(self.normed(x))
        return self.residual(x, cached_attention(query, cache.graph[layer], cache.graph_rows, self.heads, self.scale))

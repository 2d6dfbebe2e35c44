"""The parts of a pre-norm Transformer block."""

import math
from collections.abc import Iterable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.errors import InputError
from graphsum.nn.shapes import rounded
from graphsum.ops.dense import linear


class Linear(nn.Linear):
    """`nn.Linear` by the faster of torch's two libraries for the CPU."""

    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


def dropout(x: Tensor, probability: float, training: bool, add_to: Tensor | None = None, rows: int = 0) -> Tensor:
    """`F.dropout(x) + add_to`. On the CPU the probability is rounded to a multiple of 1/256.

    torch draws one random number for each element, serially. Here one number serves eight. With `rows`, as many are
    drawn as if x had that many rows.
    """
    if not training or probability == 0.0 or x.device.type != "cpu" or torch.compiler.is_compiling():
        x = F.dropout(x, probability, training)
        return x if add_to is None else add_to + x
    dropped = min(max(round(probability * 256), 1), 255)
    count = max(x.numel(), rows * x.shape[1:].numel())
    random_bits = torch.empty((count + 7) // 8, dtype=torch.int64).random_(-(2**63), None)
    # 1 where the byte is at least `dropped`. Arithmetic on bytes is vectorized, and a comparison is not.
    keep = random_bits.view(torch.uint8)[: x.numel()].view(x.shape).clamp_(dropped - 1, dropped).sub_(dropped - 1)
    masked = x * keep.to(x.dtype)
    scale = 256 / (256 - dropped)
    return masked * scale if add_to is None else torch.add(add_to, masked, alpha=scale)


def stack_dropout(x: Tensor, probability: float, training: bool, add_to: Tensor | None = None) -> Tensor:
    """`dropout` inside a stack of layers. Its draws are part of the checkpoint format: under CPU autocast they are
    for a rounded number of rows, and a run in bfloat16 that resumes needs the same ones."""
    return dropout(x, probability, training, add_to, rounded(len(x)))


class FeedForward(nn.Module):
    """A Transformer block's feed-forward sublayer: x + dropout(linear(gelu(linear(norm(x)))))."""

    def __init__(self, channels: int, hidden_channels: int, dropout: float, linear: type[nn.Linear] = Linear) -> None:
        super().__init__()
        self.dropout = dropout
        self.norm = nn.LayerNorm(channels)
        self.expand = linear(channels, hidden_channels)
        self.contract = linear(hidden_channels, channels)

    def forward(self, x: Tensor) -> Tensor:
        hidden = F.gelu(self.expand(self.norm(x)))
        return stack_dropout(self.contract(hidden), self.dropout, self.training, add_to=x)


class EncoderBlock(nn.Module):
    """A graph layer in the place of a Transformer block's attention."""

    def __init__(
        self, conv: nn.Module, channels: int, feed_forward_channels: int, dropout: float, conv_channels: int
    ) -> None:
        super().__init__()
        self.dropout = dropout
        self.norm = nn.LayerNorm(channels)
        self.conv = conv
        self.output = Linear(conv_channels, channels)
        self.feed_forward = FeedForward(channels, feed_forward_channels, dropout)

    def forward(self, x: Tensor, *edges: object) -> Tensor:
        attended = self.output(self.conv(self.norm(x), *edges))
        x = stack_dropout(attended, self.dropout, self.training, add_to=x)
        return self.feed_forward(x)


class EncoderStack(nn.Module):
    """A block around each of some graph layers, and a final norm. The layers give `conv_channels`, or `channels`."""

    def __init__(
        self,
        convs: Iterable[nn.Module],
        channels: int,
        feed_forward_channels: int,
        dropout: float,
        conv_channels: int | None = None,
    ) -> None:
        super().__init__()
        self.channels = channels
        self.blocks = nn.ModuleList(
            EncoderBlock(conv, channels, feed_forward_channels, dropout, conv_channels or channels) for conv in convs
        )
        self.norm = nn.LayerNorm(channels)

    def reset_parameters(self) -> None:
        """Draw all learnable parameters anew."""
        for module in self.modules():
            if module is not self and hasattr(module, "reset_parameters"):
                module.reset_parameters()  # type: ignore[operator]

    def run(self, x: Tensor, *edges: object) -> Tensor:
        """Pass `x` through all blocks and the norm, unchecked. Each block's layer also gets `edges`."""
        for block in self.blocks:
            x = block(x, *edges)
        return self.norm(x)


def head_width(channels: int, heads: int, round_up: bool = False) -> int:
    """The width of each head, where the heads divide the channels among them."""
    if heads < 1 or (channels % heads and not round_up):
        raise InputError(f"{channels} channels cannot be divided among {heads} heads")
    return math.ceil(channels / heads)

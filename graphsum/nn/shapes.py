"""Keeping the shapes of matrix products few.

In bfloat16 on the CPU, oneDNN generates code for each new shape, which takes longer than most products do, and
is kept. Packed batches would bring new shapes at every step, so under CPU autocast their sizes are rounded up.
"""

from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor, nn


def wants_few_shapes() -> bool:
    return torch.is_autocast_enabled("cpu") and not torch.compiler.is_compiling()


def rounded(count: int) -> int:
    """The count, or the next of about eight sizes between two powers of two."""
    if not wants_few_shapes():
        return count
    step = max(8, 1 << max(0, count.bit_length() - 4))
    return count + -count % step


def with_rounded_rows(x: Tensor) -> Tensor:
    """[rows, width], with zeros appended."""
    return F.pad(x, (0, 0, 0, rounded(len(x)) - len(x))) if wants_few_shapes() else x


def on_rounded_rows(layer: Callable[[Tensor], Tensor], x: Tensor) -> Tensor:
    return layer(with_rounded_rows(x))[: len(x)]


class OnRoundedRows(nn.Module):
    """`on_rounded_rows` for a layer that another library calls."""

    def __init__(self, layer: nn.Module) -> None:
        super().__init__()
        self.layer = layer

    def reset_parameters(self) -> None:
        self.layer.reset_parameters()  # type: ignore[operator]

    def forward(self, x: Tensor) -> Tensor:
        return on_rounded_rows(self.layer, x)

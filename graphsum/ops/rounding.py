"""Round numbers of rows. oneDNN generates and keeps code for each new shape of product, so the shapes must be few."""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor


def round_up(count: int, min_step: int = 8) -> int:
    """The next of about eight sizes between two powers of two."""
    step = max(min_step, 1 << max(0, count.bit_length() - 4))
    return count + -count % step


def with_round_rows(matrix: Tensor) -> Tensor:
    """The matrix with rows of zeros up to a round number."""
    missing = round_up(len(matrix)) - len(matrix)
    return torch.cat([matrix, matrix.new_zeros(missing, matrix.size(1))]) if missing else matrix


def on_round_rows(function: Callable[..., Tensor], x: Tensor, *args: Any, **kwargs: Any) -> Tensor:
    """A function that treats rows alike and apart, on those of `x` [..., width] and zeros up to a round number."""
    rows = x.flatten(0, -2)
    count = len(rows)
    out = function(with_round_rows(rows), *args, **kwargs)
    return (out if len(out) == count else out[:count]).unflatten(0, x.shape[:-1])

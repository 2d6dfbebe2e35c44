"""Linear maps that are also fast for the few hypotheses of one graph's search."""

from functools import partial

import numpy as np
import torch
from numpy.typing import NDArray as Array
from torch import Tensor, nn

from graphsum.ops.cached_attention import is_plain_cpu
from graphsum.ops.cpu.decoding import FEW_ROWS, multiply_few_rows
from graphsum.ops.cpu.threads import run_all
from graphsum.ops.dense import linear

_LARGE = 2**18  # numbers of a weight. It comes from memory at each step, and is worth a thread of its own.
_FEW_ROWS_IF_LARGE = 6


def step_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`. For a few hypotheses, [B, K, width], MKL takes several times as long on some processors."""
    few_rows = _FEW_ROWS_IF_LARGE if weight.numel() >= _LARGE else FEW_ROWS
    if x.dim() != 3 or x.size(0) * x.size(1) > few_rows or not is_plain_cpu(x):
        return linear(x, weight, bias)
    rows = np.ascontiguousarray(x.numpy()).reshape(-1, weight.size(1))
    out = _multiply_on_threads(rows, weight.detach().numpy())
    if bias is not None:
        out += bias.detach().numpy()
    return torch.from_numpy(out.reshape(*x.shape[:2], -1))


def _multiply_on_threads(rows: Array, weight: Array) -> Array:
    """One core cannot read a large weight as fast as memory gives it."""
    parts = min(torch.get_num_threads(), weight.size // _LARGE)
    if parts < 2:
        return multiply_few_rows(rows, weight)
    out = np.empty((len(rows), len(weight)), np.float32)

    def multiply(columns: slice) -> None:
        out[:, columns] = multiply_few_rows(rows, weight[columns])

    step = -(-len(weight) // parts)
    run_all([partial(multiply, slice(first, first + step)) for first in range(0, len(weight), step)])
    return out


class StepLinear(nn.Linear):
    """`nn.Linear` by `step_linear`."""

    def forward(self, input: Tensor) -> Tensor:
        return step_linear(input, self.weight, self.bias)


class TiedLinear(nn.Module):
    """`step_linear` with a weight that belongs to another module."""

    def forward(self, input: Tensor, weight: Tensor) -> Tensor:
        return step_linear(input, weight)

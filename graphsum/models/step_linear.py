"""Linear maps that are also fast for the few hypotheses of one graph's search."""

import numpy as np
import torch
from torch import Tensor, nn

from graphsum.ops.cached_attention import is_plain_cpu
from graphsum.ops.cpu.decoding import FEW_ROWS, multiply_few_rows
from graphsum.ops.dense import linear


def step_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`. For a few hypotheses, [B, K, width], MKL takes several times as long on some processors."""
    if x.dim() != 3 or x.size(0) * x.size(1) > FEW_ROWS or not is_plain_cpu(x):
        return linear(x, weight, bias)
    rows = np.ascontiguousarray(x.numpy()).reshape(-1, weight.size(1))
    out = multiply_few_rows(rows, weight.detach().numpy())
    if bias is not None:
        out += bias.detach().numpy()
    return torch.from_numpy(out.reshape(*x.shape[:2], -1))


class StepLinear(nn.Linear):
    """`nn.Linear` by `step_linear`."""

    def forward(self, input: Tensor) -> Tensor:
        return step_linear(input, self.weight, self.bias)


class TiedLinear(nn.Module):
    """`step_linear` with a weight that belongs to another module."""

    def forward(self, input: Tensor, weight: Tensor) -> Tensor:
        return step_linear(input, weight)

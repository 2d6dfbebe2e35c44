"""Linear maps that are also fast for the few hypotheses of one graph's search."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

_FEW_ROWS = 8


def step_linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`. For a few hypotheses, [B, K, width], MKL is several times as fast with the weight on the left."""
    has_few_rows = x.dim() == 3 and x.size(0) * x.size(1) <= _FEW_ROWS
    if not has_few_rows or not x.is_cpu or torch.is_grad_enabled() or torch.is_autocast_enabled("cpu"):
        return F.linear(x, weight, bias)
    out = (weight @ x.flatten(0, 1).T).T.contiguous()
    return (out if bias is None else out.add_(bias)).view(*x.shape[:2], -1)


class StepLinear(nn.Linear):
    """`nn.Linear` by `step_linear`."""

    def forward(self, input: Tensor) -> Tensor:
        return step_linear(input, self.weight, self.bias)

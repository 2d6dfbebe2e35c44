"""The normalizer of a softmax over a large vocabulary."""

from typing import Any

import torch
from torch import Tensor
from torch.overrides import wrap_torch_function

from graphsum.ops.dense import linear, matmul, suits_onednn, weight_gradient
from graphsum.ops.rounding import on_round_rows


@wrap_torch_function(lambda x, weight: (x, weight))  # one operation to a torch function mode, like `F.linear`
def linear_logsumexp(x: Tensor, weight: Tensor) -> Tensor:
    """`logsumexp(x @ weight.T)`, [rows]. It keeps one tensor of the logits' size, and its backward pass makes none."""
    if suits_onednn(x, weight):
        return on_round_rows(_LinearLogSumExp.apply, x, weight)
    return _LinearLogSumExp.apply(x, weight)


class _LinearLogSumExp(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        logits = linear(x, weight)
        highest = logits.amax(-1, keepdim=True)
        exps = logits.sub_(highest).exp_()
        total = exps.sum(-1, keepdim=True).float()
        ctx.save_for_backward(x, weight, exps, total)
        return (highest + total.log()).squeeze(-1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor | None]:
        x, weight, exps, total = ctx.saved_tensors
        factor = grad.unsqueeze(-1) / total
        weight_grad = weight_gradient(exps, (x * factor).to(exps.dtype)) if ctx.needs_input_grad[1] else None
        return matmul(exps, weight.to(exps.dtype)) * factor, weight_grad

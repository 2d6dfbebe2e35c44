"""Float32 matrix products by oneDNN on AMD's processors, where torch's default, MKL, takes up to twice as long.

The choice goes by the processor's name and never by a timing, so that a machine always gives the same bits.
"""

from functools import cache, reduce
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.autograd import forward_ad

from graphsum.ops.edges import is_traced
from graphsum.ops.pages import new_empty
from graphsum.ops.rounding import on_round_rows, with_round_rows

_LEAST_PRODUCTS = 2**22  # of numbers. With fewer, the way to oneDNN costs more than it saves.
_BLOCK_ROWS = 1024
_LEAST_BLOCKS = 4
_MOST_COPIED = 2**22  # numbers of a gradient, into oneDNN's own kind of tensor


def linear(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    """`F.linear`."""
    if not suits_onednn(x, weight, bias):
        return F.linear(x, weight, bias)
    if x.shape[:-1].numel() > _LEAST_BLOCKS * _BLOCK_ROWS:
        return _LinearInBlocks.apply(x.flatten(0, -2), weight, bias).unflatten(0, x.shape[:-1])
    return on_round_rows(_Linear.apply, x, weight, bias)


def matmul(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, for two matrices or two batches of them, whose shapes are among a few."""
    if not len(left) or not suits_onednn(*((left[0], right[0].t()) if left.dim() == 3 else (left, right.t()))):
        return left @ right
    if left.dim() == 3:
        return torch.stack([matmul(*pair) for pair in zip(left, right, strict=True)])
    return _Linear.apply(left, right.t(), None)


def suits_onednn(x: Tensor, weight: Tensor, bias: Tensor | None = None) -> bool:
    """Whether `F.linear` of these is faster by oneDNN, and nothing that follows torch's operations would miss it."""
    if is_traced() or not _is_faster() or not torch.backends.mkldnn.enabled or torch.is_autocast_enabled("cpu"):
        return False
    if forward_ad._current_level >= 0 or not all(_is_plain(each) for each in (x, weight, bias) if each is not None):
        return False
    is_valid = x.dim() > 1 and weight.dim() == 2 and x.size(-1) == weight.size(1)
    return is_valid and (bias is None or bias.shape == weight.shape[:1]) and x.numel() * len(weight) >= _LEAST_PRODUCTS


def _is_plain(x: Tensor) -> bool:
    is_dense = type(x) in (Tensor, nn.Parameter) and x.layout == torch.strided and not x.is_nested
    return is_dense and x.is_cpu and x.dtype == torch.float32 and not torch._C._functorch.is_legacy_batchedtensor(x)


@cache
def _is_faster() -> bool:
    capabilities: dict[str, Any] = getattr(torch.cpu, "get_capabilities", dict)()  # an older torch does not tell
    has_both = torch.backends.mkl.is_available() and torch.backends.mkldnn.is_available()
    return has_both and "AMD" in capabilities.get("cpu_name", "")


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        # With other strides, oneDNN falls back on a reference kernel.
        dense = weight if weight.t().is_contiguous() else weight.contiguous()
        bias = None if bias is None else bias.contiguous()
        return torch.ops.mkldnn._linear_pointwise.default(x.contiguous(), dense, bias, "none", [], "")

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        grad = grads[0].contiguous()
        x, weight = ctx.saved_tensors
        needs_x, needs_weight, needs_bias = ctx.needs_input_grad
        return (
            matmul(grad, weight) if needs_x else None,
            weight_gradient(grad, x) if needs_weight else None,
            grad.sum(0) if needs_bias else None,
        )


class _LinearInBlocks(torch.autograd.Function):
    """For many rows. Only the last block is rounded, and all that is copied or transposed stays in the cache."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        ctx.save_for_backward(x, weight)
        out = new_empty(x, len(x), len(weight))
        for block, result in zip(x.split(_BLOCK_ROWS), out.split(_BLOCK_ROWS), strict=True):
            result.copy_(linear(block, weight, bias))
        return out

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> tuple[Tensor | None, ...]:
        (grad,) = grads
        x, weight = ctx.saved_tensors
        needs_x, needs_weight, needs_bias = ctx.needs_input_grad
        blocks = zip(grad.split(_BLOCK_ROWS), x.split(_BLOCK_ROWS), strict=True)
        parts = (weight_gradient(*map(with_round_rows, block)) for block in blocks)
        return (
            linear(grad, weight.t()) if needs_x else None,
            reduce(torch.add, parts) if needs_weight else None,
            grad.sum(0) if needs_bias else None,
        )


def weight_gradient(grad: Tensor, x: Tensor) -> Tensor:
    """`grad.T @ x`."""
    if not torch.is_grad_enabled() and grad.numel() <= _MOST_COPIED and suits_onednn(grad.t(), x.t()):
        # It transposes nothing, but has no derivative. Of the weight it reads only the type.
        return torch.ops.aten.mkldnn_linear_backward_weights.default(grad.to_mkldnn(), x.to_mkldnn(), x, False)[0]
    if grad.size(1) > x.size(1) and suits_onednn(x.t(), grad.t()):
        return matmul(x.t(), grad).t()  # the left factor is copied to transpose it, so take the narrower
    return matmul(grad.t(), x)

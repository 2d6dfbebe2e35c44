"""The fused back ends, as custom operators that autograd and `torch.compile` understand.

The forward pass keeps one number for each edge and head that attends along it: the softmax, negated where dropout
removed it.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from graphsum.ops.cpu import launch as cpu
from graphsum.ops.relations import Relations, check_ranges

MAX_WIDTH = 512
_INPUTS = 11  # of `_forward`
_DIFFERENTIABLE = 5  # the first of those: qkv and four tables


def attend(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float
) -> Tensor:
    """`relation_attention` by the fused kernels, which take every table with a row for each head."""
    dtype = torch.promote_types(qkv.dtype, torch.float32)
    rows = tables.query.size(0)
    heads = qkv.size(2)
    query, key, value, bias = (
        None if table is None else table.to(dtype).expand(rows, heads, *table.shape[2:])
        for table in (tables.query, tables.key, tables.value, tables.bias)
    )
    head_range = tables.head_range
    if head_range is None:
        head_range = (torch.arange(2, device=qkv.device) * heads).expand(rows, 2)
    edge_index, relation, head_range = (ids.long() for ids in (edge_index, relation, head_range))
    seed = torch.randint(2**62, ()) if dropout else None
    out, _ = _forward(qkv.contiguous(), query, key, value, bias, edge_index, relation, head_range, scale, dropout, seed)
    return out


def implementation(device: torch.device) -> ModuleType:
    """The module whose `forward` and `backward` launch the kernels for a device."""
    return cpu if device.type == "cpu" else import_module("graphsum.ops.cuda.launch")


@torch.library.custom_op("graphsum::relation_attention", mutates_args=())
def _forward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None,
    edge_index: Tensor, relation: Tensor, head_range: Tensor, scale: float, dropout: float, seed: Tensor | None,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    tables = _contiguous(query, key, value, bias, head_range)
    check_ranges(qkv, edge_index, relation, tables)
    number = 0 if seed is None else int(seed)
    return implementation(qkv.device).forward(qkv.contiguous(), edge_index, relation, tables, scale, dropout, number)


@torch.library.custom_op("graphsum::relation_attention_backward", mutates_args=())
def _backward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None,
    edge_index: Tensor, relation: Tensor, head_range: Tensor, weight: Tensor, grad_out: Tensor,
    scale: float, dropout: float,
) -> list[Tensor]:  # fmt: skip
    tables = _contiguous(query, key, value, bias, head_range)
    kernels = implementation(qkv.device)
    return kernels.backward(
        qkv.contiguous(), edge_index, relation, tables, weight, grad_out.contiguous(), scale, dropout
    )


def _contiguous(*tables: Any) -> Relations:
    return Relations._make(None if table is None else table.contiguous() for table in tables)


def _empty_results(
    qkv: Tensor, query: Tensor, key: Any, value: Any, bias: Any, edge_index: Tensor, *_: Any
) -> tuple[Tensor, Tensor]:
    return qkv.new_empty(qkv.size(0), *qkv.shape[2:]), query.new_empty(edge_index.size(1), qkv.size(2))


def _empty_gradients(*arguments: Any) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in arguments[:_DIFFERENTIABLE] if tensor is not None]


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    *tensors, ctx.scale, ctx.dropout, _seed = inputs
    ctx.save_for_backward(*tensors, output[1])
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)


def _differentiate(ctx: Any, grad_out: Tensor | None, *_: Tensor | None) -> tuple[Tensor | None, ...]:
    if grad_out is None:
        return (None,) * _INPUTS
    saved = ctx.saved_tensors
    gradients = iter(_backward(*saved, grad_out, ctx.scale, ctx.dropout))
    by_input = tuple(None if tensor is None else next(gradients) for tensor in saved[:_DIFFERENTIABLE])
    return by_input + (None,) * (_INPUTS - _DIFFERENTIABLE)


def _refuse_second_derivative(ctx: Any, *_: Any) -> Any:
    raise RuntimeError('the fused kernel has no second derivative: use backend="scatter"')


_forward.register_fake(_empty_results)
_backward.register_fake(_empty_gradients)
_forward.register_autograd(_differentiate, setup_context=_save)
_backward.register_autograd(_refuse_second_derivative)

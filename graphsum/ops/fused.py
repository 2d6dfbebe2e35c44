"""The fused back ends, in forms that autograd and `torch.compile` understand.

The forward pass keeps one number for each edge and head that attends along it: the softmax, negated where dropout
removed it. A tracer sees two custom operators. They take only tensors, so each groups the edges anew. Otherwise the
kernels run on the plan that `Edges` keeps, and the dispatcher is left out.
"""

from importlib import import_module
from types import ModuleType
from typing import Any

import torch
from torch import Tensor

from graphsum.ops.edges import Edges, is_traced
from graphsum.ops.relations import Relations, for_each_head

MAX_WIDTH = 512
_DIFFERENTIABLE = 5  # the first inputs of `_forward`: qkv and four tables


def attend(qkv: Tensor, edges: Edges, tables: Relations, scale: float, dropout: float) -> Tensor:
    """`relation_attention` by the fused kernels."""
    tables = for_each_head(tables, qkv)
    seed = torch.randint(2**62, ()) if dropout else None
    inputs = (qkv.contiguous(), *tables, edges.index, edges.relation, scale, dropout, seed)
    out, _ = _forward(*inputs) if is_traced() else _OnPlan.apply(*inputs, edges.plan(_plan, qkv, tables))
    return out


def implementation(device: torch.device) -> ModuleType:
    """The module for a device's kernels. Its `Plan` groups edges, and its `forward` and `backward` launch them."""
    return import_module(f"graphsum.ops.{device.type}.launch")  # only now: each needs its own compiler


def _plan(qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations) -> Any:
    head_range = tables.head_range
    if head_range is None:
        head_range = (torch.arange(2, device=qkv.device) * qkv.size(2)).expand(tables.query.size(0), 2)
    return implementation(qkv.device).Plan(qkv, edge_index, relation, head_range.long())


def _launch_forward(
    plan: Any, qkv: Tensor, tables: Relations, scale: float, dropout: float, seed: Tensor | None
) -> tuple[Tensor, Tensor]:
    number = 0 if seed is None else int(seed)
    return implementation(qkv.device).forward(plan, qkv.contiguous(), _contiguous(tables), scale, dropout, number)


def _launch_backward(
    plan: Any, qkv: Tensor, tables: Relations, weight: Tensor, grad_out: Tensor, scale: float, dropout: float
) -> list[Tensor]:
    kernels = implementation(qkv.device)
    return kernels.backward(plan, qkv.contiguous(), _contiguous(tables), weight, grad_out.contiguous(), scale, dropout)


def _contiguous(tables: Relations) -> Relations:
    return Relations._make(None if table is None else table.contiguous() for table in tables)


class _OnPlan(torch.autograd.Function):
    """`_forward`, with a plan as one more input."""

    @staticmethod
    def forward(ctx: Any, *inputs: Any) -> tuple[Tensor, Tensor]:
        qkv, *tables, _edge_index, _relation, scale, dropout, seed, plan = inputs
        output = _launch_forward(plan, qkv, Relations(*tables), scale, dropout, seed)
        _save(ctx, inputs[:-1], output)  # the edges too, so that autograd notices if they change before `backward`
        ctx.plan = plan
        return output

    @staticmethod
    def backward(ctx: Any, *grads: Tensor | None) -> tuple[Tensor | None, ...]:
        return _differentiate(ctx, *grads)


@torch.library.custom_op("graphsum::relation_attention", mutates_args=())
def _forward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None, head_range: Tensor | None,
    edge_index: Tensor, relation: Tensor, scale: float, dropout: float, seed: Tensor | None,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    tables = Relations(query, key, value, bias, head_range)
    plan = Edges(edge_index, relation).plan(_plan, qkv, tables)
    return _launch_forward(plan, qkv, tables, scale, dropout, seed)


@torch.library.custom_op("graphsum::relation_attention_backward", mutates_args=())
def _backward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None, head_range: Tensor | None,
    edge_index: Tensor, relation: Tensor, weight: Tensor, grad_out: Tensor, scale: float, dropout: float,
) -> list[Tensor]:  # fmt: skip
    tables = Relations(query, key, value, bias, head_range)
    plan = _plan(qkv, edge_index.long(), relation.long(), tables)  # the forward pass has checked them
    return _launch_backward(plan, qkv, tables, weight, grad_out, scale, dropout)


def _empty_results(
    qkv: Tensor, query: Tensor, key: Any, value: Any, bias: Any, head_range: Any, edge_index: Tensor, *_: Any
) -> tuple[Tensor, Tensor]:
    return qkv.new_empty(qkv.size(0), *qkv.shape[2:]), query.new_empty(edge_index.size(1), qkv.size(2))


def _empty_gradients(*arguments: Any) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in arguments[:_DIFFERENTIABLE] if tensor is not None]


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    *tensors, ctx.scale, ctx.dropout, _seed = inputs
    ctx.save_for_backward(*tensors, output[1])
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)
    ctx.plan = None


def _differentiate(ctx: Any, grad_out: Tensor | None, *_: Tensor | None) -> tuple[Tensor | None, ...]:
    inputs = len(ctx.needs_input_grad)
    if grad_out is None:
        return (None,) * inputs
    saved = ctx.saved_tensors
    if ctx.plan is None or is_traced() or torch.is_grad_enabled():  # the operator refuses a second derivative
        gradients = iter(_backward(*saved, grad_out, ctx.scale, ctx.dropout))
    else:
        qkv, *tables, _edge_index, _relation, weight = saved
        gradients = iter(_launch_backward(ctx.plan, qkv, Relations(*tables), weight, grad_out, ctx.scale, ctx.dropout))
    by_input = tuple(None if tensor is None else next(gradients) for tensor in saved[:_DIFFERENTIABLE])
    return by_input + (None,) * (inputs - _DIFFERENTIABLE)


def _refuse_second_derivative(ctx: Any, *_: Any) -> Any:
    raise RuntimeError('the fused kernel has no second derivative: use backend="scatter"')


_forward.register_fake(_empty_results)
_backward.register_fake(_empty_gradients)
_forward.register_autograd(_differentiate, setup_context=_save)
_backward.register_autograd(_refuse_second_derivative)

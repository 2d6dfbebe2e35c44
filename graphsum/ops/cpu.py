"""The fused CPU back end, as custom operators that autograd and `torch.compile` understand."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphsum.ops.relations import Relations, check_ranges
from graphsum.ops.threads import run_all

MAX_WIDTH = 512
_EDGES_PER_TASK = 2048  # at least; for fewer, waking a thread costs more than it saves
_TASKS_PER_THREAD = 4


def attend(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float
) -> Tensor:
    dtype = torch.promote_types(qkv.dtype, torch.float32)  # NumPy has no bfloat16
    rows, table_heads = tables.query.size(0), max(table.size(1) for table in tables[:4] if table is not None)
    query, key, value, bias = (
        None if table is None else table.to(dtype).expand(rows, table_heads, *table.shape[2:]).contiguous()
        for table in tables[:4]
    )
    head_range = tables.head_range
    if head_range is None:
        head_range = (torch.arange(2) * qkv.size(2)).expand(rows, 2)
    indices = (ids.long().contiguous() for ids in (edge_index, relation, head_range))
    seed = torch.randint(2**62, ()) if dropout else None
    out, *_ = _forward(qkv.to(dtype).contiguous(), query, key, value, bias, *indices, scale, dropout, seed)
    return out.to(qkv.dtype)


def _array(tensor: Tensor | None) -> Any:
    return None if tensor is None else tensor.detach().contiguous().numpy()


def _by_head(qkv: Tensor) -> np.ndarray:
    return _array(qkv.flatten(1, 2))  # [N, 3 · heads, width]


def _tasks(
    kernel: Callable[..., None], start: np.ndarray, order: np.ndarray, *arguments: Any
) -> list[Callable[[], None]]:
    """Calls of a kernel that together cover all groups, with about the same number of edges each."""
    count = max(1, min(len(order) // _EDGES_PER_TASK, _TASKS_PER_THREAD * torch.get_num_threads()))
    cuts = [*start.searchsorted(np.arange(count) * len(order) // count).tolist(), len(start) - 1]
    return [partial(kernel, cuts[n], cuts[n + 1], start, order, *arguments) for n in range(count)]


@torch.library.custom_op("graphsum::relation_attention", mutates_args=(), device_types="cpu")
def _forward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None,
    edge_index: Tensor, relation: Tensor, head_range: Tensor, scale: float, dropout: float, seed: Tensor | None,
) -> tuple[Tensor, Tensor, Tensor, Tensor]:  # fmt: skip
    from graphsum.ops import kernels  # Numba is slow to import, and GPU users never need it

    check_ranges(qkv, edge_index, relation, Relations(query, key, head_range=head_range))
    nodes, _, heads, width = qkv.shape
    source, target = _array(edge_index)
    start, order = kernels.group_edges(target, nodes)
    out, weight = (
        qkv.new_empty(nodes, heads, width),
        torch.from_numpy(np.zeros((len(source), heads), _by_head(qkv).dtype)),
    )
    run_all(_tasks(
        kernels.forward, start, order, (0,) * width, source, _array(relation), _array(head_range),
        _by_head(qkv), *map(_array, (query, key, value, bias)),
        scale, dropout, 0 if seed is None else int(seed), _array(out), _array(weight),
    ))  # fmt: skip
    return out, weight, torch.from_numpy(start), torch.from_numpy(order)


@_forward.register_fake
def _(
    qkv: Tensor, query: Tensor, key: Tensor, value: Any, bias: Any, edge_index: Tensor, *_: Any
) -> tuple[Tensor, ...]:
    nodes, _three, heads, width = qkv.shape
    edges = edge_index.size(1)
    out, weight = qkv.new_empty(nodes, heads, width), qkv.new_empty(edges, heads)
    return out, weight, edge_index.new_empty(nodes + 1), edge_index.new_empty(edges)


def _empty_gradients(*tensors: Tensor | None) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in tensors if tensor is not None]


@torch.library.custom_op("graphsum::relation_attention_backward", mutates_args=(), device_types="cpu")
def _backward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None,
    edge_index: Tensor, relation: Tensor, head_range: Tensor, weight: Tensor, start: Tensor, order: Tensor,
    grad_out: Tensor, scale: float, dropout: float,
) -> list[Tensor]:  # fmt: skip
    from graphsum.ops import kernels

    gradients = _empty_gradients(qkv, query, key, value, bias)
    grad_qkv, table_gradients = _by_head(gradients[0]), map(_array, gradients[1:])
    grad_tables = [None if table is None else next(table_gradients) for table in (query, key, value, bias)]
    (source, target), relations, heads = _array(edge_index), _array(relation), _array(head_range)
    width, nodes, queries, keys = (0,) * qkv.size(3), _by_head(qkv), _array(query), _array(key)
    weights, upstream = _array(weight), _array(grad_out)
    grad_score = np.empty_like(weights)

    later: list[Callable[[], None]] = []

    def plan_sources() -> None:
        later.extend(_tasks(
            kernels.backward_sources, *kernels.group_edges(source, len(nodes)), width, target, relations, heads,
            nodes, queries, weights, upstream, grad_score, dropout, grad_qkv,
        ))  # fmt: skip

    def plan_relations() -> None:
        later.extend(_tasks(
            kernels.backward_relations, *kernels.group_edges(relations, len(queries)), width, source, target, heads,
            nodes, queries, keys, weights, upstream, grad_score, dropout, *grad_tables,
        ))  # fmt: skip

    # The later passes' sorts are serial, so they run beside the first pass.
    run_all([plan_relations, plan_sources, *_tasks(
        kernels.backward_targets, _array(start), _array(order), width, source, relations, heads,
        nodes, keys, _array(value), weights, upstream, scale, dropout, grad_score, grad_qkv,
    )])  # fmt: skip
    run_all(later)
    return gradients


@_backward.register_fake
def _(*arguments: Any) -> list[Tensor]:
    return _empty_gradients(*arguments[:5])


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    *tensors, ctx.scale, ctx.dropout, _seed = inputs
    ctx.save_for_backward(*tensors, *output[1:])
    ctx.mark_non_differentiable(*output[1:])
    ctx.set_materialize_grads(False)


def _differentiate(ctx: Any, grad_out: Tensor | None, *_: Tensor | None) -> tuple[Tensor | None, ...]:
    if grad_out is None:
        return (None,) * 11
    saved = ctx.saved_tensors
    gradients = iter(_backward(*saved, grad_out, ctx.scale, ctx.dropout))
    return *(None if tensor is None else next(gradients) for tensor in saved[:5]), *(None,) * 6


def _refuse_second_derivative(ctx: Any, *_: Any) -> Any:
    raise RuntimeError('the fused kernel has no second derivative: use backend="scatter"')


_forward.register_autograd(_differentiate, setup_context=_save)
_backward.register_autograd(_refuse_second_derivative)

"""The fused CPU back end, as custom operators that autograd and `torch.compile` understand."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphsum.errors import InputError
from graphsum.ops.relations import Relations, check_ranges
from graphsum.ops.threads import run_all

MAX_WIDTH = 512
_EDGES_PER_TASK = 2048  # at least; for fewer, waking a thread costs more than it saves
_TASKS_PER_THREAD = 4

Task = Callable[[], None]


def attend(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float
) -> Tensor:
    dtype = torch.promote_types(qkv.dtype, torch.float32)
    rows, heads = tables.query.size(0), qkv.size(2)
    query, key, value, bias = (
        None if table is None else table.to(dtype).expand(rows, heads, *table.shape[2:]) for table in tables[:4]
    )
    head_range = tables.head_range
    if head_range is None:
        head_range = (torch.arange(2) * heads).expand(rows, 2)
    indices = (ids.long() for ids in (edge_index, relation, head_range))
    seed = torch.randint(2**62, ()) if dropout else None
    nodes = qkv if qkv.dtype == torch.bfloat16 else qkv.to(dtype)
    out, _ = _forward(nodes.contiguous(), query, key, value, bias, *indices, scale, dropout, seed)
    return out.to(qkv.dtype)


def _array(tensor: Tensor | None) -> Any:
    if tensor is None:
        return None
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


class _Plan:
    """Groups a call's edges, and cuts a kernel's work on them into tasks."""

    def __init__(self, qkv: Tensor, edge_index: Tensor, relation: Tensor, head_range: Tensor) -> None:
        nodes, _, heads, width = qkv.shape
        self._width = (0,) * width
        (source, target), relation_ids = _array(edge_index), _array(relation)
        self._edges = source, target, relation_ids
        self._owners = {
            "source": (source, nodes),
            "target": (target, nodes),
            "relation": (relation_ids, len(head_range)),
        }
        is_boundary = np.zeros(heads + 1, bool)
        is_boundary[_array(head_range)] = is_boundary[0] = is_boundary[heads] = True
        self._band_start = np.flatnonzero(is_boundary).astype(np.uint32)
        self._band_range = (is_boundary.cumsum() - 1)[_array(head_range)]
        if len(source) * (len(self._band_start) - 1) >= 2**32:
            raise InputError(f"{len(source):,} edges are too many for one call of the fused kernel")

    def tasks(self, kernel: Callable[..., None], owner: str, *arguments: Any) -> list[Task]:
        """Calls of a kernel that together cover all groups, with about the same work each."""
        from graphsum.ops.kernels import group_edges

        bands = np.diff(self._band_start)
        start, rows = group_edges(*self._owners[owner], *self._edges, self._band_range, len(bands))
        count = max(1, min(len(rows) // _EDGES_PER_TASK, _TASKS_PER_THREAD * torch.get_num_threads()))
        work = (np.diff(start).reshape(-1, len(bands)) * bands).cumsum(dtype=np.int64)
        cuts = [0, *work.searchsorted(np.arange(1, count) * work[-1:].sum() // count).tolist(), len(work)]
        shared = start, rows, self._band_start, self._width, *arguments
        return [partial(kernel, first, last, *shared) for first, last in itertools.pairwise(cuts)]


@torch.library.custom_op("graphsum::relation_attention", mutates_args=(), device_types="cpu")
def _forward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None,
    edge_index: Tensor, relation: Tensor, head_range: Tensor, scale: float, dropout: float, seed: Tensor | None,
) -> tuple[Tensor, Tensor]:  # fmt: skip
    from graphsum.ops import kernels  # only here, since GPU users never need it

    check_ranges(qkv, edge_index, relation, Relations(query, key, head_range=head_range))
    out, weight = _empty_results(qkv, query, key, value, bias, edge_index)
    inputs = map(_array, (qkv.flatten(1, 2), query, key, value, bias))
    settings = scale, dropout, 0 if seed is None else int(seed)
    plan = _Plan(qkv, edge_index, relation, head_range)
    run_all(plan.tasks(kernels.forward, "target", *inputs, *settings, _array(out), _array(weight.zero_())))
    return out, weight


def _empty_results(
    qkv: Tensor, query: Tensor, key: Any, value: Any, bias: Any, edge_index: Tensor, *_: Any
) -> tuple[Tensor, Tensor]:
    return qkv.new_empty(qkv.size(0), *qkv.shape[2:]), query.new_empty(edge_index.size(1), qkv.size(2))


@torch.library.custom_op("graphsum::relation_attention_backward", mutates_args=(), device_types="cpu")
def _backward(
    qkv: Tensor, query: Tensor, key: Tensor, value: Tensor | None, bias: Tensor | None,
    edge_index: Tensor, relation: Tensor, head_range: Tensor, weight: Tensor, grad_out: Tensor,
    scale: float, dropout: float,
) -> list[Tensor]:  # fmt: skip
    from graphsum.ops import kernels

    gradients = _empty_gradients(qkv, query, key, value, bias)
    grad_qkv, zeroed = _array(gradients[0].flatten(1, 2)), (_array(table.zero_()) for table in gradients[1:])
    grad_tables = [None if table is None else next(zeroed) for table in (query, key, value, bias)]
    nodes, queries, keys, values = map(_array, (qkv.flatten(1, 2), query, key, value))
    grad_score = _array(torch.empty_like(weight))
    known = _array(weight), _array(grad_out)
    plan = _Plan(qkv, edge_index, relation, head_range)
    later: list[Task] = []

    def plan_later(kernel: Callable[..., None], owner: str, tables: list[Any], results: list[Any]) -> None:
        later.extend(plan.tasks(kernel, owner, nodes, *tables, *known, grad_score, dropout, *results))

    first = plan.tasks(
        kernels.backward_targets, "target", nodes, keys, values, *known, scale, dropout, grad_score, grad_qkv
    )
    # The later passes' sorts are serial, so they run beside the first pass.
    run_all([
        partial(plan_later, kernels.backward_relations, "relation", [queries, keys], grad_tables),
        partial(plan_later, kernels.backward_sources, "source", [queries], [grad_qkv]),
        *first,
    ])  # fmt: skip
    run_all(later)
    return gradients


def _empty_gradients(*arguments: Any) -> list[Tensor]:
    return [tensor.new_empty(tensor.shape) for tensor in arguments[:5] if tensor is not None]


def _save(ctx: Any, inputs: tuple[Any, ...], output: tuple[Tensor, ...]) -> None:
    *tensors, ctx.scale, ctx.dropout, _seed = inputs
    ctx.save_for_backward(*tensors, output[1])
    ctx.mark_non_differentiable(output[1])
    ctx.set_materialize_grads(False)


def _differentiate(ctx: Any, grad_out: Tensor | None, *_: Tensor | None) -> tuple[Tensor | None, ...]:
    if grad_out is None:
        return (None,) * 11
    saved = ctx.saved_tensors
    gradients = iter(_backward(*saved, grad_out, ctx.scale, ctx.dropout))
    return *(None if tensor is None else next(gradients) for tensor in saved[:5]), *(None,) * 6


def _refuse_second_derivative(ctx: Any, *_: Any) -> Any:
    raise RuntimeError('the fused kernel has no second derivative: use backend="scatter"')


_forward.register_fake(_empty_results)
_backward.register_fake(_empty_gradients)
_forward.register_autograd(_differentiate, setup_context=_save)
_backward.register_autograd(_refuse_second_derivative)

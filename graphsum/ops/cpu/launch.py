"""The fused CPU back end: grouping edges, and sharing the Numba kernels' work among threads."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from graphsum.errors import InputError
from graphsum.ops.cpu import kernels
from graphsum.ops.cpu.lanes import shape_of
from graphsum.ops.cpu.threads import run_all
from graphsum.ops.pages import new_empty
from graphsum.ops.relations import Relations

_EDGES_PER_PART = 8192  # at least; for fewer, starting a task costs more than it saves
_EDGES_PER_TABLE_ROW = 8  # at least, in a part that has its own copy of the tables' gradients
_MAX_PARTS = 64
_MAX_LANES = 256  # of several heads together; more would not stay in registers
_MAX_BACKWARD_LANES = 64  # it holds several times as many rows at once
_SOURCE, _TARGET = range(2)  # the rows of edge_index

Groups = list[tuple[np.ndarray, np.ndarray]]  # what `group_edges` gives for each band


class Plan:
    """Cuts the work on some edges by heads and by nodes. Nothing depends on the number of threads, so no result does.

    Heads that attend along the same relations form a band, and a kernel call takes some heads of one band.
    """

    def __init__(self, qkv: Tensor, edge_index: Tensor, relation: Tensor, head_range: Tensor) -> None:
        self._nodes, _, heads, self._width = qkv.shape
        self.edges = len(relation)
        if max(self.edges, self._nodes, len(head_range)) >= 2**32 - 1:
            raise InputError(f"{self.edges:,} edges are too many for one call of the fused kernel")
        self.parts = max(1, min(self.edges // _EDGES_PER_PART, _MAX_PARTS))
        self._ends = _array(edge_index)
        self._relation = _array(relation)
        low, high = ranges = _array(head_range).T
        is_boundary = np.zeros(heads + 1, bool)
        is_boundary[ranges] = is_boundary[0] = is_boundary[heads] = True
        self._bands = list(itertools.pairwise(np.flatnonzero(is_boundary).tolist()))
        self._is_attended = [(low <= first) & (first < high) for first, _ in self._bands]
        self._groups: dict[tuple[int, int], Any] = {}

    def groups(self, *ends: int) -> list[Groups]:
        """The edges grouped by each of these ends, `_SOURCE` or `_TARGET`. Each end is sorted once."""
        found = self._groups

        def sort(end: int, band: int) -> None:
            owner = self._ends[end]
            other = self._ends[1 - end]
            found[end, band] = kernels.group_edges(owner, other, self._relation, self._is_attended[band], self._nodes)

        bands = range(len(self._bands))
        run_all([partial(sort, end, band) for band in bands for end in ends if (end, band) not in found])
        return [[found[end, band] for band in bands] for end in ends]

    def run(self, kernel: Callable[..., None], groups: Groups, arguments: list[tuple[Any, ...]], lanes: int) -> None:
        """Cut the nodes into one range for each tuple of arguments, with about as many edges each."""
        # Where the nodes cannot be cut as finely as the work deserves, the heads are.
        limit = kernels.MAX_HEADS if len(arguments) >= min(self.parts, 4) else 2
        step = max(1, min(limit, lanes // self._width))
        tasks = []
        for (start, rows), (first, end) in zip(groups, self._bands, strict=True):
            heads = [(head, shape_of(min(step, end - head), self._width)) for head in range(first, end, step)]
            shares = [len(rows) * part // len(arguments) for part in range(1, len(arguments))]
            cuts = start.searchsorted(np.array(shares, start.dtype)).tolist() if shares else []
            ranges = itertools.pairwise([0, *cuts, self._nodes])
            for node_range, rest in zip(ranges, arguments, strict=True):
                tasks += [partial(kernel, *node_range, start, rows, head, shape, *rest) for head, shape in heads]
        run_all(tasks[::-1])  # the widest band tends to come last


def forward(
    plan: Plan, qkv: Tensor, tables: Relations, scale: float, dropout: float, seed: int
) -> tuple[Tensor, Tensor]:
    """The operator's result, and the attention weights that `backward` needs."""
    readable = _readable(qkv)
    out = new_empty(readable, len(qkv), *qkv.shape[2:])
    weight = new_empty(tables.query, plan.edges, qkv.size(2))
    inputs = map(_array, (readable, tables.query, tables.key, tables.value, tables.bias))
    (by_target,) = plan.groups(_TARGET)
    arguments = *inputs, scale, dropout, seed, _array(out), _array(weight)
    plan.run(kernels.forward, by_target, [arguments] * plan.parts, _MAX_LANES)
    return out.to(qkv.dtype), weight


def backward(
    plan: Plan, qkv: Tensor, tables: Relations, weight: Tensor, grad_out: Tensor, scale: float, dropout: float
) -> list[Tensor]:
    """The gradients of `qkv` and of each table that is given."""
    readable = _readable(qkv)
    copies = max(1, min(plan.parts, plan.edges // (_EDGES_PER_TABLE_ROW * max(1, len(tables.query)))))
    sums = [None if table is None else table.new_zeros(copies, *table.shape) for table in tables[:4]]
    result = new_empty(readable, *readable.shape)
    nodes, query, key, value = map(_array, (readable, tables.query, tables.key, tables.value))
    weights, upstream, grad_score, grad_qkv = map(
        _array, (weight, _readable(grad_out), new_empty(weight, *weight.shape), result)
    )

    by_source, by_target = plan.groups(_SOURCE, _TARGET)
    for_targets = nodes, query, key, value, weights, upstream, scale, dropout, grad_score, grad_qkv
    own_sums = zip(*([None] * copies if table is None else _array(table) for table in sums), strict=True)
    plan.run(kernels.backward_targets, by_target, [(*for_targets, *own) for own in own_sums], _MAX_BACKWARD_LANES)
    for_sources = nodes, query, weights, upstream, grad_score, dropout, grad_qkv
    plan.run(kernels.backward_sources, by_source, [for_sources] * plan.parts, _MAX_BACKWARD_LANES)
    return [result.to(qkv.dtype), *(table.sum(0) if copies > 1 else table[0] for table in sums if table is not None)]


def _readable(tensor: Tensor) -> Tensor:
    return tensor.float() if tensor.dtype == torch.float16 else tensor


def _array(tensor: Tensor | None) -> Any:
    if tensor is None:
        return None
    tensor = tensor.detach().contiguous()
    return (tensor.view(torch.int16) if tensor.dtype == torch.bfloat16 else tensor).numpy()

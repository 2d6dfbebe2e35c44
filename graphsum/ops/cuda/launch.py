"""The fused CUDA back end: sorting edges into groups, and launching the Triton kernels on them."""

from functools import cached_property
from typing import Any, NamedTuple

import torch
import triton
from torch import Tensor

from graphsum.ops.cuda import kernels
from graphsum.ops.relations import Relations

# Both are the best of benchmarks/triton_tiles.py on an H100.
_TILE = 1024  # numbers that a program holds for a block of edges
_WARPS = 4
_EDGES_PER_PART = 64  # of a relation's group, on average; trees have few relations with very many edges


class Groups(NamedTuple):
    """The edges of owner o are the rows from `start[o]` up to `start[o + 1]`."""

    start: Tensor
    rows: Tensor


class Plan:
    """Some edges, grouped in each way that a kernel reads them. A small batch waits for launches, so they are few."""

    def __init__(self, qkv: Tensor, edge_index: Tensor, relation: Tensor, head_range: Tensor) -> None:
        self.edges = len(relation)
        self._nodes = len(qkv)
        self._relations = len(head_range)
        number = torch.arange(self.edges, device=relation.device)
        self._rows = torch.column_stack([number, *edge_index, relation, head_range.index_select(0, relation)])
        self.by_target = self._grouped(edge_index[1], self._nodes)

    @cached_property
    def by_source_and_by_relation(self) -> tuple[Groups, Groups]:
        """What only the backward pass needs, from one sort."""
        owner = torch.cat([self._rows[:, 1], self._rows[:, 3] + self._nodes])
        start, rows = self._grouped(owner, self._nodes + self._relations)
        return Groups(start, rows), Groups(start[self._nodes :].clone(), rows)

    def _grouped(self, owner: Tensor, owners: int) -> Groups:
        """`owner` names one for each edge, once or several times over."""
        owner, place = owner.int().sort(stable=True)
        start = torch.searchsorted(owner, torch.arange(owners + 1, dtype=torch.int32, device=owner.device))
        return Groups(start, self._rows.index_select(0, place % max(1, self.edges)))


def forward(
    plan: Plan, qkv: Tensor, tables: Relations, scale: float, dropout: float, seed: int
) -> tuple[Tensor, Tensor]:
    """The operator's result, and the attention weights that `backward` needs."""
    nodes, _, heads, width = qkv.shape
    out = qkv.new_empty(nodes, heads, width)
    weight = tables.query.new_zeros(plan.edges, heads)
    seed %= 2**31  # to Triton, an `int` has 32 bits
    _launch(kernels.forward, (nodes,), plan.by_target, qkv, *tables[:4], weight, out, scale, dropout, seed)
    return out, weight


def backward(
    plan: Plan, qkv: Tensor, tables: Relations, weight: Tensor, grad_out: Tensor, scale: float, dropout: float
) -> list[Tensor]:
    """The gradients of `qkv` and of each table that is given."""
    nodes = len(qkv)
    rows = len(tables.query)
    by_source, by_relation = plan.by_source_and_by_relation
    grad_qkv = torch.empty_like(qkv)
    grad_score = torch.empty_like(weight)
    shared = weight, grad_out, grad_score, 1 / (1 - dropout)  # every backward kernel takes these
    _launch(kernels.backward_targets, (nodes,), plan.by_target, qkv, tables.key, tables.value, *shared, scale, grad_qkv)
    _launch(kernels.backward_sources, (nodes,), by_source, qkv, tables.query, *shared, grad_qkv)
    # Each part has its own copy of the sums, so no atomic addition makes the result vary.
    parts = min(max(1, plan.edges // (max(1, rows) * _EDGES_PER_PART)), 1024)
    sums = [None if table is None else table.new_empty(parts, *table.shape) for table in tables[:4]]
    _launch(kernels.backward_relations, (rows, parts), by_relation, qkv, tables.query, tables.key, *shared, *sums)
    return [grad_qkv, *(part.sum(0) for part in sums if part is not None)]


def tile_sizes(heads: int, width: int) -> dict[str, int]:
    padded = {"HEAD_BLOCK": triton.next_power_of_2(heads), "WIDTH_BLOCK": triton.next_power_of_2(width)}
    edges = min(max(1, _TILE // (padded["HEAD_BLOCK"] * padded["WIDTH_BLOCK"])), 32)
    return {"HEADS": heads, "WIDTH": width, "EDGE_BLOCK": edges, **padded}


def _launch(kernel: Any, grid: tuple[int, ...], edges: Groups, qkv: Tensor, *arguments: Any) -> None:
    if grid[0]:
        with torch.cuda.device_of(qkv):
            kernel[grid](*edges, qkv, *arguments, **tile_sizes(*qkv.shape[2:]), num_warps=_WARPS)

"""The fused CUDA back end: sorting edges into groups, and launching the Triton kernels on them."""

from typing import Any

import torch
import triton
from torch import Tensor

from graphsum.ops.cuda import kernels
from graphsum.ops.relations import Relations

_TILE = 2048  # numbers that a program holds for a block of edges
_EDGES_PER_PART = 64  # of a relation's group, on average; trees have few relations with very many edges


def forward(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float, seed: int
) -> tuple[Tensor, Tensor]:
    """The operator's result, and the attention weights that `backward` needs."""
    nodes, _, heads, width = qkv.shape
    out = qkv.new_empty(nodes, heads, width)
    weight = tables.query.new_zeros(len(relation), heads)
    edges = _grouped(edge_index[1], nodes, edge_index, relation, tables)
    _launch(kernels.forward, (nodes,), edges, qkv, *tables[:4], weight, out, scale, dropout, seed)
    return out, weight


def backward(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations,
    weight: Tensor, grad_out: Tensor, scale: float, dropout: float,
) -> list[Tensor]:  # fmt: skip
    """The gradients of `qkv` and of each table that is given."""
    nodes = len(qkv)
    rows = len(tables.query)
    by_source = _grouped(edge_index[0], nodes, edge_index, relation, tables)
    by_target = _grouped(edge_index[1], nodes, edge_index, relation, tables)
    by_relation = _grouped(relation, rows, edge_index, relation, tables)
    grad_qkv = torch.empty_like(qkv)
    grad_score = torch.empty_like(weight)
    shared = weight, grad_out, grad_score, 1 / (1 - dropout)  # every backward kernel takes these
    _launch(kernels.backward_targets, (nodes,), by_target, qkv, tables.key, tables.value, *shared, scale, grad_qkv)
    _launch(kernels.backward_sources, (nodes,), by_source, qkv, tables.query, *shared, grad_qkv)
    # Each part has its own copy of the sums, so no atomic addition makes the result vary.
    parts = min(max(1, len(relation) // (max(1, rows) * _EDGES_PER_PART)), 1024)
    sums = [None if table is None else table.new_empty(parts, *table.shape) for table in tables[:4]]
    _launch(kernels.backward_relations, (rows, parts), by_relation, qkv, tables.query, tables.key, *shared, *sums)
    return [grad_qkv, *(part.sum(0) for part in sums if part is not None)]


def tile_sizes(heads: int, width: int) -> dict[str, int]:
    padded = {"HEAD_BLOCK": triton.next_power_of_2(heads), "WIDTH_BLOCK": triton.next_power_of_2(width)}
    edges = min(max(1, _TILE // (padded["HEAD_BLOCK"] * padded["WIDTH_BLOCK"])), 32)
    return {"HEADS": heads, "WIDTH": width, "EDGE_BLOCK": edges, **padded}


def _grouped(owner: Tensor, owners: int, edge_index: Tensor, relation: Tensor, tables: Relations) -> tuple[Tensor, ...]:
    """The edges of owner o are the rows from `start[o]` up to `start[o + 1]`."""
    assert tables.head_range is not None
    owner, edge = owner.sort(stable=True)
    start = torch.searchsorted(owner, torch.arange(owners + 1, device=owner.device))
    relation = relation[edge]
    return start, torch.column_stack([edge, *edge_index[:, edge], relation, tables.head_range[relation]])


def _launch(kernel: Any, grid: tuple[int, ...], edges: tuple[Tensor, ...], qkv: Tensor, *arguments: Any) -> None:
    if grid[0]:
        with torch.cuda.device_of(qkv):
            kernel[grid](*edges, qkv, *arguments, **tile_sizes(*qkv.shape[2:]))

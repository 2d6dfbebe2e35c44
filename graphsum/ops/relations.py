"""The operator's tables, and the checks on its arguments."""

from typing import NamedTuple

import torch
from torch import Tensor

from graphsum.errors import InputError


class Relations(NamedTuple):
    """What each of R relations adds to attention.

    Attributes:
        query: Added to the target's query. [R, 1 or heads, width]
        key: Added to the source's key. [R, 1 or heads, width]
        value: Added to the source's value. [R, 1 or heads, width]
        bias: Added to the score before it is scaled. [R, 1 or heads]
        head_range: The first head that attends along the relation, and the one after the last. By default all
            heads do. [R, 2]
    """

    query: Tensor
    key: Tensor
    value: Tensor | None = None
    bias: Tensor | None = None
    head_range: Tensor | None = None


def for_each_head(tables: Relations, qkv: Tensor) -> Relations:
    """The tables with a row for each head, in the precision that attention over `qkv` is computed in."""
    dtype = torch.promote_types(qkv.dtype, torch.float32)
    heads = qkv.size(2)

    def expanded(table: Tensor) -> Tensor:
        table = table.to(dtype)  # first, so that its gradient is summed in that precision too
        return table if table.size(1) == heads else table.expand(-1, heads, *table.shape[2:])

    value = None if tables.value is None else expanded(tables.value)
    bias = None if tables.bias is None else expanded(tables.bias)
    return Relations(expanded(tables.query), expanded(tables.key), value, bias, tables.head_range)


def attending_heads(tables: Relations, heads: int) -> Tensor:
    """Whether each head attends along each relation. [R, heads]"""
    if tables.head_range is None:
        return tables.query.new_ones(tables.query.size(0), heads, dtype=torch.bool)
    first, end = tables.head_range.split(1, dim=1)
    head = torch.arange(heads, device=first.device)
    return (first <= head) & (head < end)


def check_shapes(qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations) -> None:
    """Raise an `InputError` unless the operator's arguments fit each other. This reads no values."""
    if qkv.dim() != 4 or qkv.size(1) != 3:
        raise InputError(f"qkv must have the shape [nodes, 3, heads, width], not {list(qkv.shape)}")
    if edge_index.dim() != 2 or edge_index.size(0) != 2 or relation.shape != edge_index.shape[1:]:
        shapes = f"{list(edge_index.shape)} and {list(relation.shape)}"
        raise InputError(f"edge_index and the relation ids must have the shapes [2, E] and [E], not {shapes}")
    if edge_index.is_floating_point() or relation.is_floating_point():
        raise InputError("edge_index and the relation ids must be integers")
    rows = tables.query.size(0)
    heads = qkv.size(2)
    width = qkv.size(3)
    for name, table in zip(Relations._fields, tables, strict=True):
        row = () if name == "bias" else (width,)
        allowed = [(rows, 2)] if name == "head_range" else [(rows, 1, *row), (rows, heads, *row)]
        if table is not None and not any(table.shape == shape for shape in allowed):
            expected = " or ".join(str(list(shape)) for shape in allowed)
            raise InputError(f"the {name} table must have the shape {expected}, not {list(table.shape)}")


def check_ranges(qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations) -> None:
    """Raise an `InputError` for an index out of range. Compiled code can run this only inside a custom operator."""
    ranges = [
        ("node number", edge_index, qkv.size(0)),
        ("relation id", relation, tables.query.size(0)),
        ("head", tables.head_range, qkv.size(2) + 1),
    ]
    given = [(name, ids, limit) for name, ids, limit in ranges if ids is not None and ids.numel()]
    if not given:
        return
    extremes = torch.stack([extreme for _, ids, _ in given for extreme in torch.aminmax(ids)])
    # They are read together, since each read waits for the GPU.
    for (name, _, limit), (lowest, highest) in zip(given, extremes.view(-1, 2).tolist(), strict=True):
        if lowest < 0 or highest >= limit:
            found = lowest if lowest < 0 else highest
            raise InputError(f"{name} {found} is out of range: it must be from 0 to {limit - 1}")

"""The operator in plain tensor operations, for any device. This is its definition."""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.utils import softmax

from graphsum.ops.relations import Relations, check_ranges


def attention_weights(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float
) -> Tensor:
    """Each edge's weight for each head, [E, heads], in at least float32."""
    if not torch.compiler.is_compiling():
        check_ranges(qkv, edge_index, relation, tables)
    source, target = edge_index.long()
    query, key, _ = qkv.to(torch.promote_types(qkv.dtype, torch.float32)).unbind(1)
    query = query.index_select(0, target) + tables.query.index_select(0, relation)  # [E, heads, width]
    key = key.index_select(0, source) + tables.key.index_select(0, relation)
    score = (query * key).sum(-1)
    if tables.bias is not None:
        score = score + tables.bias.index_select(0, relation)
    score = score * scale

    if tables.head_range is None:
        weight = softmax(score, target, num_nodes=qkv.size(0))
    else:
        first, last = tables.head_range.index_select(0, relation).split(1, dim=1)
        head = torch.arange(qkv.size(2), device=qkv.device)
        is_masked = (head < first) | (head >= last)
        # The lowest finite value stands for −inf, which would give NaN where a head attends to nothing.
        score = score.masked_fill(is_masked, torch.finfo(score.dtype).min)
        weight = softmax(score, target, num_nodes=qkv.size(0)).masked_fill(is_masked, 0.0)
    return F.dropout(weight, dropout)


def messages(source_value: Tensor, weight: Tensor, relation: Tensor, value_table: Tensor | None) -> Tensor:
    """What each edge sends to its target. [E, heads, width]"""
    source_value = source_value.to(weight.dtype)
    if value_table is not None:
        source_value = source_value + value_table.index_select(0, relation)
    return source_value * weight.unsqueeze(-1)

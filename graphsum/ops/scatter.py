"""The operator's definition, as messages along all edges for all heads.

It serves whatever must see each message or trace each operation: explainers, hooks, compilers and `torch.func`.
"""

import torch
import torch.nn.functional as F
from torch import Tensor
from torch_geometric.utils import softmax

from graphsum.ops.relations import Relations, attending_heads, check_ranges, for_each_head


def attend(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float
) -> Tensor:
    """`relation_attention` by its definition."""
    weight = attention_weights(qkv, edge_index, relation, tables, scale, dropout)
    source, target = edge_index
    value = qkv[:, 2].to(weight.dtype)
    sent = messages(value.index_select(0, source), weight, relation, tables.value)
    return torch.zeros_like(value).index_add(0, target, sent).to(qkv.dtype)


def attention_weights(
    qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations, scale: float, dropout: float
) -> Tensor:
    """Each edge's weight for each head, [E, heads], in at least float32."""
    if not torch.compiler.is_compiling():
        check_ranges(qkv, edge_index, relation, tables)
    source, target = edge_index.long()
    tables = for_each_head(tables, qkv)
    query, key, _ = qkv.to(tables.query.dtype).unbind(1)
    query = query.index_select(0, target) + tables.query.index_select(0, relation)  # [E, heads, width]
    key = key.index_select(0, source) + tables.key.index_select(0, relation)
    score = (query * key).sum(-1)
    if tables.bias is not None:
        score = score + tables.bias.index_select(0, relation)
    score = score * scale

    if tables.head_range is None:
        weight = softmax(score, target, num_nodes=qkv.size(0))
    else:
        is_masked = ~attending_heads(tables, qkv.size(2)).index_select(0, relation)
        # The lowest finite value stands for −inf, which would give NaN where a head attends to nothing.
        score = score.masked_fill(is_masked, torch.finfo(score.dtype).min)
        weight = softmax(score, target, num_nodes=qkv.size(0)).masked_fill(is_masked, 0.0)
    return F.dropout(weight, dropout)


def messages(source_value: Tensor, weight: Tensor, relation: Tensor, value_table: Tensor | None) -> Tensor:
    """What each edge sends to its target. [E, heads, width]

    Raise the values to the weights' precision before they are gathered, or their gradients are summed in half.
    """
    if value_table is not None:
        source_value = source_value + value_table.to(weight.dtype).index_select(0, relation)
    return source_value * weight.unsqueeze(-1)

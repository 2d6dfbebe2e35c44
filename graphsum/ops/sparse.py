"""The operator in torch's own operations, over only the heads that attend along each edge.

Each head of a node or relation is a row of a matrix, and each head that attends along an edge is a pair of such rows.
What is left is attention with one head, which keeps a few numbers for each pair.
"""

import torch.nn.functional as F
from torch import Tensor
from torch_geometric.utils import softmax

from graphsum.ops.edges import Edges
from graphsum.ops.products import End, dots, weighted_sums
from graphsum.ops.relations import Relations, attending_heads, for_each_head


class _Pairs:
    """Each edge, once for each head that attends along it."""

    def __init__(self, qkv: Tensor, edge_index: Tensor, relation: Tensor, tables: Relations) -> None:
        nodes, _, heads, _ = qkv.shape
        self.edge, self.head = attending_heads(tables, heads).index_select(0, relation).nonzero(as_tuple=True)

        def end(ids: Tensor, count: int) -> End:
            return End(self.head.add(ids.index_select(0, self.edge), alpha=heads), count * heads)

        self.source = end(edge_index[0], nodes)
        self.target = end(edge_index[1], nodes)
        self.relation = end(relation, tables.query.size(0))


def attend(qkv: Tensor, edges: Edges, tables: Relations, scale: float, dropout: float) -> Tensor:
    """`relation_attention` by sparse products."""
    pairs = edges.plan(_Pairs, qkv, tables)
    source = pairs.source
    target = pairs.target
    relation = pairs.relation
    nodes, _, heads, width = qkv.shape
    tables = for_each_head(tables, qkv)
    query, key, value = (part.to(tables.query.dtype).flatten(0, 1).contiguous() for part in qkv.unbind(1))

    # (q + query_r) · (k + key_r) + bias_r, multiplied out
    constant = (tables.query * tables.key).sum(-1)
    if tables.bias is not None:
        constant = constant + tables.bias
    score = (
        dots(query, key, target, source)
        + dots(query, tables.key.flatten(0, 1), target, relation)
        + dots(tables.query.flatten(0, 1), key, relation, source)
        + constant.flatten().index_select(0, relation.index)
    )
    weight = softmax(score * scale, target.index, num_nodes=target.rows)
    if dropout:  # drawn for all heads, so that a seed drops the same weights as in `scatter.attention_weights`
        weight = weight * F.dropout(weight.new_ones(len(edges.relation), heads), dropout)[pairs.edge, pairs.head]

    out = weighted_sums(weight, value, source, target)
    if tables.value is not None:
        out = out + weighted_sums(weight, tables.value.flatten(0, 1), relation, target)
    return out.view(nodes, heads, width).to(qkv.dtype)

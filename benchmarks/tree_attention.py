"""The AST-Trans paper's five implementations of tree-structured attention.

Each takes one relation's pairs and prepares its indices, outside the timing. It returns a function from that
relation's heads of q, k and v, [N, heads, d], and its tables, [3, 2 · limit + 1, d], to the output.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch_geometric.data import Batch
from torch_geometric.utils import softmax

from graphsum.nn import ASTTransConv

Attend = Callable[[Tensor, Tensor, Tensor, Tensor], Tensor]


class Pairs(NamedTuple):
    """One relation in B trees of n nodes each, self-loops included. `row` is the distance plus the limit."""

    source: Tensor
    target: Tensor
    row: Tensor
    rows: int
    trees: int
    size: int

    def dense_rows(self) -> Tensor:
        """[B, 1, n, n], with `rows` where nodes are unrelated."""
        table = self.row.new_full((self.trees * self.size, self.size), self.rows)
        table[self.target, self.source % self.size] = self.row
        return table.view(self.trees, 1, self.size, self.size)


def pairs_of(batch: Batch, edge_type: int, limit: int) -> Pairs:
    chosen = batch.edge_type == edge_type
    nodes = torch.arange(batch.num_nodes, device=batch.edge_index.device)
    source, target = (torch.cat([ends[chosen], nodes]) for ends in batch.edge_index)
    row = torch.cat([batch.edge_distance[chosen], 0 * nodes]) + limit
    return Pairs(source, target, row, 2 * limit + 1, batch.num_graphs, batch.num_nodes // batch.num_graphs)


def as_operator(method: Callable[[Pairs], Attend], conv: ASTTransConv, batch: Batch) -> Callable[[Tensor], Tensor]:
    """From qkv [N, 3, heads, d] to [N, heads, d], with the layer's own tables."""
    ancestors = pairs_of(batch, 0, conv.max_ancestor_distance)
    siblings = pairs_of(batch, 1, conv.max_sibling_distance)
    relations = (method(ancestors), conv.ancestor_tables), (method(siblings), conv.sibling_tables)

    def operator(qkv: Tensor) -> Tensor:
        parts = qkv.split([conv.ancestor_heads, conv.sibling_heads], dim=2)
        outs = [attend(*part.unbind(1), tables) for part, (attend, tables) in zip(parts, relations, strict=True)]
        return torch.cat(outs, dim=1)

    return operator


def mask(pairs: Pairs) -> Attend:
    """Score all pairs, and mask the unrelated."""
    dense = pairs.dense_rows()
    penalty = torch.where(dense == pairs.rows, -torch.inf, 0.0)
    dense = dense.clamp(max=pairs.rows - 1)

    def attend(q: Tensor, k: Tensor, v: Tensor, tables: Tensor) -> Tensor:
        q, k, v = (_by_tree(x, pairs) for x in (q, k, v))
        row = dense.expand(-1, q.size(1), -1, -1)
        score = q @ k.mT + (q @ tables[1].t()).gather(3, row) + (tables[0].flip(0) @ k.mT).gather(2, row)
        weight = torch.add(penalty, score, alpha=_scale(q)).softmax(-1)
        by_row = weight.new_zeros(*weight.shape[:3], pairs.rows).scatter_add(3, row, weight)
        return (weight @ v + by_row @ tables[2]).transpose(1, 2).flatten(0, 1)

    return attend


def loop(pairs: Pairs) -> Attend:
    """Visit the related pairs one by one."""
    listed = list(zip(pairs.source.tolist(), pairs.target.tolist(), pairs.row.tolist(), strict=True))

    def attend(q: Tensor, k: Tensor, v: Tensor, tables: Tensor) -> Tensor:
        queries, keys, query_rows, key_rows = (x.unbind() for x in (q, k, tables[0].flip(0), tables[1]))
        terms = [queries[i] * (keys[j] + key_rows[r]) + query_rows[r] * keys[j] for j, i, r in listed]
        return _aggregate(torch.stack(terms).sum(-1), v, tables, pairs)

    return attend


def sparse(pairs: Pairs) -> Attend:
    """The content term is dense, and the position terms are gathered for the related pairs."""
    tree = pairs.target // pairs.size
    i = pairs.target % pairs.size
    j = pairs.source % pairs.size

    def attend(q: Tensor, k: Tensor, v: Tensor, tables: Tensor) -> Tensor:
        content = (_by_tree(q, pairs) @ _by_tree(k, pairs).mT)[tree, :, i, j]
        to_position = (q @ tables[1].t())[pairs.target, :, pairs.row]
        from_position = (k @ tables[0].flip(0).t())[pairs.source, :, pairs.row]
        return _aggregate(content + to_position + from_position, v, tables, pairs)

    return attend


def gather(pairs: Pairs) -> Attend:
    """GC: gather everything by the list of pairs."""

    def attend(q: Tensor, k: Tensor, v: Tensor, tables: Tensor) -> Tensor:
        query = q.index_select(0, pairs.target)
        key = k.index_select(0, pairs.source)
        query_row, key_row = (table.index_select(0, pairs.row)[:, None] for table in (tables[0].flip(0), tables[1]))
        return _aggregate(
            (query * key).sum(-1) + (query * key_row).sum(-1) + (query_row * key).sum(-1), v, tables, pairs
        )

    return attend


def grouped(pairs: Pairs) -> Attend:
    """GDC as in the paper: a group for each distance, one of whose sides is all nodes and needs no gather."""
    limit = pairs.rows // 2
    count = pairs.trees * pairs.size
    # A node has at most one ancestor, or earlier sibling, at each distance. The self pairs are distance 0.
    above = pairs.row.new_full((limit + 1, count), -1)
    upward = pairs.row >= limit
    above[pairs.row[upward] - limit, pairs.target[upward]] = pairs.source[upward]
    penalty = torch.where(above < 0, -torch.inf, 0.0)[..., None]
    above, nodes = above.clamp(min=0), torch.arange(count, device=above.device)
    targets = torch.cat([nodes.repeat(limit + 1), above[1:].flatten()])
    penalty = torch.cat([penalty, penalty[1:]])
    up = list(range(limit, pairs.rows))
    down = list(range(limit - 1, -1, -1))

    def attend(q: Tensor, k: Tensor, v: Tensor, tables: Tensor) -> Tensor:
        (q, k, v) = (x.contiguous() for x in (q, k, v))
        (query_rows, key_rows) = (tables[0].flip(0), tables[1])
        sides = [(q, k.index_select(0, other)) for other in above] + [(q.index_select(0, o), k) for o in above[1:]]
        products = [
            ((x + query_rows[r]) * (y + key_rows[r])).sum(-1) for (x, y), r in zip(sides, up + down, strict=True)
        ]
        score = torch.stack(products) - (query_rows * key_rows).sum(-1)[up + down, None, None]
        weight = softmax((score * _scale(q) + penalty).flatten(0, 1), targets, num_nodes=count)
        weights = weight.view(pairs.rows, count, -1, 1).unbind()
        out = sum(
            w * (v.index_select(0, other) + tables[2, r]) for w, other, r in zip(weights, above, up, strict=False)
        )
        for w, other, r in zip(weights[limit + 1 :], above[1:], down, strict=True):
            out = out.index_add_(0, other, w * (v + tables[2, r]))
        return out

    return attend


def grouped_compact(pairs: Pairs) -> Attend:
    """GDC without the empty places in its groups, which most sibling groups are full of. Both sides are gathered."""
    order = pairs.row.argsort(stable=True)
    pairs = pairs._replace(source=pairs.source[order], target=pairs.target[order], row=pairs.row[order])
    sizes = pairs.row.bincount(minlength=pairs.rows).tolist()

    def attend(q: Tensor, k: Tensor, v: Tensor, tables: Tensor) -> Tensor:
        queries = q.index_select(0, pairs.target).split(sizes)
        keys = k.index_select(0, pairs.source).split(sizes)
        groups = zip(queries, keys, tables[0].flip(0), tables[1], strict=True)
        return _aggregate(torch.cat([((x + a) * (y + b)).sum(-1) - a @ b for x, y, a, b in groups]), v, tables, pairs)

    return attend


METHODS = {"Mask": mask, "Loop": loop, "Sparse": sparse, "GC": gather, "GDC": grouped, "GDC, compact": grouped_compact}


def _scale(q: Tensor) -> float:
    return (3 * q.size(-1)) ** -0.5


def _by_tree(x: Tensor, pairs: Pairs) -> Tensor:
    return x.unflatten(0, (pairs.trees, pairs.size)).transpose(1, 2)  # [B, heads, n, d]


def _aggregate(score: Tensor, v: Tensor, tables: Tensor, pairs: Pairs) -> Tensor:
    weight = softmax(score * _scale(v), pairs.target, num_nodes=len(v))
    values = v.index_select(0, pairs.source) + tables[2].index_select(0, pairs.row)[:, None]
    return v.new_zeros(v.shape).index_add_(0, pairs.target, weight[..., None] * values)

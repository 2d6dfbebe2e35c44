"""Slow, literal versions of the method, which the real ones are tested against."""

import math
from functools import partial

import torch
from hypothesis import strategies as st
from torch_geometric.data import Data

# A parent for each node: -1 or an earlier node.
parent_lists = st.integers(1, 24).flatmap(lambda n: st.tuples(*(st.integers(-1, node - 1) for node in range(n))))


def random_parents(count, generator):
    """A forest with deep chains and wide families, whose nodes are numbered at random."""
    label = torch.randperm(count, generator=generator).tolist()
    parents = [-1] * count
    for node in range(1, count):
        draw = torch.rand((), generator=generator)
        if draw > 0.05:
            parents[label[node]] = label[node - 1 if draw < 0.55 else 0 if draw < 0.8 else node // 2]
    return parents


def forest(parents):
    edges = [(parent, node) for node, parent in enumerate(parents) if parent >= 0]
    return Data(edge_index=torch.tensor(edges, dtype=torch.long).view(-1, 2).t(), num_nodes=len(parents))


def path_to_root(parents, node):
    return [node] if parents[node] < 0 else [node, *path_to_root(parents, parents[node])]


def ancestor_distance(parents, i, j):
    above_i, above_j = path_to_root(parents, i), path_to_root(parents, j)
    return len(above_i) - len(above_j) if j in above_i or i in above_j else None


def sibling_distance(parents, i, j):
    if i == j:
        return 0
    family = [node for node, parent in enumerate(parents) if parent == parents[i] >= 0]
    return family.index(i) - family.index(j) if j in family else None


def listed_distance(pairs, _parents, i, j):
    return 0 if i == j else pairs.get((i, j))


def dense_ast_trans(conv, x, parents, extra=()):
    """The paper's formula over all N × N pairs, with the layer's own weights.

    `extra` has a dictionary from (target, source) to the distance for each of the layer's extra relations.
    """
    count, d = len(parents), conv.out_channels
    q, k, v = conv.lin_qkv(x).view(count, 3, conv.heads, d).unbind(1)
    relations = [(ancestor_distance, conv.max_ancestor_distance, conv.ancestor_tables)] * conv.ancestor_heads
    relations += [(sibling_distance, conv.max_sibling_distance, conv.sibling_tables)] * conv.sibling_heads
    for pairs, relation, tables in zip(extra, conv.extra_relations, conv.extra_tables, strict=True):
        relations += [(partial(listed_distance, pairs), relation.max_distance, tables)] * relation.heads
    heads = []
    for h, (distance, limit, (query_table, key_table, value_table)) in enumerate(relations):
        pairs = [[distance(parents, i, j) for j in range(count)] for i in range(count)]
        related = torch.tensor([[r is not None and abs(r) <= limit for r in row] for row in pairs])
        r = torch.tensor([[r or 0 for r in row] for row in pairs]) * related
        score = (
            torch.einsum("id,jd->ij", q[:, h], k[:, h])
            + torch.einsum("id,ijd->ij", q[:, h], key_table[limit + r])
            + torch.einsum("ijd,jd->ij", query_table[limit - r], k[:, h])
        ) / math.sqrt(3 * d)
        weight = score.masked_fill(~related, -math.inf).softmax(dim=1)
        heads.append(torch.einsum("ij,ijd->id", weight, v[None, :, h] + value_table[limit + r]))
    return torch.cat(heads, dim=1) if conv.concat else torch.stack(heads).mean(0)


# A number of nodes, and edges with their roles. Loops, parallel edges and several components occur.
labelled_graphs = st.integers(1, 8).flatmap(
    lambda n: st.tuples(
        st.just(n), st.lists(st.tuples(st.integers(0, n - 1), st.integers(0, n - 1), st.integers(0, 2)), max_size=12)
    )
)


def labelled_graph(count, edges):
    columns = torch.tensor(edges, dtype=torch.long).view(-1, 3).t()
    return Data(num_nodes=count, edge_index=columns[:2], edge_role=columns[2])


def dense_graph_transformer(conv, x, r):
    """The paper's formula for one graph, where r[i, j] encodes the path from i to j."""
    count, shape = len(x), (conv.heads, conv.out_channels)
    (w_q, w_k, w_v), (b_q, b_k, b_v) = conv.lin_qkv.weight.chunk(3), conv.lin_qkv.bias.chunk(3)
    w_r = torch.cat([conv.lin_forward.weight.t(), conv.lin_backward.weight.t()])
    i_to_j, j_to_i = (r @ w_r.t()).chunk(2, dim=-1)
    query = ((x[:, None] + i_to_j) @ w_q.t() + b_q).view(count, count, *shape)
    key = ((x[None, :] + j_to_i) @ w_k.t() + b_k).view(count, count, *shape)
    weight = ((query * key).sum(-1) / math.sqrt(conv.out_channels)).softmax(dim=1)
    out = torch.einsum("ijh,jhd->ihd", weight, (x @ w_v.t() + b_v).view(count, *shape))
    return out.flatten(1) if conv.concat else out.mean(1)

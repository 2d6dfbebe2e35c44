"""Slow, literal versions of the method, which the real ones are tested against."""

import math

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


def dense_ast_trans(conv, x, parents):
    """The paper's formula over all N × N pairs, with the layer's own weights."""
    count, d = len(parents), conv.out_channels
    q, k, v = conv.lin_qkv(x).view(count, 3, conv.heads, d).unbind(1)
    relations = [(ancestor_distance, conv.max_ancestor_distance, conv.ancestor_tables)] * conv.ancestor_heads
    relations += [(sibling_distance, conv.max_sibling_distance, conv.sibling_tables)] * conv.sibling_heads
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

"""The shortest paths between all nodes of each graph, as sequences of labels."""

import numpy as np
import torch
from numpy.typing import NDArray as Array
from torch import Tensor

from graphsum.errors import InputError
from graphsum.ops.compiling import compiled
from graphsum.transforms.attributes import check_node_numbers

# 0 is padding. Role r has the label FIRST_ROLE + 2r along its edge, and the next one against it.
SELF, TOO_FAR, UNCONNECTED, TO_GLOBAL, FROM_GLOBAL, FIRST_ROLE = range(1, 7)


def num_labels(num_roles: int) -> int:
    """The size of an embedding for path labels. Edges without a role have role 0."""
    return FIRST_ROLE + 2 * max(1, num_roles)


def all_pairs(
    edge_index: Tensor, edge_role: Tensor | None, sizes: Tensor, max_length: int, global_nodes: bool
) -> tuple[Tensor, Tensor]:
    """`pair_index` and `pair_labels` of graphs that are laid end to end, with `sizes` nodes each.

    The global nodes, if asked for, are numbered after all others, one for each graph.
    """
    count, edges = int(sizes.sum()), edge_index.cpu().long().numpy()
    roles = np.zeros(edges.shape[1], np.int64) if edge_role is None else edge_role.cpu().long().numpy()
    check_node_numbers(edges, count)
    if roles.shape != edges.shape[1:] or (roles < 0).any():
        raise InputError("edge_role must hold one id, from 0, for each edge")
    tail, head = edges.ravel(), edges[::-1].ravel()
    label = FIRST_ROLE + np.concatenate([2 * roles, 2 * roles + 1])
    order = np.argsort(tail, kind="stable")
    start = np.searchsorted(tail[order], np.arange(count + 1))
    pairs = int(((sizes + global_nodes) ** 2).sum())
    pair_index, pair_labels = torch.empty(2, pairs, dtype=torch.long), torch.zeros(pairs, max_length, dtype=torch.long)
    _search(start, head[order], label[order], sizes.numpy(), global_nodes, pair_index.numpy(), pair_labels.numpy())
    return pair_index.to(edge_index.device), pair_labels.to(edge_index.device)


@compiled
def _search(
    start: Array, head: Array, label: Array, sizes: Array, global_nodes: bool, pair_index: Array, pair_labels: Array
) -> None:
    first = pair = 0
    queue, distance = np.empty(len(start), np.int64), np.empty(len(start), np.int64)
    for graph, size in enumerate(sizes):
        width = size + global_nodes
        for i in range(width):
            for j in range(width):
                pair_index[0, pair + j] = first + j if j < size else len(start) - 1 + graph
                pair_index[1, pair + j] = first + i if i < size else len(start) - 1 + graph
            paths = pair_labels[pair : pair + width]
            if i < size:
                _paths_from(i, first, start, head, label, paths[:size], queue, distance[:size])
                paths[size:, 0] = TO_GLOBAL
            else:
                paths[:, 0] = FROM_GLOBAL
            paths[i, 0] = SELF
            pair += width
        first += size


@compiled
def _paths_from(
    origin: int, first: int, start: Array, head: Array, label: Array, paths: Array, queue: Array, distance: Array
) -> None:
    """Breadth-first search. All nodes of one level are final before any of them is extended."""
    distance[:] = -1
    distance[origin], queue[0] = 0, origin
    done, found = 0, 1
    while done < found:
        node = queue[done]
        done, length = done + 1, distance[node]
        for edge in range(start[first + node], start[first + node + 1]):
            other = head[edge] - first
            if not 0 <= other < len(paths):
                continue
            is_new = distance[other] < 0
            if is_new:
                distance[other], queue[found] = length + 1, other
                found += 1
            if length >= paths.shape[1]:
                if is_new:
                    paths[other, 0] = TOO_FAR
            elif is_new or (distance[other] == length + 1 and _is_smaller(paths, node, label[edge], other, length)):
                for step in range(length):
                    paths[other, step] = paths[node, step]
                paths[other, length] = label[edge]
    for node in range(len(paths)):
        if distance[node] < 0:
            paths[node, 0] = UNCONNECTED


@compiled
def _is_smaller(paths: Array, node: int, last_label: int, other: int, length: int) -> bool:
    for step in range(length):
        if paths[node, step] != paths[other, step]:
            return paths[node, step] < paths[other, step]
    return last_label < paths[other, length]

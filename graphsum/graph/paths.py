"""The shortest paths between all nodes of each graph, as sequences of labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray as Array

from graphsum.errors import InputError
from graphsum.graph.compiling import compiled
from graphsum.graph.forest import check_node_numbers

# 0 is padding. Role r has the label FIRST_ROLE + 2r along its edge, and the next one against it.
SELF, TOO_FAR, UNCONNECTED, TO_GLOBAL, FROM_GLOBAL, FIRST_ROLE = range(1, 7)
MAX_NODES = 2_000
MAX_PATHS = 250_000


class Pairs(NamedTuple):
    pair_index: Array  # [2, P]
    pair_labels: Array  # [P, max_length]


def num_labels(num_roles: int) -> int:
    """The size of an embedding for path labels. Edges without a role have role 0."""
    return FIRST_ROLE + 2 * max(1, num_roles)


def all_pairs(edges: Array, roles: Array, sizes: Array, max_length: int, global_nodes: bool) -> Pairs:
    """`pair_index` and `pair_labels` of graphs that are laid end to end, with `sizes` nodes each.

    The global nodes, if asked for, are numbered after all others, one for each graph.
    """
    count = int(sizes.sum())
    check_node_numbers(edges, count)
    if roles.shape != edges.shape[1:] or (roles < 0).any():
        raise InputError("edge_role must hold one id, from 0, for each edge")
    tail = edges.ravel()
    head = edges[::-1].ravel()
    label = FIRST_ROLE + np.concatenate([2 * roles, 2 * roles + 1])
    order = np.argsort(tail, kind="stable")
    start = np.searchsorted(tail[order], np.arange(count + 1))
    num_pairs = int(((sizes + global_nodes) ** 2).sum())
    pairs = Pairs(np.empty((2, num_pairs), np.int64), np.zeros((num_pairs, max_length), np.int64))
    _search(start, head[order], label[order], sizes, global_nodes, pairs.pair_index, pairs.pair_labels)
    return pairs


@dataclass(frozen=True)
class PathLimits:
    """How far paths are told apart, and how large a graph may be: time and memory grow with its square."""

    max_length: int
    global_node: bool
    max_nodes: int
    max_paths: int

    def pairs(self, edges: Array, roles: Array, num_nodes: int, name: str | None) -> Pairs:
        """`all_pairs` of one graph, which is refused by its name if it is too large."""
        if num_nodes > self.max_nodes:
            raise InputError(f"the graph has {num_nodes:,} nodes, and max_nodes is {self.max_nodes:,}", name)
        pairs = all_pairs(edges, roles, np.array([num_nodes]), self.max_length, self.global_node)
        if len(pairs.pair_labels) > self.max_paths and (paths := _count_distinct(pairs.pair_labels)) > self.max_paths:
            size = f"{num_nodes:,} nodes and {paths:,} distinct paths"
            raise InputError(f"the graph has {size}, and max_paths is {self.max_paths:,}", name)
        return pairs


def _count_distinct(rows: Array) -> int:
    """By 64-bit hashes, which sort many times faster than rows. A collision could only count one too few."""
    weights = np.random.default_rng(0).integers(2**63, size=rows.shape[1]) | 1
    return int(np.count_nonzero(np.diff(np.sort(rows @ weights)))) + 1


@compiled
def _search(
    start: Array, head: Array, label: Array, sizes: Array, global_nodes: bool, pair_index: Array, pair_labels: Array
) -> None:
    first = pair = 0
    queue = np.empty(len(start), np.int64)
    distance = np.empty(len(start), np.int64)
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
    distance[origin] = 0
    queue[0] = origin
    done = 0
    found = 1
    while done < found:
        node = queue[done]
        done = done + 1
        length = distance[node]
        for edge in range(start[first + node], start[first + node + 1]):
            other = head[edge] - first
            if not 0 <= other < len(paths):
                continue
            is_new = distance[other] < 0
            if is_new:
                distance[other] = length + 1
                queue[found] = other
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

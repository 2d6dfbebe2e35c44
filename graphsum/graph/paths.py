"""The shortest paths between all nodes of each graph, as sequences of labels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray as Array

from graphsum.errors import InputError
from graphsum.graph.forest import check_node_numbers
from graphsum.graph.path_labels import FIRST_ROLE

MAX_NODES = 2_000
MAX_PATHS = 250_000


class Pairs(NamedTuple):
    pair_index: Array  # [2, P]
    pair_labels: Array  # [P, max_length]


def all_pairs(edges: Array, roles: Array, sizes: Array, max_length: int, global_nodes: bool) -> Pairs:
    """`pair_index` and `pair_labels` of graphs that are laid end to end, with `sizes` nodes each.

    The global nodes, if asked for, are numbered after all others, one for each graph.
    """
    from graphsum.graph.path_search import search  # only now, since the layers must import without Numba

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
    search(start, head[order], label[order], sizes, global_nodes, pairs.pair_index, pairs.pair_labels)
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

"""The compiled search for shortest paths."""

import numpy as np
from numpy.typing import NDArray as Array

from graphsum.graph.compiling import compiled
from graphsum.graph.path_labels import FROM_GLOBAL, SELF, TO_GLOBAL, TOO_FAR, UNCONNECTED


@compiled
def search(
    start: Array, head: Array, label: Array, sizes: Array, global_nodes: bool, pair_index: Array, pair_labels: Array
) -> None:
    """Fill in every pair and its labels. A node's edges, in `head` and `label`, begin at its `start`."""
    first = 0
    pair = 0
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
        done += 1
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

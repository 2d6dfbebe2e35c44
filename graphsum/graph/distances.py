"""Directed edges as the pairs, with signed distances, that a head attends along."""

from collections.abc import Iterator, Sequence

import numpy as np

from graphsum.graph.forest import SIBLING, TypedEdges
from graphsum.graph.graph import edges_between


def with_further_relations(
    edges: TypedEdges, relations: Sequence[tuple[np.ndarray, int]], num_nodes: int
) -> TypedEdges:
    """A tree's edges and those of further relations, in both directions and sorted by target.

    Args:
        relations: Each one's edges, [2, E], and the most steps along them that still make a pair.
    """
    indices = [edges.edge_index]
    types = [edges.edge_type]
    distances = [edges.edge_distance]
    for edge_type, (index, max_distance) in enumerate(relations, start=SIBLING + 1):
        for distance, pairs in enumerate(_pairs_by_distance(index, max_distance, num_nodes), start=1):
            count = pairs.shape[1]
            indices += pairs, pairs[::-1]
            types.append(np.full(2 * count, edge_type))
            distances.append(np.repeat([distance, -distance], count))
    edge_index = np.concatenate(indices, axis=1)
    order = edge_index[1].astype(np.min_scalar_type(num_nodes)).argsort(kind="stable")
    return TypedEdges(edge_index.take(order, axis=1), np.concatenate(types)[order], np.concatenate(distances)[order])


def _pairs_by_distance(index: np.ndarray, max_distance: int, num_nodes: int) -> Iterator[np.ndarray]:
    """The pairs of different nodes whose shortest path has one edge, then those with two, and so on."""

    def distinct(source: np.ndarray, target: np.ndarray) -> np.ndarray:
        keys = np.sort((source * num_nodes + target)[source != target])
        return keys[np.diff(keys, prepend=-1) > 0]

    seen = distinct(index[0], index[1])
    edge_source, edge_target = source, target = np.divmod(seen, num_nodes)
    yield edges_between(source, target)
    for _ in range(1, max_distance):
        first_edge = edge_source.searchsorted(target)
        degree = edge_source.searchsorted(target, side="right") - first_edge
        followed = np.arange(degree.sum()) + np.repeat(first_edge - (degree.cumsum() - degree), degree)
        keys = np.setdiff1d(distinct(source.repeat(degree), edge_target[followed]), seen, assume_unique=True)
        if not len(keys):
            return
        seen = np.concatenate([seen, keys])
        source, target = np.divmod(keys, num_nodes)
        yield edges_between(source, target)

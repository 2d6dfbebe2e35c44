"""What lies between the leaves of one tree: Code2Seq's paths, and the Code Transformer's distances."""

from collections.abc import Iterator

import numpy as np
import torch

from graphsum.graph.forest import leaves_of
from graphsum.models.batch import GraphBatch
from graphsum.transforms.attributes import parents_of

_RESTART = 0.15  # personalized PageRank's


def trees_of(batch: GraphBatch) -> Iterator[tuple[int, np.ndarray]]:
    """Each graph's first node, and its nodes' parents by its own numbers."""
    parent, first = parents_of(batch), 0
    for size in torch.bincount(batch.batch).tolist():
        yield first, np.maximum(parent[first : first + size] - first, -1)
        first += size


def depths(parent: np.ndarray) -> np.ndarray:
    depth, above = np.zeros_like(parent), parent
    while (has_more := above >= 0).any():
        depth, above = depth + has_more, np.where(has_more, parent[above], -1)
    return depth


def lineages(parent: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For n nodes: their depths; their ancestors by depth, [n, depths], which end with themselves and then -1;
    and the depth of each pair's lowest common ancestor, [n, n], which is -1 where there is none."""
    depth = depths(parent)[nodes]
    lineage, above = np.full((len(nodes), depth.max() + 1), -1), nodes.copy()
    common = np.full((len(nodes), len(nodes)), -1)
    for level in range(depth.max(), -1, -1):
        reaches = depth >= level
        lineage[reaches, level] = above[reaches]
        above[reaches] = parent[above[reaches]]
        common += (lineage[:, level, None] == lineage[:, level]) & reaches
    return depth, lineage, common


def leaf_paths(
    parent: np.ndarray, count: int, max_length: int, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Up to `count` paths, which start from each leaf in turn. A leaf with no other in reach leads to itself.

    Returns:
        Their two leaves, [paths, 2]; the nodes between them, [paths, max_length], padded with -1; and the
        place among those of the highest node.
    """
    leaves = leaves_of(parent)
    depth, lineage, top = lineages(parent, leaves)
    np.fill_diagonal(top, np.maximum(depth - 1, 0))
    length = np.maximum(depth[:, None] + depth - 2 * top - 1, 1)
    is_allowed = (top >= 0) & (length <= max_length)
    np.fill_diagonal(is_allowed, is_allowed.sum(1) == 1)
    turn = (random.random(top.shape) + ~is_allowed).argsort(1).argsort(1)
    start, end = np.nonzero(is_allowed)
    chosen = np.sort(np.argsort(turn[start, end], kind="stable")[:count])
    start, end = start[chosen, None], end[chosen, None]

    step, peak = np.arange(max_length), np.maximum(depth[start] - 1 - top[start, end], 0)
    level = np.minimum(top[start, end] + np.abs(step - peak), depth.max())
    between = np.where(step < length[start, end], lineage[np.where(step <= peak, start, end), level], -1)
    return leaves[np.hstack([start, end])], between, peak[:, 0]


def tree_distances(parent: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Between n nodes, [4, n, n]: the shortest path's length; the signed distance between an ancestor and its
    descendant, and between siblings, else infinity; and −log of the personalized PageRank."""
    depth, _, common = lineages(parent, nodes)
    path = np.where(common >= 0, depth[:, None] + depth - 2 * common, np.inf)
    ancestor = np.where(common == np.minimum(depth[:, None], depth), depth[:, None] - depth, np.inf)
    is_sibling = (parent[:, None] == parent) & (parent >= 0) | np.eye(len(parent), dtype=bool)
    place = np.tril(is_sibling).sum(1)[nodes]
    sibling = np.where(is_sibling[np.ix_(nodes, nodes)], place[:, None] - place, np.inf)

    adjacency = (parent[:, None] == np.arange(len(parent))).astype(np.float32)
    walk = torch.nn.functional.normalize(torch.from_numpy(adjacency + adjacency.T), p=1)
    rank = _RESTART * torch.linalg.inv(torch.eye(len(parent)) - (1 - _RESTART) * walk).numpy()
    return np.stack([path, ancestor, sibling, -np.log(np.maximum(rank[np.ix_(nodes, nodes)], 1e-30))])

"""What lies between the leaves of one tree: Code2Seq's paths, and the Code Transformer's distances."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch

from graphsum.graph.forest import leaves_of
from graphsum.models.batch import GraphBatch
from graphsum.transforms.attributes import parents_of

_RESTART = 0.15  # personalized PageRank's


class Lineages(NamedTuple):
    """Where n nodes stand in their forest."""

    depth: np.ndarray  # [n]
    ancestors: np.ndarray  # [n, depths]: each node's by depth, then the node itself, and then -1
    common_depth: np.ndarray  # [n, n]: the depth of each pair's lowest common ancestor, or -1 without one


class LeafPaths(NamedTuple):
    """Paths from leaf to leaf."""

    leaves: np.ndarray  # [paths, 2]
    between: np.ndarray  # [paths, max_length]: the nodes between the leaves, padded with -1
    peak: np.ndarray  # [paths]: the highest node's place in `between`


def trees_of(batch: GraphBatch) -> Iterator[tuple[int, np.ndarray]]:
    """Each graph's first node, and its nodes' parents by its own numbers."""
    parent = parents_of(batch)
    first = 0
    for size in torch.bincount(batch.batch).tolist():
        yield first, np.maximum(parent[first : first + size] - first, -1)
        first += size


def depths(parent: np.ndarray) -> np.ndarray:
    """Each node's distance from its root."""
    depth = np.zeros_like(parent)
    ancestor = parent
    while (has_more := ancestor >= 0).any():
        depth = depth + has_more
        ancestor = np.where(has_more, parent[ancestor], -1)
    return depth


def lineages(parent: np.ndarray, nodes: np.ndarray) -> Lineages:
    """The depths and ancestors of some nodes."""
    depth = depths(parent)[nodes]
    lineage = np.full((len(nodes), depth.max() + 1), -1)
    ancestor = nodes.copy()
    common = np.full((len(nodes), len(nodes)), -1)
    for level in range(depth.max(), -1, -1):
        reaches = depth >= level
        lineage[reaches, level] = ancestor[reaches]
        ancestor[reaches] = parent[ancestor[reaches]]
        common += (lineage[:, level, None] == lineage[:, level]) & reaches
    return Lineages(depth, lineage, common)


def leaf_paths(parent: np.ndarray, count: int, max_length: int, random: np.random.Generator) -> LeafPaths:
    """Up to `count` paths, which start from each leaf in turn. A leaf with no other in reach leads to itself."""
    leaves = leaves_of(parent)
    depth, lineage, common = lineages(parent, leaves)
    np.fill_diagonal(common, np.maximum(depth - 1, 0))
    length = np.maximum(depth[:, None] + depth - 2 * common - 1, 1)
    is_allowed = (common >= 0) & (length <= max_length)
    np.fill_diagonal(is_allowed, is_allowed.sum(1) == 1)
    turn = (random.random(common.shape) + ~is_allowed).argsort(1).argsort(1)
    start, end = np.nonzero(is_allowed)
    chosen = np.sort(np.argsort(turn[start, end], kind="stable")[:count])
    start = start[chosen, None]
    end = end[chosen, None]

    step = np.arange(max_length)
    peak = np.maximum(depth[start] - 1 - common[start, end], 0)
    level = np.minimum(common[start, end] + np.abs(step - peak), depth.max())
    between = np.where(step < length[start, end], lineage[np.where(step <= peak, start, end), level], -1)
    return LeafPaths(leaves[np.hstack([start, end])], between, peak[:, 0])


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
    page_rank = _RESTART * torch.linalg.inv(torch.eye(len(parent)) - (1 - _RESTART) * walk).numpy()
    return np.stack([path, ancestor, sibling, -np.log(np.maximum(page_rank[np.ix_(nodes, nodes)], 1e-30))])

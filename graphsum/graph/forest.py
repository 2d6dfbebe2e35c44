"""Reading a graph's edges as a forest, and the relations between its nodes."""

from typing import NamedTuple

import numpy as np

from graphsum.errors import InputError

ANCESTOR, SIBLING = 0, 1  # the values of edge_type


class TypedEdges(NamedTuple):
    edge_index: np.ndarray
    edge_type: np.ndarray
    edge_distance: np.ndarray


def check_node_numbers(edge_index: np.ndarray, num_nodes: int) -> None:
    nodes = edge_index.ravel()
    if len(nodes) and (nodes[nodes.argmin()] < 0 or nodes[nodes.argmax()] >= num_nodes):  # faster than min and max
        raise InputError(f"edge_index holds a node number out of range: the graph has {num_nodes} nodes")


def parents(edge_index: np.ndarray, num_nodes: int) -> np.ndarray:
    """Each node's parent, or -1 for a root."""
    check_node_numbers(edge_index, num_nodes)
    source = edge_index[0]
    target = edge_index[1]
    parent = np.full(num_nodes, -1)
    parent[target] = source
    if np.count_nonzero(parent >= 0) < len(target):
        node = np.bincount(target).argmax()
        raise InputError(f"the graph is not a forest: node {node} has more than one parent")
    if np.count_nonzero(source >= target):  # otherwise there can be no cycle
        ancestor = np.append(parent, -1)  # so that the parent of -1 is -1
        for _ in range(num_nodes.bit_length()):
            ancestor = ancestor[ancestor]
        if ancestor.max() >= 0:
            raise InputError(f"the graph is not a forest: node {ancestor.max()} is on a cycle")
    return parent


def leaves_of(parent: np.ndarray) -> np.ndarray:
    return np.setdiff1d(np.arange(len(parent)), parent)


def pre_order(parent: np.ndarray) -> np.ndarray:
    """A forest's nodes, each before its children. Siblings are ordered by their numbers."""
    children: list[list[int]] = [[] for _ in range(len(parent) + 1)]  # the last are the roots
    for node, above in enumerate(parent.tolist()):
        children[above].append(node)
    order = []
    pending = children[-1][::-1]
    while pending:
        order.append(pending.pop())
        pending += reversed(children[order[-1]])
    return np.array(order, np.int64)


def tree_relations(parent: np.ndarray, max_ancestor_distance: int, max_sibling_distance: int) -> TypedEdges:
    """Each pair of related nodes in both directions, sorted by target."""
    # A sibling's distance is an ancestor's in the forest where each node hangs under its previous sibling.
    by_parent = np.argsort(parent, kind="stable")
    follows = (parent[by_parent[1:]] == parent[by_parent[:-1]]) & (parent[by_parent[1:]] >= 0)
    previous = np.full_like(parent, -1)
    previous[by_parent[1:][follows]] = by_parent[:-1][follows]

    # A group is the edges of one type and distance.
    sources = [parent[:0]]
    targets = [parent[:0]]
    groups = [(ANCESTOR, 0)]
    for kind, link, limit in ((ANCESTOR, parent, max_ancestor_distance), (SIBLING, previous, max_sibling_distance)):
        lower = upper = np.arange(len(parent))
        for distance in range(1, limit + 1):
            upper = link[upper]
            found = (upper >= 0).nonzero()[0]
            if not len(found):
                break
            lower = lower[found]
            upper = upper[found]
            sources += upper, lower
            targets += lower, upper
            groups += (kind, distance), (kind, -distance)

    target = np.concatenate(targets, dtype=np.min_scalar_type(len(parent)), casting="unsafe")
    order = target.argsort(kind="stable")  # a radix sort, for up to 16 bits
    edge_index = np.empty((2, len(order)), np.int64)
    np.concatenate(sources).take(order, out=edge_index[0], mode="clip")  # the default mode would copy `out`
    edge_index[1] = target.take(order)
    group = np.repeat(np.arange(len(groups)), [len(nodes) for nodes in targets]).take(order)
    types, distances = np.array(groups, np.int64).T
    return TypedEdges(edge_index, types.take(group), distances.take(group))

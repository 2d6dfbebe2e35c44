"""A syntax tree as the analysis reads it."""

import numpy as np

from graphsum.graph.fields import take
from graphsum.graph.forest import parents, pre_order
from graphsum.graph.graph import SYNTAX, Graph
from graphsum.graph.trees import ENCLOSING_NAME
from graphsum.source.syntax_tree import says_something


class Tree:
    """A graph's nodes in pre-order, with whole names and without punctuation, however it was read or split.

    Args:
        named_types: The grammar's types, other than keywords and operators.

    Attributes:
        origin: Each node's number in the graph. For a split name, that of its first sub-token.
        end: The node after each one's subtree.
        positions: `only`, `first` or `rest`, among its parent's children.
    """

    def __init__(self, graph: Graph, named_types: frozenset[str]) -> None:
        self.named_types = named_types
        tokens = graph.whole_token or graph.node_token
        types = graph.node_type or []
        fields = graph.node_field or []
        parent = parents(graph.edge_index, graph.num_nodes)
        self.origin = np.arange(graph.num_nodes)
        if graph.whole_token or graph.all_tokens or ENCLOSING_NAME in types or not _is_pre_order(parent):
            order = pre_order(parent)
            self.origin = order[_is_kept(graph, parent)[order]]
            renumbered = np.full(graph.num_nodes + 1, -1)
            renumbered[self.origin] = np.arange(len(self.origin))
            parent = renumbered[parent[self.origin]]
            tokens, types, fields = (take(strings, self.origin) for strings in (tokens, types, fields))
        self.tokens: list[str] = tokens
        self.types: list[str] = types
        self.fields: list[str] = fields
        self.parent: list[int] = parent.tolist()
        end = _subtree_ends(parent)
        self.end: list[int] = end.tolist()
        is_first = parent == np.arange(len(parent)) - 1
        self.positions: list[str] = _POSITIONS[is_first * (1 + (end == end[parent]))].tolist()

    def children(self, node: int) -> list[int]:
        end = self.end
        children = []
        child = node + 1
        while child < end[node]:
            children.append(child)
            child = end[child]
        return children

    def inside(self, node: int, wrappers: tuple[str, ...]) -> int:
        """What is left of a node without the brackets or other wrappers that have it as their only child."""
        while self.types[node] in wrappers and self.end[node] > node + 1 and self.positions[node + 1] == "only":
            node += 1
        return node

    def parent_type(self, node: int) -> str:
        return self.types[self.parent[node]] if self.parent[node] >= 0 else ""


_POSITIONS = np.array(["rest", "first", "only"], object)


def _subtree_ends(parent: np.ndarray) -> np.ndarray:
    """In pre-order, a subtree ends with the last child of the last child, and so on."""
    nodes = np.arange(len(parent))
    last = np.append(nodes, -1)
    np.maximum.at(last, parent, nodes)
    last = last[:-1]
    while ((further := last[last]) != last).any():
        last = further
    return last + 1


def _is_pre_order(parent: np.ndarray) -> bool:
    path = [-1]
    for node, above in enumerate(parent.tolist()):
        while path[-1] > above:
            path.pop()
        if path[-1] != above:
            return False
        path.append(node)
    return True


def _is_kept(graph: Graph, parent: np.ndarray) -> np.ndarray:
    """False for later sub-tokens, for the enclosing name, and for what only `all_tokens` reads."""
    types = np.array([*(graph.node_type or []), ""], object)
    is_kept = (types[:-1] != ENCLOSING_NAME) & (types[parent] != ENCLOSING_NAME)
    if graph.whole_token:
        is_kept &= np.array(graph.whole_token, object) != ""
    if graph.all_tokens:
        is_keyword = graph.node_kind == SYNTAX
        is_keyword[graph.edge_index[0]] = False
        keywords = is_keyword.nonzero()[0]
        is_kept[keywords] &= np.fromiter(map(says_something, types[keywords], types[parent[keywords]]), bool)
    return is_kept

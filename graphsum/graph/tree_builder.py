"""Putting a syntax tree together, node by node."""

import numpy as np

from graphsum.graph.graph import SYNTAX, Graph, edges_between


class TreeBuilder:
    """Collects a tree's nodes, which must come in pre-order."""

    def __init__(self) -> None:
        self.tokens: list[str] = []
        self.types: list[str] = []
        self.fields: list[str] = []
        self._parents: list[int] = []
        self._depths: list[int] = []
        self._kinds: list[int] = []

    def __len__(self) -> int:
        return len(self.tokens)

    def add(self, parent: int, token: str, node_type: str, field: str = "", kind: int = SYNTAX) -> int:
        """Add a node and give its number. The root's `parent` is -1."""
        self.tokens.append(token)
        self.types.append(node_type)
        self.fields.append(field)
        self._parents.append(parent)
        self._depths.append(0 if parent < 0 else self._depths[parent] + 1)
        self._kinds.append(kind)
        return len(self) - 1

    def graph(self) -> Graph:
        return Graph(
            kind="syntax-tree",
            node_token=self.tokens,
            edge_index=edges_between(np.array(self._parents[1:]), np.arange(1, len(self))),
            node_position=np.array(self._depths, np.int64),
            node_kind=np.array(self._kinds, np.int64),
            node_type=self.types,
            node_field=self.fields,
        )

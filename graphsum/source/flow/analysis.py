"""The results of the analysis, as arrays over a graph's nodes."""

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.graph import Graph, edges_between
from graphsum.source.flow.blocks import READ, WRITE
from graphsum.source.flow.reaching import reaching_writes
from graphsum.source.flow.rows import FACTS
from graphsum.source.flow.tree import Tree
from graphsum.source.flow.walk import Walk
from graphsum.source.grammars import grammar_named
from graphsum.source.languages import language_named


class Variables(NamedTuple):
    """One value for each node of a graph. In a split tree, a name's first sub-token stands for it.

    Attributes:
        variable: Which variable it is a use of, numbered from 0 in the order of the text, or -1.
        is_read: `x += 1` both reads and writes, and a declaration without a value does neither.
        is_write: A parameter is a write.
        is_local: Its variable is a parameter of a function or is declared inside one.
        function: For a local variable, the node of that function, and else -1.
    """

    variable: np.ndarray
    is_read: np.ndarray
    is_write: np.ndarray
    is_local: np.ndarray
    function: np.ndarray


class Analysis:
    """The variables and the flow of a syntax tree, from one walk. Each relation is its sorted edges, [2, E]."""

    def __init__(self, graph: Graph) -> None:
        if not (graph.is_code and graph.node_type and graph.node_field and graph.language):
            cause = "variables and flow need a tree-sitter tree with its node_type, node_field and language"
            raise InputError(f"{cause}, as graphsum.io.from_code makes", graph.origin or None)
        if graph.num_edges and not any(graph.node_token):
            raise InputError("variables and flow need the tree's node_token: add them before you delete it")
        language = language_named(graph.language)
        named_types = _named_types(language.grammars)
        if named_types.isdisjoint(graph.node_type):
            raise InputError(f"this tree's types are not those of tree-sitter's {language.name}", graph.origin or None)
        self._num_nodes = graph.num_nodes
        self._tree = Tree(graph, named_types)
        self._walk = Walk(self._tree, FACTS[language.name])
        self._walk.run()

    @cached_property
    def _variable_of(self) -> dict[int, int]:
        return self._walk.scopes.resolve()

    def variables(self) -> Variables:
        origin = self._tree.origin
        nodes = origin[list(self._variable_of)]
        numbers = {variable: number for number, variable in enumerate(dict.fromkeys(self._variable_of.values()))}
        variable = np.full(self._num_nodes, -1)
        variable[nodes] = [numbers[found] for found in self._variable_of.values()]

        actions = [0] * len(origin)
        for blocks in self._walk.functions:
            for uses in blocks.uses:
                for node, action in uses:
                    actions[node] |= action
        action_of = np.zeros(self._num_nodes, np.int64)
        action_of[origin] = actions
        action_of[variable < 0] = 0

        function_nodes = np.append(-1, origin[self._walk.function_nodes])
        owners = self._walk.scopes.owners
        homes = [0 if not scope or scope.kind in ("class", "namespace") else scope.function for scope in owners]
        function = np.full(self._num_nodes, -1)
        function[nodes] = function_nodes[[homes[found] for found in self._variable_of.values()]]
        return Variables(variable, action_of & READ > 0, action_of & WRITE > 0, function >= 0, function)

    def same_name(self) -> np.ndarray:
        edges: list[int] = []
        previous: dict[int, int] = {}
        for node, variable in self._variable_of.items():
            if variable in previous:
                edges += previous[variable], node
            previous[variable] = node
        return self._index(edges)

    def data_flow(self) -> np.ndarray:
        variable_of = self._variable_of
        edges = reaching_writes(self._walk.functions, variable_of, self._walk.scopes.owners)
        return self._index(edges + self._walk.value_edges(variable_of))

    def control_flow(self) -> np.ndarray:
        return self._index([node for blocks in self._walk.functions for node in blocks.statement_edges()])

    def _index(self, edges: list[int]) -> np.ndarray:
        nodes = self._tree.origin[np.array(edges, np.int64)]
        keys = np.sort(nodes[::2] * self._num_nodes + nodes[1::2])
        is_new = np.ones(len(keys), bool)
        is_new[1:] = keys[1:] != keys[:-1]
        return edges_between(*np.divmod(keys[is_new], self._num_nodes))


@cache
def _named_types(grammars: tuple[str, ...]) -> frozenset[str]:
    values = frozenset({"ERROR", "base", "this"})  # C#'s grammar has the last two as keywords
    return values.union(*(grammar_named(name).named_types for name in grammars))


def variables(graph: Graph) -> Variables:
    """Which variable each node of a syntax tree is a use of, and what it does to it."""
    return Analysis(graph).variables()

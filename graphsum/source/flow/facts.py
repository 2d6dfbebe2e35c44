"""What the analysis is told about a language."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from graphsum.source.flow.scopes import Binding
from graphsum.source.flow.tree import Tree

if TYPE_CHECKING:
    from graphsum.source.flow.constructs.base import Construct

Place = tuple[str, str, str, str]  # a node's parent's type, and its own field, position and type


@dataclass(frozen=True)
class Facts:
    """A language's row. Every string in it is a list of words.

    Attributes:
        constructs: What nodes do. Any other node runs its children in order. The first key that fits decides:
            `type:token` for a node with such a child, `=token` for a name of that spelling, `parent.field`,
            `parent.position` (see `Tree`; for a node without a field, but `only` for any), `parent>type`, `.field`
            and `type`. None takes a later key back.
        patterns: The types whose children are written when they are.
        values: The `parent.field` and `parent.position` in those patterns that are read instead.
        assignment: What a plain assignment declares.
        declarers: Keywords that make an assignment or a loop declare its targets.
        reading: What a read declares.
        has_free_names: See `Scopes`.
        global_names: See `Scopes`.
        capitals_are_constants: In a pattern, a capitalized name is compared and not bound.
    """

    constructs: Mapping[str, "Construct | None"]
    patterns: str
    values: str = ""
    assignment: Binding = Binding.NONE
    declarers: Mapping[str, Binding] = field(default_factory=dict)
    reading: Binding = Binding.NONE
    has_free_names: bool = True
    global_names: re.Pattern[str] | None = None
    capitals_are_constants: bool = False

    @cached_property
    def pattern_types(self) -> frozenset[str]:
        return frozenset(self.patterns.split())

    @cached_property
    def value_places(self) -> frozenset[str]:
        return frozenset(self.values.split())

    @cached_property
    def _table(self) -> "_Table":
        return _Table(self.constructs)

    def constructs_of(self, tree: Tree) -> list["Construct | None"]:
        """What each node of a tree does."""
        table = self._table
        parent_types = list(map([*tree.types, ""].__getitem__, tree.parent))
        found = list(map(table.__getitem__, zip(parent_types, tree.fields, tree.positions, tree.types, strict=True)))
        for node in [node for node, token in enumerate(tree.tokens) if token in table.tokens]:
            token = tree.tokens[node]
            if (key := f"{parent_types[node]}:{token}") in table.rules:
                parent = tree.parent[node]
                if found[parent] is table.rules.get(tree.types[parent]):  # its place has not decided
                    found[parent] = table.rules[key]
            elif (construct := found[node]) and construct.is_name:
                found[node] = table.rules.get(f"={token}", construct)
        return found


class _Table(dict[Place, "Construct | None"]):
    """The construct for each place in a tree, looked up in the rules when it is first seen."""

    def __init__(self, constructs: Mapping[str, "Construct | None"]) -> None:
        self.rules = {key: construct for keys, construct in constructs.items() for key in keys.split()}
        self.tokens = {key[1:] if key[0] == "=" else key.partition(":")[2] for key in self.rules} - {""}

    def __missing__(self, place: Place) -> "Construct | None":
        parent, field, position, node_type = place
        keys = [f"{parent}.only"] if position == "only" else []
        keys += (
            f"{parent}.{field or position.replace('only', 'first')}",
            f"{parent}>{node_type}",
            f".{field}",
            node_type,
        )
        self[place] = next((self.rules[key] for key in keys if key in self.rules), None)
        return self[place]

"""Which variable each name means."""

import re
from collections import defaultdict
from enum import Enum, auto
from typing import Literal, NamedTuple

from graphsum.source.flow.tree import Tree


class Binding(Enum):
    """Where the variable that a name declares can be seen."""

    NONE = auto()  # it declares nothing
    HERE = auto()  # from the name to the end of its block
    AFTER = auto()  # from the end of its value to the end of its block
    SHADOW = auto()  # the same, and it is new even if the block has one of that name
    BLOCK = auto()  # in its whole block
    FUNCTION = auto()  # in its whole function
    IF_NEW = auto()  # as HERE, unless one of that name can be seen already
    GLOBAL = auto()  # the name means the file's variable
    OUTER = auto()  # the name means the variable around the function


# An `arrow` is a function in which `FUNCTION` and `IF_NEW` names are those of the function around it. Functions
# cannot see the variables of a `namespace`, as with Python's classes.
ScopeKind = Literal["file", "function", "arrow", "class", "namespace", "block"]


class Scope:
    """A part of the tree with variables of its own.

    Attributes:
        number: Scopes are numbered as they open, so those inside it are the ones up to `last_inside`.
        function: The number of the function whose flow runs through it. The file's is 0.
        home: The nearest scope that is neither a block nor an arrow.
        visible: In a home, the outermost scope that declares each name, as far as `IF_NEW` needs to know.
    """

    __slots__ = ("end", "function", "home", "kind", "last_inside", "names", "number", "outer", "start", "visible")

    def __init__(self, kind: ScopeKind, start: int, end: int, outer: "Scope | None", number: int, function: int):
        self.kind = kind
        self.start = start
        self.end = end
        self.outer = outer
        self.number = number
        self.last_inside = _OPEN
        self.function = function
        self.home: Scope = outer.home if outer and kind in ("block", "arrow") else self
        self.names: dict[str, int] = {}
        self.visible: dict[str, Scope] = {}


_OPEN = 1 << 62
_OUTER = -1  # in a scope's names, for one that it must not declare


class _Declaration(NamedTuple):
    visible_from: int
    variable: int
    scope: Scope


class Scopes:
    """Collects scopes, declarations and uses during a walk, and then resolves the uses.

    Args:
        has_free_names: A name that nothing declares is a variable from outside the tree, and functions see the
            variables around them. In Ruby, it calls a method.
        global_names: The start of names that are one variable everywhere, such as Ruby's `$a` and `@a`.

    Attributes:
        owners: For each variable, the scope that declares it, or None.
    """

    def __init__(self, tree: Tree, has_free_names: bool, global_names: re.Pattern[str] | None) -> None:
        self.tree = tree
        self.has_free_names = has_free_names
        self.global_names = global_names
        self.file = self.current = Scope("file", 0, len(tree.tokens), None, 0, 0)
        self.uses: dict[int, Scope] = {}
        self.owners: list[Scope | None] = []
        self._count = 1
        self._declared: dict[int, int] = {}
        self._declarations: dict[str, list[_Declaration]] = defaultdict(list)

    def open(self, kind: ScopeKind, node: int, function: int | None = None) -> None:
        function = self.current.function if function is None else function
        self.current = Scope(kind, node, self.tree.end[node], self.current, self._count, function)
        self._count += 1

    def close(self) -> None:
        self.current.last_inside = self._count - 1
        self.current = self.current.outer or self.file

    def declare(self, node: int, binding: Binding, value_end: int) -> None:
        name = self.tree.tokens[node]
        scope = self.current
        home = scope.home
        if self.global_names and self.global_names.match(name):
            return
        if binding is Binding.OUTER:
            home.names.setdefault(name, _OUTER)
        elif binding is Binding.GLOBAL:
            if name not in self.file.names:
                self._add(name, self.file, 0, self._new_variable(None))
            if name not in home.names:
                self._add(name, home, home.start, self.file.names[name])
        else:
            is_visible = name in home.visible and home.visible[name].last_inside == _OPEN
            if binding is Binding.IF_NEW and is_visible:
                return
            if binding is Binding.FUNCTION and name not in scope.names:
                scope = home
            if name not in scope.names or binding is Binding.SHADOW:
                self._add(name, scope, _visible_from(node, binding, value_end, scope), self._new_variable(scope))
            if not is_visible:
                home.visible[name] = scope
            if scope.names[name] != _OUTER:
                self._declared[node] = scope.names[name]

    def resolve(self) -> dict[int, int]:
        """The variable of each name that has one, in the order of the text."""
        by_name = defaultdict(list)
        nodes = sorted(self.uses)
        for node in nodes:
            by_name[self.tree.tokens[node]].append(node)
        found = self._declared
        for name, uses in by_name.items():
            waiting = sorted(self._declarations.get(name, ()), key=_order, reverse=True)
            seen: list[_Declaration] = []
            free = None
            for node in uses:
                if node in found:
                    continue
                while waiting and waiting[-1].visible_from <= node:
                    seen.append(waiting.pop())
                while seen and seen[-1].scope.end <= node:
                    seen.pop()
                variable = self._innermost(seen, self.uses[node]) if seen else None
                if variable is not None:
                    found[node] = variable
                elif self.has_free_names or (self.global_names and self.global_names.match(name)):
                    found[node] = free = self._new_variable(None) if free is None else free
        return {node: found[node] for node in nodes if node in found}

    def _innermost(self, declarations: list[_Declaration], use: Scope) -> int | None:
        for _, variable, scope in reversed(declarations):
            if scope is use:
                return variable
            if scope.number < use.number <= scope.last_inside and scope.kind != "namespace":
                return variable if self.has_free_names or scope.home is use.home else None
        return None

    def _new_variable(self, owner: Scope | None) -> int:
        self.owners.append(owner)
        return len(self.owners) - 1

    def _add(self, name: str, scope: Scope, visible_from: int, variable: int) -> None:
        scope.names[name] = variable
        self._declarations[name].append(_Declaration(visible_from, variable, scope))


def _visible_from(node: int, binding: Binding, value_end: int, scope: Scope) -> int:
    if binding is Binding.IF_NEW:
        return node
    if binding is Binding.SHADOW or scope.kind == "namespace":
        return max(node, value_end)
    if binding in (Binding.BLOCK, Binding.FUNCTION) or scope.kind in ("file", "class"):
        return scope.start
    return node if binding is Binding.HERE else max(node, value_end)


def _order(declaration: _Declaration) -> tuple[int, int]:
    return declaration.visible_from, declaration.scope.number

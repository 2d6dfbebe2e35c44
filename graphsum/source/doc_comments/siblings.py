"""Declarations of a function that stand beside it: overload signatures, and the other accessors of a property."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from graphsum.source.definitions import name_text, text_of

_WRAPPERS = ("decorated_definition", "export_statement")
_BRANCHES = ("if_statement", "else_clause", "elif_clause", "block")
_SIGNATURES = ("function_signature", "method_signature")
_ACCESSOR_DECORATOR = re.compile(r"@[\w.]+\.(?:setter|deleter|getter)\b")
_PROPERTY_DECORATOR = re.compile(r"@[\w.]*property\b")
_OVERLOAD_DECORATOR = re.compile(r"@(?:\w+\.)?overload\b")


class Sibling(NamedTuple):
    """A function or a signature, and the statement that holds it."""

    node: Node
    statement: Node


class Siblings:
    """Finds the functions of one name in a class, module or block. Each of those is searched once."""

    def __init__(self) -> None:
        self._found: dict[int, dict[tuple[str, str, bool], list[Sibling]]] = {}

    def overloads(self, function: Node, name: str) -> list[Sibling]:
        """The overload signatures that a function implements."""
        return self._namesakes(function, name, "overload")

    def accessors(self, function: Node, name: str) -> list[Sibling]:
        """The accessors whose documentation covers this one. Empty if the function is no accessor."""
        statement = _statement_of(function)
        decorators = _decorators(statement)
        is_accessor = any(map(_ACCESSOR_DECORATOR.match, decorators)) or _has_keyword(function, "get", "set")
        return self._namesakes(function, name, "accessor") if is_accessor else []

    def _namesakes(self, function: Node, name: str, role: str) -> list[Sibling]:
        scope = _statement_of(function).parent
        if scope is None:
            return []
        if scope.id not in self._found:
            found = self._found[scope.id] = defaultdict(list)
            for sibling in _members(scope):
                if sibling_role := _role(sibling):
                    sibling_name = name_text(sibling.node.child_by_field_name("name"))
                    found[sibling_name, sibling_role, _has_keyword(sibling.node, "static")].append(sibling)
        return self._found[scope.id].get((name, role, _has_keyword(function, "static")), [])


def _statement_of(function: Node) -> Node:
    parent = function.parent
    return parent if parent and parent.type in _WRAPPERS else function


def _members(scope: Node) -> Iterator[Sibling]:
    """Also those under `if TYPE_CHECKING:`."""
    pending = scope.named_children[::-1]
    while pending:
        statement = pending.pop()
        if statement.type in _BRANCHES:
            pending.extend(statement.named_children[::-1])
        elif statement.type in _WRAPPERS and statement.named_child_count:
            yield Sibling(statement.named_children[-1], statement)
        else:
            yield Sibling(statement, statement)


def _role(sibling: Sibling) -> str | None:
    decorators = _decorators(sibling.statement)
    if sibling.node.type in _SIGNATURES or any(map(_OVERLOAD_DECORATOR.match, decorators)):
        return "overload"
    if any(map(_PROPERTY_DECORATOR.match, decorators)) or _has_keyword(sibling.node, "get", "set"):
        return "accessor"
    return None


def _decorators(statement: Node) -> list[str]:
    if statement.type != "decorated_definition":
        return []
    return [text_of(child) for child in statement.named_children if child.type == "decorator"]


def _has_keyword(node: Node, *keywords: str) -> bool:
    return node.type.startswith("method_") and any(child.type in keywords for child in node.children)

"""Declarations of a function elsewhere in its file: C and C++ prototypes, and C#'s partial methods."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from graphsum.source.definitions import is_comment, text_of

_SCOPES = frozenset({
    "namespace_definition", "class_specifier", "struct_specifier", "union_specifier",
    "namespace_declaration", "class_declaration", "struct_declaration", "record_declaration",
})  # fmt: skip
_HEADS = frozenset({"template_declaration", "friend_declaration", "linkage_specification"})
_DECLARATIONS = frozenset({"declaration", "field_declaration"})
_CONTAINERS = frozenset({
    "translation_unit", "compilation_unit", "declaration_list", "field_declaration_list", "ERROR",
    "preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef",
    *_SCOPES, *_HEADS, *_DECLARATIONS,
})  # fmt: skip
_DEEPEST_SCOPE = 8  # names kept of a scope, which bounds the cost of deep nesting


class _Member(NamedTuple):
    scope: tuple[str, ...]
    name: str
    types: tuple[str, ...]
    is_const: bool
    node: Node
    statement: Node


class Prototypes:
    """Matches the definitions of one file with their declarations."""

    def __init__(self, root: Node, has_overloads: bool) -> None:
        self._has_overloads = has_overloads
        self._definitions: dict[int, _Member] = {}
        self._declared: dict[tuple, list[Node]] = defaultdict(list)
        self._defined: dict[tuple, set[tuple]] = defaultdict(set)
        self._signatures: dict[tuple, set[tuple]] = defaultdict(set)
        for member in _members(root):
            exact, loose = self._keys(member)
            if member.node.child_by_field_name("body") or member.node.type == "function_definition":
                self._definitions[member.node.id] = member
                self._defined[loose].add(exact)
            else:
                self._declared[exact].append(member.statement)
                self._signatures[loose].add(exact)

    def of(self, function: Node) -> list[Node]:
        """The statements that declare a function, in the order of the text."""
        member = self._definitions.get(function.id)
        if member is None:
            return []
        exact, loose = self._keys(member)
        # A type or a scope may be spelled in two ways. That is safe to assume only where nothing else could be meant.
        if _is_qualified(function) and len(self._signatures[loose]) == len(self._defined[loose]) == 1:
            [exact] = self._signatures[loose]
        return self._declared.get(exact, [])

    def _keys(self, member: _Member) -> tuple[tuple, tuple]:
        """One key that only the same signature has, and one that other spellings of it share."""
        if not self._has_overloads:
            return (member.scope, member.name), (member.name,)
        exact = (member.scope, member.name, member.types, member.is_const)
        return exact, (member.scope[-1:], member.name, len(member.types), member.is_const)


def _members(root: Node) -> Iterator[_Member]:
    pending: list[tuple[Node, tuple[str, ...], Node]] = [(root, (), root)]
    while pending:
        node, scope, statement = pending.pop()
        if member := _member(node, scope, statement):
            yield member
        elif node.type in _CONTAINERS:
            if node.type in _SCOPES and (name := node.child_by_field_name("name")):
                scope = (*scope, *_name_parts(text_of(name)))[-_DEEPEST_SCOPE:]
            elif node.type == "friend_declaration":
                scope = scope[:-1]
            is_head = node.type in _HEADS
            pending.extend((child, scope, statement if is_head else child) for child in node.named_children[::-1])


def _member(node: Node, scope: tuple[str, ...], statement: Node) -> _Member | None:
    if node.type == "method_declaration":
        declarator: Node | None = node
    elif node.type in _DECLARATIONS or node.type == "function_definition":
        declarator = _function_declarator(node)
    else:
        return None
    parameters = declarator and declarator.child_by_field_name("parameters")
    if declarator is None or parameters is None:
        return None
    *qualifiers, name = _written_name(node, parameters)
    types = tuple(_type_of(child) for child in parameters.named_children if not is_comment(child))
    is_const = any(child.type == "type_qualifier" for child in declarator.named_children)
    return _Member((*scope, *qualifiers), name, () if types == ("void",) else types, is_const, node, statement)


def _function_declarator(node: Node) -> Node | None:
    inner = node.child_by_field_name("declarator")
    while inner and not inner.type.endswith("function_declarator"):
        if inner.type == "init_declarator":
            return None
        inner = inner.child_by_field_name("declarator") or next(reversed(inner.named_children), None)
    return inner


def _written_name(node: Node, parameters: Node) -> list[str]:
    """The name and its qualifiers, such as `Stack` and `push` of `*Stack<T>::push`."""
    first = node.child_by_field_name("declarator") or node.child_by_field_name("name") or node
    written = (node.text or b"")[first.start_byte - node.start_byte : parameters.start_byte - node.start_byte]
    return _name_parts(written.decode(errors="replace").lstrip("*& \t\r\n"))


def _name_parts(written: str) -> list[str]:
    qualifiers, keyword, operator = "".join(written.split()).partition("operator")
    return (re.sub(r"<[^<>]*>", "", qualifiers) + keyword + operator).split("::")


def _is_qualified(node: Node) -> bool:
    declarator = _function_declarator(node)
    parameters = declarator and declarator.child_by_field_name("parameters")
    return parameters is not None and len(_written_name(node, parameters)) > 1


def _type_of(parameter: Node) -> str:
    """A parameter without its name, its default, its namespaces and `const`."""
    name = parameter.child_by_field_name("declarator") or parameter.child_by_field_name("name")
    while name and name.type != "identifier":
        name = name.child_by_field_name("declarator") or next(reversed(name.named_children), None)
    text = parameter.text or b""
    if name:
        text = text[: name.start_byte - parameter.start_byte] + text[name.end_byte - parameter.start_byte :]
    return re.sub(r"/\*[^*]*\*/|\b\w+::|\bconst\b|\s", "", text.decode(errors="replace").partition("=")[0])

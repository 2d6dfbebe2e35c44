"""The trees of Python's own `ast` module."""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.graph import NAME, SYNTAX, TEXT, Graph
from graphsum.graph.tree_builder import TreeBuilder
from graphsum.source.doc_comments.docstrings import summary_of_docstring

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DOCUMENTED = (*_FUNCTIONS, ast.ClassDef, ast.Module)
_UNREAD = frozenset({"ctx", "kind", "simple", "str", "type_comment", "type_ignores"})  # comments, or said elsewhere
_OUTSIDE_SIGNATURE = frozenset({"body", "decorator_list", "defaults", "kw_defaults"})
_MAX_DECIMAL_BITS = 2000  # Python refuses to print much longer numbers in decimal


def python_ast_graph(root: ast.AST) -> Graph:
    """The tree under a node in pre-order. Its first function gives the name, the signature and the reference."""
    if not isinstance(root, ast.AST):
        hint = ": ast.parse makes one, and from_code takes source code" if isinstance(root, str | bytes) else ""
        raise InputError(f"expected a node of Python's ast module, not {type(root).__name__}{hint}")
    if isinstance(root, ast.Module) and len(root.body) == 1 and isinstance(root.body[0], _FUNCTIONS):
        root = root.body[0]

    tree = TreeBuilder()
    function = None
    function_number = None
    in_signature: list[bool] = []
    path: dict[int, None] = {}  # the ids of the nodes above the current one
    pending: list[tuple[Any, str, int, int]] = [(root, "", -1, 0)]  # a value, its field, its parent and its depth
    while pending:
        value, field, parent, depth = pending.pop()
        token, node_type, kind = _label(value, field)
        is_name = parent == function_number and field == "name"
        number = tree.add(parent, token, node_type, field, NAME if is_name else kind)
        if function is None and isinstance(value, _FUNCTIONS):
            function = value
            function_number = number
        continues_signature = parent >= 0 and in_signature[parent] and field not in _OUTSIDE_SIGNATURE
        in_signature.append(number == function_number or continues_signature)

        while len(path) > depth:
            path.popitem()
        if id(value) in path:
            raise InputError(f"a node of the type {node_type} is its own descendant, so this is not a tree")
        path[id(value)] = None
        if isinstance(value, ast.AST) and kind == SYNTAX:
            pending += reversed([(child, name, number, depth + 1) for name, child in _children(value)])

    graph = tree.graph()
    graph.signature_mask = np.array(in_signature)
    if function is not None:
        graph.name = graph.qualified_name = function.name
        summary = summary_of_docstring(ast.get_docstring(function) or "", function.name)
        graph.references = [summary] if summary else []
    return graph


def _label(value: Any, field: str) -> tuple[str, str, int]:
    """The token, the type and the kind of a node, or of a plain value in one of its fields."""
    node_type = type(value).__name__
    if isinstance(value, ast.Name):
        return value.id, node_type, TEXT
    if isinstance(value, ast.Constant | ast.MatchSingleton) and not isinstance(value.value, str):
        is_long = isinstance(value.value, int) and value.value.bit_length() > _MAX_DECIMAL_BITS
        return format(value.value, "#x") if is_long else repr(value.value), node_type, TEXT
    if isinstance(value, ast.AST):
        return node_type, node_type, SYNTAX
    if isinstance(value, str):
        text = value.encode(errors="replace").decode()  # a literal can spell half a surrogate pair
        return text, "string" if field == "value" else "identifier", TEXT
    return f"{field}={value}", node_type, SYNTAX  # an import's level, or the empty place of a key in `{**a}`


def _children(node: ast.AST) -> Iterator[tuple[str, Any]]:
    for field, value in ast.iter_fields(node):
        if field in _UNREAD or value in (None, "", 0, -1):
            continue
        if field == "body" and isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            value = value[1:]
        for child in value if isinstance(value, list) else [value]:
            yield field, child

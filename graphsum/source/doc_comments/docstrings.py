"""Python's docstrings."""

import ast
import warnings

from tree_sitter import Node

from graphsum.source.definitions import is_string_statement, name_text, own_name, statements, text_of
from graphsum.source.doc_comments.remarks import without_remarks
from graphsum.source.doc_comments.summary import first_sentence
from graphsum.source.doc_comments.tools import TOOLS


def docstring_node(function: Node) -> Node | None:
    """The statement that is a function's docstring."""
    return next((node for node in statements(function)[:1] if is_string_statement(node)), None)


def docstring(function: Node) -> str:
    """The text of a function's docstring, without directives and notes of work to do."""
    node = docstring_node(function)
    if node is None:
        return ""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of unknown escapes in the user's code
        try:
            value = ast.literal_eval(f"({text_of(node)}\n)")
        except (SyntaxError, ValueError):
            return ""  # an f-string, which is no docstring
    if not isinstance(value, str):
        return ""
    lines = value.encode(errors="replace").decode().expandtabs().splitlines()
    # The first line follows the quotes, so its own indentation says nothing.
    lines[:1] = [" " * node.start_point.column + line.lstrip() for line in lines[:1]]
    return "\n".join(without_remarks(lines))


def docstring_summary(function: Node) -> str:
    """The summary sentence of a function's docstring. Empty if it has none."""
    text = docstring(function)
    return first_sentence(text, TOOLS["docstring"], name_text(own_name(function))) if text else ""


def summary_of_docstring(text: str, name: str) -> str:
    """The same from a docstring's value, as `ast.get_docstring` gives it."""
    lines = text.encode(errors="replace").decode().splitlines()
    return first_sentence("\n".join(without_remarks(lines)), TOOLS["docstring"], name)

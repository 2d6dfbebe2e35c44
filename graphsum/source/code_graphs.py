"""Source code to graphs."""

from functools import cache
from typing import Literal

from tree_sitter import Node

from graphsum.errors import InputError
from graphsum.graph.fields import Field
from graphsum.graph.graph import Graph
from graphsum.source.definitions import function_inside, text_of
from graphsum.source.doc_comments import docstring_summary
from graphsum.source.functions import Function, Source
from graphsum.source.languages import language_named
from graphsum.source.syntax_tree import Rules, syntax_graph


def code_graph(source: str, language: str, on_error: Literal["raise", "keep"], all_tokens: bool = False) -> Graph:
    """The syntax tree of a function, of some statements or of a whole file."""
    if on_error not in ("raise", "keep"):
        raise InputError(f"on_error must be 'raise' or 'keep', not {on_error!r}")
    if not isinstance(source, str):
        raise InputError(f"the source must be a str, not {type(source).__name__}")
    text = Source(source, language_named(language), is_file=False)
    parsed = text.parsed
    error = next(parsed.errors(), None)
    if error and on_error == "raise":
        near = text_of(error).strip().partition("\n")[0][:40]
        cause = f"missing {error.type!r}" if error.is_missing else f"cannot parse {near!r}"
        line = text.line_at(min(error.start_byte, parsed.end) + parsed.offset)
        raise InputError(f"syntax error in {text.language.name} code: {cause}", line=line)

    function = text.describe(parsed, parsed.only_function or next(iter(parsed.functions), None))
    function.syntax_error = error is not None
    if not parsed.only_function:
        function.root = parsed.container  # the first function still gives the name and the signature
    return function_graph(function, all_tokens)


def tree_graph(root: Node) -> Graph:
    """The syntax tree under a node of any grammar."""
    function = function_inside(root)
    graph = syntax_graph(root, function, Rules())
    summary = docstring_summary(function) if function else ""
    graph.references = [summary] if summary else []
    return graph


def function_graph(function: Function, all_tokens: bool) -> Graph:
    parsed = function.parsed
    rules = _rules(parsed.grammar.name, all_tokens)
    bounds = parsed.start, parsed.end
    graph = syntax_graph(
        function.root, function.node, rules, parsed.offset, bounds, parsed.content, function.indentation
    )
    graph.references = [function.summary] if function.summary else []
    graph.name = function.name
    graph.qualified_name = function.qualified_name
    graph.syntax_error = function.syntax_error
    graph.fields |= {
        "documented": Field(function.is_documented),
        "language": Field(function.language.name),
        "line": Field(function.line),
        "end_line": Field(function.end_line),
    }
    return graph


@cache
def _rules(grammar: str, all_tokens: bool) -> Rules:
    """One for each grammar, since each numbers its types of nodes in its own way."""
    return Rules(all_tokens)

"""Source code to graphs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from torch_geometric.data import Data
from tree_sitter import Node

from graphsum.errors import InputError
from graphsum.io.syntax_tree import syntax_graph
from graphsum.source.definitions import function_inside, text_of
from graphsum.source.doc_comments import docstring_summary
from graphsum.source.functions import Function, Source
from graphsum.source.languages import language_named


def from_code(
    source: str, language: str, on_error: Literal["raise", "keep"] = "raise", all_tokens: bool = False
) -> Data:
    """The syntax tree of some code, without its comments.

    If the code is one function, that is the root, and its doc comment's first sentence is in `references`.

    Args:
        source: A function, a method cut out of its class, some statements or a whole file.
        language: A name such as `"python"` or `"cpp"`.
        on_error: With `"keep"`, code with a syntax error gives what the parser recovered, and has
            `syntax_error` set.
        all_tokens: Keep punctuation and every keyword, so that the leaves spell the code.
    """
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


def read_functions(path: str | Path, language: str | None = None, all_tokens: bool = False) -> Iterator[Data]:
    """A graph for each function in a source file, in the order of the text.

    Methods and nested functions count. A broken function comes as the parser recovered it, with
    `syntax_error` set. The language follows from the file's name unless it is given.
    """
    for function in Source.read(Path(path), language).functions():
        yield function_graph(function, all_tokens)


def from_tree_sitter(node: Node) -> Data:
    """The graph of a node or tree that you parsed yourself, with any grammar."""
    root: Node = getattr(node, "root_node", node)
    function = function_inside(root)
    graph = syntax_graph(root, function, offset=0)
    summary = docstring_summary(function) if function else ""
    graph.references = [summary] if summary else []
    return graph


def function_graph(function: Function, all_tokens: bool) -> Data:
    parsed = function.parsed
    graph = syntax_graph(function.root, function.node, parsed.offset, (parsed.start, parsed.end), all_tokens)
    if all_tokens:
        graph.all_tokens = True
    graph.references = [function.summary] if function.summary else []
    graph.documented = function.is_documented
    graph.language = function.language.name
    for attribute in ("name", "qualified_name", "line", "end_line", "syntax_error"):
        graph[attribute] = getattr(function, attribute)
    return graph

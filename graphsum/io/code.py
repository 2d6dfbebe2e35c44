"""Source code as `Data`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from torch_geometric.data import Data
from tree_sitter import Node

from graphsum.source.code_graphs import code_graph, function_graph, tree_graph
from graphsum.source.functions import Source
from graphsum.transforms.conversion import to_data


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

    Examples:
        >>> from_code("a + 1", "python").node_token
        ['module', 'expression_statement', 'binary_operator', 'a', '+', '1']
    """
    return to_data(code_graph(source, language, on_error, all_tokens))


def read_functions(path: str | Path, language: str | None = None, all_tokens: bool = False) -> Iterator[Data]:
    """A graph for each function in a source file, in the order of the text.

    Methods and nested functions count. A broken function comes as the parser recovered it, with
    `syntax_error` set. The language follows from the file's name unless it is given.

    Examples:
        >>> import bisect
        >>> next(read_functions(bisect.__file__)).name
        'insort_right'
    """
    for function in Source.read(Path(path), language).functions():
        yield to_data(function_graph(function, all_tokens))


def from_tree_sitter(node: Node) -> Data:
    """The graph of a node or tree that you parsed yourself, with any tree-sitter grammar."""
    return to_data(tree_graph(getattr(node, "root_node", node)))

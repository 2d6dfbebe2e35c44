"""Trees that another tool has parsed, as `Data`."""

import ast
from collections.abc import Iterator
from pathlib import Path

from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.files.reading import lines_of, read_lines
from graphsum.formats.brackets import bracket_graphs
from graphsum.formats.python_ast import python_ast_graph
from graphsum.formats.records import only
from graphsum.transforms.conversion import to_data


def from_python_ast(node: ast.AST) -> Data:
    """The syntax tree under a node of Python's `ast` module, with children in the order of its fields.

    A `Name` and a number are leaves that hold their text. Other identifiers, and the text of a string, are leaves
    under their node. `Load`, `Store`, `Del` and docstrings are left out. As in `from_code`, a module that is one
    function has that as its root, and the first function's docstring gives `references`.

    Examples:
        >>> tree = from_python_ast(ast.parse("a + 1", mode="eval"))
        >>> tree.node_token, tree.node_field
        (['Expression', 'BinOp', 'a', 'Add', '1'], ['', 'body', 'left', 'op', 'right'])
    """
    return to_data(python_ast_graph(node))


def from_brackets(text: str) -> Data:
    """The syntax tree of one sentence in the Penn Treebank's brackets: a node for each label and each word.

    Words have the `node_kind` 1. Labels and words stay as they are written, also `NP-SBJ`, `-LRB-` and traces. An
    outer bracket with no label is dropped, or becomes `ROOT` if it holds several constituents.

    Examples:
        >>> from_brackets("( (S (NP (NNS Dogs)) (VP (VBP bark))) )").node_token
        ['S', 'NP', 'NNS', 'Dogs', 'VP', 'VBP', 'bark']
    """
    if not isinstance(text, str):
        raise InputError(f"the text must be a str, not {type(text).__name__}")
    return to_data(only(bracket_graphs(lines_of(text), None), "tree"))


def read_brackets(path: str | Path) -> Iterator[Data]:
    """The trees of a treebank's file, as `from_brackets` makes them.

    Between trees, lines that start with `#`, `%`, `;`, `*x*` or `<` are skipped.
    """
    return map(to_data, bracket_graphs(read_lines(Path(path)), Path(path)))

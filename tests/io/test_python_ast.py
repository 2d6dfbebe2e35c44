import ast
import bisect
import inspect

import pytest
from torch_geometric.data import Batch
from torch_geometric.transforms import Compose

from graphsum import InputError
from graphsum.io import from_python_ast
from graphsum.transforms import NextToken, SplitSubtokens, TreeRelations, Truncate

FUNCTION = '''
@cached
def add_up(a: int, b=2) -> int:
    """Add two numbers. Then stop."""
    return a + b + 1
'''


def read(source):
    return from_python_ast(ast.parse(source))


def test_a_function_has_its_tokens_types_and_fields():
    tree = read("def f(a):\n    return a.b + 1")
    parent = [-1, *tree.edge_index[0].tolist()]
    assert list(
        zip(tree.node_token, tree.node_type, tree.node_field, parent, tree.node_kind.tolist(), strict=True)
    ) == [
        ("FunctionDef", "FunctionDef", "", -1, 0),
        ("f", "identifier", "name", 0, 2),
        ("arguments", "arguments", "args", 0, 0),
        ("arg", "arg", "args", 2, 0),
        ("a", "identifier", "arg", 3, 1),
        ("Return", "Return", "body", 0, 0),
        ("BinOp", "BinOp", "value", 5, 0),
        ("Attribute", "Attribute", "left", 6, 0),
        ("a", "Name", "value", 7, 1),
        ("b", "identifier", "attr", 7, 1),
        ("Add", "Add", "op", 6, 0),
        ("1", "Constant", "right", 6, 1),
    ]
    assert tree.node_position.tolist() == [0, 1, 1, 2, 3, 1, 2, 3, 4, 4, 3, 3]


def test_the_docstring_is_the_reference_and_no_input():
    tree = read(FUNCTION)
    assert (tree.name, tree.references) == ("add_up", ["Add two numbers."])
    assert not any("numbers" in token for token in tree.node_token)
    assert tree.node_token.count("Add") == 2  # which are one object in the ast


def test_a_cut_keeps_the_signature():
    kept = ["FunctionDef", "add", "up", "arguments", "arg", "a", "int", "arg", "b", "int"]
    assert Truncate(1)(SplitSubtokens()(read(FUNCTION))).node_token == kept


def test_different_code_gives_different_trees():
    sources = [
        *("0", "False", "None", "''", "'0'", "b'0'", "0.0", "...", "'\\ud800'", "0x" + "f" * 5000),
        *("{**a}", "{a: a}", "f'{a}'", "f'{a!r}'", "[a for a in a]", "[a async for a in a]"),
    ]
    statements = [f"x = {source}" for source in sources] + ["from a import b", "from .a import b", "global a, b"]
    assert len({"\n".join(read(source).node_token).encode() for source in statements}) == len(statements)


def test_trees_of_any_kind_of_node_batch_and_relate():
    trees = [read(inspect.getsource(bisect)), read(""), read(FUNCTION), from_python_ast(ast.Name("x"))]
    transform = Compose([SplitSubtokens(), Truncate(100), TreeRelations(extra=[NextToken()])])
    batch = Batch.from_data_list([transform(tree) for tree in trees])
    assert batch.ptr.diff().tolist() == [100, 1, 20, 1]
    assert batch.edge_type.unique().tolist() == [0, 1, 2]


def test_a_tree_may_have_any_depth():
    node = ast.Name("x")
    for _ in range(5000):
        node = ast.UnaryOp(ast.Not(), node)
    assert from_python_ast(node).node_position[-1] == 5000


@pytest.mark.parametrize(
    ("value", "cause"), [("a + 1", "not str: ast.parse"), (None, "not NoneType"), ([], "not list")]
)
def test_anything_but_a_node_is_refused(value, cause):
    with pytest.raises(InputError, match=cause):
        from_python_ast(value)


def test_a_cycle_is_refused():
    node = ast.parse("-x").body[0].value
    node.operand = node
    with pytest.raises(InputError, match="UnaryOp is its own descendant"):
        from_python_ast(node)

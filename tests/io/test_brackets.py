import pytest
from torch_geometric.data import Batch

from graphsum import InputError
from graphsum.io import from_brackets, read_brackets
from graphsum.transforms import NextToken, TreeRelations

TREE = "(S (NP-SBJ (NNS Dogs)) (VP (VBP bark)) (. .))"


@pytest.mark.parametrize(
    "text",
    [
        TREE,
        f"( {TREE} )\n",
        f"({TREE})",
        TREE.replace(" (", "("),
        TREE.replace(" ", "\t"),
        TREE.replace(" ", "\xa0"),
        TREE.replace(" ", "\n"),
        TREE.replace("(", "(\n  "),
        "\ufeff" + TREE.replace(" (", "\r\n    ("),
        f"*x*  Copyright (C) 1995  *x*\n\n# sent_id = 1 :)\n<S ID=1>\n{TREE}\n</S>\n",
    ],
)
def test_a_tree_is_the_same_however_it_was_saved(text):
    tree = from_brackets(text)
    assert tree.node_token == ["S", "NP-SBJ", "NNS", "Dogs", "VP", "VBP", "bark", ".", "."]
    assert tree.edge_index.tolist() == [[0, 1, 2, 0, 4, 5, 0, 7], [1, 2, 3, 4, 5, 6, 7, 8]]
    assert tree.node_kind.tolist() == [0, 0, 0, 1, 0, 0, 1, 0, 1]
    assert tree.node_position.tolist() == [0, 1, 2, 3, 1, 2, 3, 1, 2]
    assert tree.node_type[2:4] == ["NNS", "word"]


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("(ROOT (X a))", ["ROOT", "X", "a"]),
        ("((X a) (. .))", ["ROOT", "X", "a", ".", "."]),
        ("(NP the dog (X))", ["NP", "the", "dog", "X"]),
        ("(3 (2 8\xa01/2) (4 fun))", ["3", "2", "8\xa01/2", "4", "fun"]),
        (r"(X (-LRB- -LRB-) (-NONE- *T*-1) (Y :\)) (CD 1\/2))", r"X -LRB- -LRB- -NONE- *T*-1 Y :) CD 1\/2".split()),
        ("(X (#\n#) (名詞 犬))", ["X", "#", "#", "名詞", "犬"]),
    ],
)
def test_labels_and_words_stay_as_written(text, tokens):
    assert from_brackets(text).node_token == tokens


def test_a_tree_may_have_any_depth():
    assert from_brackets("(X " * 5000 + "a" + ")" * 5000).node_position[-1] == 5000


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "holds 0"),
        (TREE + TREE, "holds 2"),
        ("\n" + TREE[:-1], r"line 2: the tree that starts here lacks 1 closing \)"),
        (TREE + "\n)", r"line 2: a \) closes nothing"),
        ("Dogs bark.", "'Dogs' is outside any tree"),
        ("()", "has no label"),
        ("(())", "has no label"),
        ("(X (-LRB- () (Y a)\n(-RRB- )))", "line 1: a bracket has no label: .* written -LRB-"),
        (b"(X a)", "must be a str, not bytes"),
    ],
)
def test_bad_text_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        from_brackets(text)


def test_a_files_trees_batch_and_relate(tmp_path):
    path = tmp_path / "trees.mrg"
    path.write_text(f"{TREE}\n\n( (X a\n b) ) (Y c)")
    batch = TreeRelations(extra=[NextToken()])(Batch.from_data_list(list(read_brackets(path))))
    assert batch.ptr.tolist() == [0, 9, 12, 14]
    assert batch.edge_index[:, (batch.edge_type == 2) & (batch.edge_distance == 1)].tolist() == [[3, 6, 10], [6, 8, 11]]
    path.write_text(f"{TREE}\n{TREE[:-1]}\n{TREE}")
    with pytest.raises(InputError, match=r"trees\.mrg:2: the tree that starts here"):
        list(read_brackets(path))

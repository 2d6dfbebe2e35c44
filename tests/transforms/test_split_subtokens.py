import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphsum.io import from_code
from graphsum.transforms import SplitSubtokens, split_subtokens


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("parseHTTPResponse2", "parse HTTP Response 2"),
        ("__init__", "init"),
        ("größeÄndern", "größe Ändern"),
        ("gro\u0308ßeA\u0308ndern", "gro\u0308ße A\u0308ndern"),
        ("MAX_SIZE", "MAX SIZE"),
        ("取得_値", "取得 値"),
        ("_", "_"),
    ],
)
def test_splitting(text, words):
    assert split_subtokens(text) == words.split()


def test_sub_tokens_take_their_leafs_place_with_all_its_attributes():
    source = "def größeÄndern(new_size): return 1"
    graph = from_code(source, "python")
    graph.x = torch.arange(graph.num_nodes)
    graph.flow_index = torch.tensor([[graph.node_token.index("new_size")], [graph.node_token.index("1")]])
    split = SplitSubtokens()(graph)

    assert (
        split.node_token == "function_definition def größe Ändern parameters new size block return_statement 1".split()
    )
    assert split.edge_index.tolist() == [[0, 0, 0, 0, 4, 4, 0, 7, 8], list(range(1, 10))]
    assert split.x.tolist() == [0, 1, 2, 2, 3, 4, 4, 5, 6, 7]
    assert split.node_kind.tolist() == [0, 0, 2, 2, 0, 1, 1, 0, 0, 1]
    assert split.flow_index.tolist() == [[5], [9]]
    texts = [source.encode()[start:end].decode() for start, end in split.node_span[split.node_kind > 0]]
    assert texts == ["größe", "Ändern", "new", "size", "1"]
    assert "größeÄndern" in graph.node_token


@given(st.lists(st.text("aBéÄ1_", max_size=6).map("n".__add__), min_size=1, max_size=4))
def test_any_names_keep_their_letters_their_order_and_their_parent(names):
    whole = from_code(f"[{', '.join(names)}]", "python")
    split = SplitSubtokens()(whole)
    leaves = split.node_kind.nonzero().flatten().tolist()
    assert "".join(split.node_token[leaf] for leaf in leaves) == "".join(names).replace("_", "")
    assert {split.node_token[a] for a, b in split.edge_index.T.tolist() if b in leaves} == {"list"}
    assert split.num_edges == split.num_nodes - 1

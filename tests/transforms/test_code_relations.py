import ast

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data

from graphsum import InputError
from graphsum.io import from_code, from_python_ast, from_triples
from graphsum.source import flow
from graphsum.transforms import (
    AddEnclosingName,
    ControlFlow,
    DataFlow,
    NextToken,
    SameName,
    SplitSubtokens,
    TreeRelations,
    Truncate,
)

SOURCE = """def count_large(allValues, all_limits):
    total_count = 0
    for all in allValues:
        if all > all_limits:
            total_count += 1
    return total_count"""
FLOWS = [SameName(), DataFlow(), ControlFlow()]


def places(tree, relation):
    """Each edge, by where its ends start in the text."""
    return tree.node_span[tree[relation.field].t(), 0].tolist()


@pytest.mark.parametrize("relation", FLOWS, ids=repr)
def test_splitting_before_or_after_gives_the_same_edges(relation):
    tree = from_code(SOURCE, "python")
    tree.qualified_name = "all.count_large"
    expected = places(relation(tree), relation)
    assert len(expected) > 4
    assert places(SplitSubtokens()(relation(tree)), relation) == expected
    assert places(relation(SplitSubtokens()(AddEnclosingName()(tree))), relation) == expected


@pytest.mark.parametrize("relation", FLOWS, ids=repr)
def test_a_cut_keeps_the_edges_between_the_nodes_that_stay(relation):
    tree = relation(from_code(SOURCE, "python"))
    index = tree[relation.field]
    kept = index[:, (index < 22).all(0)]
    assert 0 < kept.size(1) < index.size(1)
    assert torch.equal(Truncate(22)(tree)[relation.field], kept)


def test_next_token_leads_through_the_sub_tokens():
    tree = SplitSubtokens()(NextToken()(from_code("aB + c", "python")))
    assert ["".join(tree.node_token[node] for node in edge) for edge in tree.next_token_index.t()] == ["aB", "B+", "+c"]


@pytest.mark.parametrize("relation", FLOWS, ids=repr)
def test_nodes_need_not_be_in_pre_order(relation):
    tree = from_code(SOURCE, "python")
    order = np.argsort(tree.node_position.numpy(), kind="stable")  # level by level
    shuffled = tree.clone()
    shuffled.edge_index = torch.from_numpy(order.argsort())[tree.edge_index]
    for name in ("node_token", "node_type", "node_field"):
        shuffled[name] = [tree[name][node] for node in order]
    for name in ("node_kind", "node_span"):
        shuffled[name] = tree[name][order]
    assert sorted(places(relation(shuffled), relation)) == sorted(places(relation(tree), relation))


def test_tree_relations_analyses_each_tree_of_a_batch_once(monkeypatch):
    trees = [from_code(SOURCE, "python"), from_code("int f(int a) { a++; return a; }", "c"), from_code("", "go")]
    transform = TreeRelations(extra=FLOWS)
    expected = Batch.from_data_list([transform(tree) for tree in trees])
    analysed = []
    analysis = flow.Analysis
    monkeypatch.setattr(flow, "Analysis", lambda graph: analysed.append(graph) or analysis(graph))
    batch = transform(Batch.from_data_list(trees))
    assert len(analysed) == 3
    assert batch.edge_type.unique().tolist() == [0, 1, 2, 3, 4]
    assert all(torch.equal(batch[name], expected[name]) for name in ("edge_index", "edge_type", "edge_distance"))
    assert "same_name_index" not in batch


def test_same_name_pairs_uses_up_to_a_distance():
    tree = TreeRelations(extra=[SameName(max_distance=2)])(from_code("a, a, a, a", "python"))
    assert sorted(tree.edge_distance[tree.edge_type == 2].tolist()) == [-2, -2, -1, -1, -1, 1, 1, 1, 2, 2]


@pytest.mark.parametrize(
    "graph", [from_triples([("a", "r", "b")]), Data(edge_index=torch.tensor([[0], [1]]), num_nodes=2)]
)
def test_a_graph_that_is_no_code_is_refused(graph):
    with pytest.raises(InputError, match="node_type, node_field and language"):
        DataFlow()(graph)


def test_a_tree_of_another_parser_is_refused():
    tree = from_python_ast(ast.parse("a = a"))
    tree.language = "python"
    with pytest.raises(InputError, match="not those of tree-sitter's python"):
        SameName()(tree)


def test_a_tree_that_has_lost_its_names_or_its_edges_is_refused():
    tree = from_code("def f(a, b):\n    return a", "python")
    with pytest.raises(InputError, match=r"replaced the tree's edges.*extra=\[DataFlow\(\)\]"):
        DataFlow()(TreeRelations()(tree))
    del tree.node_token
    with pytest.raises(InputError, match="node_token"):
        SameName()(tree)

import itertools

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data

from graphsum import InputError
from graphsum.transforms import TreeRelations
from tests.reference import ancestor_distance, forest, parent_lists, random_parents, sibling_distance


def relations(data):
    return sorted(zip(*data.edge_index.tolist(), data.edge_type.tolist(), data.edge_distance.tolist(), strict=True))


def test_the_example_in_the_docs():
    found = relations(TreeRelations(1, 1)(forest([-1, 0, 1, 1, 0])))
    assert [(j, kind, r) for j, i, kind, r in found if i == 1] == [(0, 0, 1), (2, 0, -1), (3, 0, -1), (4, 1, -1)]


@given(st.integers(1, 25), st.integers(0, 6), st.integers(0, 4), st.integers(0, 999))
def test_equals_the_definition(count, max_ancestor, max_sibling, seed):
    parents = random_parents(count, torch.Generator().manual_seed(seed))
    expected = [
        (j, i, kind, r)
        for j, i in itertools.permutations(range(count), 2)
        for kind, (distance, limit) in enumerate([(ancestor_distance, max_ancestor), (sibling_distance, max_sibling)])
        if (r := distance(parents, i, j)) is not None and abs(r) <= limit
    ]
    assert relations(TreeRelations(max_ancestor, max_sibling)(forest(parents))) == expected


@given(st.lists(parent_lists, min_size=1, max_size=4))
def test_a_batch_comes_apart_into_the_transformed_graphs(forests):
    graphs = [forest(parents) for parents in forests]
    for graph in graphs:
        graph.edge_token = ["child"] * graph.num_edges
    batch = Batch.from_data_list(graphs)
    for found, graph in zip(TreeRelations()(batch).to_data_list(), graphs, strict=True):
        assert relations(found) == relations(TreeRelations()(graph))
        assert found.num_nodes == graph.num_nodes
        assert "edge_token" not in found
    for unchanged, graph in zip(batch.to_data_list(), graphs, strict=True):
        assert unchanged.edge_index.equal(graph.edge_index)
        assert unchanged.edge_token == graph.edge_token


@pytest.mark.parametrize("edges", [[[0, 1, 2], [1, 2, 0]], [[0, 1], [2, 2]], [[1], [1]], [[0, 0], [1, 1]]])
def test_refuses_what_is_not_a_forest(edges):
    with pytest.raises(InputError, match="not a forest"):
        TreeRelations()(Data(edge_index=torch.tensor(edges), num_nodes=4))

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum.models.baselines.tree_paths import leaf_paths, tree_distances


@st.composite
def trees(draw):
    parent = np.array([-1, *(draw(st.integers(0, node)) for node in range(draw(st.integers(1, 12))))])
    return parent, nx.Graph(list(enumerate(parent.tolist()))[1:])


@given(trees(), st.integers(1, 30), st.integers(1, 5))
def test_paths_are_the_shortest_and_start_from_each_leaf_in_turn(tree, count, max_length):
    parent, graph = tree
    leaves, between, peak = leaf_paths(parent, count, max_length, np.random.default_rng(0))
    all_leaves = set(range(len(parent))) - set(parent)
    assert len(set(leaves[:, 0])) == min(count, len(all_leaves))
    assert len(set(map(tuple, leaves))) == len(leaves) <= count
    for (start, end), nodes, place in zip(leaves.tolist(), between, peak, strict=True):
        expected = nx.shortest_path(graph, start, end)[1:-1] or [parent[start]]
        assert nodes[nodes >= 0].tolist() == expected
        assert nodes[place] == min(expected)


@given(trees())
def test_distances(tree):
    parent, graph = tree
    path, ancestor, sibling, rank = tree_distances(parent, np.arange(len(parent)))
    for i in graph:
        pagerank = nx.google_matrix(graph, 0.85, {i: 1}, sorted(graph))
        assert np.exp(-rank[i]) @ pagerank == pytest.approx(np.exp(-rank[i]), abs=1e-5)
        brood = np.flatnonzero(parent == parent[i]).tolist()
        for j in graph:
            assert path[i, j] == nx.shortest_path_length(graph, i, j)
            gap = path[0, i] - path[0, j]
            assert ancestor[i, j] == (gap if abs(gap) == path[i, j] else np.inf)
            assert sibling[i, j] == (brood.index(i) - brood.index(j) if j in brood else np.inf)

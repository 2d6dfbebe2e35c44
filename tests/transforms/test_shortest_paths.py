import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch, Data

from graphsum import InputError
from graphsum.graph.path_labels import FIRST_ROLE, FROM_GLOBAL, SELF, TO_GLOBAL, TOO_FAR, UNCONNECTED
from graphsum.graph.paths import all_pairs
from graphsum.io import from_amr, from_code
from graphsum.transforms import ShortestPaths, TokenIds
from tests.reference import labelled_graph, labelled_graphs


def paths(data):
    rows = zip(data.pair_index.t().tolist(), data.pair_labels.tolist(), strict=True)
    return {(i, j): [label for label in labels if label] for (j, i), labels in rows}


def smallest_path(count, edges, i, j, max_length):
    graph = nx.MultiDiGraph()
    graph.add_nodes_from(range(count))
    for source, target, role in edges:
        graph.add_edges_from(
            [(source, target, FIRST_ROLE + 2 * role, {}), (target, source, FIRST_ROLE + 2 * role + 1, {})]
        )
    if i == j or not nx.has_path(graph, i, j):
        return [SELF if i == j else UNCONNECTED]
    best = min([min(graph[a][b]) for a, b in nx.utils.pairwise(path)] for path in nx.all_shortest_paths(graph, i, j))
    return best if len(best) <= max_length else [TOO_FAR]


@given(labelled_graphs, st.integers(1, 4), st.booleans())
def test_each_pair_has_its_smallest_shortest_path(graph, max_length, global_node):
    count, edges = graph
    expected = {(i, j): smallest_path(count, edges, i, j, max_length) for i in range(count) for j in range(count)}
    if global_node:
        expected |= {(i, count): [TO_GLOBAL] for i in range(count)} | {(count, j): [FROM_GLOBAL] for j in range(count)}
        expected[count, count] = [SELF]
    data = ShortestPaths(max_length, global_node)(labelled_graph(count, edges))
    assert paths(data) == expected
    assert data.pair_labels.shape == (len(expected), max_length)


def test_a_batch_at_once_equals_each_graph_with_its_global_node():
    graphs = [labelled_graph(2, [(0, 1, 1)]), labelled_graph(1, [])]
    batch = Batch.from_data_list(graphs)
    pairs = all_pairs(batch.edge_index.numpy(), batch.edge_role.numpy(), np.array([2, 1]), 8, True)
    pair_index, labels = map(torch.from_numpy, pairs)
    each = ShortestPaths(global_node=True)(batch)
    assert torch.tensor([0, 1, 3, 2, 4])[each.pair_index].equal(pair_index)
    assert each.pair_labels.equal(labels)


def test_the_global_node_is_last_and_the_input_stays():
    amr = from_amr("# ::snt a\n(a / ant)")
    graph = TokenIds.fit([amr])(amr)
    graph.y = torch.tensor([5])
    result = ShortestPaths(global_node=True)(graph)
    assert result.y.tolist() == [5]
    assert (result.num_nodes, result.x.tolist(), result.node_token) == (2, [2, 0], ["ant", "<global>"])
    assert (result.references, result.node_position.tolist()) == (["a"], [0, 0])
    assert (graph.num_nodes, graph.node_token, "pair_index" in graph) == (1, ["ant"], False)


def test_syntax_trees_need_no_labels_but_labels_need_ids():
    assert paths(ShortestPaths()(from_code("x = 1", "python")))[1, 0] == [FIRST_ROLE + 1]
    with pytest.raises(InputError, match="TokenIds"):
        ShortestPaths()(from_amr("(a / a :x 1)"))
    with pytest.raises(InputError, match="out of range"):
        ShortestPaths()(Data(num_nodes=2, edge_index=torch.tensor([[0], [2]])))


def test_a_graph_past_a_limit_is_refused_by_name_and_size():
    star = labelled_graph(5, [(0, node, node) for node in range(1, 5)])
    star.name = "star"
    with pytest.raises(InputError, match="star: the graph has 5 nodes, and max_nodes is 4"):
        ShortestPaths(max_nodes=4)(star)
    with pytest.raises(InputError, match="star: the graph has 5 nodes and 21 distinct paths, and max_paths is 20"):
        ShortestPaths(max_paths=20)(star)
    assert len(ShortestPaths(max_nodes=5, max_paths=21)(star).pair_labels) == 25

import networkx as nx
from torch_geometric.data import Batch

from graphsum.io import from_code, from_networkx, to_networkx


def test_a_syntax_tree_makes_the_round_trip():
    graph = from_code('def f(a, b):\n    "Doc."\n    return g(a) + b', "python")
    back = from_networkx(to_networkx(graph))
    assert (back.node_token, back.references) == (graph.node_token, ["Doc."])
    for name in ("edge_index", "node_kind", "node_position", "node_span", "signature_mask"):
        assert back[name].equal(graph[name])


def test_parallel_edges_keep_their_labels():
    graph = from_networkx(nx.MultiDiGraph([("see", "I", {"label": "subject"}), ("see", "I", {"label": "object"})]))
    back = from_networkx(to_networkx(graph))
    assert (back.node_token, back.edge_token, back.references) == (["see", "I"], ["subject", "object"], [])


def test_undirected_edges_go_both_ways_and_none_is_an_empty_index():
    assert from_networkx(nx.path_graph(2)).edge_index.tolist() == [[1, 0], [0, 1]]
    assert from_networkx(nx.empty_graph(1)).edge_index.shape == (2, 0)


def test_a_graph_without_edges_batches_with_a_labelled_one():
    graphs = [from_networkx(nx.empty_graph(1)), from_networkx(nx.DiGraph([(0, 1, {"label": "r"})]))]
    assert Batch.from_data_list(graphs).edge_token == [[], ["r"]]

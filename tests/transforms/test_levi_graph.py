from graphsum.io import from_amr
from graphsum.transforms import LeviGraph


def test_edges_become_nodes():
    graph = from_amr("(a / ant :x (b / bee :y a))")
    levi = LeviGraph()(graph)
    assert (levi.num_nodes, levi.node_token) == (4, ["ant", "bee", ":y", ":x"])
    edges = set(zip(*levi.edge_index.tolist(), levi.edge_token, strict=True))
    assert edges == {(1, 2, "source"), (2, 0, "target"), (0, 3, "source"), (3, 1, "target")}
    assert levi.node_position.tolist() == [0, 1, 1, 0]
    assert (graph.node_token, graph.edge_token) == (["ant", "bee"], [":y", ":x"])

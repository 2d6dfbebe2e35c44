from hypothesis import given
from hypothesis import strategies as st

from graphsum.io import from_amr, from_triples
from graphsum.transforms import LeviGraph


def test_edges_become_nodes():
    graph = from_amr("(a / ant :x (b / bee :y a))")
    levi = LeviGraph()(graph)
    assert (levi.num_nodes, levi.node_token) == (4, ["ant", "bee", ":y", ":x"])
    edges = set(zip(*levi.edge_index.tolist(), levi.edge_token, strict=True))
    assert edges == {(1, 2, "source"), (2, 0, "target"), (0, 3, "source"), (3, 1, "target")}
    assert levi.node_position.tolist() == [0, 1, 1, 0]
    assert (graph.node_token, graph.edge_token) == (["ant", "bee"], [":y", ":x"])


@given(st.lists(st.tuples(*map(st.sampled_from, ("abcd", "xyz", "abcd"))), min_size=1))
def test_any_graph_can_be_read_back(triples):
    levi = LeviGraph()(from_triples(triples))
    edges, token = list(zip(*levi.edge_index.tolist(), levi.edge_token, strict=True)), levi.node_token
    into = {middle: source for source, middle, label in edges if label == "source"}
    found = [
        (token[into[middle]], token[middle], token[target]) for middle, target, label in edges if label == "target"
    ]
    assert sorted(found) == sorted(set(triples))

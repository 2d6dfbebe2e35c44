from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.formats.records import labelled_graph
from graphsum.io import from_code, from_triples
from graphsum.transforms.conversion import to_graph
from graphsum.viz.graphs import draw_graph, outline


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.sampled_from("ab")), max_size=12))
def test_an_outline_holds_every_node_and_every_edge_once(edges):
    rows = outline(labelled_graph(list("uvwxyz"), edges, [0] * 6))
    assert sorted(row.node for row in rows if row.is_first) == list(range(6))
    drawn = [(rows[row.above].node, row.node, row.role) for row in rows if row.above is not None]
    assert Counter((b, a, role[1:]) if role[0] == "←" else (a, b, role) for a, b, role in drawn) == Counter(edges)


def test_a_syntax_tree_keeps_its_order():
    graph = from_code("def f(a, b):\n    return a + g(b)", "python")
    assert [(row.node, row.depth) for row in outline(to_graph(graph))] == list(enumerate(graph.node_position.tolist()))


def test_labels_stay_text(tmp_path):
    draw_graph(to_graph(from_triples([(r"$\x$ <b>", "$1 & $2", "a\x1b\n")])), tmp_path / "a.svg")
    texts = {each.text for each in ElementTree.parse(tmp_path / "a.svg").iter("{http://www.w3.org/2000/svg}text")}
    assert texts == {r"$\x$ <b>", "$1 & $2", r"a\x1b\n"}


def test_a_graph_that_no_picture_holds_is_refused(tmp_path):
    with pytest.raises(InputError, match="a picture holds 1,000"):
        draw_graph(to_graph(from_code("a\n" * 600, "python")), tmp_path / "a.png")


def test_each_relation_gets_a_column_with_an_arrow_for_each_edge(tmp_path, monkeypatch):
    figures = []
    monkeypatch.setattr("graphsum.viz.graphs.save_picture", lambda figure, path: figures.append(figure))
    graph = to_graph(from_code("a = 1\nb = a", "python"))
    draw_graph(graph, tmp_path / "a.svg", ["data-flow", "control-flow"])
    texts = figures[0].axes[0].texts
    arrows = [(text.xyann[1], text.xy[1]) for text in texts if hasattr(text, "xy")]
    assert arrows == [(3, 10), (10, 8), (1, 6)]
    assert {"data-flow", "control-flow"} <= {text.get_text() for text in texts}

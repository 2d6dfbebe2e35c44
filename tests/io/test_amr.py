import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphsum import InputError
from graphsum.io import from_amr, read_amr

WANT = "(w / want-01 :ARG0 (c / cat) :ARG1 (e / eat-01 :ARG0 c))"


def triples(graph):
    ends = ([graph.node_token[node] for node in nodes] for nodes in graph.edge_index.tolist())
    return {(source, role, target) for source, target, role in zip(*ends, graph.edge_token, strict=True)}


@pytest.mark.parametrize(
    ("text", "nodes", "edges"),
    [
        ("(l / like-01 :ARG0 (p / i) :ARG1 (i / ice))", 3, {("like-01", ":ARG0", "i"), ("like-01", ":ARG1", "ice")}),
        (WANT, 3, {("want-01", ":ARG0", "cat"), ("want-01", ":ARG1", "eat-01"), ("eat-01", ":ARG0", "cat")}),
        ("(r / run-02 :ARG0 (h / horse) :ARG0 h)", 2, {("run-02", ":ARG0", "horse")}),
        ('(u / url-entity :value "a.org/~me")', 2, {("url-entity", ":value", "a.org/~me")}),
        ('(c / cat~e.3 :op1~e.4 "a :b ) #c \\"d\\""~e.5,6)', 2, {("cat", ":op1", 'a :b ) #c "d"')}),
        ("(t / team :consist-of (p / person))", 2, {("team", ":consist-of", "person")}),
        ("(p / person :consist-of-of (t / team))", 2, {("team", ":consist-of", "person")}),
        ("(c / cat :ARG0-of (e / eat-01))", 2, {("eat-01", ":ARG0", "cat")}),
        (
            '(a / and :op1 b :op2 (b / bee) :op3 "b")',
            3,
            {("and", f":op{n}", "b" if n == 3 else "bee") for n in (1, 2, 3)},
        ),
        (
            "(a / a :polarity - :mod (b / b :polarity -))",
            4,
            {("a", ":polarity", "-"), ("b", ":polarity", "-"), ("a", ":mod", "b")},
        ),
        ("(r / rain-01) # a remark", 1, set()),
    ],
)
def test_nodes_and_edges(text, nodes, edges):
    graph = from_amr(text)
    assert (graph.num_nodes, graph.edge_index.shape, triples(graph)) == (nodes, (2, len(edges)), edges)


def test_position_is_the_undirected_distance_from_the_top():
    graph = from_amr("(a / a :x (b / b :y-of (c / c :z (d / d :quant 3))) :w d)")
    assert dict(zip(graph.node_token, graph.node_position.tolist(), strict=True)) == dict(
        a=0, b=1, c=2, d=1, **{"3": 2}
    )


@pytest.mark.parametrize(
    ("comments", "references"),
    [
        ("# ::snt Use boost::any here", ["Use boost::any here"]),
        ("# ::id 1 ::date x\n# ::snt Call ::free now\n\n# ::save-date y", ["Call ::free now"]),
        ("# ::id 1 ::snt Short one ::date x", ["Short one"]),
        ("# ::snt-lang en\n# ::snt", []),
    ],
)
def test_the_reference_is_the_whole_sentence(comments, references):
    assert from_amr(f"{comments}\n{WANT}").references == references


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ("(a / and :op1 (d / dog) :op2 (d / duck))", ":3: the variable 'd' is declared twice"),
        ('(n / name :op1 ")', ":3: a string is not closed"),
        (")", r":3: '\)' stands outside"),
        ("(a / b :x (c / d)", ":3: .*never closed"),
        ("(a / b :x (c / d)\n# ::snt Next", ":4: the graph before this line is not closed"),
        ("# ::snt Lost\n\n# ::snt Next", ":5: .*no graph"),
        ("(a / b\n c d)", ":4: not valid PENMAN"),
        ("(a / b :x)", ":3: nothing follows ':x'"),
        ("(a :x b)", ":3: the variable 'a' has no concept"),
        ("(d / date-entity :time 16:30)", ":3: nothing follows ':30'"),
        ("(a/ )", ":3: nothing follows '/'"),
        ("()", ":3: a node is empty"),
        ("".join(f"(v{n} / c :x " for n in range(5000)) + "1" + ")" * 5000, ":3: .*nested too deeply"),
    ],
    ids=lambda text: text[:20],
)
def test_bad_input_names_its_line_and_never_shortens_the_file(bad, message, tmp_path):
    (tmp_path / "a.txt").write_text(f"{WANT}\n\n{bad}\n\n{WANT}\n")
    with pytest.raises(InputError, match=f"a.txt{message}"):
        list(read_amr(tmp_path / "a.txt"))


def test_a_byte_order_mark_a_header_and_crlf(tmp_path):
    text = f"\ufeff# AMR release; (3 graphs\n\n# ::snt One\n{WANT}\n# ::snt Twö\n(a / b\n  :x 1)\n\n\n{WANT}"
    (tmp_path / "a.txt").write_bytes(text.replace("\n", "\r\n").encode())
    graphs = list(read_amr(tmp_path / "a.txt"))
    assert [(graph.num_nodes, graph.references) for graph in graphs] == [(3, ["One"]), (2, ["Twö"]), (3, [])]


@given(st.integers(0, len(WANT)), st.text('()/:"#~ a\n\\', max_size=3), st.integers(0, 3))
def test_any_damage_gives_a_graph_or_an_input_error(place, inserted, removed):
    try:
        graph = from_amr(WANT[:place] + inserted + WANT[place + removed :])
    except InputError:
        return
    assert graph.validate() and len(graph.node_token) == len(graph.node_position) == graph.num_nodes

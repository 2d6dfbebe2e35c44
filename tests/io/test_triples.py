import pytest

from graphsum import InputError
from graphsum.io import from_triples, read_webnlg

ENTRY = """<entry eid="Id1">
<originaltripleset><otriple>x | y | z</otriple></originaltripleset>
<modifiedtripleset><mtriple>Alan_Bean | born in | "A|B &amp; C"</mtriple></modifiedtripleset>
<lex>One.</lex><lex> Twö. </lex></entry>"""


def test_one_graph_with_one_node_for_each_entity():
    graph = from_triples([("a", "p", "b"), ("c", "q", 1533), ["b", "p", "a"], ("a", "p", "b")])
    assert (graph.node_token, graph.edge_token, graph.references) == (["a", "b", "c", "1533"], ["p", "q", "p"], [])
    assert graph.edge_index.tolist() == [[0, 2, 1], [1, 3, 0]]


@pytest.mark.parametrize("triples", [[], [("a", "b")], ["abc"], [("a", None, "c")], [3]])
def test_what_is_no_triple_is_refused(triples):
    with pytest.raises(InputError, match="triple"):
        from_triples(triples)


def test_webnlg(tmp_path):
    path = tmp_path / "a.xml"
    path.write_text(f"\ufeff<benchmark>{ENTRY * 2}</benchmark>", "utf-8")
    assert [(graph.node_token, graph.edge_token, graph.references) for graph in read_webnlg(path)] == [
        (["Alan_Bean", '"A|B & C"'], ["born in"], ["One.", "Twö."])
    ] * 2
    for text, message in [
        (f"<b>{ENTRY}{ENTRY.replace('born in | ', '')}</b>", r"a.xml \(entry 2\): a triple"),
        (f"<b>{ENTRY}", "a.xml:4: not valid XML"),
        ("<html/>", "no <entry>"),
    ]:
        path.write_text(text, "utf-8")
        with pytest.raises(InputError, match=message):
            list(read_webnlg(path))

import pytest

from graphsum import InputError
from graphsum.datasets import GraphDataset
from graphsum.datasets.config import DataConfig
from graphsum.formats.reading import read_records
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


def webnlg_file(path, *entries):
    triple = "<modifiedtripleset><mtriple>Bergen&#160;| <i>country</i> | Norway</mtriple></modifiedtripleset>"
    path.write_text(f"<benchmark>{''.join(f'<entry>{triple}{texts}</entry>' for texts in entries)}</benchmark>")
    return path


@pytest.mark.parametrize(
    "lex",
    [
        "Bergen is <b>in</b> Norway.",
        "<b>Bergen <i>is</i></b> in<br/>Norway<!-- checked -->.",
        "<![CDATA[Bergen is]]> in Norway.",
        "<sortedtripleset><striple>a | b | c</striple></sortedtripleset><text>Bergen is <b>in</b> Norway.</text>"
        "<template>AGENT-1 is in PATIENT-1.</template>",
        "Bergen is in Norway.<template>AGENT-1 is in PATIENT-1.</template>",
    ],
)
def test_a_text_is_whole_and_without_annotations(lex, tmp_path):
    (graph,) = read_webnlg(webnlg_file(tmp_path / "a.xml", f"<lex>{lex}</lex>"))
    assert (graph.references, graph.edge_token) == (["Bergen is in Norway."], ["country"])


@pytest.mark.parametrize("english", ['lang="en"', 'lang=""', "", 'xml:lang="en-GB"'])
@pytest.mark.parametrize("other", ["ru", "cy", "cs"])
def test_a_setting_chooses_the_language(english, other, tmp_path):
    path = webnlg_file(tmp_path / "a.xml", f'<lex {english}>E</lex><lex lang="{other}">O</lex>', "<lex>F</lex>")
    setting = DataConfig(train=path, valid=path, language=other).language
    assert [graph.references for graph in read_webnlg(path, "en")] == [["E"], ["F"]]
    assert [graph.references for graph in read_webnlg(path, setting)] == [["O"], []]
    with pytest.raises(InputError, match=f"a.xml: has texts in (?=.*en)(?=.*{other}).*data.language"):
        read_webnlg(path)
    with pytest.raises(InputError, match="no texts in the language 'de'"):
        read_webnlg(path, "de")


def test_languages_are_judged_over_the_whole_data_set(tmp_path):
    files = [webnlg_file(tmp_path / f"{code}.xml", f'<lex lang="{code}">{code}</lex>') for code in ("en", "ru")]
    assert [graph.references for graph in read_webnlg(files[1])] == [["ru"]]
    assert [record.references for _, record in read_records(tmp_path, "ru")] == [(), ("ru",)]
    assert len(list(read_records(tmp_path, needs_references=False))) == 2
    for data in (tmp_path, files):
        with pytest.raises(InputError, match="has texts in en and ru"):
            GraphDataset(data)


@pytest.mark.parametrize(("code", "counts"), [("ru", [236, 236]), ("cy", [245, 100])])
def test_published_files_with_two_languages(shared, code, counts):
    path = shared("graph-layouts") / f"{code}-dev-100.xml"
    assert [sum(len(graph.references) for graph in read_webnlg(path, name)) for name in ("en", code)] == counts

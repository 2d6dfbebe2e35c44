import json

import pytest

from graphsum import InputError
from graphsum.formats.reading import read_records
from graphsum.io import from_record

TRIPLES = [["Aromi", "food", "Thai, hot"], ["Aromi", "price range", "£20|25"]]
BARRED = [" | ".join(triple) for triple in TRIPLES]
MEANING = "food[Thai, hot], name[Aromi],price range[£20|25]"
TEXTS = ["Thai.", "Aromi is hot."]


def triples_of(graph):
    edges = zip(graph.edge_index.T.tolist(), graph.edge_token, strict=True)
    return [[graph.node_token[source], label, graph.node_token[target]] for (source, target), label in edges]


@pytest.fixture
def read(tmp_path):
    def graphs(content):
        (tmp_path / "a.json").write_text(json.dumps(content, indent=1))
        return [record.graph() for _, record in read_records(tmp_path / "a.json")]

    return graphs


@pytest.mark.parametrize(
    "content",
    [
        [{"tripleset": TRIPLES, "annotations": [{"source": "a", "text": text} for text in [*TEXTS, None]]}],
        {"tripleset": TRIPLES, "annotations": {"source": ["a", "b"], "text": TEXTS}},
        {"tripleset": TRIPLES, "target": TEXTS[0], "references": TEXTS, "target_sources": ["a", "b", "c"]},
        {"values": [{"input": BARRED, "target": TEXTS}]},
        {"web_nlg_en_test": [{}, {"input": BARRED, "target": TEXTS, "references": []}]},
        {"meaning_representation": MEANING, "target": TEXTS[0], "references": TEXTS},
        [{"meaning_representation": MEANING, "human_reference": text} for text in TEXTS],
        [{"mr": MEANING, "ref": text, "fixed": number} for number, text in enumerate(TEXTS)],
        {"tripleset": TRIPLES, "text": TEXTS},
    ],
)
def test_every_layout_gives_the_same_graph(read, content):
    (graph,) = read(content)
    assert (triples_of(graph), graph.references, graph.fields) == (TRIPLES, TEXTS, {})


def test_one_record_keeps_its_id_and_its_own_fields():
    graph = from_record({"gem_id": "web-7", "input": BARRED, "target": "Thai.", "references": [], "category": "Food"})
    assert (graph.name, graph.references, graph.category) == ("web-7", ["Thai."], "Food")


def test_only_e2es_rows_with_texts_are_joined(read):
    first, second = {"mr": "name[A], a[b]"}, {"mr": "name[B], a[b]"}
    gem = {"gem_id": "1", "meaning_representation": first["mr"], "target": "4"}
    graphs = read([first | {"ref": "1"}, second | {"ref": "2"}, first, first, gem, gem, first | {"ref": "3"}])
    assert [graph.references for graph in graphs] == [["1", "3"], ["2"], [], [], ["4"], ["4"]]


@pytest.mark.parametrize(
    ("meaning", "nodes"),
    [("name[A]", ["A"]), ("area[river]", ["it", "river"]), ("name[A], name[B], a[x], a[y],", ["A", "B", "x", "y"])],
)
def test_meanings_of_the_cleaned_e2e_set(meaning, nodes):
    assert from_record({"mr": meaning}).node_token == nodes


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"tripleset": []}, "no triples"),
        ({"tripleset": [["a", "b"]]}, "a subject, a predicate and an object"),
        ({"input": "Translate this."}, "`input` must be a list of triples"),
        ({"tripleset": TRIPLES, "annotations": [{"sentence": "A."}]}, "`annotations` must be"),
        ({"tripleset": TRIPLES, "target": 3}, "`target` must be a string"),
        *(({"mr": mr}, "`mr` must be like") for mr in ("", 3, "name[A], food", "name[]", "inform(name[A], b[c])")),
    ],
)
def test_bad_records_are_named(read, fields, message):
    with pytest.raises(InputError, match=rf"a.json \(record 1\): .*{message}"):
        read([fields])


def test_the_new_names_change_no_other_record():
    graph = from_record({"code": "def f(): pass", "target": "x", "input": "y", "repository_name": "z"}, "python")
    assert (graph.references, graph.target, graph.input, graph.repository_name) == ([], "x", "y", "z")


@pytest.mark.parametrize(("name", "graphs", "texts"), [("dart-dev-200.json", 200, 200), ("e2e-dev-300.csv", 33, 300)])
def test_published_files(shared, name, graphs, texts):
    records = [record for _, record in read_records(shared("graph-layouts") / name)]
    assert (len(records), sum(len(record.references) for record in records)) == (graphs, texts)

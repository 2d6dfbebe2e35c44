import pytest

from graphsum import InputError
from graphsum.formats.reading import read_records
from graphsum.io import from_conllu, read_conllu


def sentence(*rows):
    return "".join(f"{id_}\t{form}\t_\t_\t_\t_\t{head}\tdep{id_}\t_\t_\n" for id_, form, head in rows)


PLAIN = sentence((1, "Cats", 2), (2, "sleep", 0))


def test_ranges_and_empty_nodes_are_not_nodes():
    rows = (1, "Go", 0), ("2-3", "zum", "_"), (2, "zu", 4), (3, "dem", 4), (4, "Zug", 1), (4.1, "gone", "_")
    graph = from_conllu("# text = Go zum Zug\n" + sentence(*rows))
    assert (graph.node_token, graph.references) == (["Go", "zu", "dem", "Zug"], ["Go zum Zug"])
    assert (graph.edge_index.tolist(), graph.edge_token) == ([[3, 3, 0], [1, 2, 3]], ["dep2", "dep3", "dep4"])
    assert graph.node_position.tolist() == [0, 1, 2, 3]


def test_two_roots_give_a_forest_and_forms_stay_as_written():
    graph = from_conllu(sentence((1, "_", 0), (2, "#", 0), (3, "New  York\u2028", 2)))
    assert (graph.node_token, graph.edge_index.tolist()) == (["_", "#", "New  York\u2028"], [[1], [2]])


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (sentence((1, "a", "_")), "head of word 1"),
        (sentence((1, "a", 0), (2, "b", 3)), "head of word 2"),
        (sentence((1, "a", -1)), "head of word 1"),
        (sentence((1, "a", 0), (2, "b", 3), (3, "c", 2)), "cycle"),
        (sentence((1, "a", 1)), "cycle"),
        (PLAIN + PLAIN, "expected word 3"),
        (PLAIN.replace("\t", " "), "10 columns"),
        ("", "no words"),
    ],
)
def test_a_bad_sentence_is_named(bad, message, tmp_path):
    (tmp_path / "a.conllu").write_text(f"{PLAIN}\n# sent_id = second\n{bad}\n{PLAIN}")
    with pytest.raises(InputError, match=rf"a.conllu:\d: sentence second: .*{message}"):
        list(read_conllu(tmp_path / "a.conllu"))


def test_windows_files_without_a_last_blank_line(tmp_path):
    (tmp_path / "a.conllu").write_bytes(f"\ufeff# header\n\n{PLAIN} \n\n{PLAIN.strip()}".replace("\n", "\r\n").encode())
    assert [graph.node_token for graph in read_conllu(tmp_path / "a.conllu")] == [["Cats", "sleep"]] * 2


def test_target_files_give_the_references_and_must_line_up(tmp_path):
    files = {"a.conllu": f"# text = Source\n{PLAIN}\n{PLAIN}", "one": "A\nB\n\n", "two": "\nC", "short": "A\n"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    records = read_records(tmp_path / "a.conllu", targets=[tmp_path / "one", tmp_path / "two"])
    assert [record.references for _, record in records] == [("A",), ("B", "C")]
    with pytest.raises(InputError, match=r"holds 2 graphs, but .*short has 1 lines"):
        list(read_records(tmp_path / "a.conllu", targets=[tmp_path / "short"]))


def test_four_lines(tmp_path):
    record = "nsubj ROOT\n2 0\n# sleep\nKat@@ zen schla@@ fen .\n"
    (tmp_path / "a.txt").write_text(record * 2)
    graphs = [found.graph() for _, found in read_records(tmp_path / "a.txt")]
    assert [(graph.node_token, graph.edge_token, graph.references) for graph in graphs] == [
        (["#", "sleep"], ["nsubj"], ["Katzen schlafen ."])
    ] * 2
    (tmp_path / "a.txt").write_text(record + record.replace("2 0", "0"))
    with pytest.raises(InputError, match=r"a\.txt:5: .*2 labels, 1 heads"):
        list(read_records(tmp_path / "a.txt"))


@pytest.mark.parametrize(
    "columns",
    [
        "ID LEMMA FORM UPOS XPOS FEATS DEPREL HEAD DEPS MISC",
        "ID FORM DEPREL HEAD",
        "FORM HEAD DEPREL",
        "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE",
    ],
)
def test_the_header_of_conllu_plus_decides(columns, tmp_path):
    words = [
        {"ID": "1", "FORM": "#", "LEMMA": "hash", "HEAD": "2", "DEPREL": "nsubj"},
        {"ID": "2", "FORM": "ran", "LEMMA": "run", "HEAD": "0", "DEPREL": "root"},
    ]
    rows = "".join("\t".join(word.get(name, "_") for name in columns.split()) + "\n" for word in words)
    (tmp_path / "a.txt").write_text(f"# global.columns = {columns}\n# text = A\n{rows}\n# note\n{rows}")
    found = [
        (record.content.node_token, record.content.edge_index.tolist(), record.content.edge_token)
        for _, record in read_records(tmp_path / "a.txt")
    ]
    assert found == [(["#", "ran"], [[1], [0]], ["nsubj"])] * 2


def test_a_header_without_heads_is_refused():
    with pytest.raises(InputError, match=r"line 1: global\.columns lacks HEAD and DEPREL"):
        from_conllu("# global.columns = ID FORM\n1\tGo\n")

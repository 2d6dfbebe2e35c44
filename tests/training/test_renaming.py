import random
import unicodedata
from types import SimpleNamespace

from graphsum.datasets import Preprocessing
from graphsum.formats.records import labelled_graph
from graphsum.io import from_triples
from graphsum.source.code_graphs import code_graph
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.training.renaming import nameless, renamed
from graphsum.transforms.conversion import to_graph, to_graphs

GRAPH = from_triples([("Alan Bean", "born", "1932"), ("Alan Bean", "from", "Texas")])
TEXT = "Alan Bean, a Texan, was born in 1932. Bean likes Beans."


def test_shared_names_change_alike_in_graph_and_text():
    vocabulary = Vocabulary.fit(to_graphs(GRAPH), VocabularyConfig(size=300), Preprocessing())
    results = [renamed(to_graph(GRAPH), TEXT, vocabulary, random.Random(seed)) for seed in range(20)]
    for graph, text in results:
        name, year, place = graph.node_token
        assert text == f"{name}, a Texan, was born in {year}. {name.split()[1]} likes Beans."
        assert (place, len(year)) == ("Texas", 4)
    assert len({text for _, text in results}) > 15
    assert GRAPH.node_token == ["Alan Bean", "1932", "Texas"]


def test_a_hidden_name_gives_the_tree_of_a_function_named_f():
    named, plain = (
        Preprocessing().apply(code_graph(f"def {name}(a): return a", "python", "raise")) for name in ("add_up", "f")
    )
    hidden = nameless(named, "Add up a.")
    assert (hidden.node_token, hidden.edge_index.tolist()) == (plain.node_token, plain.edge_index.tolist())
    assert "add" in named.node_token
    assert nameless(named, "add_up returns a.").node_token == named.node_token


def test_a_backbone_is_shown_the_characters_that_it_lacks(monkeypatch):
    monkeypatch.setattr("graphsum.training.renaming._SHARE", 1.0)
    monkeypatch.setattr("graphsum.training.renaming._RARE_SHARE", 1.0)
    graph = labelled_graph(["Warsaw"], [], [0])
    shown = set()
    for seed in range(300):
        changed, text = renamed(graph, "In Warsaw.", SimpleNamespace(rare_letters="Łź"), random.Random(seed))
        (name,) = changed.node_token
        assert text == f"In {name}."
        new = {*name} - {*"Warsaw"}
        assert new
        if new & {*"Łź"}:
            assert new in ({"Ł"}, {"ź"}, {"Ł", "ź"})
        shown |= {*name}
    assert shown >= {*"Łź<{}\\"}
    assert {unicodedata.name(character, "?").split()[0] for character in shown} >= {"CJK", "CYRILLIC", "ARABIC"}

import pytest

from graphsum.graph.entities import entities
from graphsum.io import from_amr, from_code, from_triples
from graphsum.metrics.entities import entity_recall
from graphsum.source.preprocessing import Preprocessing
from graphsum.training.config import ScoringConfig
from graphsum.training.tasks import TASKS
from graphsum.transforms.conversion import to_graph


@pytest.mark.parametrize("levi_graph", [False, True])
def test_entities_are_subjects_objects_and_names(levi_graph):
    triples = from_triples([("Alan_Bean", "born", "1932-03-15"), ("Alan_Bean", "birthPlace", "Wheeler")])
    amr = from_amr('(g / go-02 :ARG4 (c / city :name (n / name :op2 "York" :op1 "New")))')
    graphs = [triples, amr, from_code("f(x)", "python")]
    found = [entities(Preprocessing(levi_graph=levi_graph).apply(to_graph(graph))) for graph in graphs]
    assert found == [["Alan_Bean", "Wheeler"], ["New York"], []]


@pytest.mark.parametrize(
    ("entity", "text", "is_held"),
    [
        ("Wheeler,_Texas", "Born in Wheeler Texas.", True),
        ('"Turn Me On (album)"', "turn me on is good", True),
        ("2702.0", "It is 2,702m long.", True),
        ("2702.5", "It is 2702 long.", False),
        ("India", "He is Indian.", False),
        ("Łódź", "In ód.", False),
    ],
)
def test_an_entity_is_held_word_for_word(entity, text, is_held):
    assert entity_recall([(text, [entity])]).value == 100 * is_held


def test_the_score_is_over_all_entities_and_absent_without_any():
    rows = [{"text": "a b", "references": ["a"]} | own for own in ({"entities": list("abc")}, {"entities": ["d"]}, {})]
    scores = TASKS["text"].scores(rows, ["entity-recall", "bleu"], ScoringConfig())
    assert (scores["entity-recall"].value, scores["entity-recall"].weights) == (50.0, [3, 1, 0])
    assert list(TASKS["text"].scores(rows[2:], ["entity-recall", "bleu"], ScoringConfig())) == ["bleu"]

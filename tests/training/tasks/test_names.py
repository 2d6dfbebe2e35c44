import pytest

import graphsum
from graphsum.datasets import GraphDataset
from graphsum.examples.names import NamePredictionConfig
from graphsum.io import from_code
from graphsum.source.code_graphs import code_graph
from graphsum.training import load_config

BODIES = {"count": "return len({0})", "print": "for row in {0}: show(row)"}
NOUNS = "apples books cars dogs eggs files games hats keys lamps maps nets".split()


def function(name, verb, noun):
    return f"def {name}({noun}):\n    {BODIES[verb].format(noun)}\n"


@pytest.fixture(scope="module")
def run(tiny, tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    for noun in NOUNS:
        (folder / f"{noun}.py").write_text("".join(function(f"{verb}_{noun}", verb, noun) for verb in BODIES))
    decoder = {"layers": 1, "heads": 2, "feed_forward": 32}
    config = tiny("name-prediction", 60, model={"decoder": decoder}, vocabulary={"size": 400})
    return graphsum.train(config, train=folder, valid=folder / "maps.py", test=folder, output=folder / ".run")


def test_names_come_from_the_body(run, tmp_path, command):
    graphs = [from_code(function(name, "count", "cars"), "python") for name in ("print_dogs", "g")]
    first, second = graphsum.load(run).predict(graphs, details=True)
    assert first == second
    assert first["prediction"] == "count cars"
    (tmp_path / "a.py").write_text("import os\n\n" + function("doIt", "print", "keys"))
    assert command("predict", tmp_path / "a.py", "--model", run) == [f"{tmp_path / 'a.py'}:3: doIt: print keys"]


def test_it_is_scored_by_subtokens(run):
    assert graphsum.evaluate(run)["scores"]["subtoken-f1"] > 90
    assert graphsum.compare(run).metrics[0] == "subtoken-f1"


def test_only_names_of_the_authors_choice_are_learned(tmp_path):
    (tmp_path / "a.py").write_text("class A:\n  def __init__(s): pass\n  def toHTML2(s):\n    def inner(): pass\n")
    (tmp_path / "b.cpp").write_text("B::B() {}\nB::~B() {}\nbool B::operator==(B b) {}\nint B::operator_count() {}\n")
    (tmp_path / "c.java").write_text("class C { C() {} }")
    references = [graph.references for graph in GraphDataset(tmp_path, task=NamePredictionConfig()).graphs()]
    assert references == [[], ["to html 2"], [], [], [], ["operator count"], []]


def test_the_config_adds_what_the_task_and_the_encoder_need():
    overrides = {"preprocessing.hide": "strings", "model.encoder.extra_relations": [{"name": "next-token", "heads": 4}]}
    preprocessing = load_config("name-prediction", overrides).preprocessing
    assert (preprocessing.hide, preprocessing.relations) == (("function-name", "strings"), ("next-token",))


def test_the_mark_of_a_raw_identifier_is_no_word():
    (example,) = NamePredictionConfig().examples(code_graph("fn r#type() {}", "rust", "raise"))
    assert example.references == ["type"]

import json
import random

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import graphsum
from graphsum import InputError
from graphsum.datasets import GraphDataset, Preprocessing
from graphsum.examples.misuse import CORRECT, VariableMisuseConfig
from graphsum.graph.encoding import to_bytes
from graphsum.io import from_code, from_triples
from graphsum.source.code_graphs import code_graph
from graphsum.training import load_config
from graphsum.training.examples import Examples
from graphsum.training.run_folder import read_rows
from graphsum.training.tasks import TASKS

TASK = VariableMisuseConfig(swaps=50)
# Each has the parameters `a` and `maxSize` and the variable `é`, and reads each of them once.
SAMPLES = {
    "python": "def f(a, maxSize):\n    é = a.a + g\n    return g(é, a=maxSize)",
    "java": "int f(A a, int maxSize) { int é = a.a + g; return g(é, maxSize); }",
    "javascript": "function f(a, maxSize) { let é = a.a + g; return g(é, {a: maxSize}); }",
    "typescript": "function f(a: A, maxSize: number) { let é = a.a + g; return g(é, maxSize); }",
    "go": "func f(a A, maxSize int) int { é := a.a + g; return g(é, maxSize) }",
    "ruby": "def f(a, maxSize)\n  é = a.a + G\n  g(é, a: maxSize)\nend",
    "php": "function f($a, $maxSize) { $é = $a->a + G; return g($é, $maxSize); }",
    "rust": "fn f(a: A, maxSize: i32) -> i32 { let é = a.a + G; g(é, maxSize) }",
    "c": "int f(A a, int maxSize) { int é = a.a + g; return g(é, maxSize); }",
    "cpp": "int f(A a, int maxSize) { int é = a.a + g; return g(é, maxSize); }",
    "csharp": "int F(A a, int maxSize) { int é = a.a + g; return G(é, maxSize); }",
}
RELATIONS = ["same-name", "data-flow", "control-flow"]


def examples(code, language="python"):
    return TASK.examples(code_graph(code, language, "raise"))


def swapped(code, target):
    start = target["span"][0]
    content = code.encode()
    assert content[start:].startswith(target["repair"].encode())
    return (content[:start] + target["variable"].encode() + content[start + len(target["repair"].encode()) :]).decode()


@pytest.mark.parametrize("language", SAMPLES)
def test_a_wrong_version_is_what_its_code_would_give(language):
    correct, *wrong = examples(SAMPLES[language], language)
    assert TASK.target(correct) == CORRECT
    assert len(wrong) in (5, 6)  # é may be out of scope in its own value
    preprocessing = Preprocessing(relations=RELATIONS, max_nodes=None)
    for example in wrong:
        parsed, *_ = examples(swapped(SAMPLES[language], TASK.target(example)), language)
        parsed.fields["graph_target"] = example.fields["graph_target"]
        assert to_bytes(preprocessing.apply(example)) == to_bytes(preprocessing.apply(parsed))


def test_a_callers_relations_do_not_give_the_swap_away():
    graph = Preprocessing(relations=RELATIONS, split_subtokens=False).apply(code_graph(SAMPLES["c"], "c", "raise"))
    apply = Preprocessing(relations=RELATIONS).apply
    for given, plain in zip(TASK.examples(graph), examples(SAMPLES["c"], "c"), strict=True):
        assert np.array_equal(*(apply(each).fields["same_name_index"].value for each in (given, plain)))


def test_only_a_variable_in_scope_is_put_in():
    _, *wrong = examples("void f(int a) { { int b = 0; g(b); } g(a); int c; }", "java")
    assert [(target["repair"], target["variable"]) for target in map(TASK.target, wrong)] == [("b", "a")]
    assert list(map(TASK.target, examples("def f(a): return a + b"))) == [None]


def test_other_graphs_are_refused(run):
    with pytest.raises(InputError, match="reads source code"):
        graphsum.load(run).predict(from_triples([("a", "in", "b")]))


def function(number):
    """It checks its parameter and returns its variable. With names hidden, only relations tell which is which."""
    names = random.Random(number).sample(["a", "row_count", "b", "maxItemSize", "c", "d"], 2)
    return "def run({0}):\n    {1} = {2}\n    assert {0}\n    return {1}\n".format(*names, number)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    for number in range(20):
        (folder / f"{number}.py").write_text(f"{function(number)}\ndef none(a):\n    return {number}\n")
    (folder / "latin.java").write_bytes(b"// \xe9")
    return folder


@pytest.fixture(scope="module")
def config(tiny, folder):
    encoder = {"layers": 3, "feed_forward": 32, "ancestor_heads": 1, "sibling_heads": 1}
    return tiny(
        "variable-misuse",
        20,
        data={"corpus": str(folder), "valid_fraction": 0.2, "test_fraction": 0.2, "remove_repeats": True},
        preprocessing={"hide": "local-names"},
        model={"encoder": encoder | {"extra_relations": [{"name": "same-name", "heads": 2}]}},
        training={"batch_nodes": 200, "validate_every": 10},
    )


@pytest.fixture(scope="module")
def run(config, tmp_path_factory):
    return graphsum.train(config, output=tmp_path_factory.mktemp("runs") / "ast-trans")


def test_it_is_learned_from_relations_alone(run, folder):
    result = graphsum.evaluate(run, folder)
    assert result["scores"] == dict.fromkeys(["location", "repair", "detection", "accuracy"], 100)
    assert result["examples"] == 40
    assert result["problems"] == {"without a variable that can be swapped (skipped)": 20, "unreadable (skipped)": 1}


def test_runs_of_any_seed_share_a_test_set_of_which_half_is_correct(config, run, tmp_path):
    changes = {"seed": 1, "task.swaps": 1, "preprocessing.all_tokens": True, "model.encoder.extra_relations": []}
    other = graphsum.train(config, output=tmp_path / "tree", overrides=changes | {"training.max_epochs": 1})
    for each in (run, other):
        graphsum.evaluate(each)
    rows = [row for row in read_rows(run / "evaluation/test/outputs.jsonl") if row["target"]]
    assert [row["target"] == CORRECT for row in rows] == [True, False] * (len(rows) // 2) != []
    assert [sorted(row["scores"]) for row in rows[:2]] == [["accuracy", "detection"], sorted(TASK.metrics)]
    systems = graphsum.compare([run, other]).systems
    assert [system.name for system in systems] == ["ast-trans", "tree", "a random read"]
    assert systems[-1].scores["detection"] == [50]


def test_the_epochs_take_the_swaps_in_turn(config, run, folder):
    config = load_config(config)
    dataset = GraphDataset(folder / "0.py", task=config.task, workers=1)
    training = Examples(dataset, TASKS["variable-misuse"](config, graphsum.load(run).vocabulary), is_training=True)
    epochs = [sorted(np.concatenate(training.batches(8, epoch=epoch))) for epoch in range(3)]
    assert epochs == [[0, 1], [0, 2], [0, 1]]


def test_it_resumes_exactly(config, run, tmp_path):
    graphsum.train(config, output=tmp_path, overrides={"training.max_epochs": 10})
    graphsum.train(config, output=tmp_path)
    resumed, whole = (load_file(each / "last.safetensors") for each in (tmp_path, run))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


WRONG = "def run(my_file):\n    text = 1\n    assert text\n    return text\n"


def test_a_prediction_names_the_line_and_the_variable(run, tmp_path, command):
    file = tmp_path / "a.py"
    file.write_bytes(f"\ufeff# é\n{function(1)}{WRONG}def empty(): pass".replace("\n", "\r\n").encode())
    correct, wrong, empty = command("predict", file, "--model", run)
    assert (correct, empty) == (f"{file}:2: run: no misuse", f"{file}:10: empty: no misuse")
    assert wrong.startswith(f"{file}:8: run: text on line 8 should be my_file (")
    found = json.loads(command("predict", tmp_path, "--model", run, "--json")[1])["prediction"]
    assert file.read_bytes()[found["span"][0] - 7 : found["span"][1]] == b"assert text"


def test_a_prediction_names_the_node_as_it_was_given(run):
    graphs = [from_code(code, "python") for code in (WRONG, function(3), "pass")]
    found, *others = graphsum.load([run, run]).predict(graphs)
    assert others == [None, None]
    assert (found["variable"], found["repair"]) == ("text", "my_file")
    assert graphs[0].node_span[found["node"]].tolist() == found["span"] == [42, 46]
    assert graphsum.load(run).predict(graphs[2]) == [None]


@pytest.mark.parametrize("max_nodes", [3, 9])
def test_a_misuse_that_is_cut_counts_as_wrong(max_nodes, tiny, tmp_path):
    graphs = [from_code(function(number), "python") for number in range(4)]
    config = tiny("variable-misuse", 1, preprocessing={"max_nodes": max_nodes, "hide": "local-names"})
    run = graphsum.train(config, train=graphs, valid=graphs, output=tmp_path)
    assert graphsum.evaluate(run, graphs)["scores"]["location"] == 0


def test_no_example_holds_the_code_from_before_its_swap():
    assert {"source_code" in example.fields for example in examples(SAMPLES["python"])} == {False}

import json
import shutil

import pytest
import torch
from safetensors.torch import load_file
from torch_geometric.data import Batch, Data

import graphsum
from graphsum import InputError
from graphsum.datasets import GraphDataset
from graphsum.experiments.sweep import data_overrides
from graphsum.io import from_code, from_triples
from graphsum.training import load_config
from graphsum.training.examples import Examples
from graphsum.training.run_folder import read_rows
from graphsum.training.tasks.classification import UNSEEN_CLASS

PROGRAMS = {
    "loop": "int main() {{ for (int i = 0; i < {0}; i++) total += i; }}",
    "branch": "int main() {{ if (total > {0}) return 1; else return 0; }}",
    "7": 'int main() {{ printf("%d", {0}); }}',
}
GCN = {"encoder": {"name": "gcn", "edges": "graph", "layers": 1, "feed_forward": 32}}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """20 programs for each label, and a copy of one in another layout, a README and a file in another encoding."""
    folder = tmp_path_factory.mktemp("programs")
    for label, program in PROGRAMS.items():
        (folder / label).mkdir()
        for number in range(20):
            (folder / label / f"{number}.c").write_text(program.format(number))
    (folder / "loop/copy.c").write_text("// again\n" + PROGRAMS["loop"].format(0).replace(" ", "  "))
    (folder / "loop/other.c").write_bytes(b"// \xe9\nint main() {}")
    (folder / "README.md").write_text("Three kinds of programs.")
    return folder


@pytest.fixture(scope="module")
def config(tiny, folder):
    data = {"corpus": str(folder), "remove_repeats": True, "valid_fraction": 0.2, "test_fraction": 0.2}
    return tiny("classification", 4, data=data, training={"batch_nodes": 200, "validate_every": 2})


@pytest.fixture(scope="module")
def run(config, tmp_path_factory):
    return graphsum.train(config, output=tmp_path_factory.mktemp("runs") / "ast-trans")


def labelled(kind, number, **fields):
    return from_code(PROGRAMS[kind].format(number), "c").update(fields)


def test_a_folder_of_labels_is_split_without_repeats(run):
    assert [len(rows) for _, rows in sorted(load_file(run / "split.safetensors").items())] == [12, 37, 12]
    scores = graphsum.evaluate(run)
    assert (scores["repeats"], scores["scores"]) == (0, {"accuracy": 100, "balanced-accuracy": pytest.approx(100)})
    for row in read_rows(run / "evaluation/test/outputs.jsonl"):
        if row["target"] is not None:
            assert row["origin"].split("/")[-2] == row["target"] == row["prediction"]
            assert (row["nodes"] > 10, row["scores"]["accuracy"]) == (True, 100)


def test_what_is_not_read_is_counted(run, folder):
    assert graphsum.evaluate(run, folder)["problems"] == {
        "unreadable (skipped)": 1,
        "repeats (left out)": 1,
        "files in other languages or formats (left out)": 1,
    }


def test_a_file_that_moves_to_another_label_is_read_again(folder, tmp_path):
    moved = shutil.copytree(folder, tmp_path / "programs")
    before = GraphDataset(moved, workers=1)
    (moved / "7").rename(moved / "8")
    after = GraphDataset(moved, workers=1)
    assert (before[0].label, after[0].label) == ("7", "8")
    assert before.content_key != after.content_key


def test_it_resumes_exactly_and_without_a_pass_over_the_examples(config, run, tmp_path, monkeypatch, caplog):
    graphsum.train(config, output=tmp_path, overrides={"training.max_epochs": 2})
    warnings = caplog.messages
    caplog.clear()
    monkeypatch.delattr(Examples, "check")
    graphsum.train(config, output=tmp_path)
    assert caplog.messages == warnings != []
    resumed, whole = (load_file(each / "last.safetensors") for each in (tmp_path, run))
    torch.testing.assert_close(resumed, whole, rtol=0, atol=0)


def test_another_seed_starts_without_a_pass_over_the_examples(config, run, tmp_path, monkeypatch):
    monkeypatch.delattr(GraphDataset, "graphs")
    graphsum.train(config, output=tmp_path, overrides={"seed": 1, "training.max_steps": 1})
    for name in ("best/tokenizer.json", "data-problems.jsonl"):
        assert (tmp_path / name).read_text() == (run / name).read_text()


def test_predictions_come_in_order(run, folder, tmp_path, command):
    labels = ["7", "loop", "branch", "loop"]
    assert graphsum.load(run).predict([labelled(label, 99) for label in labels]) == labels
    assert graphsum.load([run, run]).predict(labelled("loop", 99, label="7")) == ["loop"]
    file = tmp_path / "a.jsonl"
    file.write_text("".join(json.dumps({"code": PROGRAMS[label].format(5)}) + "\n" for label in labels))
    assert command("predict", file, "--model", run, "--language", "c") == labels
    (line,) = command("predict", folder / "7/3.c", "--model", run, "--json")
    assert json.loads(line) == {
        "origin": str(folder / "7/3.c"),
        "prediction": "7",
        "probability": pytest.approx(1, abs=0.4),
    }
    assert command("predict", folder / "loop", "--model", run, status=3)[0] == f"{folder / 'loop/0.c'}: loop"


def test_nothing_is_cut_unless_the_config_says_so(run, config):
    long = from_code("int main() {" + "x++;" * 200 + "}", "c")
    assert graphsum.load(run).preprocess(long).num_nodes == long.num_nodes > 600
    assert load_config(config, {"preprocessing.max_nodes": 50}).preprocessing.max_nodes == 50


def test_runs_are_compared(config, run, tmp_path):
    other = graphsum.train(config, output=tmp_path / "untrained", overrides={"optimizer.learning_rate": 1e-9})
    for each in (run, other):
        graphsum.evaluate(each)
    systems = {system.name: system for system in graphsum.compare([run, other]).systems}
    assert list(systems) == ["ast-trans", "untrained", "most frequent label", "nearest training example"]
    assert systems["nearest training example"].scores["accuracy"][0] > 70
    assert systems["most frequent label"].p_value < 0.05


def test_a_sweep_takes_a_folder_of_labels_or_of_splits(folder, tmp_path):
    assert data_overrides("classification", folder) == [f"data.corpus={folder}", "data.split_by=null"]
    for split in ("train", "valid"):
        (tmp_path / split).mkdir()
    expected = [f"data.train={tmp_path}/train", f"data.valid={tmp_path}/valid", "data.test=null"]
    assert data_overrides("classification", tmp_path) == expected


def test_the_wrong_command_is_named(run, toy_run, folder, command):
    file = folder / "7/3.c"
    for verb in ("generate", "summarize"):
        with pytest.raises(InputError, match="is for classification and writes no text: use `graphsum predict`"):
            command(verb, file, "--model", run)
    with pytest.raises(InputError, match="writes text: use `graphsum generate`"):
        command("predict", file, "--model", toy_run)
    with pytest.raises(InputError, match="holds a model for text"):
        graphsum.load([run, toy_run])
    with pytest.raises(InputError, match="choose from accuracy"):
        graphsum.evaluate(run, metrics=["bleu"])
    with pytest.raises(InputError, match="has no setting beam"):
        graphsum.evaluate(run, beam=2)


def test_numbers_stay_numbers_and_a_new_class_is_wrong(tiny, tmp_path):
    graphs = [labelled(label, n, y=torch.tensor([y])) for y, label in [(-1, "loop"), (0, "7")] for n in range(8)]
    valid = [*graphs[::8], labelled("branch", 0, y=torch.tensor(5)), labelled("branch", 1)]
    run = graphsum.train(tiny("classification"), train=graphs, valid=valid, output=tmp_path)
    assert graphsum.load(run).predict(Batch.from_data_list(graphs[::8])) == [-1, 0]
    result = graphsum.evaluate(run, split="valid")
    assert result["scores"]["accuracy"] == pytest.approx(200 / 3)
    assert result["problems"][UNSEEN_CLASS] == 1
    problems = [row["problem"] for row in read_rows(run / "data-problems.jsonl")]
    assert problems == ["without a label (skipped)", UNSEEN_CLASS]


def test_it_starts_from_the_encoder_of_a_model_for_text(toy_run, tmp_path):
    config = {"task": {"name": "classification"}, "start_from": str(toy_run), "training": {"max_steps": 1}}
    graphs = [labelled(label, 0, label=label) for label in PROGRAMS]
    model = graphsum.load(graphsum.train(config, train=graphs, valid=graphs, output=tmp_path))
    torch.testing.assert_close(
        model.network.embedding.table, graphsum.load(toy_run).network.embedding.table, atol=1e-3, rtol=0
    )
    assert model.preprocessing.max_nodes is None


def ring(seed):
    x = torch.randn(4, 3, generator=torch.Generator().manual_seed(seed)) + torch.tensor([4.0 * (seed % 2), 0, 0])
    return Data(x=x, edge_index=torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]]), y=torch.tensor([seed % 2]))


def test_graphs_may_have_only_features(tiny, tmp_path):
    graphs = list(map(ring, range(40)))
    run = graphsum.train(tiny("classification", 12, model=GCN), train=graphs[:30], valid=graphs[30:34], output=tmp_path)
    scores = graphsum.evaluate(run, graphs[29:])
    assert (scores["scores"]["accuracy"], scores["repeats"]) == (100, 1)
    assert "node_token" not in graphs[0]
    with pytest.raises(InputError, match="reads 3 columns of x, and this graph has node_token"):
        graphsum.load(run).predict(from_triples([("a", "in", "b")]))


@pytest.mark.parametrize(
    ("labels", "cause"),
    [
        ([0.5, 1], "must be a string or a whole number"),
        ([["a", "b"], "a"], "holds 2 values"),
        (["a", "a"], "nothing to tell apart"),
        ([None, ""], "no record has a label"),
    ],
)
def test_bad_labels_are_refused(labels, cause, tiny, tmp_path):
    graphs = [labelled("loop", number, label=label) for number, label in enumerate(labels)]
    with pytest.raises(InputError, match=cause):
        graphsum.train(tiny("classification"), train=graphs, valid=graphs, output=tmp_path)


@pytest.mark.parametrize("setting", ["training.metric=bleu", "training.renaming=0.5", "objective.name=actor-critic"])
def test_settings_for_text_are_refused(setting):
    with pytest.raises(InputError, match="classification"):
        load_config("classification", [setting])


def test_a_batch_size_takes_the_place_of_nodes():
    assert load_config("classification").training.batch_nodes == 4096
    assert load_config("classification", ["training.batch_size=8"]).training.batch_nodes is None


def statement(number):
    """Its names are labelled by their side, and split into different numbers of sub-tokens."""
    target = ["a", "maxItemCount", "b_c"][number % 3]
    value = ["first_row_index", "d"][number % 2]
    graph = from_code(f"{target} = {value} + {number}", "python")
    graph.node_label = [{target: "write", value: "read"}.get(token) for token in graph.node_token]
    return graph


def test_node_labels_follow_splitting(tiny, tmp_path):
    graphs = list(map(statement, range(30)))
    run = graphsum.train(tiny("node-classification"), train=graphs[:24], valid=graphs[24:], output=tmp_path)
    model = graphsum.load(run)
    for graph, labels in zip(graphs[24:], model.predict(graphs[24:]), strict=True):
        pairs = zip(labels, graph.node_label, strict=True)
        assert [found if wanted else None for found, wanted in pairs] == graph.node_label
    assert graphsum.evaluate(run, graphs[24:])["scores"]["accuracy"] == 100
    assert graphsum.compare(run).systems[-1].scores["accuracy"] == [50]

    model.preprocessing = model.preprocessing.model_copy(update={"max_nodes": 5})
    with pytest.warns(graphsum.GraphsumWarning, match="was cut"):
        (labels,) = model.predict(graphs[1])
    assert (len(labels), labels[-1]) == (graphs[1].num_nodes, None)


def test_nodes_may_have_only_features(tiny, tmp_path):
    graphs = list(map(ring, range(40)))
    for graph in graphs:
        graph.y = (graph.x[:, 1] > 0).long().masked_fill(graph.x[:, 1].abs() < 0.5, -1)
    config = tiny("node-classification", 20, model=GCN)
    run = graphsum.train(config, train=graphs[:34], valid=graphs[34:], output=tmp_path / "a")
    assert graphsum.evaluate(run, split="valid")["scores"]["accuracy"] > 90
    assert {label for labels in graphsum.load(run).predict(graphs) for label in labels} == {0, 1}
    for field, cause in [("train_mask", "every split would have every label"), ("node_label", "each of the 4 nodes")]:
        with pytest.raises(InputError, match=cause):
            graphsum.evaluate(run, ring(0).update({field: torch.ones(2)}))

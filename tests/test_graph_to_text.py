"""Graphs to text from end to end, on a toy task that needs roles, word order and copying."""

import json
import pickle
import random
import re
import shutil
import string

import pytest
import torch
from torch_geometric.data import Data
from typer.testing import CliRunner

import graphsum
from graphsum import InputError
from graphsum.cli import app
from graphsum.datasets import collate
from graphsum.experiments import evaluate
from graphsum.io import from_amr, from_triples
from graphsum.text.pieces import END, START
from graphsum.training import load_config, train
from graphsum.transforms.conversion import to_graphs
from tests.test_docs import run_examples

CONFIG = """
data: {train: train.txt, valid: valid.txt, test: valid.txt, workers: 1}
preprocessing: {plain_entities: true}
vocabulary: {size: 300}
model:
  width: 64
  dropout: 0.0
  encoder: {name: graph-transformer, layers: 1, feed_forward: 64, heads: 2, relation_width: 8, max_nodes: 40}
  decoder: {layers: 1, feed_forward: 64, heads: 2}
optimizer: {learning_rate: 0.01, warmup_steps: 10}
training: {batch_size: 16, max_epochs: 8, validate_every: 8, metric: loss, precision: fp32}
decoding: {max_length: 24}
"""
NAMES = ["Alan", "Bean", "New", "York", "Rosa", "Parks"]


def example(first, second, number):
    graph = f'(p / pay-01 :ARG0 "{first}" :ARG2 "{second}" :quant {number})'
    return graph, f"{first} pays {second} {number}.".replace("_", " ")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("graphs"), random.Random(0)
    for name, count in (("train", 1000), ("valid", 6)):
        rows = []
        for _ in range(count):
            names, digits = draw.sample(NAMES, 4), draw.sample(string.digits, 3)
            rows.append(example("_".join(names[:2]), "_".join(names[2:]), "{},{}.{}".format(*digits)))
        (folder / f"{name}.txt").write_text("".join(f"# ::snt {text}\n{graph}\n" for graph, text in rows))
    (folder / "toy.yaml").write_text(CONFIG)
    for name, overrides in (("run", []), ("brief", ["seed=1", "training.max_steps=2"])):
        train(load_config(folder / "toy.yaml", [f"data.root={folder}", f"output={folder / name}", *overrides]))
    return folder


@pytest.fixture(scope="module")
def model(folder):
    return graphsum.load(folder / "run")


def test_nodes_of_several_words_are_copied_exactly(model, folder):
    examples = [example("Alan_Bean", "New York", "1,5.0"), example("York_New", "Bean Alan", "5,0.1")]
    assert model.generate([from_amr(graph) for graph, _ in examples]) == [text for _, text in examples]
    assert evaluate(folder / "run", metrics=["bleu"]).scores["bleu"].value > 80


def test_names_order_and_the_rest_of_the_batch_change_nothing(model):
    graph = from_amr("(p / pay-01 :ARG0 (a / Alan :mod (b / Bean)) :ARG2 (n / New :mod b) :quant 3)")
    same = from_amr("(x / pay-01 :quant 3 :ARG2 (y / New :mod (z / Bean)) :ARG0 (p / Alan :mod z))")
    others = [from_amr("(r / rain-01)"), from_triples([("a", "unseen", "b")])]
    (alone,), (*_, among) = model.embed([graph]), model.embed([*others, same])
    torch.testing.assert_close(
        among[[same.node_token.index(token) for token in graph.node_token]], alone, atol=1e-5, rtol=0
    )
    (best,), (*_, best_among) = model.generate([graph], n_best=3), model.generate([*others, same], n_best=3)
    assert [text for text, _ in best] == [text for text, _ in best_among]
    assert len(dict(best)) == 3 and best[0].score >= best[1].score >= best[2].score


def test_a_long_node_is_read_whole(model):
    first, second = (from_triples([("a", "b", "Alan " * 50 + last)]) for last in ("Bean", "York"))
    assert not torch.allclose(*model.embed([first, second]))


def test_a_large_graph_is_refused_by_name_and_size(model):
    large = from_amr("# ::id big.1\n(a / and " + ":op 1 " * 40 + ")")
    with pytest.raises(InputError, match=r"big\.1: the graph has 41 nodes, and max_nodes is 40"):
        model.generate([large])


def test_an_ensemble_averages_probabilities(folder, model, toy_run):
    graph = from_amr(example("Alan_Bean", "New_York", "1,5.0")[0])
    members = [graphsum.load(folder / name) for name in ("run", "brief")]
    batch = model.network.encoder.transform(collate(to_graphs(model.preprocess(graph)), model.vocabulary))
    (word,), probabilities = model.vocabulary.encode("pays"), []
    with torch.no_grad():
        for network in (member.network for member in members):
            cache = network.start(batch, 1, 2)
            probabilities.append(
                [network.step(torch.tensor([[a]]), cache)[0, 0, b].exp() for a, b in ((START, word), (word, END))]
            )
    (both,) = graphsum.load([folder / "run", folder / "brief"]).generate([graph], 300, max_length=1, length_penalty=0)
    assert dict(both)["pays"] == pytest.approx(float(torch.tensor(probabilities).mean(0).log().sum()), abs=1e-4)
    with pytest.raises(InputError, match="vocabulary or preprocessing differs"):
        graphsum.load([folder / "run", toy_run])


def test_the_command_keeps_the_order(folder, model):
    def lines(*options):
        result = CliRunner().invoke(
            app, ["generate", str(folder / "valid.txt"), "--model", str(folder / "run"), *options]
        )
        assert result.exit_code == 0, result.output
        return result.stdout.splitlines()

    texts = model.generate(graphsum.io.read_amr(folder / "valid.txt"))
    assert lines() == lines("--model", str(folder / "run")) == texts
    assert [line.split("\t")[::2] for line in lines("--n-best", "2")[::2]] == [
        [str(n + 1), t] for n, t in enumerate(texts)
    ]
    rows = list(map(json.loads, lines("--n-best", "2", "--json")))
    assert [(row["text"], len(row["n_best"])) for row in rows] == [(text, 2) for text in texts]


def test_each_reference_is_an_example_and_scoring_follows_the_config(folder, tmp_path):
    row = {"nodes": ["a", "b"], "edges": [[0, 1, "r"]], "text": ["One.", "Two.", "Three."]}
    (tmp_path / "a.jsonl").write_text(json.dumps(row))
    overrides = "data={train: a.jsonl, valid: a.jsonl}", f"data.root={tmp_path}", f"output={tmp_path / 'run'}"
    settings = "training.batch_size=1", "training.max_epochs=1", "scoring={lowercase: true, max_references: 2}"
    outcome = train(load_config(folder / "toy.yaml", [*overrides, *settings, "preprocessing.levi_graph=true"]))
    assert outcome.best["step"] == 3
    variant = evaluate(tmp_path / "run", split="valid", metrics=["bleu"]).scores["bleu"].variant
    assert "#:2" in variant and "lower-cased" in variant


def test_a_model_pickles_and_reads_a_graph_without_edge_index(model):
    texts = model.generate([from_amr("(a / Alan)")])
    assert pickle.loads(pickle.dumps(model)).generate([Data(num_nodes=1, node_token=["Alan"])]) == texts


def test_tokenised_output_is_joined_on_request(model, monkeypatch):
    monkeypatch.setattr(model.vocabulary, "decode", lambda _: 'He said , " 1,533.0 &amp; more . "')
    assert model.generate([from_amr("(a / a)")], detokenize="en") == ['He said, "1,533.0 &amp; more."']


def test_source_code_is_refused(model):
    with pytest.raises(InputError, match="this is source code"):
        model.summarize("def f(): pass", "python")


def test_the_example_in_the_docs_runs(folder, tmp_path, monkeypatch):
    shutil.copytree(folder / "run", tmp_path / "runs/webnlg")
    monkeypatch.chdir(tmp_path)
    run_examples("docs/graph-to-text.md")
    run_examples("tests/released/graph-to-text.md")


def test_unseen_labels_and_cut_texts_are_reported(folder, model, tmp_path):
    graphs = ["(p / pay-01 :exportsTo (a / Alan) :ARG0 (b / Bean))", "(p / a :exportsTo (a / b) :importsFrom (b / c))"]
    named = r"never saw 2 of the edge labels.*exportsTo \(2\), :?importsFrom \(1\)"
    for method in (model.generate, model.embed):
        with pytest.warns(graphsum.GraphsumWarning) as caught:
            method([from_amr(graph) for graph in graphs])
        assert re.search(named, str(caught[0].message))
        assert caught[0].filename == __file__
    (tmp_path / "a.amr").write_text("\n\n".join(graphs))
    arguments = ["generate", str(tmp_path / "a.amr"), "--model", str(folder / "run"), "--json", "--max-length", "2"]
    result = CliRunner().invoke(app, arguments)
    assert [json.loads(line)["cut"] for line in result.stdout.splitlines()] == [True, True]
    assert "a.amr:3: a text was cut" in result.stderr
    assert re.search(named, result.stderr)


@pytest.mark.parametrize("name", ["edge_type", "edge_attr", "edge_role"])
def test_labels_that_a_model_cannot_read_are_refused(model, name):
    graph = Data(num_nodes=2, node_token=["a", "b"], edge_index=torch.tensor([[0, 1], [1, 0]]))
    graph[name] = torch.tensor([1, 2])
    with pytest.raises(InputError, match=f"does not read {name}.*edge_token"):
        model.generate(graph)


def test_embed_refuses_a_graph_that_it_cannot_cut(model):
    with pytest.raises(InputError, match="only syntax trees can be cut"):
        model.embed(from_amr("(a / a :ARG0 (b / b))"), max_nodes=1)


def test_a_long_label_is_not_padded_for_the_other_graphs(model):
    graphs = [from_amr("(a / Alan)")] * 64
    graphs[5] = Data(num_nodes=1, node_token=["Alan " * 3000])
    shapes = []
    layer = model.network.decoder.blocks[0].graph_kv
    with layer.register_forward_hook(lambda _, inputs, output: shapes.append(len(output))):
        beams = model.search(to_graphs(graphs), max_length=2)
    assert shapes == [63, 3000]  # pieces
    assert beams[5] == model.search(to_graphs(graphs[5:6]), max_length=2)[0]

"""A backbone through train, load, evaluate and the command line."""

import json
import shutil
import subprocess
import sys
import warnings
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file, save_file

import graphsum
from graphsum import GraphsumError, GraphsumWarning, InputError
from graphsum.cli import main
from graphsum.datasets.local_copy import LocalCopy
from graphsum.io import from_amr, from_code, from_conllu, from_triples
from graphsum.models.backbone import generator
from graphsum.models.backbone.adapters import encoder_adapters
from graphsum.models.backbone.generator import Backbone
from graphsum.training import load_config
from tests.tiny_backbones import save_tiny

TRIPLES = {("Łódź", "city", "Poland"): "Łódź lies in Poland.", ("Iași", "return", "a<b"): "if a<b {\n    Iași\n}"}
CODE = {"def f(a):\n    return {a}": "{a}", "def g(b):\n    return b < 1": "b < 1"}


def with_text(graph, text):
    graph.references = [text]
    return graph


GRAPHS = [with_text(from_triples([triple]), text) for triple, text in TRIPLES.items()]
FUNCTIONS = [with_text(from_code(code, "python"), text) for code, text in CODE.items()]


@pytest.fixture(scope="module")
def backbones(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    for family in ("t5", "bart"):
        save_tiny(family, folder / family)
    return folder


def train(backbone, output, graphs=GRAPHS, **overrides):
    config = {
        "model": {"backbone": backbone, "adapter": {"width": 8, "heads": 2}},
        "optimizer": {"learning_rate": 0.01, "warmup_steps": 5},
        "training": {"max_steps": 2, "validate_every": 100, "metric": "loss", "precision": "fp32"},
        "decoding": {"max_length": 30},
    }
    overrides = {key.replace("__", "."): value for key, value in overrides.items()}
    return graphsum.train(config, train=graphs, valid=graphs, output=output, overrides=overrides)


@pytest.fixture(scope="module")
def run(backbones):
    """Its backbone is gone."""
    copy = shutil.copytree(backbones / "t5", backbones / "copy")
    folder = train(copy, backbones / "run", training__max_steps=80, model__dropout=0)
    shutil.rmtree(copy)
    return folder


def test_it_learns_to_write_what_its_tokenizer_lacks(run):
    assert graphsum.load(run).generate(GRAPHS) == list(TRIPLES.values())
    scores = graphsum.evaluate(run, GRAPHS)["scores"]
    assert (scores["chrf++"], scores["entity-recall"]) == (100, 100)
    (hypotheses,) = run.glob("evaluation/*/hypotheses.txt")
    assert len(hypotheses.read_text("utf-8").splitlines()) == 2


def test_it_learns_from_code_and_says_what_it_cuts(backbones, tmp_path):
    run = train(
        backbones / "bart",
        tmp_path / "run",
        FUNCTIONS,
        training__max_steps=90,
        training__max_epochs=90,
        model__dropout=0,
    )
    model = graphsum.load(run)
    assert model.summarize(list(CODE), "python") == list(CODE.values())
    assert model.embed(FUNCTIONS, pool="mean").shape == (2, 32)
    (tmp_path / "a.py").write_text(f"def f():\n    return '{'x' * 200}'\ndef g(): pass\n")
    assert [row["truncated"] for row in model.summarize_files([tmp_path / "a.py"])] == [True, False]
    long = with_text(from_code(f"'{'x' * 200}' + a", "python"), "a")
    with pytest.warns(GraphsumWarning, match="cut to model.max_code_tokens"):
        model.score(long, "a")
    assert graphsum.evaluate(run, [long, *FUNCTIONS])["problems"]["with code past max_code_tokens (cut)"] == 1


def test_a_graph_is_never_cut(backbones):
    with pytest.raises(InputError, match="more than the 128 tokens"):
        graphsum.load(backbones / "bart").generate(from_triples([("a", "b", "c" * 200)]))


def test_any_kind_of_graph_trains_in_bfloat16(backbones, tmp_path):
    sentence = from_conllu("1\tdogs\t_\t_\t_\t_\t2\tnsubj\t_\t_\n2\tbark\t_\t_\t_\t_\t0\troot\t_\t_\n")
    graphs = [with_text(graph, "the city") for graph in (sentence, from_amr("(b / boy)"), from_code("x", "python"))]
    run = train(backbones / "t5", tmp_path, graphs + GRAPHS, training__precision="bf16", training__label_smoothing=0.1)
    model = graphsum.load(run)
    alone = [model.score(graph, "the city")[0] for graph in graphs]
    assert model.score(graphs, ["the city"] * 3) == pytest.approx(alone, abs=1e-3)
    assert not model.unseen_labels(model.to_graphs(from_triples([("a", "unseen", "b")])))


@pytest.mark.parametrize("way", ["all", "adapters"])
def test_a_run_resumes_exactly(backbones, tmp_path, way):
    for name, steps in (("whole", 4), ("broken", 2), ("broken", 4)):
        train(backbones / "t5", tmp_path / name, model__train=way, training__max_steps=steps, training__renaming=0.5)
    whole, broken = (load_file(tmp_path / name / "last.safetensors") for name in ("whole", "broken"))
    torch.testing.assert_close(broken, whole, atol=0, rtol=0)
    assert ("network.tables.input.table" in whole) == (way == "all")


def test_adapters_alone_name_their_backbone_and_need_it(backbones, tmp_path):
    backbone = shutil.copytree(backbones / "t5", tmp_path / "backbone")
    run = train(backbone, tmp_path / "run", model__train="adapters", training__max_steps=5)
    assert all(
        "adapters" in name or name.endswith(("added_table", "unit"))
        for name in load_file(run / "best/weights.safetensors")
    )
    settings = json.loads((run / "best/config.json").read_text())["model"]
    assert (settings["backbone"], settings["revision"][:7]) == (str(backbone), "sha256:")
    model = graphsum.load(run)
    pieces = sum(len(model.vocabulary.encode_target(text)) for text in TRIPLES.values())
    loss = json.loads((run / "metrics.jsonl").read_text())["valid"]["loss"]
    assert -sum(model.score(GRAPHS, TRIPLES.values())) / pieces == pytest.approx(loss, rel=1e-4)
    assert str(tmp_path) not in (run / "best/README.md").read_text()

    weights = load_file(backbone / "model.safetensors")
    save_file({name: weight + 1 for name, weight in weights.items()}, backbone / "model.safetensors")
    with pytest.raises(InputError, match="holds other weights"):
        graphsum.load(run)


def test_a_trained_folder_needs_neither_transformers_nor_the_hub(run):
    missing = "sys.modules.update(transformers=None, huggingface_hub=None, sacrebleu=None)"
    graph = f"graphsum.io.from_triples([{next(iter(TRIPLES))!a}])"
    code = f"import sys; {missing}; import graphsum.io; print(ascii(graphsum.load(sys.argv[1]).generate({graph})))"
    assert subprocess.check_output([sys.executable, "-c", code, run], text=True).strip() == ascii(
        ["Łódź lies in Poland."]
    )


def test_a_run_starts_from_a_trained_backbone(run, tmp_path):
    config = {"start_from": str(run), "training": {"max_steps": 1, "metric": "loss"}}
    further = graphsum.train(config, train=GRAPHS, valid=GRAPHS, output=tmp_path)
    assert graphsum.load([run, further]).generate(GRAPHS) == list(TRIPLES.values())


def test_it_takes_in_neighbours(run):
    assert graphsum.load(run).generate(GRAPHS, neighbours=2) == list(TRIPLES.values())


def test_the_card_tells_of_the_run_and_a_folder_of_no_path(run, tmp_path):
    card = (run / "best/README.md").read_text("utf-8")
    assert "| Steps | 80," in card
    assert "| Backbone | a local model |" in card
    assert not [path.name for path in (run / "best").iterdir() if run.parent.name.encode() in path.read_bytes()]
    graphsum.load(run).save(tmp_path)
    assert (tmp_path / "README.md").read_text("utf-8") == card
    (tmp_path / "README.md").write_text("Mine.")
    graphsum.load(tmp_path).save(tmp_path)
    assert (tmp_path / "README.md").read_text() == "Mine."


def test_without_transformers_one_line_says_what_to_install(backbones, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    for call in (lambda: graphsum.load(backbones / "t5"), lambda: train(backbones / "t5", tmp_path)):
        with pytest.raises(GraphsumError, match=r"^[^\n]*pip install 'graphsum\[pretrained\]'$"):
            call()


def test_nothing_is_downloaded_for_a_run_that_lacks_transformers(tmp_path, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "transformers", None)
    monkeypatch.setattr(LocalCopy, "complete", lambda _: pytest.fail("a download began"))
    monkeypatch.setattr(graphsum, "tune_process", lambda: None)
    monkeypatch.setattr(sys, "argv", ["graphsum", "train", "webnlg-t5", "data.cache=cache"])
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="1"):
        main()
    assert "graphsum[pretrained]" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model.backbone=null", "model.train=adapters"], "only for a pretrained model"),
        (["model.train=adapters", "model.adapter.name=none"], "needs adapters"),
        (["objective.name=actor-critic", "training.max_epochs=50"], "does not go with the actor-critic"),
        (["preprocessing.hide=strings"], "does not go with preprocessing.hide"),
        (["decoding.int8=true"], "int8 needs"),
    ],
)
def test_settings_that_do_not_fit_are_refused(overrides, message):
    with pytest.raises(InputError, match=message):
        load_config("webnlg-t5", overrides)


def test_the_compared_adapters_have_the_same_size():
    vocabulary = SimpleNamespace(labels={"types": [], "roles": [":mod"]}, sizes=SimpleNamespace(roles=150))
    sizes = []
    for name in ("graph", "plain"):
        adapters = encoder_adapters(load_config(f"adapters/{name}").model.adapter, 512, 6, vocabulary)
        sizes.append(sum(weight.numel() for weight in adapters.parameters()))
    assert sizes[1] == pytest.approx(sizes[0], rel=0.01)


@pytest.mark.parametrize("change", [lambda card: card + b"MIT", lambda card: b"\xff" + card, lambda card: b""])
def test_a_card_is_replaced_only_until_someone_changes_it(run, tmp_path, change):
    model = graphsum.load(run)
    card = tmp_path / "README.md"
    for section in ("First.", "Second."):
        model.training_section = section
        model.save(tmp_path)
        assert section in card.read_text("utf-8")
    changed = change(card.read_bytes())
    card.write_bytes(changed)
    graphsum.load(tmp_path).save(tmp_path)
    assert card.read_bytes() == changed


def test_an_untrained_backbone_names_the_characters_that_it_loses(backbones, tmp_path, monkeypatch, capsys):
    lost = r"cannot read '<' 'ó' 'Ł' 'ź' 'ș' in the input"
    with pytest.warns(GraphsumWarning, match=lost):
        graphsum.load(backbones / "t5").score(GRAPHS, ["a", "a"])
    (tmp_path / "a.py").write_text(next(iter(CODE)))
    monkeypatch.setattr(sys, "argv", ["graphsum", "summarize", str(tmp_path), "--model", str(backbones / "t5")])
    monkeypatch.setattr(graphsum, "tune_process", lambda: None)
    with warnings.catch_warnings(action="always"), pytest.raises(SystemExit, match="0"):
        main()
    assert "warning: this model's tokenizer cannot read '\\n' '{' '}' in" in capsys.readouterr().err
    byte_level = graphsum.load(backbones / "bart")
    assert not byte_level.vocabulary.lost_characters(byte_level.to_graphs(GRAPHS + FUNCTIONS))


def test_a_large_batch_takes_several_passes_and_learns_the_same(backbones, tmp_path, monkeypatch):
    sizes = []
    loss = Backbone.loss
    monkeypatch.setattr(Backbone, "loss", lambda *args: sizes.append(len(args[1].piece_count)) or loss(*args))
    whole = train(backbones / "t5", tmp_path / "whole", model__dropout=0)
    assert set(sizes) == {2}
    sizes.clear()
    monkeypatch.setattr(generator, "_CPU_PASS_STATES", 1)
    divided = train(backbones / "t5", tmp_path / "divided", model__dropout=0)
    assert set(sizes) == {1}
    losses = [json.loads((run / "metrics.jsonl").read_text())["valid"]["loss"] for run in (whole, divided)]
    assert losses[1] == pytest.approx(losses[0], rel=1e-4)


def test_padded_attention_stays_in_float32_on_the_cpu(backbones, tmp_path, monkeypatch):
    """Else oneDNN keeps memory for each shape of batch, and a long run grows by gigabytes."""
    dtypes = set()
    softmax = torch.Tensor.softmax
    monkeypatch.setattr(torch.Tensor, "softmax", lambda x, dim: dtypes.add(x.dtype) or softmax(x, dim))
    train(backbones / "t5", tmp_path, training__precision="bf16", model__adapter__name="plain")
    assert dtypes == {torch.float32}

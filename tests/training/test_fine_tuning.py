import json
import shutil

import pytest
import torch

import graphsum
from graphsum import InputError
from graphsum.cli.training_display import TrainingDisplay
from graphsum.experiments import compare, evaluate
from graphsum.training import load_config, train


@pytest.fixture
def configure(toy_folder, toy_run, tmp_path):
    shutil.copytree(toy_run / "best", tmp_path / "base")
    (tmp_path / "tune.yaml").write_text("data: {train: test.jsonl, valid: valid.jsonl, test: valid.jsonl, workers: 1}")
    fixed = [f"data.root={toy_folder}", f"output={tmp_path / 'run'}", f"start_from={tmp_path / 'base'}"]
    return lambda *overrides: load_config(tmp_path / "tune.yaml", [*fixed, "training.max_steps=2", *overrides])


def test_a_run_starts_from_the_weights_and_then_does_not_need_them(configure, toy_run, tmp_path, monkeypatch):
    scores = iter([1.0, 2.0, 3.0])
    monkeypatch.setattr("graphsum.training.trainer.Trainer.validate", lambda _: {"loss": 1.0, "bleu-ncs": next(scores)})
    config = configure("model.dropout=0.3", "optimizer.learning_rate=0.001")
    assert (config.model.width, config.model.dropout, config.decoding.max_length) == (64, 0.3, 20)
    train(config)
    shutil.rmtree(tmp_path / "base")
    assert configure("model.dropout=0.3", "optimizer.learning_rate=0.001") == config
    before, after = graphsum.load(toy_run), graphsum.load(config.output)
    assert after.vocabulary.to_json() == before.vocabulary.to_json()
    assert 0 < torch.dist(after.network.embedding.table, before.network.embedding.table, torch.inf) < 1e-3
    assert evaluate(config.output, metrics=["bleu-cn"]).scores["bleu-cn"].value > 50


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.width=32", "model.width must stay 64, not 32"),
        ("model.decoder.heads=8", "model.decoder.heads must stay 2, not 8"),
        ("model.encoder={ancestor_heads: 2, sibling_heads: 0}", "ancestor_heads must stay 1, not 2"),
        ("model.encoder.view=sbt", "view must stay pot"),
        ("model.encoder.name=gcn", "name must stay ast-trans, not gcn$"),
        ("preprocessing.split_subtokens=false", "split_subtokens must stay True"),
        ("preprocessing.all_tokens=true", "all_tokens must stay False"),
        ("vocabulary.size=500", "remove the vocabulary section"),
        ("start_from=nowhere", "not a model folder"),
    ],
)
def test_what_does_not_fit_the_weights_is_refused(configure, tmp_path, override, message):
    with pytest.raises(InputError, match=message):
        train(configure(override))
    assert not (tmp_path / "run").exists()


def test_dropout_and_limits_may_change(configure):
    limits = "preprocessing={max_nodes: 50, max_target_length: 30, plain_targets: true}"
    dropout = "model={dropout: 0.2, token_dropout: 0.1, encoder: {name: ast-trans, attention_dropout: 0}}"
    assert train(configure(limits, dropout, "training.metric=loss")).reason == "reached training.max_steps"


def test_starting_weights_that_nothing_beats_stay_the_best_model(configure, toy_run, capsys):
    harmful = "optimizer={learning_rate: 0.2, warmup_steps: 0}", "training.metric=loss", "training.patience=2"
    config = configure(*harmful, "training.max_steps=1")
    with TrainingDisplay(config) as display:
        train(config, display)
    assert "starting weights: validation loss" in capsys.readouterr().err
    outcome = train(configure(*harmful, "training.max_steps=9"))
    assert (outcome.reason, outcome.best["step"]) == ("no better loss in 2 validations", 0)
    assert [json.loads(line)["step"] for line in (config.output / "metrics.jsonl").read_text().splitlines()] == [
        0,
        1,
        2,
    ]
    torch.testing.assert_close(*(graphsum.load(run).network.state_dict() for run in (config.output, toy_run)))
    assert evaluate(config.output, metrics=["bleu"]).step == 0
    assert "is the one that it started from" in compare([config.output]).remarks[0]


@pytest.mark.parametrize("base", ["run", "best", "copy"])
def test_what_earlier_models_learned_counts_as_repeats_along_a_chain(configure, toy_run, tmp_path, base):
    start = {"run": toy_run, "best": toy_run / "best", "copy": tmp_path / "base"}[base]
    settings = "data={train: valid.jsonl, test: test.jsonl}", "training.metric=loss"
    train(configure(*settings, f"start_from={start}", f"output={tmp_path / 'first'}"))
    train(configure(*settings, f"start_from={tmp_path / 'first'}"))
    shutil.rmtree(tmp_path / "first")
    assert evaluate(tmp_path / "run", metrics=["bleu"]).repeats == 2


def test_repeats_are_unknown_if_the_base_has_no_fingerprints(configure, tmp_path):
    (tmp_path / "base/training-fingerprints.npy").unlink()
    train(configure("training.metric=loss"))
    result = evaluate(tmp_path / "run", metrics=["bleu"])
    assert (result.repeats, result.scores_without_repeats) == (None, {})
    assert "base has no training-fingerprints.npy" in result.repeats_unknown
    assert not (tmp_path / "run/best/training-fingerprints.npy").exists()
    comparison = compare([tmp_path / "run"])
    assert (comparison.repeats, comparison.main.without_repeats) == (None, [])
    assert any(result.repeats_unknown in remark for remark in comparison.remarks)

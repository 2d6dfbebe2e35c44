import shutil

import pytest
import torch

import graphsum
from graphsum import InputError
from graphsum.training import evaluate, load_config, train


@pytest.fixture
def configure(toy_folder, toy_run, tmp_path):
    shutil.copytree(toy_run / "best", tmp_path / "base")
    (tmp_path / "tune.yaml").write_text("data: {train: test.jsonl, valid: valid.jsonl, test: valid.jsonl, workers: 1}")
    fixed = [f"data.root={toy_folder}", f"output={tmp_path / 'run'}", f"start_from={tmp_path / 'base'}"]
    return lambda *overrides: load_config(tmp_path / "tune.yaml", [*fixed, "training.max_steps=2", *overrides])


def test_a_run_starts_from_the_weights_and_then_does_not_need_them(configure, toy_run, tmp_path):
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
        ("model.width=32", "must keep the sizes"),
        ("vocabulary.size=500", "remove the vocabulary section"),
        ("start_from=nowhere", "not a model folder"),
    ],
)
def test_what_does_not_fit_the_weights_is_refused(configure, override, message):
    with pytest.raises(InputError, match=message):
        train(configure(override))

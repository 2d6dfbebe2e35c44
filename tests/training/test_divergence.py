import json
import shlex

import pytest

from graphsum import GraphsumError
from graphsum.training import train

SMALL = ("data.train=valid.jsonl", "training.validate_every=1", "training.patience=null")


@pytest.mark.parametrize("metric", ["loss", "bleu"])
@pytest.mark.parametrize("steps", [1, 2, 30])
@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_run_that_blows_up_keeps_no_model(toy_config, tmp_path, metric, steps, optimizer):
    settings = f"training.metric={metric}", f"training.max_steps={steps}", f"optimizer.name={optimizer}"
    with pytest.raises(GraphsumError, match="training diverged"):
        train(toy_config(tmp_path, *SMALL, *settings, "optimizer.learning_rate=1000"))
    assert not (tmp_path / "best/weights.safetensors").exists()
    assert not (tmp_path / "metrics.jsonl").exists()


def test_a_loss_that_is_not_a_number_leaves_the_earlier_model_and_valid_json(toy_config, tmp_path, monkeypatch):
    losses = iter([2.0, float("nan")])
    monkeypatch.setattr("graphsum.training.trainer.Trainer.validation_loss", lambda *_: next(losses))
    with pytest.raises(GraphsumError, match="diverged at step 2"):
        train(toy_config(tmp_path, *SMALL, "training.metric=loss"))
    assert json.loads((tmp_path / "metrics.jsonl").read_text())["valid"] == {"loss": 2.0}


def test_the_advice_after_a_divergence_works(toy_config, tmp_path):
    settings = (*SMALL, "training.metric=loss", "optimizer.learning_rate=1000")
    with pytest.raises(GraphsumError) as caught:
        train(toy_config(tmp_path / "my run", *settings))
    advice = shlex.split(str(caught.value).partition("as with ")[2])
    assert train(toy_config(tmp_path / "my run", *settings, *advice)).best["valid"]["loss"] < 10

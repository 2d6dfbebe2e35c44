"""The folder format_1_fine_tuning is never regenerated.

It is a run of the config `fine-tune`, started while the tiny model of format_1_run stood in for the bundled one.
So today's bundled model is a replacement with other sizes.
"""

import json
import shutil
from pathlib import Path

import pytest

from graphsum import InputError
from graphsum.experiments import evaluate
from graphsum.training import load_config, train

pytestmark = pytest.mark.filterwarnings("error:Some examples are read differently")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parent / "format_1_fine_tuning", tmp_path / "run")
    shutil.copy(Path(__file__).parent / "format_1_run/pairs.jsonl", tmp_path)
    monkeypatch.chdir(tmp_path)


def configure(*overrides):
    budget = ["training.max_epochs=3", "training.patience=null"]
    return load_config("fine-tune", ["output=run", "data.workers=1", "training.precision=fp32", *budget, *overrides])


def test_it_resumes_with_its_own_settings_and_the_losses_that_it_always_had():
    train(configure())
    last = json.loads(Path("run/metrics.jsonl").read_text().splitlines()[-1])
    assert (last["step"], last["train"]["loss"]) == (3, pytest.approx(1.304482, abs=1e-4))
    assert last["valid"]["loss"] == pytest.approx(1.036475, abs=1e-4)


def test_a_changed_setting_is_still_refused():
    with pytest.raises(InputError, match=r"\(model.width was 8 and is now 16\)"):
        train(configure("model.width=16"))


def test_a_run_that_has_no_checkpoint_takes_the_new_model():
    Path("run/last.safetensors").unlink()
    assert configure().model == configure("output=other").model


def test_the_new_models_fingerprints_do_not_stand_for_the_old_ones():
    result = evaluate("run", metrics=["rouge-l"])
    assert result.repeats is None
    assert "started from has been replaced" in result.repeats_unknown

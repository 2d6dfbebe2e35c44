import json
import shutil
import signal

import pytest
import torch
from safetensors.torch import load_file, save_file

import graphsum
from graphsum import InputError
from graphsum.hardware import training_dtype
from graphsum.training import Observer, train
from graphsum.training.run_folder import RunFolder

SHORT = ("training.max_steps=14", "training.validate_every=1", "data.train={path: train.jsonl, stop: 150}")


def history(folder):
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


class At(Observer):
    def __init__(self, step, action):
        self.step, self.action = step, action

    def stepped(self, progress, done):
        if progress.step == self.step and self.action:
            action, self.action = self.action, None
            action()


def crash():
    raise MemoryError


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_run_that_is_broken_in_every_way_ends_with_the_same_weights(toy_config, tmp_path, optimizer):
    settings = (*SHORT, f"optimizer.name={optimizer}", "training.renaming=0.5")
    train(toy_config(tmp_path / "whole", *settings))

    config = toy_config(tmp_path / "broken", *settings)
    assert train(config, At(2, lambda: signal.raise_signal(signal.SIGTERM))).reason == "interrupted"
    assert train(toy_config(config.output, *settings, "training.max_steps=5")).reason == "reached training.max_steps"
    with pytest.raises(MemoryError):
        train(config, At(12, crash))
    train(config)

    whole, broken = (load_file(tmp_path / name / "last.safetensors") for name in ("whole", "broken"))
    torch.testing.assert_close(broken, whole, atol=0, rtol=0)
    assert history(config.output)[-1]["valid"] == history(tmp_path / "whole")[-1]["valid"]


def test_the_time_budget_ends_a_run_with_a_model(toy_config, tmp_path):
    outcome = train(toy_config(tmp_path, "training.max_minutes=1e-9"))
    assert (outcome.reason, outcome.best["step"]) == ("reached training.max_minutes", 1)
    assert graphsum.load(tmp_path).summarize("x", "python")


def test_early_stopping_keeps_the_best_model(toy_config, tmp_path, monkeypatch):
    scores, tables = iter([1.0, 3.0, 2.0, 3.0, 9.0]), []

    def validate(trainer):
        tables.append(trainer.model.network.embedding.table.clone())
        return {"loss": 1.0, "rouge-l": next(scores)}

    monkeypatch.setattr("graphsum.training.trainer.Trainer.validate", validate)
    settings = "data.train=valid.jsonl", "training.validate_every=1", "training.patience=2", "training.metric=rouge-l"
    outcome = train(toy_config(tmp_path, *settings))
    assert (outcome.reason, outcome.best["epoch"]) == ("no better rouge-l in 2 validations", 2)
    assert [entry["best"] for entry in history(tmp_path)] == [True, True, False, False]
    assert graphsum.load(tmp_path, "cpu").network.embedding.table.equal(tables[1].cpu())


def test_the_papers_kind_of_model_learns_in_bfloat16(toy_config, tmp_path):
    settings = "vocabulary.kind=words", "model.decoder.copying=false", "optimizer.name=adamw", "training.precision=bf16"
    train(
        toy_config(
            tmp_path,
            *settings,
            "data.train={path: train.jsonl, stop: 150}",
            "training.max_epochs=2",
            "training.validate_every=1",
            "training.metric=loss",
        )
    )
    first, second = history(tmp_path)
    assert second["train"]["loss"] < 0.8 * first["train"]["loss"]
    assert "<unk>" not in graphsum.load(tmp_path).summarize("def count_zebra(): pass", "python")


def test_a_folder_that_holds_something_else_is_refused(toy_config, toy_run, tmp_path):
    with pytest.raises(InputError, match=r"model\.width was 64 and is now 32"):
        train(toy_config(toy_run, "model.width=32"))
    with pytest.raises(InputError, match="other validation data"):
        train(toy_config(toy_run, "data.valid=test.jsonl"))
    with RunFolder(toy_run).locked(), pytest.raises(InputError, match="another process"):
        train(toy_config(toy_run))
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(InputError, match="not empty"):
        train(toy_config(tmp_path))
    assert (tmp_path / "config.yaml").read_text() == "mine"


def test_new_decoding_settings_reach_the_saved_model(toy_config, tmp_path):
    train(toy_config(tmp_path, "training.max_steps=1"))
    train(toy_config(tmp_path, "training.max_steps=1", "decoding.beam=7"))
    assert graphsum.load(tmp_path).decoding.beam == 7


@pytest.mark.parametrize(("is_native", "dtype"), [(True, torch.bfloat16), (False, torch.float32)])
def test_precision_follows_the_cpu(monkeypatch, is_native, dtype):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: is_native)
    assert training_dtype("auto", torch.device("cpu")) == dtype


def test_a_text_that_is_cut_for_training_is_listed(toy_config, tmp_path):
    train(toy_config(tmp_path, "data.train=valid.jsonl", "training.max_steps=1", "preprocessing.max_target_length=3"))
    assert (tmp_path / "data-problems.jsonl").read_text().count("max_target_length") == 16


def test_examples_that_are_skipped_broken_or_cut_are_listed(toy_config, tmp_path):
    codes = ["def a(): pass", "def b(): pass", "def c(:", f"def d(): return {'1 + ' * 200}1"]
    rows = [{"code": code, "language": "python", "summary": "Do it." * bool(row)} for row, code in enumerate(codes)]
    (tmp_path / "a.json").write_text(json.dumps(rows))
    train(toy_config(tmp_path / "run", f"data.train={tmp_path / 'a.json'}", "training.max_steps=1"))
    listed = [json.loads(line) for line in (tmp_path / "run/data-problems.jsonl").read_text().splitlines()]
    assert [(row["origin"][-2], row["problem"].partition(" (")[0]) for row in listed] == [
        ("1", "without a reference"), ("3", "with a syntax error"), ("4", "too large"),
    ]  # fmt: skip


@pytest.mark.parametrize("name", ["last.safetensors", "best/tokenizer.json"])
def test_a_damaged_run_is_named(toy_config, toy_run, tmp_path, name):
    folder = shutil.copytree(toy_run, tmp_path / "run")
    (folder / name).write_bytes((folder / name).read_bytes()[:99])
    with pytest.raises(InputError, match="is damaged"):
        train(toy_config(folder))


def test_a_checkpoint_of_a_newer_format_is_named(toy_config, toy_run, tmp_path):
    folder = shutil.copytree(toy_run, tmp_path / "run")
    save_file({}, folder / "last.safetensors", {"format_version": "2"})
    with pytest.raises(InputError, match="needs a newer graphsum"):
        train(toy_config(folder))


def test_the_model_that_a_run_started_from_may_move_but_not_change(toy_config):
    first, moved, other = (
        toy_config("run").model_copy(update={"start_from": path}) for path in ("/a/x/best", "/b/x/best", "/a/y/best")
    )
    assert moved.differences(first) == []
    assert other.differences(first) == ["start_from was /a/x/best and is now /a/y/best"]


TIED_ENCODER = """
from torch import nn
from graphsum.models import Encoded, Encoder

class Tied(Encoder):
    def __init__(self, width, dropout, sizes):
        super().__init__()
        self.first = nn.Linear(width, width)
        self.second = nn.Linear(width, width)
        self.second.weight = self.first.weight

    def forward(self, x, batch):
        return Encoded(self.second(self.first(x).relu()))
"""


@pytest.mark.filterwarnings("error:optimizer contains a parameter group with duplicate")
def test_a_run_with_tied_weights_resumes(toy_config, tmp_path):
    (tmp_path / "tied.py").write_text(TIED_ENCODER)
    settings = f"model.encoder={{name: custom, source: '{tmp_path}/tied.py:Tied'}}", "data.train=valid.jsonl"
    for name, steps in (("whole", 2), ("broken", 1), ("broken", 2)):
        train(toy_config(tmp_path / name, *settings, "training.metric=loss", f"training.max_steps={steps}"))
    whole, broken = (load_file(tmp_path / name / "last.safetensors") for name in ("whole", "broken"))
    torch.testing.assert_close(broken, whole, atol=0, rtol=0)

import sys

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from graphsum import GraphsumError
from graphsum.training import Observer, train
from graphsum.training.run_folder import read_rows


def test_a_resumed_run_goes_on_in_the_same_curves_and_a_late_tracker_gets_all(toy_config, tmp_path):
    class Counting(Observer):
        def validated(self, history):
            seen.append(history[-1]["step"])

    seen = []
    settings = ["data.train=test.jsonl", "training.metric=loss"]
    for steps, trackers in ((1, "[]"), (2, "tensorboard"), (3, "[tensorboard]")):
        train(
            toy_config(tmp_path, *settings, f"training.max_steps={steps}", f"training.trackers={trackers}"), Counting()
        )
    events = EventAccumulator(str(tmp_path / "tensorboard")).Reload()
    for split in ("train", "valid"):
        points = events.Scalars(f"{split}/loss")
        assert [point.step for point in points] == seen == [1, 2, 3]
        expected = [entry[split]["loss"] for entry in read_rows(tmp_path / "metrics.jsonl")]
        assert [point.value for point in points] == pytest.approx(expected)


def test_a_missing_package_is_named_before_any_work(toy_config, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb", None)
    with pytest.raises(GraphsumError, match="pip install wandb"):
        train(toy_config(tmp_path / "run", "training.trackers=wandb"))
    assert not (tmp_path / "run").exists()

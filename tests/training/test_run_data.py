import json
import shutil

import pytest

from graphsum import InputError
from graphsum.experiments import compare, evaluate
from graphsum.training import train
from tests.conftest import toy_record


def origins(result):
    return [json.loads(line)["origin"] for line in (result.folder / "outputs.jsonl").read_text().splitlines()]


@pytest.fixture
def configure(toy_config, toy_folder, tmp_path):
    lines = (toy_folder / "train.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "pairs.jsonl").write_text("".join(lines[:40]))
    settings = f"data.corpus={tmp_path / 'pairs.jsonl'}", "training.metric=loss", "decoding.max_length=3"
    return lambda steps: toy_config(tmp_path / "run", *settings, f"training.max_steps={steps}")


def test_a_run_keeps_its_split_and_its_repeats_when_the_parse_changes(configure, tmp_path, change_the_parse):
    run = tmp_path / "run"
    train(configure(1))
    before = {split: origins(evaluate(run, split=split, metrics=["bleu"])) for split in ("valid", "test")}
    change_the_parse()
    with pytest.warns(UserWarning, match="read differently"):
        train(configure(2))
    assert {split: origins(evaluate(run, split=split, metrics=["bleu"])) for split in before} == before
    assert compare([run]).remarks == []
    moved = (tmp_path / "pairs.jsonl").rename(tmp_path / "moved.jsonl")
    assert evaluate(run, moved, metrics=["bleu"]).repeats == 36


def test_a_run_does_not_go_on_with_other_references(configure, change_the_references):
    train(configure(1))
    change_the_references(lambda texts: (texts[0].upper(),))
    with pytest.raises(InputError, match="read as other references"):
        train(configure(2))


@pytest.mark.parametrize("name", ["last.safetensors", "split.safetensors", "training-fingerprints.npy"])
def test_zeros_in_a_file_of_a_run_are_found(configure, tmp_path, name):
    train(configure(1))
    path = tmp_path / "run" / name
    content = path.read_bytes()
    path.write_bytes(content[: -len(content) // 3].ljust(len(content), b"\0"))
    with pytest.raises(InputError, match=f"{name}: the (file|checkpoint) is damaged"):
        train(configure(2)) if name == "last.safetensors" else evaluate(tmp_path / "run")


def test_what_any_model_of_an_ensemble_has_learned_is_a_repeat(toy_run, toy_config, tmp_path):
    (tmp_path / "new.jsonl").write_text(json.dumps(toy_record("count", "zebra")))
    settings = f"start_from={toy_run}", f"data.train={tmp_path / 'new.jsonl'}", "vocabulary.size=8000"
    train(toy_config(tmp_path / "other", *settings, "training.max_steps=1", "training.metric=loss"))
    first = shutil.copytree(toy_run / "best", tmp_path / "first")
    assert evaluate(first, tmp_path / "new.jsonl", metrics=["bleu"]).repeats == 0
    assert evaluate(first, tmp_path / "new.jsonl", metrics=["bleu"], together_with=[tmp_path / "other"]).repeats == 1

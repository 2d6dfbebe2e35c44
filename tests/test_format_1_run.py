"""The folder format_1_run is never regenerated: it stands for the runs that users have."""

import json
import shutil
from pathlib import Path

import pytest

from graphsum import InputError
from graphsum.experiments import compare, evaluate
from graphsum.graph.fingerprint import fingerprint
from graphsum.source.code_graphs import code_graph
from graphsum.training import load_config, train

pytestmark = pytest.mark.filterwarnings("error:Some examples are read differently")


@pytest.fixture(autouse=True)
def in_a_copy(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(Path(__file__).parent / "format_1_run", tmp_path / "copy"))


def resume(*overrides):
    return train(load_config("tiny.yaml", ["training.max_epochs=21", *overrides]))


def split_by_file():
    config = Path("run/config.yaml")
    config.write_text(config.read_text().replace("split_by: content", "split_by: file"))


def test_it_evaluates_and_compares_as_it_always_did():
    result = evaluate("run", metrics=["rouge-l"])
    rows = [json.loads(line) for line in (result.folder / "outputs.jsonl").read_text().splitlines()]
    assert [row["origin"] for row in rows] == [f"pairs.jsonl:{line}" for line in (8, 9, 11, 28)]
    assert (result.repeats, result.scores["rouge-l"].value) == (0, pytest.approx(37.9274, abs=1e-3))
    assert compare(["run"]).remarks == []


def test_it_resumes_with_the_losses_that_it_always_had():
    best = resume().best
    assert best["step"] == 63
    assert best["train"]["loss"] == pytest.approx(0.992371, abs=1e-4)
    assert best["valid"]["loss"] == pytest.approx(0.803492, abs=1e-4)


def test_it_evaluates_without_its_checkpoint():
    Path("run/last.safetensors").unlink()
    assert evaluate("run", metrics=["rouge-l"]).examples == 4


def test_a_split_by_content_is_refused_when_the_parse_has_changed(change_the_parse):
    change_the_parse()
    for command in (lambda: evaluate("run"), resume):
        with pytest.raises(InputError, match="is parsed differently now, and run did not store its split"):
            command()


def test_a_split_by_file_and_its_repeats_outlast_the_parse(change_the_parse):
    split_by_file()
    change_the_parse()
    assert evaluate("run", metrics=["rouge-l"]).repeats == 0
    assert evaluate("run", "pairs.jsonl", metrics=["rouge-l"]).repeats == 24
    with pytest.warns(UserWarning, match="read differently"):
        assert resume("data.split_by=file").reason == "reached training.max_epochs"


def test_without_its_data_only_repeats_that_are_sure_are_counted():
    Path("pairs.jsonl").rename("python.jsonl")
    assert evaluate("run", "python.jsonl", metrics=["rouge-l"]).repeats == 22
    Path("c.jsonl").write_text(json.dumps({"code": "API int f(void) {}", "language": "c", "summary": "Do it."}))
    result = evaluate("run", "c.jsonl", metrics=["rouge-l"])
    assert result.repeats is None
    assert "is gone or has changed" in result.repeats_unknown


def test_it_does_not_go_on_with_another_number_of_references(change_the_references):
    change_the_references(lambda texts: (*texts, "Another."))
    with pytest.raises(InputError, match="read as other references"):
        resume()


def test_other_texts_show_in_its_validation_loss(change_the_references):
    change_the_references(lambda texts: (texts[0].upper(),))
    with pytest.warns(UserWarning, match="read differently"):
        resume()


def test_its_fingerprints_count_in_a_run_that_starts_from_it():
    Path("tune.yaml").write_text("start_from: run\ndata: {corpus: pairs.jsonl, workers: 1}\ntraining: {max_steps: 1}")
    train(load_config("tune.yaml", ["output=tuned", "training.metric=loss"]))
    assert evaluate("tuned", metrics=["rouge-l"]).repeats > 0


@pytest.mark.parametrize(
    ("language", "code", "stored"),
    [
        ("java", "/** Doc. */ @Override int size(int n) { return n + 1; }", 6336243782718197123),
        ("php", "public function size($n) { return $n + 1; }", 8996055601335209010),
        ("python", "@cached\ndef size(n):\n    'Doc.'\n    return n + 1", 383915068750109527),
        ("ruby", "def size(n)\n  n + 1\nend", 8778744191151431990),
    ],
)
def test_the_languages_whose_stored_fingerprints_are_trusted_still_give_them(language, code, stored):
    assert fingerprint(code_graph(code, language, "keep")) == stored

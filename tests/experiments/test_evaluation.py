import json
import shutil

import pytest

from graphsum import InputError
from graphsum.experiments import evaluate
from graphsum.metrics import score
from graphsum.training import train
from graphsum.training.examples import UNSEEN_LABEL
from tests.conftest import toy_record


def outputs(result):
    return [json.loads(line) for line in (result.folder / "outputs.jsonl").read_text().splitlines()]


def test_the_test_split_is_scored_with_and_without_repeats(toy_run):
    result = evaluate(toy_run)
    assert (result.examples, result.repeats, result.folder) == (10, 2, toy_run / "evaluation/test")
    assert [row["repeat"] for row in outputs(result)] == [False] * 8 + [True] * 2
    assert len(result.scores_without_repeats["bleu"].per_example) == 8
    assert result.scores["bleu-ncs"].value > 80
    assert json.loads((result.folder / "scores.json").read_text()) == result.summary()


def test_references_are_scored_as_written_and_rows_stay_aligned(toy_run, tmp_path):
    long = toy_record("count", "lemle") | {"summary": "Count every lemle here. " + "Ünknown  wörds " * 100}
    records = [{"code": "def f(:", "language": "python", "summary": "Broken."}, {"code": "x", "language": "go"}, long]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    result = evaluate(toy_run, tmp_path / "a.jsonl", metrics=["rouge-l"], beam=1)
    rows = outputs(result)
    assert [row["references"] for row in rows] == [["Broken."], [], [long["summary"].strip()]]
    assert (result.examples, result.problems["without a reference (skipped)"]) == (2, 1)
    expected = score([rows[2]["text"]], [long["summary"]], ["rouge-l"])["rouge-l"].value
    assert 0 < rows[2]["scores"]["rouge-l"] == pytest.approx(expected)


def test_meteor_is_refused_for_another_language_before_any_work(toy_run, tmp_path):
    run = shutil.copytree(toy_run, tmp_path / "run", ignore=shutil.ignore_patterns("evaluation"))
    config = run / "config.yaml"
    config.write_text(config.read_text().replace("english: true", "english: false"))
    with pytest.raises(InputError, match="meteor is for English"):
        evaluate(run, metrics=["meteor"], on_progress=lambda *_: pytest.fail("it generated"))


def test_no_earlier_result_is_lost(toy_run, tmp_path):
    run = shutil.copytree(toy_run, tmp_path / "run", ignore=shutil.ignore_patterns("evaluation"))
    evaluate(run, metrics=["bleu"])
    result = evaluate(run, metrics=["rouge-l"])
    kept = (result.folder / "scores.json").read_text()
    assert (set(result.scores), set(json.loads(kept)["scores"])) == ({"rouge-l"}, {"bleu", "rouge-l"})
    (run / "config.yaml").write_text((run / "config.yaml").read_text().replace("test.jsonl", "valid.jsonl"))
    assert evaluate(run, metrics=["bleu"]).examples == 8
    assert (run / "evaluation/test.earlier-1/scores.json").read_text() == kept


def test_a_corpus_that_has_changed_has_no_test_split(toy_config, toy_folder, tmp_path):
    corpus, lines = tmp_path / "pairs.jsonl", (toy_folder / "train.jsonl").read_text().splitlines(keepends=True)
    corpus.write_text("".join(lines[:40]))
    settings = f"data={{corpus: {corpus}, split_by: content, workers: 1}}", "training.max_steps=1"
    train(toy_config(tmp_path / "run", *settings))
    assert evaluate(tmp_path / "run", metrics=["bleu"]).examples == 2
    corpus.write_text("".join(lines[:80]))
    with pytest.raises(InputError, match=r"pairs\.jsonl: has changed"):
        evaluate(tmp_path / "run")


def test_outputs_that_are_cut_are_counted(toy_run, tmp_path):
    run = shutil.copytree(toy_run, tmp_path / "run", ignore=shutil.ignore_patterns("evaluation"))
    result = evaluate(run, metrics=["bleu"], max_length=2)
    assert result.problems == {"whose output was cut at decoding.max_length": 10}
    assert all(row["cut"] for row in outputs(result))


def test_edge_labels_that_training_never_saw_are_named_and_counted(toy_config, tmp_path):
    for name, label in (("known", "knows"), ("new", "exportsTo")):
        record = {"nodes": ["Ada", "Bo"], "edges": [[0, 1, label]], "text": "Ada, Bo."}
        (tmp_path / f"{name}.json").write_text(json.dumps([record] * 2))
    data = f"data={{root: {tmp_path}, train: known.json, valid: new.json, test: new.json}}"
    train(toy_config(tmp_path / "run", data, "model.encoder={name: gcn, edges: graph}", "training.max_steps=1"))
    assert (tmp_path / "run/data-problems.jsonl").read_text().count(UNSEEN_LABEL) == 2
    result = evaluate(tmp_path / "run", metrics=["bleu"])
    assert (result.problems[UNSEEN_LABEL], result.unseen_labels) == (2, {"exportsTo": 2})

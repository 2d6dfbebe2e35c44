import csv
import json
import shutil

import pytest

from graphsum import InputError
from graphsum.experiments import compare, evaluate
from graphsum.experiments.comparison_table import table
from graphsum.viz import plot_comparison

ODD_NAME = "=a|b_$c$"


@pytest.fixture(scope="module")
def evaluated(toy_run, tmp_path_factory):
    folder = shutil.copytree(
        toy_run, tmp_path_factory.mktemp("evaluated") / "run", ignore=shutil.ignore_patterns("evaluation")
    )
    evaluate(folder, metrics=["chrf++"])
    return folder


@pytest.fixture
def runs(evaluated, tmp_path):
    """Copies of one run, in each of which the first few outputs are right and the others wrong."""
    for name, right, change in (
        ("ast-trans/seed-0", 10, "seed: 0"),
        ("ast-trans/seed-1", 8, "seed: 1"),
        (f"{ODD_NAME}-seed0", 0, "seed: 0"),
    ):
        folder = shutil.copytree(evaluated, tmp_path / name)
        config = (folder / "config.yaml").read_text().replace("seed: 0", change)
        (folder / "config.yaml").write_text(config if right else config.replace("width: 64", "width: 32"))
        path = folder / "evaluation/test/outputs.jsonl"
        rows = [json.loads(line) for line in path.read_text().splitlines()]
        texts = [row["references"][0] if number < right else "z" for number, row in enumerate(rows)]
        path.write_text("".join(json.dumps(row | {"text": text}) + "\n" for row, text in zip(rows, texts, strict=True)))
    return tmp_path


def test_seeds_are_one_row_and_the_trivial_baselines_follow(runs):
    result = compare([runs], metrics=["rouge-l"])
    rows = {row["system"]: row for row in csv.DictReader(table(result.systems, result.metrics, "csv").splitlines())}
    assert list(rows) == [f"'{ODD_NAME}", "ast-trans", "name template", "nearest training example"]
    main, other = rows["ast-trans"], rows[f"'{ODD_NAME}"]
    figures = [float(main[key]) for key in ("seeds", "rouge-l", "rouge-l sd", "rouge-l without repeats")]
    assert figures == pytest.approx([2, 90, 200**0.5, 100])  # the last two test rows repeat training
    assert (main["p"], result.repeats, result.remarks) == ("", 2, [])
    assert float(other["p"]) < 0.01
    assert min(float(main[key]) for key in ("parameters (M)", "examples/s", "peak memory (MB)")) > 0
    nearest = rows["nearest training example"]
    assert float(nearest["rouge-l"]) > float(nearest["rouge-l without repeats"]) == pytest.approx(75)


def test_names_stay_text(runs):
    result = compare([runs])
    assert r"=a\|b\_\$c\$" in table(result.systems, result.metrics, "markdown")
    assert r"=a\symbol{124}b\_\symbol{36}c\symbol{36}" in table(result.systems, result.metrics, "latex")
    scores = {r"$\broken$": [1.0], "far ahead": [50.0]}
    plot_comparison(scores, "bleu", {r"$\broken$": result.main.runs[0].history}, runs / "a.svg")
    assert all(text in (runs / "a.svg").read_text("utf-8") for text in ("broken", "50.00 →"))


def test_runs_from_another_machine_need_no_data_or_checkpoint(runs, toy_folder):
    for path in runs.rglob("config.yaml"):
        path.write_text(path.read_text().replace(toy_folder.name, "elsewhere"))
        path.with_name("last.safetensors").unlink()
    result = compare([runs])
    assert len(result.systems) == 2
    assert "left out" in result.remarks[0]


def test_what_cannot_be_compared_is_refused(runs):
    with pytest.raises(InputError, match="no system is named 'gcn'"):
        compare([runs], main="gcn")
    path = runs / "ast-trans/seed-1/evaluation/test/outputs.jsonl"
    path.write_text(path.read_text().partition("\n")[2])
    with pytest.raises(InputError, match="evaluated on other examples"):
        compare([runs])
    path.unlink()
    with pytest.raises(InputError, match="run `graphsum evaluate`"):
        compare([runs])


def test_scores_from_before_more_training_are_refused(runs):
    path = runs / "ast-trans/seed-1/metrics.jsonl"
    later = json.loads(path.read_text().splitlines()[-1]) | {"step": 10**6, "best": True}
    path.write_text(f"{path.read_text()}{json.dumps(later)}\n")
    with pytest.raises(InputError, match="has a better model than when test was evaluated"):
        compare([runs])


@pytest.mark.parametrize(
    "name",
    ["metrics.jsonl", "best/weights.safetensors", "evaluation/test/scores.json", "evaluation/test/outputs.jsonl"],
)
def test_a_damaged_file_is_named(runs, name):
    (runs / "ast-trans/seed-0" / name).write_text("{")
    with pytest.raises(InputError, match=f"{name}: the file is damaged"):
        str(compare([runs]))

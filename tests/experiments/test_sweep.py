import json
import os
import re
import sys
from pathlib import Path

import pytest

from graphsum import InputError, cli
from graphsum.cli import sweep
from graphsum.experiments.sweep import PlannedRun, data_overrides, plan, split_of_earlier_runs
from graphsum.training import load_config
from tests.samples import load_split


def test_a_sweep_on_a_users_file_runs_once_and_then_only_what_is_new(toy_folder, tmp_path, monkeypatch, capsys):
    verbs = []

    def run_here(*arguments):
        verbs.append(arguments[0])
        monkeypatch.setattr(sys, "argv", ["graphsum", *map(str, arguments)])
        with pytest.raises(SystemExit, match="0"):
            cli.main()

    monkeypatch.setattr(sweep, "_run_command", run_here)
    monkeypatch.setattr(sweep, "_meteor_options", list)
    (tmp_path / "pairs.jsonl").write_text("".join((toy_folder / "train.jsonl").read_text().splitlines(True)[:60]))
    command = ["sweep", toy_folder / "tiny.yaml", "--data", tmp_path / "pairs.jsonl", "--output", tmp_path / "runs"]
    command += ["--set", "training.max_steps=1", "decoding.beam=1"]
    command += ["--sweep", "model.encoder.ancestor_heads=1,2 model.encoder.sibling_heads=1,0"]
    for seeds, counts in ((["0"], (2, 2)), (["0", "1"], (4, 6)), (["0", "1", "--device", "cpu"], (4, 6))):
        for record in tmp_path.rglob("compared.yaml"):  # as an earlier version wrote it
            stamp = record.stat().st_mtime_ns
            record.write_text(re.sub(r" *trackers:.*\n", "", record.read_text()))
            os.utime(record, ns=(stamp, stamp))
        run_here(*command, "--ensemble", "--seeds", *seeds)
        assert (verbs.count("train"), verbs.count("evaluate")) == counts
    rows = [[cell.strip() for cell in line.split("|")] for line in capsys.readouterr().out.splitlines()[-6:]]
    swept = r"tiny,encoder.ancestor\_heads=2,encoder.sibling\_heads=0"
    assert [(row[1], row[6]) for row in rows[:3]] == [("tiny", "2"), (swept, "2"), ("tiny, ensemble of 2", "")]
    assert (tmp_path / "runs/comparison.png").exists()

    assert split_of_earlier_runs(tmp_path / "runs") == "content"
    run_here(*command, "--split", "valid")
    assert (tmp_path / "runs/tiny/seed-0/evaluation/valid/scores.json").exists()

    run = PlannedRun(Path(), [], load_config(tmp_path / "runs/tiny/seed-0/config.yaml"))
    assert run.is_done("valid")
    (tmp_path / "pairs.jsonl").write_text((toy_folder / "valid.jsonl").read_text())
    assert not run.is_done("valid")


def test_systems_that_read_tokens_get_the_same_split(toy_folder):
    overrides = [*data_overrides(Path("code/ast-trans"), toy_folder / "test.jsonl", "content"), "data.workers=1"]
    configs = (load_config(name, overrides) for name in ("code/ast-trans", "code/basetrans"))
    trees, tokens = ([graph.origin for graph in load_split(each.data, each.preprocessing, "train")] for each in configs)
    assert trees == tokens


@pytest.mark.parametrize("without_a_file", [0, 10])
def test_records_that_name_a_file_are_split_by_it(toy_folder, tmp_path, without_a_file):
    records = [json.loads(line) for line in (toy_folder / "train.jsonl").read_text().splitlines()[:80]]
    for number, record in enumerate(records[without_a_file:]):
        record["path"] = f"{number % 20}.py"
    (tmp_path / "pairs.json").write_text(json.dumps(records))
    config = load_config(toy_folder / "tiny.yaml", data_overrides(toy_folder / "tiny.yaml", tmp_path / "pairs.json"))
    sides = [load_split(config.data, config.preprocessing, side) for side in ("train", "valid", "test")]
    assert sum(len(set(side.metadata("file")) - {0}) for side in sides) == 20


def test_configs_and_settings_are_found_by_name():
    sources = [Path("code/gcn"), Path("code/gat")]
    runs = plan(sources, Path("out"), [0, 1, 0], [], data_overrides(sources[0], Path("settings/python")))
    assert [run.config.output.as_posix() for run in runs] == [
        f"out/{name}/seed-{seed}" for seed in (0, 1) for name in ("gcn", "gat")
    ]
    assert {run.config.data.corpus[0].path.name for run in runs} == {"python.jsonl"}


@pytest.mark.parametrize(
    ("names", "sweeps", "message"),
    [
        (["code/gat", "graph/gat"], [], "different names"),
        (["code/gat", "model.width=64"], [], "goes after --set"),
        (["code/gat"], ["seed"], "has the form"),
        (["code/gat"], ["model.width=64,128 model.dropout=0"], "equally many"),
    ],
)
def test_a_bad_plan_is_refused(names, sweeps, message):
    with pytest.raises(InputError, match=message):
        plan([Path(name) for name in names], Path("out"), [0], sweeps, [])

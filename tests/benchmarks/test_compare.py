import json
import sys
from argparse import Namespace

import pytest

from benchmarks import compare
from graphsum import cli
from graphsum.datasets.splits import load_split
from graphsum.training import load_config


def test_a_sweep_on_a_users_file_runs_once_and_then_only_what_is_new(toy_folder, tmp_path, monkeypatch, capsys):
    verbs = []

    def run_here(*arguments, to_output=False):
        verbs.append(arguments[0])
        monkeypatch.setattr(sys, "argv", ["graphsum", *map(str, arguments)])
        with pytest.raises(SystemExit, match="0"):
            cli.main()

    monkeypatch.setattr(compare, "run", run_here)
    monkeypatch.setattr(compare, "meteor_options", list)
    (tmp_path / "pairs.jsonl").write_text("".join((toy_folder / "train.jsonl").read_text().splitlines(True)[:60]))
    command = (
        f"compare {toy_folder / 'tiny.yaml'} --data {tmp_path / 'pairs.jsonl'} --output {tmp_path / 'runs'}".split()
    )
    command += [
        "--set",
        "training.max_steps=1",
        "--sweep",
        "model.encoder.ancestor_heads=1,2 model.encoder.sibling_heads=1,0",
    ]
    for seeds, counts in ((["0"], (2, 2)), (["0", "1"], (4, 6)), (["0", "1"], (4, 6))):
        monkeypatch.setattr(sys, "argv", [*command, "--ensemble", "--seeds", *seeds])
        compare.main()
        assert (verbs.count("train"), verbs.count("evaluate")) == counts
    rows = [[cell.strip() for cell in line.split("|")] for line in capsys.readouterr().out.splitlines()[-6:]]
    swept = r"tiny,encoder.ancestor\_heads=2,encoder.sibling\_heads=0"
    assert [(row[1], row[6]) for row in rows[:3]] == [("tiny", "2"), (swept, "2"), ("tiny, ensemble of 2", "")]
    assert (tmp_path / "runs/comparison.png").exists()

    monkeypatch.setattr(sys, "argv", [*command, "--split", "valid"])
    compare.main()
    assert (tmp_path / "runs/tiny/seed-0/evaluation/valid/scores.json").exists()

    (tmp_path / "pairs.jsonl").write_text((toy_folder / "valid.jsonl").read_text())
    assert not compare.is_done(load_config(tmp_path / "runs/tiny/seed-0/config.yaml"), "test")


def test_systems_that_read_tokens_get_the_same_split(toy_folder):
    overrides = [*compare.data_overrides(toy_folder / "test.jsonl", "content"), "data.workers=1"]
    configs = (load_config(name, overrides) for name in ("code/ast-trans", "code/basetrans"))
    trees, tokens = ([graph.origin for graph in load_split(each.data, each.preprocessing, "train")] for each in configs)
    assert trees == tokens


@pytest.mark.parametrize("without_a_file", [0, 10])
def test_records_that_name_a_file_are_split_by_it(toy_folder, tmp_path, without_a_file):
    records = [json.loads(line) for line in (toy_folder / "train.jsonl").read_text().splitlines()[:80]]
    for number, record in enumerate(records[without_a_file:]):
        record["path"] = f"{number % 20}.py"
    (tmp_path / "pairs.json").write_text(json.dumps(records))
    arguments = Namespace(data=tmp_path / "pairs.json", split_by=None, set=[], seeds=[0], sweep=[], output=tmp_path)
    arguments.configs = [toy_folder / "tiny.yaml"]
    ((*_, config),) = compare.planned(arguments)
    sides = [load_split(config.data, config.preprocessing, side) for side in ("train", "valid", "test")]
    assert sum(len(set(side.facts("file")) - {0}) for side in sides) == 20

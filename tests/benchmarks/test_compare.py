import sys

import pytest

from benchmarks import compare
from graphsum import cli


def test_a_sweep_on_a_users_file_runs_once_and_then_only_what_is_new(toy_folder, tmp_path, monkeypatch, capsys):
    verbs = []

    def run_here(*arguments, to_output=False):
        verbs.append(arguments[0])
        monkeypatch.setattr(sys, "argv", ["graphsum", *map(str, arguments)])
        with pytest.raises(SystemExit, match="0"):
            cli.main()

    monkeypatch.setattr(compare, "run", run_here)
    monkeypatch.setattr(compare, "evaluation_options", list)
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
    for seeds, trained in ((["0"], 2), (["0", "1"], 4)):
        monkeypatch.setattr(sys, "argv", [*command, "--seeds", *seeds])
        compare.main()
        assert verbs.count("train") == verbs.count("evaluate") == trained
    rows = [[cell.strip() for cell in line.split("|")] for line in capsys.readouterr().out.splitlines()[-4:]]
    assert [(row[1], row[6]) for row in rows[:2]] == [("tiny", "2"), (r"tiny,ancestor\_heads=2,sibling\_heads=0", "2")]
    assert (tmp_path / "runs/comparison.png").exists()

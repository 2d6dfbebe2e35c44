import importlib
import json

import pytest

from graphsum.io import from_code
from graphsum.training.run_folder import read_rows


@pytest.fixture
def records(tmp_path):
    lines = []
    for number in range(20):
        code = f"def scale_{number % 2}(a, b):\n    return a * b + {number}"
        node_label = [token if token in "ab" else None for token in from_code(code, "python").node_token]
        lines.append(json.dumps({"code": code, "language": "python", "label": number % 2, "node_label": node_label}))
    (tmp_path / "records.jsonl").write_text("\n".join(lines))
    return tmp_path / "records.jsonl"


@pytest.mark.parametrize("task", ["classification", "node-classification", "name-prediction", "variable-misuse"])
def test_its_config_is_swept_resumed_and_applied(task, records, tmp_path, command, monkeypatch):
    printed = []
    sweep = importlib.import_module("graphsum.cli.sweep")
    monkeypatch.setattr(sweep, "_run_command", lambda *arguments: printed.append(command(*arguments)))
    monkeypatch.setattr("graphsum.viz.plot_comparison", lambda *arguments: None)
    for epochs in (1, 2):
        settings = [f"training.max_epochs={epochs}", "training.precision=fp32", "data.workers=1"]
        command("sweep", task, "--data", records, "--output", tmp_path / "runs", "--set", *settings)
    run = tmp_path / "runs" / task / "seed-0"
    assert [entry["epoch"] for entry in read_rows(run / "metrics.jsonl")] == [1, 2]
    assert printed[-1][2].startswith(f"| {task} ")
    assert all(row["nodes"] > 10 and row["scores"] for row in read_rows(run / "evaluation/test/outputs.jsonl"))
    predictions = map(json.loads, command("predict", records, "--model", run, "--json"))
    assert [each["origin"] for each in predictions] == [f"{records}:{line}" for line in range(1, 21)]

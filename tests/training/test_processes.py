import json
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file

from graphsum.training import train
from graphsum.training.processes import Processes

# 17 examples in batches of 8 leave a batch of one, so one process has nothing. 7 validation examples do not halve.
SETTINGS = (
    "data.train={path: train.jsonl, stop: 17}", "data.valid={path: valid.jsonl, stop: 7}", "training.batch_size=8",
    "training.validate_every=1", "model.dropout=0", "model.encoder.attention_dropout=0",
    # Adam's usual epsilon would blow the rounding errors of tiny gradients up to whole steps.
    "optimizer.name=adamw", "optimizer.epsilon=1e-3", "optimizer.clip_norm=null",
)  # fmt: skip

# A thread that outlives Python aborts the process only now and then, so look for the thread. The first hook runs last.
WATCHED_COMMAND = """
import atexit
from pathlib import Path

@atexit.register
def report():
    names = [path.read_text() for path in Path("/proc/self/task").glob("*/comm")]
    print(f"the group's threads at exit: {[name for name in names if 'gloo' in name]}")

from graphsum.cli import main
main()
"""


@pytest.fixture(scope="module")
def plain(toy_config, tmp_path_factory):
    config = toy_config(tmp_path_factory.mktemp("plain"), *SETTINGS, "training.max_epochs=2")
    train(config)
    return config.output


def assert_same_run(found, expected):
    torch.testing.assert_close(
        *(load_file(run / "last.safetensors") for run in (found, expected)), atol=1e-5, rtol=1e-3
    )
    logs = (map(json.loads, (run / "metrics.jsonl").read_text().splitlines()) for run in (found, expected))
    for one, other in zip(*logs, strict=True):
        assert one["valid"] == pytest.approx(other["valid"], rel=1e-4)
        assert one["train"] == pytest.approx(other["train"], rel=1e-4)


def test_accumulated_micro_batches_give_the_same_update(toy_config, plain, tmp_path):
    train(toy_config(tmp_path, *SETTINGS, "training.max_epochs=2", "training.micro_batches=3"))
    assert_same_run(tmp_path, plain)


def test_a_weight_that_no_process_used_has_no_gradient(monkeypatch):
    processes = Processes(torch.device("cpu"), rank=0, count=2)
    own, others, unused = ([torch.nn.Parameter(torch.ones(2)) for _ in range(2)] for _ in range(3))
    own[0].grad = torch.tensor([1.0, 2.0])
    others[1].grad = torch.tensor([3.0, 4.0])
    messages = []
    monkeypatch.setattr(
        "graphsum.training.processes.reduce", lambda message, _: messages.append(message) or sum(messages)
    )
    for rank in (1, 0):
        processes.sum_gradients([own[rank], others[rank], unused[rank]])
    assert (own[0].grad.tolist(), others[0].grad.tolist(), unused[0].grad) == ([1, 2], [3, 4], None)


def train_on_two_processes(program, toy_folder, output, epochs):
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", "--nproc-per-node=2"]
    command = ["train", toy_folder / "tiny.yaml", f"data.root={toy_folder}", f"output={output}"]
    overrides = [*SETTINGS, f"training.max_epochs={epochs}", "training.device=cpu"]
    arguments = [sys.executable, *launcher, *program, *command, *overrides]
    result = subprocess.run(arguments, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert (result.stdout.count("Best model"), result.stderr.count("on 2 × cpu")) == (1, 1)
    return result.stdout


def test_two_processes_start_and_resume_the_run_of_one_and_end_cleanly(toy_folder, plain, tmp_path):
    run, watched = tmp_path / "run", tmp_path / "watched.py"
    watched.write_text(WATCHED_COMMAND)
    train_on_two_processes(["-m", "graphsum"], toy_folder, run, epochs=1)
    printed = train_on_two_processes([watched], toy_folder, run, epochs=2)
    assert_same_run(run, plain)
    assert printed.count("the group's threads at exit: []") == 2, printed

import multiprocessing
import os
import signal
import subprocess
import sys
from contextlib import closing

import pytest
import torch

import graphsum
from graphsum.training import train
from graphsum.training.feeding import Feed
from graphsum.training.host import seed_torch
from graphsum.training.processes import Processes
from graphsum.training.tasks import TASKS
from graphsum.training.trainer import Trainer

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")


def feed_of(config) -> Feed:
    data = config.load_files("train")
    vocabulary = TASKS["text"].fit_vocabulary(config, data)
    return Trainer(config, vocabulary, data, data, Processes(torch.device("cpu"), 0, 1)).feed


@pytest.mark.parametrize("workers", [1, 2])
def test_workers_prepare_the_batches_that_a_step_would_make(toy_config, tmp_path, workers):
    config = toy_config(tmp_path, f"data.workers={workers}", "training.name_hiding=0.5", "training.micro_batches=2")
    with closing(feed_of(config)) as feed:
        for step in (0, 1, 2, feed.steps_per_epoch - 1, feed.steps_per_epoch, 1):
            prepared = feed.prepared(step)
            seed_torch(feed.seed(step), torch.device("cpu"))
            made = list(feed.parts(step))
            assert len(made) == 2
            for name in ("piece_id", "edge_index", "target_id"):
                assert [part[name].tolist() for part in prepared] == [part[name].tolist() for part in made]


@pytest.fixture
def feed_and_worker(toy_config, tmp_path):
    before = set(multiprocessing.active_children())
    with closing(feed_of(toy_config(tmp_path, "data.workers=2"))) as feed:
        feed.prepared(0)
        worker, _ = set(multiprocessing.active_children()) - before
        yield feed, worker


@on_linux
def test_workers_outlive_a_signal_to_the_whole_job_and_end_with_the_run(feed_and_worker):
    feed, worker = feed_and_worker
    for number in (signal.SIGINT, signal.SIGTERM):
        subprocess.run([sys.executable, "-c", f"import os; os.kill({worker.pid}, {int(number)})"], check=True)
    assert all(feed.prepared(step) for step in range(1, 12))
    feed.close()
    assert not worker.is_alive()


@on_linux
def test_the_parent_can_end_a_worker_as_it_does_at_exit(feed_and_worker):
    _, worker = feed_and_worker
    os.kill(worker.pid, signal.SIGTERM)
    worker.join(20)
    assert worker.exitcode == 0


@pytest.mark.cuda
def test_a_run_on_a_gpu_resumes_and_its_model_runs_on_the_cpu(toy_config, tmp_path):
    settings = "training.device=cuda", "training.precision=bf16", "data.workers=2"
    train(toy_config(tmp_path, *settings, "training.max_steps=100"))
    train(toy_config(tmp_path, *settings))
    code = "def count_zebra(items):\n    for item in items:\n        count(item)\n"
    for device in ("cuda", "cpu"):
        assert graphsum.load(tmp_path, device).summarize(code, "python") == "Count every zebra here."

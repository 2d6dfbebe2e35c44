"""Training in a process that dies without warning, or that cannot write."""

import itertools
import multiprocessing
import os
import random
import signal
import sys
import threading

import pytest
import torch
from safetensors.torch import load_file

import graphsum
from graphsum.training import Observer, train

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="forks")
SETTINGS = (
    "data.train={path: train.jsonl, stop: 48}", "training.max_epochs=24", "training.validate_every=1",
    "training.metric=loss", "training.patience=null", "training.checkpoint_minutes=0", "training.device=cpu",
)  # fmt: skip


@pytest.fixture(autouse=True)
def one_thread():
    """A forked process cannot use its parent's threads."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def status_of(function, *arguments):
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    process.join()
    return process.exitcode


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def train_until_a_save(config, number):
    """Dies with half of the file written."""
    saves, fsync = itertools.count(), os.fsync

    def fsync_or_die(descriptor):
        if next(saves) == number:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size // 2)
            die()
        fsync(descriptor)

    os.fsync = fsync_or_die
    train(config)


def train_until_a_moment(config, share):
    class Fuse(Observer):
        steps = 0

        def stepped(self, progress, done):
            self.steps += 1
            if self.steps == 2:
                threading.Timer(share * 0.03, die).start()
            if self.steps == 5:
                threading.Event().wait()  # a fast machine must not reach the end

    train(config, Fuse())


def test_20_kills_change_nothing(toy_config, tmp_path):
    whole, broken = (toy_config(tmp_path / name, *SETTINGS) for name in ("whole", "broken"))
    train(whole)
    draw = random.Random(0)
    for number in range(10):
        assert status_of(train_until_a_save, broken, draw.randrange(9) if number else 2) == -signal.SIGKILL
        assert status_of(train_until_a_moment, broken, draw.random()) == -signal.SIGKILL
    assert graphsum.load(broken.output).summarize("x", "python")
    train(broken)
    for name in ("last.safetensors", "best/weights.safetensors"):
        torch.testing.assert_close(load_file(broken.output / name), load_file(whole.output / name), atol=0, rtol=0)


def test_a_full_disk_leaves_the_checkpoint_whole(toy_config, tmp_path):
    def train_without_room():
        import resource

        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2,) * 2)
        with pytest.raises(OSError, match=r"File too large.*last\.safetensors'"):
            train(toy_config(tmp_path, *SETTINGS))

    train(toy_config(tmp_path, *SETTINGS, "training.max_steps=1"))
    before = (tmp_path / "last.safetensors").read_bytes()
    assert status_of(train_without_room) == 0
    assert (tmp_path / "last.safetensors").read_bytes() == before
    assert not list(tmp_path.rglob("*.partial"))

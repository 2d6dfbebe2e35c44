import os
import random
import signal
from contextlib import nullcontext
from unittest.mock import patch

import numpy as np
import pytest
import torch
from accelerate import PartialState

from graphsum.training import Observer, train

SHORT = ("data.train=valid.jsonl", "training.max_steps=2", "training.metric=loss", "training.renaming=0.5")


def host_state():
    return {
        "torch": torch.get_rng_state().tolist(),
        "cuda": [state.tolist() for state in torch.cuda.get_rng_state_all()],
        "python": random.getstate(),
        "numpy": [np.asarray(part).tolist() for part in np.random.get_state()],
        "grad": (torch.is_grad_enabled(), torch.is_inference_mode_enabled()),
        "threads": torch.get_num_threads(),
        "signals": [signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)],
        "environment": dict(os.environ),
        "accelerate": dict(PartialState._shared_state),
    }


class Meddling(Observer):
    """Does what a custom encoder, or a library under it, might."""

    def __init__(self, fails):
        self.fails = fails

    def started(self, trainer):
        random.random()
        np.random.rand()
        torch.set_num_threads(torch.get_num_threads() + 1)
        os.environ.update(GRAPHSUM_TEST_NEW="1", XDG_CACHE_HOME="changed")

    def stepped(self, progress, done):
        if self.fails and progress.step:
            raise MemoryError


@pytest.mark.parametrize("fails", [False, True])
def test_training_leaves_the_process_as_it_was(toy_config, tmp_path, fails):
    with torch.no_grad():
        before = host_state()
        with pytest.raises(MemoryError) if fails else nullcontext():
            train(toy_config(tmp_path, *SHORT), Meddling(fails))
        assert host_state() == before


def test_the_callers_state_and_earlier_runs_change_no_loss(toy_config, tmp_path):
    first = train(toy_config(tmp_path / "first", *SHORT)).best
    torch.manual_seed(5)
    with torch.inference_mode(), patch.dict(PartialState._shared_state, clear=True):
        own = PartialState()
        own.device = torch.device("meta")
        second = train(toy_config(tmp_path / "second", *SHORT)).best
        assert own.device.type == "meta"
    assert (second["train"], second["valid"]) == (first["train"], first["valid"])

"""Leaving the caller's process as training found it."""

import os
import random
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy as np
import torch


@contextmanager
def keeping_host_state() -> Iterator[None]:
    """Turn gradients on. Afterwards restore that, the CPU's random states, the thread count and the environment."""
    with ExitStack() as stack, torch.random.fork_rng(devices=[]), torch.inference_mode(False), torch.enable_grad():
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        stack.callback(_restore_threads, torch.get_num_threads())
        stack.callback(_restore_environment, dict(os.environ))
        yield


def seed_torch(seed: int, device: torch.device) -> None:
    """Seed the CPU, and the current GPU if the run uses it. `torch.manual_seed` would seed every GPU."""
    torch.default_generator.manual_seed(seed)
    if device.type == "cuda":
        torch.cuda.manual_seed(seed)


@contextmanager
def noting_signals() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a flag, so that the step in hand ends whole."""
    noted = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def note(*_: object) -> None:
        noted.set()
        handlers.close()

    with ExitStack() as handlers:
        for number in numbers:
            if signal.getsignal(number) is not None:  # a handler that was set from C could not be put back
                handlers.callback(signal.signal, number, signal.signal(number, note))
        yield noted


def _restore_threads(count: int) -> None:
    if torch.get_num_threads() != count:  # setting it also stops MKL from choosing its own
        torch.set_num_threads(count)


def _restore_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables.items() - os.environ.items())

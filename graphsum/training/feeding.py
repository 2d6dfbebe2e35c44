"""Each step's batch. On a GPU, other processes prepare the next ones while a step runs."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset

from graphsum.datasets.batching import training_parts
from graphsum.files.parallel import default_workers
from graphsum.models import GraphBatch, Network
from graphsum.training.examples import Examples
from graphsum.training.processes import Processes

_MAX_WORKERS = 4
_SIGNALS = {signal.SIGINT, signal.SIGTERM}


def own_parts(network: Network, examples: Examples, rows: np.ndarray, processes: Processes) -> Iterator[GraphBatch]:
    """This process's share of a batch, in micro-batches on the CPU. No group of examples is divided."""
    groups = rows.reshape(-1, examples.group_size)[processes.share(range(len(rows) // examples.group_size))]
    for part in np.array_split(groups, examples.task.config.training.micro_batches):
        if len(part):
            yield from map(network.transform, training_parts(part, examples.collate, network.pieces_per_pass()))


class Feed(Dataset[list[GraphBatch]]):
    """The order of examples and all random draws follow from the seed and the step, so neither needs saving."""

    def __init__(self, examples: Examples, processes: Processes) -> None:
        self.examples = examples
        self.processes = processes
        self.config = examples.task.config
        self.steps_per_epoch = examples.count_batches(self.config.training.batch_size)
        self._epoch = -1
        self._batches: list[np.ndarray] = []
        self._prepared: Iterator[list[GraphBatch]] | None = None
        self._next_step = -1

    def seed(self, step: int) -> int:
        """What torch is seeded with before a step."""
        return int(np.random.SeedSequence([self.config.seed, step, self.processes.rank]).generate_state(1)[0])

    def rows(self, step: int) -> np.ndarray:
        """The step's examples, for all processes together."""
        epoch, position = divmod(step, self.steps_per_epoch)
        if epoch != self._epoch:
            random = np.random.default_rng([self.config.seed, epoch])
            self._epoch = epoch
            self._batches = self.examples.batches(self.config.training.batch_size, random, epoch)
        return self._batches[position]

    def parts(self, step: int) -> Iterator[GraphBatch]:
        """The step's micro-batches on the device."""
        if self.processes.device.type == "cpu":  # the cores are busy with the step itself
            return self._made_now(step)
        return (batch.to(self.processes.device, non_blocking=True) for batch in self.prepared(step))

    def prepared(self, step: int) -> list[GraphBatch]:
        """The step's micro-batches from the workers, which go on with the steps after it."""
        if self._prepared is None or step != self._next_step:
            workers = self._count_workers()
            loader = DataLoader(
                self, batch_size=None, sampler=itertools.count(step), collate_fn=list, num_workers=workers,
                multiprocessing_context="fork" if workers else None, worker_init_fn=_leave_signals_to_the_parent,
                pin_memory=self.processes.device.type == "cuda", generator=torch.Generator(),
            )  # fmt: skip
            with _blocking_signals() if workers else nullcontext():
                self._prepared = iter(loader)
        self._next_step = step + 1
        return next(self._prepared)

    def close(self) -> None:
        """End the workers."""
        self._prepared = None

    def __getitem__(self, step: int) -> list[GraphBatch]:
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(self.seed(step))
            return list(self._made_now(step))

    def _count_workers(self) -> int:
        """A user's own `transform` may keep state or use the GPU, and neither works in a forked process."""
        wanted = min(self.config.data.workers or default_workers(), _MAX_WORKERS)
        can_fork = sys.platform == "linux" and not multiprocessing.current_process().daemon
        return wanted if wanted > 1 and can_fork and self.config.model.encoder.name != "custom" else 0

    def _made_now(self, step: int) -> Iterator[GraphBatch]:
        return own_parts(self.examples.task.network, self.examples, self.rows(step), self.processes)


@contextmanager
def _blocking_signals() -> Iterator[None]:
    """A worker inherits this, so no signal ends it before `_leave_signals_to_the_parent` has run."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, _SIGNALS)
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _leave_signals_to_the_parent(_worker: int) -> None:
    """It needs its workers to end the step in hand and save, so only a signal from the parent ends one."""

    def wait() -> None:
        while signal.sigwaitinfo(_SIGNALS).si_pid != os.getppid():
            pass
        os._exit(0)

    threading.Thread(target=wait, daemon=True).start()

"""The processes that train one model together. `torchrun` starts them; without it there is one."""

import atexit
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import TypeVar
from unittest.mock import patch

import torch
from accelerate import PartialState
from accelerate.utils import broadcast_object_list, gather, gather_object, reduce
from torch import Tensor, distributed, nn

from graphsum.errors import InputError
from graphsum.hardware import resolve_device

Item = TypeVar("Item")


def is_main_process() -> bool:
    """Whether this is the first process, which alone prints and writes files."""
    return os.environ.get("RANK", "0") == "0"


@contextmanager
def start_processes(device_name: str) -> Iterator["Processes"]:
    """Join the other processes, if there are any, for one run. Afterwards restore its GPU's random state."""
    device = resolve_device(device_name)
    had_group = distributed.is_available() and distributed.is_initialized()
    # accelerate has one state for the whole process, which would tie later runs and the caller to this device.
    with patch.dict(PartialState._shared_state, clear=True):
        state = PartialState(cpu=device.type == "cpu")
        if state.use_distributed:
            if ":" in device_name:
                raise InputError(f"each process takes a GPU of its own, so the device must be cuda, not {device_name}")
            device = state.device
            if not had_group:
                # A thread of the group that frees a tensor while Python shuts down aborts the process.
                atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())
        gpus = [device] if device.type == "cuda" else []
        with torch.random.fork_rng(gpus), torch.cuda.device(device) if gpus else nullcontext():
            yield Processes(device, rank=state.process_index, count=state.num_processes)


@dataclass
class Processes:
    """One process's view of all that train together. Every process must make the same calls in the same order."""

    device: torch.device
    rank: int
    count: int

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This process's part. Each item goes to exactly one, so a part may be empty."""
        return items[self.rank :: self.count]

    def join(self, items: list[Item]) -> list[Item]:
        """The items of all processes, in the order of their ranks."""
        return gather_object(items)

    def from_main(self, function: Callable[[], Item]) -> Item:
        """Call a function in the first process only, and give its result to all."""
        return broadcast_object_list([None if self.rank else function()])[0]

    def sum(self, *values: float) -> list[float]:
        return self._reduce(values, torch.sum)

    def max(self, *values: float) -> list[float]:
        return self._reduce(values, torch.amax)

    def sum_gradients(self, weights: Iterable[nn.Parameter]) -> None:
        """Add up the gradients of all processes. Unlike in `DistributedDataParallel`, one may have had no example.

        A weight that has a gradient in no process keeps none, so that optimizers skip it as they do in one process.
        """
        if self.count > 1:
            weights = list(weights)
            own = [(torch.zeros_like(weight) if weight.grad is None else weight.grad).flatten() for weight in weights]
            is_used = torch.tensor([float(weight.grad is not None) for weight in weights], device=self.device)
            total = reduce(torch.cat([*own, is_used]), "sum")
            *gradients, users = total.split([*map(len, own), len(weights)])
            for weight, gradient, count in zip(weights, gradients, users.tolist(), strict=True):
                weight.grad = gradient.view_as(weight).to(weight.dtype) if count else None

    def _reduce(self, values: Sequence[float], reduction: Callable[[Tensor, int], Tensor]) -> list[float]:
        own = torch.tensor([values], dtype=torch.float64, device=self.device)
        return reduction(gather(own), 0).tolist()

"""The processes that train one model together. `torchrun` starts them; without it there is one."""

import atexit
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import torch
from accelerate import Accelerator
from accelerate.utils import broadcast_object_list, gather_object
from torch import Tensor, distributed, nn

from graphsum.hardware import resolve_device

Item = TypeVar("Item")


def is_main_process() -> bool:
    """Only this one prints and writes files."""
    return os.environ.get("RANK", "0") == "0"


class Processes:
    """Every process must make the same calls in the same order."""

    def __init__(self, device: str) -> None:
        had_group = distributed.is_available() and distributed.is_initialized()
        self.accelerator = Accelerator(cpu=resolve_device(device).type == "cpu")
        if self.accelerator.use_distributed and not had_group:
            # A thread of the group that frees a tensor while Python shuts down aborts the process.
            atexit.register(self.accelerator.state.destroy_process_group)
        self.device: torch.device = self.accelerator.device
        self.rank: int = self.accelerator.process_index
        self.count: int = self.accelerator.num_processes

    def share(self, items: Sequence[Item]) -> Sequence[Item]:
        """This process's part. Each item goes to exactly one, so a part may be empty."""
        return items[self.rank :: self.count]

    def join(self, items: list[Item]) -> list[Item]:
        return gather_object(items)

    def from_main(self, function: Callable[[], Item]) -> Item:
        return broadcast_object_list([None if self.rank else function()])[0]

    def sum(self, *values: float) -> list[float]:
        return self._reduce(values, torch.sum)

    def max(self, *values: float) -> list[float]:
        return self._reduce(values, torch.amax)

    def sum_gradients(self, weights: Iterable[nn.Parameter]) -> None:
        """In one message. Unlike `DistributedDataParallel`, this lets a process have had no example.

        A weight that has a gradient in no process keeps none, so that optimizers skip it as they do in one process.
        """
        if self.count > 1:
            weights = list(weights)
            own = [(torch.zeros_like(weight) if weight.grad is None else weight.grad).flatten() for weight in weights]
            is_used = torch.tensor([float(weight.grad is not None) for weight in weights], device=self.device)
            total = self.accelerator.reduce(torch.cat([*own, is_used]), "sum")
            *gradients, users = total.split([*map(len, own), len(weights)])
            for weight, gradient, count in zip(weights, gradients, users.tolist(), strict=True):
                weight.grad = gradient.view_as(weight).to(weight.dtype) if count else None

    def _reduce(self, values: Sequence[float], reduction: Callable[[Tensor, int], Tensor]) -> list[float]:
        own = torch.tensor([values], dtype=torch.float64, device=self.device)
        return reduction(self.accelerator.gather(own), 0).tolist()

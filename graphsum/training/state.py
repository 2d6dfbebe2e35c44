"""All that a run needs to go on exactly where it stopped, in one safetensors file."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor, nn

from graphsum.errors import InputError, reading_own
from graphsum.inference.tensor_files import load_tensors, save_tensors
from graphsum.training.processes import Processes

FORMAT_VERSION = 1
_STORED_NAMES = {"nll_sum": "surprise_sum", "targets_sum": "pieces_sum"}  # of the fields of Progress, in a checkpoint


@dataclass
class Progress:
    """How far a run is. `history` has one entry for each validation, and the sums count from the last of them."""

    data_key: str
    step: int = 0
    seconds: float = 0.0
    history: list[dict[str, Any]] = field(default_factory=list)
    nll_sum: float = 0.0
    targets_sum: int = 0
    examples_sum: int = 0
    step_seconds_sum: float = 0.0
    peak_megabytes: float = 0.0


@dataclass
class State:
    """The content of a checkpoint."""

    network: nn.Module
    average: nn.Module  # a moving average of the network's weights, which is what is validated and kept
    objective: nn.Module
    optimizers: list[torch.optim.Optimizer]
    progress: Progress

    def save(self, path: Path) -> None:
        tensors = self._weights().state_dict()
        for number, optimizer in enumerate(self.optimizers):
            for index, slots in optimizer.state_dict()["state"].items():
                tensors |= {f"optimizer.{number}.{index}.{slot}": value for slot, value in slots.items()}
        progress = {_STORED_NAMES.get(name, name): value for name, value in asdict(self.progress).items()}
        save_tensors(path, tensors, metadata={"format_version": str(FORMAT_VERSION), "progress": json.dumps(progress)})

    def restore(self, path: Path, processes: Processes) -> None:
        """Only the main process reads the file, so machines need not share a folder."""
        progress = processes.from_main(lambda: saved_progress(path))
        tensors = processes.from_main(lambda: load_tensors(path, "checkpoint").tensors)
        keys = zip(("training", "validation"), progress.data_key.split(), self.progress.data_key.split(), strict=True)
        if changed := " and ".join(split for split, before, now in keys if before != now):
            raise InputError(f"this run was started on other {changed} data: choose another output folder", path.parent)
        with reading_own(path, "checkpoint"):
            self._load(tensors)
        self.progress = progress

    def _load(self, tensors: dict[str, Tensor]) -> None:
        weights = self._weights()
        weights.load_state_dict({name: tensors[name] for name in weights.state_dict()})
        for number, optimizer in enumerate(self.optimizers):
            slots: dict[int, dict[str, Tensor]] = {}
            for name, value in tensors.items():
                if name.startswith(f"optimizer.{number}."):
                    _, _, index, slot = name.split(".")
                    slots.setdefault(int(index), {})[slot] = value.clone()
            optimizer.load_state_dict(optimizer.state_dict() | {"state": slots})

    def _weights(self) -> nn.Module:
        return nn.ModuleDict({"network": self.network, "average": self.average, "objective": self.objective})


def saved_progress(path: Path) -> Progress:
    """Read how far a checkpoint's run is, without its weights."""
    with reading_own(path, "checkpoint"), safe_open(path, "pt") as file:
        metadata = file.metadata()
        if int(metadata["format_version"]) > FORMAT_VERSION:
            raise InputError(f"has format {metadata['format_version']}, which needs a newer graphsum", path)
        names = {stored: name for name, stored in _STORED_NAMES.items()}
        return Progress(**{names.get(key, key): value for key, value in json.loads(metadata["progress"]).items()})

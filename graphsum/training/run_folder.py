"""Where a run keeps its files."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from graphsum.datasets.splits import SPLITS
from graphsum.errors import InputError, reading_own
from graphsum.files.reading import read_lines
from graphsum.formats.stored_graphs import SUFFIX
from graphsum.graph.fingerprint import FINGERPRINTS
from graphsum.inference.model_folder import BEST, SAVED_CONFIG, TOKENIZER, ModelFolder
from graphsum.inference.retrieval.store import NEIGHBOURS
from graphsum.training.config import Config
from graphsum.training.config_file import CHECKPOINT, load_saved_config

Rows = list[dict[str, Any]]


def read_rows(path: Path) -> Rows:
    """The rows of a file of JSON lines that graphsum wrote."""
    with reading_own(path):
        return [json.loads(line) for line in read_lines(path) if line]


def best_entry(history: Rows) -> dict[str, Any] | None:
    """The entry of metrics.jsonl for the best model, if there is one yet."""
    return next((entry for entry in reversed(history) if entry["best"]), None)


def describe(entry: dict[str, Any]) -> str:
    """One validation's results in words."""
    return "validation " + ", ".join(f"{name} {value:.2f}" for name, value in entry["valid"].items())


def stored_graphs_file(split: str) -> Path:
    """Where in its folder a run keeps a split that was given as graphs."""
    return Path("data", split + SUFFIX)


class RunFolder:
    """The paths of a run's files, whether or not they exist yet."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser()
        self.config = self.path / SAVED_CONFIG
        self.best = self.path / BEST
        self.tokenizer = self.best / TOKENIZER
        self.last = self.path / CHECKPOINT
        self.metrics = self.path / "metrics.jsonl"
        self.curves = self.path / "curves.png"
        self.problems = self.path / "data-problems.jsonl"
        self.fingerprints = self.path / FINGERPRINTS
        self.best_fingerprints = self.best / FINGERPRINTS
        self.split = self.path / "split.safetensors"
        self.neighbours = self.path / NEIGHBOURS
        self.evaluations = self.path / "evaluation"
        self.trackers = self.path / "trackers.json"
        self.tensorboard = self.path / "tensorboard"
        self.stored_graphs = [self.path / stored_graphs_file(split) for split in SPLITS]

    @classmethod
    def around(cls, path: str | Path) -> "RunFolder":
        """The folder at `path`, or the run folder whose `best` that is."""
        return cls(ModelFolder(path).run() or path)

    def check(self, config: Config) -> None:
        """Refuse a folder that holds anything but a run of this experiment."""
        if self.last.exists():
            if differences := config.differences(load_saved_config(self.config)):
                cause = f"holds another experiment ({'; '.join(differences)}): choose another output folder"
                raise InputError(cause, self.path)
        elif self.path.exists():
            # A run that was killed before its first checkpoint has saved no model, and starts again.
            files = {path for path in self.path.rglob("*") if path.is_file() and not path.name.startswith(".")}
            files -= set(self.stored_graphs)
            early = {self.config, self.tokenizer, self.problems, self.fingerprints, self.best_fingerprints, self.split}
            is_ours = self.fingerprints in files and files <= early
            if self.path.is_file() or (files and not is_ours):
                cause = "is not empty and has no checkpoint to resume: choose another output folder"
                raise InputError(cause, self.path)

    def clear(self) -> None:
        """Delete what training has written. Only for a folder that `check` accepted, and that has learned nothing."""
        files = [self.last, self.metrics, self.curves, self.config, self.problems, self.split, *self.stored_graphs]
        for folder in (self.best, self.tensorboard, self.path / "wandb"):
            shutil.rmtree(folder, ignore_errors=True)
        for file in (*files, self.fingerprints, self.trackers, self.neighbours):
            file.unlink(missing_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other processes from training here meanwhile."""
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise InputError("another process is training in this folder", self.path) from None
        with lock:
            yield

    def best_step(self) -> int | None:
        """The step at which the model in `best` was saved. None for a bare model folder."""
        best = best_entry(read_rows(self.metrics)) if self.metrics.exists() else None
        return best["step"] if best else None

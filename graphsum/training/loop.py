"""A run from its start, or from its last checkpoint, to its end."""

import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from graphsum.datasets import CodeDataset
from graphsum.datasets.splits import load_split
from graphsum.datasets.vocabulary import Vocabulary
from graphsum.io.text import read_text, write_json_lines, write_text
from graphsum.metrics.scoring import check_metrics
from graphsum.pipeline import WEIGHTS, Model
from graphsum.training.config import Config, TrainingConfig
from graphsum.training.examples import Examples, problems, require_references
from graphsum.training.hardware import keep_freed_memory
from graphsum.training.run_folder import RunFolder
from graphsum.training.state import Progress
from graphsum.training.trainer import Trainer

INTERRUPTED = "interrupted"


class Observer:
    """Is told what a run does. Subclass it to show or to log that."""

    def read(self, split: str, examples: int, problems: Counter[str]) -> None:
        """A split has been loaded."""

    def started(self, trainer: Trainer) -> None:
        """The network is built, and restored if the run had a checkpoint."""

    def stepped(self, progress: Progress, done: float) -> None:
        """`done` is the share of the budget that is spent."""

    def validated(self, history: list[dict[str, Any]]) -> None:
        """The last entry of `history` is new."""


@dataclass(frozen=True)
class Outcome:
    """Why a run stopped, and the entry of its best validation."""

    reason: str
    best: dict[str, Any] | None


def train(config: Config, observer: Observer | None = None) -> Outcome:
    """Train into `config.output`, and resume if that holds a checkpoint. Ctrl-C and SIGTERM save and return."""
    observer, folder = observer or Observer(), RunFolder(config.output)
    check_metrics({config.training.metric} - {"loss"})
    folder.check(config)
    datasets = {split: load_split(config.data, config.preprocessing, split) for split in ("train", "valid")}
    for split, dataset in datasets.items():
        require_references(dataset)
        observer.read(split, len(dataset), Counter(problem for problem, _ in problems(dataset)))
    keep_freed_memory()
    with folder.locked():
        trainer = _set_up(config, folder, datasets)
        observer.started(trainer)
        with _noting_signals() as interrupted:
            reason = _run(trainer, folder, observer, interrupted)
    history = trainer.state.progress.history
    return Outcome(reason, next((entry for entry in reversed(history) if entry["best"]), None))


def _set_up(config: Config, folder: RunFolder, datasets: dict[Any, CodeDataset]) -> Trainer:
    resumes = folder.last.exists()
    if resumes:
        vocabulary = Vocabulary.from_json(read_text(folder.tokenizer))
    else:
        vocabulary = Vocabulary.fit(datasets["train"], config.vocabulary, config.preprocessing)
    trainer = Trainer(config, *(Examples(dataset, vocabulary, config.preprocessing) for dataset in datasets.values()))
    if resumes:
        trainer.state.restore(folder.last)
        if (folder.best / WEIGHTS).exists():
            best = Model.load(folder.best, "cpu")
            if best.decoding != config.decoding:
                best.decoding = config.decoding
                best.save(folder.best)
    else:
        folder.save_fingerprints(datasets["train"].facts("fingerprint"))
        write_text(folder.tokenizer, vocabulary.to_json())
        write_json_lines(folder.problems, (
            {"split": split, "origin": dataset[row].origin, "problem": problem}
            for split, dataset in datasets.items() for problem, row in problems(dataset)
        ))  # fmt: skip
    write_text(folder.config, config.to_yaml())
    if not resumes:
        trainer.state.save(folder.last)
    return trainer


def _run(trainer: Trainer, folder: RunFolder, observer: Observer, interrupted: threading.Event) -> str:
    settings, progress = trainer.config.training, trainer.state.progress
    period = settings.validate_every * trainer.steps_per_epoch
    origin, saved_at = time.monotonic() - progress.seconds, progress.seconds
    while True:
        spent = _budgets(settings, progress, trainer.steps_per_epoch)
        reason = next((f"reached {name}" for name, share in spent.items() if share >= 1), None)
        if reason is None and _has_stalled(settings, progress, period):
            reason = f"no better {settings.metric} in {settings.patience} validations"
        is_validated = progress.step == (progress.history[-1]["step"] if progress.history else 0)
        observer.stepped(progress, min(1.0, max(spent.values())))

        if not is_validated and (reason or progress.step % period == 0) and not interrupted.is_set():
            _validate(trainer, folder, origin)
            saved_at = progress.seconds
            observer.validated(progress.history)
        elif reason and is_validated:
            return reason
        elif interrupted.is_set():
            trainer.state.save(folder.last)
            return INTERRUPTED
        else:
            trainer.step()
            progress.seconds = time.monotonic() - origin
            if progress.seconds - saved_at >= 60 * settings.checkpoint_minutes:
                trainer.state.save(folder.last)
                saved_at = progress.seconds


def _budgets(settings: TrainingConfig, progress: Progress, steps_per_epoch: int) -> dict[str, float]:
    """The share of each budget that is spent."""
    return {
        "training.max_epochs": progress.step / (settings.max_epochs * steps_per_epoch),
        "training.max_steps": progress.step / settings.max_steps if settings.max_steps else 0.0,
        "training.max_minutes": progress.seconds / (60 * settings.max_minutes)
        if settings.max_minutes and progress.step
        else 0.0,
    }


def _merit(entry: dict[str, Any], metric: str) -> float:
    return -entry["valid"]["loss"] if metric == "loss" else entry["valid"][metric]


def _has_stalled(settings: TrainingConfig, progress: Progress, period: int) -> bool:
    # A validation at the end of a budget does not count, so an extended run stops where an unbroken one would.
    merits = [_merit(entry, settings.metric) for entry in progress.history if entry["step"] % period == 0]
    return bool(settings.patience and merits and len(merits) - 1 - merits.index(max(merits)) >= settings.patience)


def _validate(trainer: Trainer, folder: RunFolder, origin: float) -> None:
    progress, metric = trainer.state.progress, trainer.config.training.metric
    results = trainer.validate()
    progress.seconds = time.monotonic() - origin
    entry = {
        "step": progress.step,
        "epoch": progress.step / trainer.steps_per_epoch,
        "minutes": progress.seconds / 60,
        "examples_per_second": progress.examples_sum / progress.step_seconds_sum,
        "train": {"loss": progress.surprise_sum / progress.pieces_sum},
        "valid": results,
    }
    entry["best"] = all(_merit(entry, metric) > _merit(earlier, metric) for earlier in progress.history)
    progress.history.append(entry)
    progress.surprise_sum, progress.pieces_sum, progress.examples_sum, progress.step_seconds_sum = (0.0, 0, 0, 0.0)
    # The checkpoint comes last: a run that is killed before it does all of this again.
    if entry["best"]:
        trainer.model.save(folder.best)
    write_json_lines(folder.metrics, progress.history)
    trainer.state.save(folder.last)


@contextmanager
def _noting_signals() -> Iterator[threading.Event]:
    """Turn the first Ctrl-C or SIGTERM into a flag, so that the step in hand ends whole."""
    noted = threading.Event()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()

    def restore() -> None:
        for number, handler in handlers.items():
            signal.signal(number, handler)

    def note(*_: object) -> None:
        noted.set()
        restore()

    handlers = {number: signal.getsignal(number) for number in numbers}
    for number in numbers:
        signal.signal(number, note)
    try:
        yield noted
    finally:
        restore()

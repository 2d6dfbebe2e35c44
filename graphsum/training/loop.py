"""A run from its start, or from its last checkpoint, to its end."""

import signal
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from graphsum.datasets import GraphDataset
from graphsum.datasets.splits import load_split
from graphsum.datasets.vocabulary import Vocabulary
from graphsum.errors import InputError
from graphsum.files.writing import write_json_lines, write_text
from graphsum.hardware import keep_freed_memory, keep_generated_code
from graphsum.metrics.scoring import check_metrics
from graphsum.model_folder import WEIGHTS, ModelFolder
from graphsum.training.config import Config, TrainingConfig
from graphsum.training.examples import Examples, require_references
from graphsum.training.processes import Processes
from graphsum.training.run_folder import RunFolder, best_entry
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
    """Train into `config.output`, and resume if that holds a checkpoint. Ctrl-C and SIGTERM save and return.

    Under `torchrun`, every process calls this, and only the first one's observer is told anything.
    """
    processes, folder = Processes(config.training.device), RunFolder(config.output)
    observer = observer if observer and not processes.rank else Observer()
    check_metrics({config.training.metric} - {"loss"})
    processes.from_main(lambda: folder.check(config))
    datasets = {split: load_split(config.data, config.preprocessing, split) for split in ("train", "valid")}
    if len(set(processes.join([tuple(dataset.content_key for dataset in datasets.values())]))) > 1:
        raise InputError("the machines do not have the same data", config.data.root)
    for dataset in datasets.values():
        require_references(dataset)
    keep_freed_memory()
    keep_generated_code()
    with nullcontext() if processes.rank else folder.locked():
        trainer = _set_up(config, folder, datasets, processes)
        for split, examples in trainer.splits.items():
            observer.read(split, len(examples.dataset), Counter(problem for problem, _ in examples.problems))
        observer.started(trainer)
        with _noting_signals() as interrupted:
            reason = _run(trainer, folder, observer, interrupted)
    return Outcome(reason, best_entry(trainer.state.progress.history))


def _set_up(config: Config, folder: RunFolder, datasets: dict[Any, GraphDataset], processes: Processes) -> Trainer:
    def vocabulary_text() -> str:
        if resumes:
            return ModelFolder(folder.best).vocabulary().to_json()
        if base := config.base:
            return base.vocabulary().to_json()
        return Vocabulary.fit(datasets["train"], config.vocabulary, config.preprocessing).to_json()

    resumes = processes.from_main(folder.last.exists)
    vocabulary = Vocabulary.from_json(processes.from_main(vocabulary_text))
    training, validation = (Examples(dataset, vocabulary, config.preprocessing) for dataset in datasets.values())
    trainer = Trainer(config, training, validation, processes)
    if resumes:
        trainer.state.restore(folder.last, processes)
    else:
        if weights := processes.from_main(lambda: base.weights() if (base := config.base) else None):
            trainer.start_from(weights)
        for dataset in datasets.values():
            trainer.model.check(dataset)
    processes.from_main(lambda: (_update_folder if resumes else _start_folder)(trainer, folder))
    return trainer


def _start_folder(trainer: Trainer, folder: RunFolder) -> None:
    folder.save_fingerprints(trainer.training.dataset.facts("fingerprint"))
    write_text(folder.tokenizer, trainer.model.vocabulary.to_json())
    write_json_lines(folder.problems, (
        {"split": split, "origin": examples.dataset[row].origin, "problem": problem}
        for split, examples in trainer.splits.items() for problem, row in examples.problems
    ))  # fmt: skip
    write_text(folder.config, trainer.config.to_yaml())
    trainer.state.save(folder.last)


def _update_folder(trainer: Trainer, folder: RunFolder) -> None:
    write_text(folder.config, trainer.config.to_yaml())
    if (folder.best / WEIGHTS).exists():
        best = ModelFolder(folder.best)
        best.write_config(best.config().model_copy(update={"decoding": trainer.config.decoding}))


def _run(trainer: Trainer, folder: RunFolder, observer: Observer, signalled: threading.Event) -> str:
    settings, progress, processes = trainer.config.training, trainer.state.progress, trainer.processes
    period = settings.validate_every * trainer.steps_per_epoch
    origin, saved_at = time.monotonic() - progress.seconds, progress.seconds
    while True:
        # All processes must decide alike, so they agree on the time and on signals.
        progress.seconds, interrupted = processes.max(time.monotonic() - origin, signalled.is_set())
        spent = _budgets(settings, progress, trainer.steps_per_epoch)
        reason = next((f"reached {name}" for name, share in spent.items() if share >= 1), None)
        if reason is None and _has_stalled(settings, progress, period):
            reason = f"no better {settings.metric} in {settings.patience} validations"
        is_validated = progress.step == (progress.history[-1]["step"] if progress.history else 0)
        observer.stepped(progress, min(1.0, max(spent.values())))

        if reason and is_validated:
            return reason
        if interrupted:
            processes.from_main(lambda: trainer.state.save(folder.last))
            return INTERRUPTED
        if not is_validated and (reason or progress.step % period == 0):
            _validate(trainer, folder, origin)
            saved_at = progress.seconds
            observer.validated(progress.history)
            continue
        if progress.seconds - saved_at >= 60 * settings.checkpoint_minutes:
            processes.from_main(lambda: trainer.state.save(folder.last))
            saved_at = progress.seconds
        trainer.step()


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
    (progress.seconds,) = trainer.processes.max(time.monotonic() - origin)
    entry = {
        "step": progress.step,
        "epoch": progress.step / trainer.steps_per_epoch,
        "minutes": progress.seconds / 60,
        "examples_per_second": progress.examples_sum / progress.step_seconds_sum,
        "peak_megabytes": progress.peak_megabytes,
        "train": {"loss": progress.surprise_sum / progress.pieces_sum},
        "valid": results,
    }
    entry["best"] = all(_merit(entry, metric) > _merit(earlier, metric) for earlier in progress.history)
    progress.history.append(entry)
    progress.surprise_sum, progress.pieces_sum, progress.examples_sum, progress.step_seconds_sum = (0.0, 0, 0, 0.0)
    if trainer.processes.rank:
        return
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

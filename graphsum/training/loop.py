"""A run from its start, or from its last checkpoint, to its end."""

import threading
import time
from contextlib import closing, nullcontext
from dataclasses import dataclass
from typing import Any

from graphsum.files.writing import write_json_lines
from graphsum.inference.loading import load_model
from graphsum.training.card import training_section
from graphsum.training.config import Config, TrainingConfig
from graphsum.training.fine_tuning import check_base
from graphsum.training.host import keeping_host_state, noting_signals
from graphsum.training.observer import Observer
from graphsum.training.processes import Processes, start_processes
from graphsum.training.run_data import read_run
from graphsum.training.run_folder import RunFolder, best_entry
from graphsum.training.setting_up import count_problems, load_datasets, resume, start
from graphsum.training.state import Progress
from graphsum.training.tasks import TASKS
from graphsum.training.tracking import Tracking
from graphsum.training.trainer import Trainer

INTERRUPTED = "interrupted"
_READ_DIFFERENTLY = (
    "Some examples are read differently than when this run started. It keeps its split, "
    "but from here its losses are not those of an unbroken run."
)


@dataclass(frozen=True)
class Outcome:
    """How a run ended.

    Attributes:
        reason: Why it stopped, such as `"reached training.max_epochs"` or `"interrupted"`.
        best: The entry in metrics.jsonl of the model that is kept, or None before the first validation.
    """

    reason: str
    best: dict[str, Any] | None


def train(config: Config, observer: Observer | None = None) -> Outcome:
    """Train into `config.output`, and resume if that holds a checkpoint. Ctrl-C and SIGTERM save and return.

    The caller's random states, grad mode, thread count, signal handlers and environment are left as they were.

    Args:
        config: The experiment, as `load_config` gives it.
        observer: Is told what the run does. Under `torchrun`, where every process calls `train`, only the first
            one's is.

    Returns:
        Why the run stopped, and its best validation.
    """
    with keeping_host_state(), start_processes(config.training.device) as processes:
        if observer is None or processes.rank:
            observer = Observer()
        with closing(Tracking(config, () if processes.rank else config.training.trackers)) as tracking:
            outcome = _train(config, observer, tracking, processes)
    if config.decoding.neighbours and config.task.writes_text and outcome.reason != INTERRUPTED and not processes.rank:
        _make_store(config)
    return outcome


def check_start(config: Config) -> None:
    """Refuse a run that its folder or its starting model rules out. This needs no data, so it precedes a download."""
    folder = RunFolder(config.output)
    folder.check(config)
    if not folder.last.exists():
        check_base(config)


def _make_store(config: Config) -> None:
    """Now, while the training data is sure to be there."""
    with keeping_host_state():
        load_model([config.output], config.training.device, trust_code=True, read_run=read_run).stores()


def _train(config: Config, observer: Observer, tracking: Tracking, processes: Processes) -> Outcome:
    folder = RunFolder(config.output)
    TASKS[config.task.name].check_metrics({config.training.metric} - {"loss"}, config.scoring)
    processes.from_main(lambda: check_start(config))
    datasets = load_datasets(config, folder, processes)
    with nullcontext() if processes.rank else folder.locked():
        if processes.from_main(folder.last.exists):
            trainer, is_unchanged = resume(config, folder, datasets, processes)
            if not is_unchanged and not processes.rank:
                observer.remarked(_READ_DIFFERENTLY)
        else:
            trainer = start(config, folder, datasets, processes)
        for split, examples in () if processes.rank else trainer.splits.items():
            problems = count_problems(folder, split)
            if split == "train" or not config.data.corpus:
                problems.update(examples.dataset.left_out)
            observer.read(split, examples.dataset.count_inputs(), problems)
        tracking.start(trainer.state.progress.history)
        observer.started(trainer)
        with noting_signals() as interrupted, closing(trainer.feed):
            reason = _run(trainer, folder, observer, tracking, interrupted)
    return Outcome(reason, best_entry(trainer.state.progress.history))


def _run(
    trainer: Trainer, folder: RunFolder, observer: Observer, tracking: Tracking, signalled: threading.Event
) -> str:
    """Step, validate and save until the run stops, and give the reason."""
    settings = trainer.config.training
    progress = trainer.state.progress
    processes = trainer.processes
    period = settings.validate_every * trainer.steps_per_epoch
    origin = time.monotonic() - progress.seconds
    saved_at = progress.seconds
    while True:
        # All processes must decide alike, so they agree on the time and on signals.
        progress.seconds, interrupted = processes.max(time.monotonic() - origin, signalled.is_set())
        spent = _budgets(settings, progress, trainer.steps_per_epoch)
        reason = next((f"reached {name}" for name, share in spent.items() if share >= 1), None)
        if reason is None and _has_stalled(settings, progress, period):
            reason = f"no better {settings.metric} in {settings.patience} validations"
        is_validated = _is_validated(trainer.config, progress)
        observer.stepped(progress, min(1.0, max(spent.values())))

        if reason and is_validated:
            return reason
        if interrupted:
            processes.from_main(lambda: trainer.state.save(folder.last))
            return INTERRUPTED
        if not is_validated and (reason or progress.step % period == 0):
            _validate(trainer, folder, origin)
            saved_at = progress.seconds
            tracking.send(progress.history)
            observer.validated(progress.history)
            continue
        if progress.seconds - saved_at >= 60 * settings.checkpoint_minutes:
            processes.from_main(lambda: trainer.state.save(folder.last))
            saved_at = progress.seconds
        trainer.step()


def _is_validated(config: Config, progress: Progress) -> bool:
    """Random weights need no validation. Those of `start_from` get one, so that no worse model is kept."""
    if progress.history:
        return progress.step == progress.history[-1]["step"]
    return progress.step == 0 and not config.start_from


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
    progress = trainer.state.progress
    metric = trainer.config.training.metric
    results = trainer.validate()
    (progress.seconds,) = trainer.processes.max(time.monotonic() - origin)
    entry: dict[str, Any] = {
        "step": progress.step,
        "epoch": progress.step / trainer.steps_per_epoch,
        "minutes": progress.seconds / 60,
        "train": {},
        "valid": results,
    }
    if progress.step:
        entry["examples_per_second"] = progress.examples_sum / progress.step_seconds_sum
        entry["peak_megabytes"] = progress.peak_megabytes
        entry["train"]["loss"] = progress.nll_sum / progress.targets_sum
    entry["best"] = all(_merit(entry, metric) > _merit(earlier, metric) for earlier in progress.history)
    progress.history.append(entry)
    progress.nll_sum = progress.step_seconds_sum = 0.0
    progress.targets_sum = progress.examples_sum = 0
    if trainer.processes.rank:
        return
    # The checkpoint comes last: a run that is killed before it does all of this again.
    if entry["best"]:
        trainer.model.training_section = training_section(trainer, entry)
        trainer.model.save(folder.best)
    write_json_lines(folder.metrics, progress.history)
    trainer.state.save(folder.last)

"""The time and the memory of a training step. The systems take turns on the same batches, so their figures compare."""

import statistics
from functools import partial

from benchmarks.measuring import peak_megabytes, seconds
from graphsum.experiments.finished_run import FinishedRun
from graphsum.inference.model_folder import ModelFolder
from graphsum.training.processes import Processes, start_processes
from graphsum.training.setting_up import load_datasets
from graphsum.training.trainer import Trainer

_STEPS = 16
_ROUNDS = 3


def costs(runs: dict[str, FinishedRun]) -> dict[str, dict[str, float]]:
    """For each system, a step's milliseconds with its batching, and the most megabytes that a step adds."""
    with start_processes(next(iter(runs.values())).config.training.device) as processes:
        works = {system: partial(_first_steps, _trainer(run, processes)) for system, run in runs.items()}
        for work in works.values():
            work()  # compiles the kernels for these shapes
        turns = [{system: seconds(work) for system, work in works.items()} for _ in range(_ROUNDS)]
        return {
            system: {
                "ms a step": 1000 * statistics.median(turn[system] for turn in turns) / _STEPS,
                "MB a step": peak_megabytes(work),
            }
            for system, work in works.items()
        }


def _trainer(run: FinishedRun, processes: Processes) -> Trainer:
    datasets = load_datasets(run.config, run.folder, processes)
    vocabulary = ModelFolder(run.folder.best).vocabulary()
    return Trainer(run.config, vocabulary, datasets.training, datasets.validation, processes)


def _first_steps(trainer: Trainer) -> None:
    trainer.state.progress.step = 0
    for _ in range(_STEPS):
        trainer.step()

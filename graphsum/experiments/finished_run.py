"""Reading what `graphsum train` and `graphsum evaluate` left in a run folder."""

import json
import math
import re
from functools import cached_property
from operator import itemgetter
from pathlib import Path
from typing import Any

from safetensors import safe_open

from graphsum.datasets import GraphDataset
from graphsum.datasets.config import Split
from graphsum.errors import InputError, reading_own
from graphsum.examples import TextConfig
from graphsum.experiments.evaluation import ENSEMBLE, GIVEN_GRAPHS, OUTPUTS, SCORES
from graphsum.files.reading import read_text
from graphsum.inference.model_folder import SAVED_CONFIG, WEIGHTS
from graphsum.source.preprocessing import Preprocessing
from graphsum.training.config_file import load_saved_config
from graphsum.training.run_data import RunData
from graphsum.training.run_folder import Rows, RunFolder, best_entry, read_rows
from graphsum.training.state import saved_progress
from graphsum.training.tasks import TASKS, Task


class FinishedRun:
    """A run folder, with its config, its history and its evaluations."""

    def __init__(self, path: str | Path) -> None:
        self.folder = RunFolder(path)
        self.name = self.folder.path.resolve().name
        self.config = load_saved_config(self.folder.config)

    @classmethod
    def all_under(cls, path: Path) -> list["FinishedRun"]:
        """The run at `path`, or else those in the folders below it."""
        found = [path] if RunFolder(path).config.exists() else sorted(each.parent for each in path.rglob(SAVED_CONFIG))
        if not found:
            raise InputError("not a run folder, and holds none", path)
        return [cls(folder) for folder in found]

    @cached_property
    def history(self) -> Rows:
        """The entries of metrics.jsonl, one for each validation."""
        return read_rows(self.folder.metrics)

    @property
    def chosen_epoch(self) -> float:
        """The epoch at which the best model was saved."""
        best = best_entry(self.history)
        assert best is not None
        return best["epoch"]

    @property
    def parameters(self) -> int:
        """The number of weights in the best model."""
        with reading_own(self.folder.best / WEIGHTS), safe_open(self.folder.best / WEIGHTS, "pt") as file:
            return sum(math.prod(file.get_slice(name).get_shape()) for name in file.keys())  # noqa: SIM118

    @cached_property
    def training_key(self) -> str | None:
        """Equal for runs with the same training and validation data. None if the checkpoint was deleted."""
        return saved_progress(self.folder.last).data_key if self.folder.last.exists() else None

    @property
    def task(self) -> type[Task]:
        """What the run learned."""
        return TASKS[self.config.task.name]

    @property
    def _plain_preprocessing(self) -> Preprocessing:
        return Preprocessing() if self.config.task == TextConfig() else self.config.preprocessing

    def dataset(self, split: Split) -> GraphDataset:
        """One of the run's splits. For text it has the default preprocessing, whatever the model's own was."""
        return RunData(self.folder, self.config).load(split, self._plain_preprocessing)

    def evaluated_dataset(self, evaluation: str) -> GraphDataset:
        """The examples of an evaluation, if they are one of the run's splits or were given as graphs."""
        given = self.folder.evaluations / evaluation / GIVEN_GRAPHS
        if given.exists():
            task = self.config.task.for_evaluation()
            dataset = GraphDataset(given, None, self._plain_preprocessing, self.config.data.cache, workers=1, task=task)
            return dataset.without_repeats() if self.config.data.remove_repeats else dataset
        if evaluation not in ("test", "valid"):
            raise InputError("they are scored only on a run's own splits, and on graphs given from Python")
        return self.dataset("test" if evaluation == "test" else "valid")

    def evaluations(self) -> set[str]:
        """The names of the run's evaluations, without ensembles and replaced results."""
        names = (path.parent.name for path in self.folder.evaluations.glob(f"*/{OUTPUTS}"))
        return {name for name in names if ENSEMBLE not in name and ".earlier-" not in name}

    def outputs(self, evaluation: str = "test") -> Rows:
        """The rows of an evaluation's outputs.jsonl. One of an earlier best model is refused."""
        path = self.folder.evaluations / evaluation / OUTPUTS
        if not path.exists():
            others = ", ".join(sorted(self.evaluations()))
            cause = f"has no evaluation named {evaluation}" + (f", only {others}" if others else "")
            raise InputError(f"{cause}: run `graphsum evaluate` on it", self.folder.path)
        if self._summary(evaluation)["step"] != self.folder.best_step():
            cause = f"has a better model than when {evaluation} was evaluated: run `graphsum evaluate` on it again"
            raise InputError(cause, self.folder.path)
        return read_rows(path)

    def repeats_unknown(self, evaluation: str = "test") -> str | None:
        """Why an evaluation could not find all repeats of training input, if so."""
        kept = self._summary(evaluation)
        if "repeats_unknown" not in kept and (self.config.start_from or kept["repeats"] is None):
            return "its evaluation did not count all that the model has learned from, so run `graphsum evaluate` again"
        return kept.get("repeats_unknown")

    def ensembles(self, evaluation: str) -> dict[str, int]:
        """The names and sizes of the ensembles that were evaluated in the same way, with this run first."""
        pattern = re.compile(re.escape(evaluation + ENSEMBLE) + r"(\d+)")
        matches = (pattern.fullmatch(path.name) for path in sorted(self.folder.evaluations.iterdir()))
        return {match[0]: int(match[1]) for match in matches if match}

    def neighbour_counts(self, evaluation: str) -> dict[str, int]:
        """The names of the evaluations that differ from this one only in `decoding.neighbours`, and that setting."""
        pattern = re.compile(re.escape(evaluation) + r"-neighbours=(\d+)")
        counts = {match[0]: int(match[1]) for match in map(pattern.fullmatch, self.evaluations()) if match}
        return dict(sorted(counts.items(), key=itemgetter(1)))

    def kept_scores(self, evaluation: str = "test") -> dict[str, float]:
        """The scores that an evaluation stored, by metric."""
        return self._summary(evaluation)["scores"]

    def _summary(self, evaluation: str) -> dict[str, Any]:
        path = self.folder.evaluations / evaluation / SCORES
        with reading_own(path):
            summary = json.loads(read_text(path))
            return summary | {key: summary[key] for key in ("step", "scores", "repeats")}  # or it is damaged

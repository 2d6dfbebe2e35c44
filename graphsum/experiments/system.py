"""One system of a comparison, with its runs and their scores."""

from dataclasses import dataclass, field
from statistics import fmean

from graphsum.experiments.finished_run import FinishedRun
from graphsum.metrics import Score


@dataclass
class System:
    """One row of a comparison.

    Attributes:
        name: From the folders of its runs.
        runs: One for each seed. A row that was not trained itself, such as an ensemble, has none.
        scores: By metric, a score for each seed.
        without_repeats: For each seed, the first metric on the examples that repeat no training input.
        p_value: Of a paired bootstrap test of `without_repeats` against the main system.
    """

    name: str
    runs: list[FinishedRun]
    scores: dict[str, list[float]] = field(default_factory=dict)
    without_repeats: list[Score] = field(default_factory=list)
    p_value: float | None = None

    def cost(self, key: str) -> float | None:
        """The mean, over runs and validations, of a figure in metrics.jsonl."""
        values = [entry[key] for run in self.runs for entry in run.history if key in entry]
        return fmean(values) if values else None

    @property
    def peak_megabytes(self) -> float | None:
        """The most memory that any of its runs took in training."""
        entries = (entry for run in self.runs for entry in run.history)
        return max((entry["peak_megabytes"] for entry in entries if "peak_megabytes" in entry), default=None)

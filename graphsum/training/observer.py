"""The hooks by which a run is shown or logged."""

import warnings
from collections import Counter
from typing import Any

from graphsum.notices import GraphsumWarning
from graphsum.training.state import Progress
from graphsum.training.trainer import Trainer


class Observer:
    """Is told what a run does. Subclass it to show or to log that, and pass an instance to `train`.

    Examples:
        >>> class PrintLoss(Observer):
        ...     def validated(self, history):
        ...         print(history[-1]["valid"]["loss"])
    """

    def read(self, split: str, examples: int, problems: Counter[str]) -> None:
        """Called when a split is loaded, with its size and the number of graphs that have each problem."""

    def remarked(self, remark: str) -> None:
        """Called with something that the user must know about this run. By default it becomes a warning."""
        warnings.warn(remark, GraphsumWarning, stacklevel=1)

    def started(self, trainer: Trainer) -> None:
        """Called when the network is built, and restored if the run had a checkpoint."""

    def stepped(self, progress: Progress, done: float) -> None:
        """Called between steps. `done` is the share of the budget that is spent."""

    def validated(self, history: list[dict[str, Any]]) -> None:
        """Called after a validation, with the entries of metrics.jsonl. The last one is new."""

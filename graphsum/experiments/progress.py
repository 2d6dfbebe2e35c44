"""What calls from Python show: a bar where a person is watching, and records for the logger `graphsum`."""

import logging
from collections import Counter
from typing import Any

from graphsum.progress_bar import progress_bar
from graphsum.training import Observer
from graphsum.training.run_folder import RunFolder, describe
from graphsum.training.state import Progress
from graphsum.viz import plot_curves

_logger = logging.getLogger("graphsum")


class TrainingProgress(Observer):
    """Shows and logs a run, warns of examples that it skips or cuts, and draws its curves.png."""

    def __init__(self, folder: RunFolder) -> None:
        self._folder = folder
        self._bar = progress_bar("training")

    def read(self, split: str, examples: int, problems: Counter[str]) -> None:
        _logger.info("%s: %d examples", split, examples)
        if problems:
            listing = ", ".join(f"{count:,} {problem}" for problem, count in problems.most_common())
            _logger.warning("Among the graphs of %s: %s. See %s", split, listing, self._folder.problems)

    def stepped(self, progress: Progress, done: float) -> None:
        self._bar.update(done - self._bar.n)

    def validated(self, history: list[dict[str, Any]]) -> None:
        entry = history[-1]
        status = f"epoch {entry['epoch']:.4g}: {describe(entry)}"
        _logger.info(status)
        self._bar.set_postfix_str(status)
        plot_curves(history, self._folder.curves)

    def close(self) -> None:
        self._bar.close()

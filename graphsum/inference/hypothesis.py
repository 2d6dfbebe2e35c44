"""A text that a search found."""

import math
from typing import NamedTuple


class Hypothesis(NamedTuple):
    """A text, and its log-probability divided by its length in pieces to the power of the length penalty."""

    text: str
    score: float

    @property
    def cut(self) -> bool:
        """Whether the length limit stopped the search while an unfinished text still scored better than this one."""
        return False

    @property
    def json_score(self) -> float | None:
        """The score, or None where the model gave no text: JSON has no infinity."""
        return self.score if math.isfinite(self.score) else None


class CutHypothesis(Hypothesis):
    """A class and not a third field, so that every hypothesis unpacks as `(text, score)`."""

    @property
    def cut(self) -> bool:
        return True

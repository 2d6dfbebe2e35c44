"""Writing each function's name."""

from collections.abc import Sequence

from graphsum.metrics import Score
from graphsum.metrics.means import subtoken_scores
from graphsum.training.config import ScoringConfig
from graphsum.training.tasks.base import Outcome, chosen_scores
from graphsum.training.tasks.text import GenerationTask


class NamePredictionTask(GenerationTask):
    """The text of an example is its name's words, and is scored by those."""

    @classmethod
    def scores(cls, outcomes: Sequence[Outcome], metrics: Sequence[str], scoring: ScoringConfig) -> dict[str, Score]:
        return chosen_scores(subtoken_scores([(row["text"], row["references"][0]) for row in outcomes]), metrics)

"""Learning to find and repair a misused variable."""

from collections.abc import Sequence

from graphsum.examples.misuse import NAMES, USE_NAME, USE_PLACE
from graphsum.graph.graph import Graph
from graphsum.metrics import Score
from graphsum.metrics.means import misuse_scores
from graphsum.models.heads.pointer import NOWHERE
from graphsum.training.config import ScoringConfig
from graphsum.training.tasks.base import Outcome, Task, chosen_scores


class VariableMisuseTask(Task):
    """A function whose misuse was cut is learned as correct, and is scored as the wrong one that it is."""

    def target_ids(self, example: Graph) -> list[int]:
        target = self.config.task.target(example)
        starts = example.fields[USE_PLACE].value[:, 1].tolist()
        if target["span"] is None or target["span"][0] not in starts:
            return [NOWHERE, NOWHERE]
        repair = example.fields[NAMES].value.index(target["repair"])
        return [starts.index(target["span"][0]), repair if repair in example.fields[USE_NAME].value else NOWHERE]

    @classmethod
    def scores(cls, outcomes: Sequence[Outcome], metrics: Sequence[str], scoring: ScoringConfig) -> dict[str, Score]:
        examples = [
            (row["prediction"] is not None, row.get("suspect", row["prediction"]), row["target"]) for row in outcomes
        ]
        return chosen_scores(misuse_scores(examples), metrics)

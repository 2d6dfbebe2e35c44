"""Scores that are a weighted mean over the examples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from graphsum.metrics.scoring import Score


def weighted_score(hits: Sequence[float], totals: Sequence[float], variant: str) -> Score | None:
    """All hits over all totals, from each example's own. None if no example counts."""
    if not any(totals):
        return None
    shares = np.divide(hits, totals, out=np.zeros(len(hits)), where=np.array(totals) > 0)
    return Score(100 * sum(hits) / sum(totals), variant, (100 * shares).tolist(), weights=list(totals))


def label_scores(examples: Sequence[Sequence[tuple[str | None, str]]]) -> dict[str, Score | None]:
    """`accuracy` and `balanced-accuracy`, from the pairs of a predicted and a right label in each example.

    Examples:
        >>> scores = label_scores([[("a", "a")], [("a", "a"), ("a", "a")], [("a", "b")]])
        >>> scores["accuracy"].value, round(scores["balanced-accuracy"].value, 6)
        (75.0, 50.0)
    """
    class_sizes = Counter(label for pairs in examples for _, label in pairs)

    def score_with(weight: dict[str, float], variant: str) -> Score | None:
        hits = [sum(weight[label] for predicted, label in pairs if predicted == label) for pairs in examples]
        return weighted_score(hits, [sum(weight[label] for _, label in pairs) for pairs in examples], variant)

    equal = dict.fromkeys(class_sizes, 1.0)
    by_class = {label: 1 / size for label, size in class_sizes.items()}
    return {
        "accuracy": score_with(equal, "the share of labels that are predicted"),
        "balanced-accuracy": score_with(by_class, "the mean of each class's own accuracy"),
    }

"""Scores that are a weighted mean over the examples."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from graphsum.graph.subtokens import SUBTOKEN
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


def subtoken_scores(names: Sequence[tuple[str, str]]) -> dict[str, Score | None]:
    """Precision, recall, F1 and exact matches, from pairs of a predicted name and the right one.

    Sub-tokens are counted over all names together, in lower case and in any order (Alon et al., 2019).

    Examples:
        >>> scores = subtoken_scores([("count lines", "lineCount"), ("get", "get")])
        >>> round(scores["subtoken-f1"].value, 1), scores["exact-match"].value
        (66.7, 50.0)
    """
    pairs = [[[word.lower() for word in SUBTOKEN.findall(name)] for name in pair] for pair in names]
    shared = [(Counter(predicted) & Counter(right)).total() for predicted, right in pairs]
    return {
        "subtoken-f1": weighted_score(
            [2 * count for count in shared],
            [len(predicted) + len(right) for predicted, right in pairs],
            "F1 over the sub-tokens of all names",
        ),
        "subtoken-precision": weighted_score(
            shared, [len(predicted) for predicted, _ in pairs], "the share of predicted sub-tokens that are right"
        ),
        "subtoken-recall": weighted_score(
            shared, [len(right) for _, right in pairs], "the share of the names' sub-tokens that are predicted"
        ),
        "exact-match": weighted_score(
            [predicted == right for predicted, right in pairs], [1] * len(pairs), "all sub-tokens, in their order"
        ),
    }

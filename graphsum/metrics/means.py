"""Scores that are a weighted mean over the examples."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np

from graphsum.graph.subtokens import SUBTOKEN
from graphsum.metrics.scoring import Score

Misuse: TypeAlias = Mapping[str, Any]  # its `span`, and its `repair`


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


def misuse_scores(examples: Sequence[tuple[bool, Misuse | None, Misuse]]) -> dict[str, Score | None]:
    """The scores for variable misuse.

    Args:
        examples: For each, whether a misuse is reported, the most suspect read even if not, and the true misuse.
            Correct code has one whose `span` is None.

    Examples:
        >>> misuse = {"span": [4, 5], "repair": "a"}
        >>> scores = misuse_scores([(False, misuse, misuse), (False, misuse, {"span": None})])
        >>> [scores[name].value for name in ("location", "repair", "detection", "accuracy")]
        [100.0, 100.0, 50.0, 50.0]
    """
    is_wrong = []
    detected = []
    located = []
    repaired = []
    for is_reported, suspect, truth in examples:
        is_wrong.append(truth["span"] is not None)
        detected.append(is_reported == is_wrong[-1])
        located.append(suspect is not None and suspect["span"] == truth["span"])
        repaired.append(suspect is not None and located[-1] and suspect["repair"] == truth["repair"])
    right = [found and (mended or not wrong) for found, mended, wrong in zip(detected, repaired, is_wrong, strict=True)]
    every = [1] * len(examples)
    return {
        "location": weighted_score(located, list(map(int, is_wrong)), "of misuses, those at the most suspect read"),
        "repair": weighted_score(repaired, list(map(int, is_wrong)), "of misuses, those located and given their name"),
        "detection": weighted_score(detected, every, "the share of functions that are rightly called wrong or correct"),
        "accuracy": weighted_score(right, every, "correct and left alone, or else detected, located and repaired"),
    }

"""ROUGE-L."""

from collections.abc import Sequence

BETA = 1.2


def rouge_l(hypothesis: str, references: Sequence[str]) -> float:
    """The F-measure of the longest common subsequence, as the COCO caption tools compute it, from 0 to 1.

    With several references, precision and recall each take their best.
    """
    words = hypothesis.split()
    truths = [reference.split() for reference in references]
    common = [_common_length(words, truth) for truth in truths]
    if not any(common):
        return 0.0
    precision = max(common) / len(words)
    recall = max(length / len(truth) for length, truth in zip(common, truths, strict=True))
    return (1 + BETA**2) * precision * recall / (recall + BETA**2 * precision)


def _common_length(first: list[str], second: list[str]) -> int:
    above = [0] * (len(second) + 1)
    for word in first:
        row = [0]
        for column, other in enumerate(second):
            row.append(above[column] + 1 if word == other else max(above[column + 1], row[-1]))
        above = row
    return above[-1]

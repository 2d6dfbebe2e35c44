"""The two smoothed sentence BLEUs of the code summarization literature, from 0 to 1."""

import math
import re
from collections import Counter
from collections.abc import Sequence

_ORDERS = range(1, 5)
_CODEXGLUE_TOKEN = re.compile(r"[^\W_]+|\S")  # its second tokenizing pass splits at underscores too


def bleu_ncs(hypothesis: str, references: Sequence[str]) -> float:
    """NeuralCodeSum's: on white-space tokens, with 1 added to the matches and totals of every order."""
    words = hypothesis.split()
    truths = [reference.split() for reference in references]
    if not words:
        return 0.0
    precisions = [(matches + 1) / (total + 1) for matches, total in _matches(words, truths)]
    return math.prod(precisions) ** 0.25 * math.exp(min(0.0, 1 - min(map(len, truths)) / len(words)))


def bleu_cn(hypothesis: str, references: Sequence[str]) -> float:
    """CodeXGLUE's: lower-cased, split at signs, with 1 added for orders 2 to 4 and to both lengths."""
    words, *truths = (_CODEXGLUE_TOKEN.findall(text.lower()) for text in (hypothesis, *references))
    (unigrams, length), *higher = _matches(words, truths)
    # That tool takes 0 of 0 unigrams as a precision of 1, which leaves an empty text its brevity penalty.
    precisions = [unigrams / length if length else 1.0, *((matches + 1) / (total + 1) for matches, total in higher)]
    return math.prod(precisions) ** 0.25 * math.exp(min(0.0, 1 - (min(map(len, truths)) + 1) / (length + 1)))


def _matches(words: list[str], truths: list[list[str]]) -> list[tuple[int, int]]:
    """For each order, the clipped matches and the number of n-grams."""
    counts = []
    for order in _ORDERS:
        found = _ngrams(words, order)
        allowed = _ngrams(truths[0], order)
        for truth in truths[1:]:
            allowed |= _ngrams(truth, order)
        counts.append(((found & allowed).total(), found.total()))
    return counts


def _ngrams(words: list[str], order: int) -> Counter[tuple[str, ...]]:
    return Counter(zip(*(words[start:] for start in range(order)), strict=False))

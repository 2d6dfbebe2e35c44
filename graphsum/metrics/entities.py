"""How many of a graph's entities its text holds."""

from collections.abc import Sequence
from unicodedata import normalize

import regex

from graphsum.metrics.means import weighted_score
from graphsum.metrics.scoring import Score

ENTITY_RECALL = "entity-recall"

_WORD = regex.compile(r"\d+(?:\.\d+)?|[\p{L}\p{M}]+")
_QUALIFIER = regex.compile(r'(?<=\S)[ _]*\([^()]*\)"?\s*$|(?:@[a-z]{2}|\^\^\S+)$')
_NUMBER_FORMAT = regex.compile(r"(?<=\d)(?:,(?=\d{3}(?!\d))|\.0+(?!\d))")


def entity_recall(outputs: Sequence[tuple[str, Sequence[str]]]) -> Score | None:
    """The share of all entities whose words stand in their text, in order and together. None if there are none.

    Case, punctuation, a number's format and a last part in brackets do not count. Accents do.

    Examples:
        >>> entity_recall([("Łódź has 672,185 people.", ["Łódź_(city)", "672185.0", "Poland", "Lodz"])]).value
        50.0
    """
    hits = []
    totals = []
    for text, entities in outputs:
        names = [words for entity in entities if (words := _words(_QUALIFIER.sub("", entity))).strip()]
        written = _words(text)
        hits.append(sum(name in written for name in names))
        totals.append(len(names))
    return weighted_score(hits, totals, "the share of the graphs' entities that their texts hold word for word")


def _words(text: str) -> str:
    return f" {' '.join(_WORD.findall(_NUMBER_FORMAT.sub('', normalize('NFC', text).casefold())))} "

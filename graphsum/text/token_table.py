"""Whole tokens to ids."""

from collections import Counter
from collections.abc import Iterable, Sequence


class TokenTable:
    """Id 0 is left free for padding, 1 stands for any other token, and the given ones follow."""

    UNKNOWN = 1

    def __init__(self, tokens: Sequence[str]) -> None:
        self._ids = {token: id_ for id_, token in enumerate(tokens, self.UNKNOWN + 1)}
        self.size = len(tokens) + self.UNKNOWN + 1

    def ids(self, tokens: Iterable[str]) -> list[int]:
        return [self._ids.get(token, self.UNKNOWN) for token in tokens]


def by_frequency(counts: Counter[str]) -> list[str]:
    """Ties are in alphabetical order, so that the order of the data does not matter."""
    return sorted(counts, key=lambda token: (-counts[token], token))

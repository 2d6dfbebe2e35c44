"""What a model needs to know of its vocabulary's pieces."""

from typing import NamedTuple

import numpy as np

# The special ids of graphsum's own vocabularies. Code that serves any vocabulary reads its `special_ids`.
UNKNOWN = 0
START = 1
END = 2
STYLES = 6  # lower case, capitalized or upper case; after a space or not
MAX_PIECES = 32  # of a syntax tree's leaf; nodes of other graphs are read whole


class VocabularySizes(NamedTuple):
    """How many ids each side has, and how many edge labels. With `shared`, the target's are the source's first."""

    source: int
    target: int
    shared: bool
    roles: int


class SpecialIds(NamedTuple):
    """The ids of a vocabulary that spell no text."""

    start: int  # the decoder's first input
    end: int  # closes a text, and may be the same as `start`
    banned: tuple[int, ...]  # a search never writes these


class Spelling(NamedTuple):
    """What search needs to know of the V pieces that can be written. A piece may hold part of a character."""

    starts_word: np.ndarray  # [V]
    missing_bytes: np.ndarray  # [4, V]: of the last character after a piece, by those before; huge if it cannot follow

"""What a model needs to know of its vocabulary's pieces."""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# The special ids of graphsum's own vocabularies. Code that serves any vocabulary reads its `special_ids`.
UNKNOWN = 0
START = 1
END = 2
STYLES = 6  # lower case, capitalized or upper case; after a space or not
MAX_PIECES = 32  # of a syntax tree's leaf; nodes of other graphs are read whole

_WORD_START = re.compile(rb" [a-z]")
# Byte-level BPE spells a printable byte as itself, and the others as the characters from U+0100 on.
_UNPRINTABLE = (*range(0x21), *range(0x7F, 0xA1), 0xAD)
_BYTE_OF = dict(enumerate(_UNPRINTABLE, 0x100))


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


def bytes_of(token: str) -> bytes:
    """What a token of byte-level BPE spells."""
    return token.translate(_BYTE_OF).encode("latin-1", "replace")


def spelling_of(pieces: Sequence[bytes]) -> Spelling:
    """The spelling of pieces of UTF-8."""
    starts_word = np.array([bool(_WORD_START.match(piece)) for piece in pieces])
    missing = [[_missing_bytes(piece, before) for piece in pieces] for before in range(4)]
    return Spelling(starts_word, missing_bytes=np.array(missing))


def _missing_bytes(piece: bytes, missing: int) -> int:
    """How many bytes a text's last character lacks after a piece, if it lacked `missing` before."""
    if piece and piece.isascii():
        return sys.maxsize if missing else 0
    for byte in piece:
        continues = 0x80 <= byte < 0xC0
        if continues != bool(missing) or byte in (0xC0, 0xC1) or byte > 0xF4:
            return sys.maxsize
        missing = missing - 1 if continues else sum(byte >= lead for lead in (0xC2, 0xE0, 0xF0))
    return missing

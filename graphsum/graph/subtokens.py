"""Splitting camelCase and snake_case."""

import struct
import sys
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import regex

from graphsum.graph.editing import take_nodes
from graphsum.graph.fields import Field, take
from graphsum.graph.forest import parents
from graphsum.graph.graph import SYNTAX, Graph
from graphsum.graph.next_token import NEXT_TOKEN_INDEX, next_token

SUBTOKEN = regex.compile(
    r"""(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])    # HTTP
      | [\p{Lu}\p{Lt}]?\p{M}*\p{Ll}[\p{Ll}\p{M}]*    # Response
      | \p{N}+
      | [\p{Lo}\p{Lm}\p{Lt}][\p{Lo}\p{Lm}\p{M}]*    # scripts without case
    """,
    regex.VERBOSE,
)
_ROW = struct.Struct("3q")


def split_subtokens(text: str) -> list[str]:
    """The words and numbers of a name in camelCase or snake_case. Text without a letter or digit stays whole.

    Examples:
        >>> split_subtokens("parseHTTPResponse2")
        ['parse', 'HTTP', 'Response', '2']
    """
    return list(_split(text).words)


class _Split(NamedTuple):
    """The sub-tokens of a text.

    Attributes:
        rows: Three int64 for each: its first and last byte in the text, and how many bytes the source must have for
            those to hold there. Bytes are much faster to join than arrays.
    """

    words: tuple[str, ...]
    size: int
    rows: bytes


@lru_cache(maxsize=1 << 16)
def _split(text: str) -> _Split:
    words: list[str] = []
    spans: list[tuple[int, int]] = []
    position = byte = 0
    for match in SUBTOKEN.finditer(text):
        start = byte + len(text[position : match.start()].encode(errors="replace"))
        position = match.end()
        byte = start + len(match[0].encode())
        words.append(match[0])
        spans.append((start, byte))
    if not words:
        words.append(text)
        spans.append((0, len(text.encode(errors="replace"))))
    # Text of several lines has lost its indentation, so its offsets are no longer the source's.
    needed = sys.maxsize if "\n" in text else spans[-1][1]
    return _Split(tuple(words), len(words), b"".join([_ROW.pack(start, end, needed) for start, end in spans]))


def split_leaves(graph: Graph) -> Graph:
    """The forest in which the sub-tokens of each leaf of text take its place."""
    parent = parents(graph.edge_index, graph.num_nodes)
    is_split = graph.node_kind != SYNTAX
    is_split[graph.edge_index[0]] = False
    leaves = is_split.nonzero()[0]
    found = map(_split, take(graph.node_token, leaves))
    words, word_counts, rows = zip(*found, strict=True) if len(leaves) else ((), (), ())

    counts = np.ones(len(parent), np.int64)
    counts[leaves] = word_counts
    origin = np.arange(len(parent)).repeat(counts)
    result = take_nodes(graph, parent, origin)
    result.preprocessed = graph.steps_with("split_subtokens")
    places = is_split[origin].nonzero()[0]
    tokens = result.node_token
    if graph.node_type is not None:  # the relations from code need whole names
        result.whole_token = whole = result.whole_token or tokens.copy()
        for place in (origin[1:] == origin[:-1]).nonzero()[0].tolist():
            whole[place + 1] = ""
    for place, word in zip(places.tolist(), chain.from_iterable(words), strict=True):
        tokens[place] = word
    if result.node_span is not None:
        _narrow(result.node_span, places, np.frombuffer(b"".join(rows), np.int64).reshape(-1, 3))
    if NEXT_TOKEN_INDEX in result.fields:  # it leads through every sub-token
        result.fields[NEXT_TOKEN_INDEX] = Field(next_token(result), NEXT_TOKEN_INDEX)
    return result


def _narrow(node_span: np.ndarray, places: np.ndarray, rows: np.ndarray) -> None:
    """Turn a whole leaf's span, at each of these places, into its sub-token's. `rows` are as in `_Split`."""
    starts = node_span[:, 0]  # NumPy is much faster on small arrays of one dimension
    ends = node_span[:, 1]
    leaf_start = starts[places]
    fits = rows[:, 2] <= ends[places] - leaf_start
    narrowed = places[fits]
    starts[narrowed] = (leaf_start + rows[:, 0])[fits]
    ends[narrowed] = (leaf_start + rows[:, 1])[fits]

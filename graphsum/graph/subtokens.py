"""Splitting camelCase and snake_case."""

import math
from functools import lru_cache
from itertools import chain

import numpy as np
import regex

from graphsum.graph.editing import take_nodes
from graphsum.graph.forest import parents
from graphsum.graph.graph import SYNTAX, Graph

SUBTOKEN = regex.compile(
    r"""(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])    # HTTP
      | [\p{Lu}\p{Lt}]?\p{M}*\p{Ll}[\p{Ll}\p{M}]*    # Response
      | \p{N}+
      | [\p{Lo}\p{Lm}\p{Lt}][\p{Lo}\p{Lm}\p{M}]*    # scripts without case
    """,
    regex.VERBOSE,
)


def split_subtokens(text: str) -> list[str]:
    """The words and numbers of a name in camelCase or snake_case. Text without a letter or digit stays whole.

    Examples:
        >>> split_subtokens("parseHTTPResponse2")
        ['parse', 'HTTP', 'Response', '2']
    """
    return list(_split(text)[0])


@lru_cache(maxsize=1 << 16)
def _split(text: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The sub-tokens, and the first and last byte of each in `text`, laid end to end."""
    words: list[str] = []
    spans: list[int] = []
    position = byte = 0
    for match in SUBTOKEN.finditer(text):
        start = byte + len(text[position : match.start()].encode(errors="replace"))
        position = match.end()
        byte = start + len(match[0].encode())
        words.append(match[0])
        spans += (start, byte)
    return (tuple(words), tuple(spans)) if words else ((text,), (0, len(text.encode(errors="replace"))))


def split_leaves(graph: Graph) -> Graph:
    """The forest in which the sub-tokens of each leaf of text take its place."""
    parent = parents(graph.edge_index, graph.num_nodes)
    is_split = graph.node_kind != SYNTAX
    is_split[parent[parent >= 0]] = False
    leaves = np.flatnonzero(is_split)
    texts = [graph.node_token[leaf] for leaf in leaves.tolist()]
    found = list(map(_split, texts))

    counts = np.ones(len(parent), np.int64)
    counts[leaves] = [len(words) for words, _ in found]
    origin = np.repeat(np.arange(len(parent)), counts)
    result = take_nodes(graph, parent, origin)
    result.preprocessed = graph.steps_with("split_subtokens")
    places = np.flatnonzero(is_split[origin])
    for place, word in zip(places.tolist(), chain.from_iterable(words for words, _ in found), strict=True):
        result.node_token[place] = word
    if (spans := result.node_span) is not None:
        # Text of several lines has lost its indentation, so its offsets are no longer the source's.
        needed = [math.inf if "\n" in text else ends[-1] for text, (_, ends) in zip(texts, found, strict=True)]
        fits = np.repeat(needed, counts[leaves]) <= spans[places, 1] - spans[places, 0]
        offsets = np.fromiter(chain.from_iterable(ends for _, ends in found), np.int64).reshape(-1, 2)
        spans[places[fits]] = spans[places[fits], :1] + offsets[fits]
    return result

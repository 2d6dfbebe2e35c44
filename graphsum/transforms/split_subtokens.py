import math
from functools import lru_cache
from itertools import chain

import numpy as np
import regex
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.transforms.attributes import each_graph
from graphsum.transforms.forest import parents, take_nodes

SUBTOKEN = regex.compile(
    r"""(?:\p{Lu}\p{M}*)+(?![\p{Ll}\p{M}])    # HTTP
      | [\p{Lu}\p{Lt}]?\p{M}*\p{Ll}[\p{Ll}\p{M}]*    # Response
      | \p{N}+
      | [\p{Lo}\p{Lm}\p{Lt}][\p{Lo}\p{Lm}\p{M}]*    # scripts without case
    """,
    regex.VERBOSE,
)


def split_subtokens(text: str) -> list[str]:
    """`parseHTTPResponse2` gives `parse HTTP Response 2`. Text without a letter or digit stays whole."""
    return list(_split(text)[0])


@lru_cache(maxsize=1 << 16)
def _split(text: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
    """The sub-tokens, and the first and last byte of each in `text`, laid end to end."""
    words: list[str] = []
    spans: list[int] = []
    position = byte = 0
    for match in SUBTOKEN.finditer(text):
        start = byte + len(text[position : match.start()].encode(errors="replace"))
        position, byte = match.end(), start + len(match[0].encode())
        words.append(match[0])
        spans += (start, byte)
    return (tuple(words), tuple(spans)) if words else ((text,), (0, len(text.encode(errors="replace"))))


class SplitSubtokens(BaseTransform):
    """Split a tree's camelCase and snake_case leaves into sub-tokens, which take the leaf's place in order.

    Syntax types (`node_kind` 0) stay whole. A sub-token has all its leaf's attributes, and a `node_span` of
    its own. Attributes named `*_index` are renumbered to a leaf's first sub-token.
    """

    def forward(self, data: Data) -> Data:
        if isinstance(data, Batch):
            return each_graph(self, data)
        parent, kinds, spans = parents(data), data.get("node_kind"), data.get("node_span")
        splits = np.ones(len(parent), bool) if kinds is None else kinds.cpu().numpy() > 0
        splits[parent[parent >= 0]] = False
        leaves, tokens = np.flatnonzero(splits), data.node_token
        texts = [tokens[leaf] for leaf in leaves.tolist()]
        found = list(map(_split, texts))

        counts = np.ones(len(parent), np.int64)
        counts[leaves] = [len(words) for words, _ in found]
        origin = np.repeat(np.arange(len(parent)), counts)
        result, places = take_nodes(data, parent, origin), np.flatnonzero(splits[origin])
        new_tokens = result.node_token
        for place, word in zip(places.tolist(), chain.from_iterable(words for words, _ in found), strict=True):
            new_tokens[place] = word
        if spans is not None:
            new_spans = spans.cpu().numpy()[origin]
            # Text of several lines has lost its indentation, so its offsets are no longer the source's.
            needed = [math.inf if "\n" in text else ends[-1] for text, (_, ends) in zip(texts, found, strict=True)]
            fits = np.repeat(needed, counts[leaves]) <= new_spans[places, 1] - new_spans[places, 0]
            offsets = np.fromiter(chain.from_iterable(ends for _, ends in found), np.int64).reshape(-1, 2)
            new_spans[places[fits]] = new_spans[places[fits], :1] + offsets[fits]
            result.node_span = torch.from_numpy(new_spans).to(spans.device)
        return result

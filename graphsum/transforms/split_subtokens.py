from functools import lru_cache

import numpy as np
import regex
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.transforms import BaseTransform

from graphsum.transforms.forest import each_graph, parents, take_nodes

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
def _split(text: str) -> tuple[tuple[str, ...], tuple[tuple[int, int], ...]]:
    """The sub-tokens, and the bytes that each takes up in `text`."""
    words, spans = [], []
    position = byte = 0
    for match in SUBTOKEN.finditer(text):
        start = byte + len(text[position : match.start()].encode(errors="replace"))
        position, byte = match.end(), start + len(match[0].encode())
        words.append(match[0])
        spans.append((start, byte))
    return (tuple(words), tuple(spans)) if words else ((text,), ((0, len(text.encode(errors="replace"))),))


class SplitSubtokens(BaseTransform):
    """Split a tree's camelCase and snake_case leaves into sub-tokens, which take the leaf's place in order.

    Syntax types (`node_kind` 0) stay whole. A sub-token has all its leaf's attributes, and a `node_span` of
    its own. Attributes named `*_index` are renumbered to a leaf's first sub-token.
    """

    def forward(self, data: Data) -> Data:
        if isinstance(data, Batch):
            return each_graph(self, data)
        parent = parents(data)
        splits = data.node_kind.cpu().numpy() > 0 if "node_kind" in data else np.ones(len(parent), bool)
        splits[parent[parent >= 0]] = False
        spans = data.node_span.tolist() if "node_span" in data else [(0, 0)] * len(parent)

        tokens: list[str] = []
        new_spans: list[tuple[int, int]] = []
        origin: list[int] = []
        for node, (token, is_split, (start, end)) in enumerate(
            zip(data.node_token, splits.tolist(), spans, strict=True)
        ):
            words, offsets = _split(token) if is_split else ((token,), ())
            tokens += words
            origin += [node] * len(words)
            # Text of several lines has lost its indentation, so its offsets are no longer the source's.
            if offsets and offsets[-1][1] <= end - start and "\n" not in token:
                new_spans += [(start + low, start + high) for low, high in offsets]
            else:
                new_spans += [(start, end)] * len(words)

        result = take_nodes(data, parent, np.array(origin, np.int64))
        result.node_token = tokens
        if "node_span" in data:
            result.node_span = torch.from_numpy(np.array(new_spans).reshape(-1, 2)).to(data.node_span)
        return result

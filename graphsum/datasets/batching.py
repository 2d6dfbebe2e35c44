"""Choosing which graphs share a batch."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch

from graphsum.models.batch import GraphBatch

_BATCHES_PER_POOL = 16
# A training batch stays whole unless its padded pieces are both this many, and this many times its real ones.
_MAX_TRAINING_PIECES = 65_536
_MAX_TRAINING_PADDING = 4


def batches_by_size(sizes: np.ndarray, batch_size: int, random: np.random.Generator | None = None) -> list[np.ndarray]:
    """The indices of `sizes` in batches of similar size, so that the decoder's view needs little padding.

    With `random`, examples are sorted only within random pools, and the batches are shuffled.
    """
    order = np.arange(len(sizes)) if random is None else random.permutation(len(sizes))
    pool_size = max(1, len(sizes)) if random is None else batch_size * _BATCHES_PER_POOL
    batches = []
    for start in range(0, len(order), pool_size):
        pool = order[start : start + pool_size]
        batches += np.split(pool[np.argsort(sizes[pool], kind="stable")], range(batch_size, len(pool), batch_size))
    return batches if random is None else [batches[index] for index in random.permutation(len(batches))]


def batches_by_file(
    sizes: np.ndarray, files: np.ndarray, group_size: int, batch_size: int, random: np.random.Generator
) -> list[np.ndarray]:
    """Batches of whole groups, each of which is from one file unless that runs out. Some examples repeat to fill the
    last group. As in `batches_by_size`, a batch holds groups of similar size."""
    names, file = np.unique(files, return_inverse=True)
    order = np.lexsort([random.random(len(sizes)), random.permutation(len(names))[file]])
    groups = np.resize(order, (math.ceil(len(order) / group_size), group_size))
    return [groups[batch].ravel() for batch in batches_by_size(sizes[groups].max(1), batch_size // group_size, random)]


def count_batches_by_nodes(sizes: np.ndarray, batch_nodes: int) -> int:
    """How many batches `batches_by_nodes` gives, whatever the order."""
    return math.ceil(np.minimum(sizes, batch_nodes).sum() / batch_nodes)


def batches_by_nodes(
    sizes: np.ndarray, batch_nodes: int, random: np.random.Generator | None = None
) -> list[np.ndarray]:
    """The indices of `sizes` in batches of about `batch_nodes` nodes. No graph is divided, however large it is.

    As in `batches_by_size`, a batch holds graphs of similar size, for the encoders that pad.
    """
    count = count_batches_by_nodes(sizes, batch_nodes)
    loads = np.minimum(sizes, batch_nodes).astype(np.int64)
    order = np.arange(len(sizes)) if random is None else random.permutation(len(sizes))
    pool = np.zeros(len(sizes)) if random is None else loads[order].cumsum() // (batch_nodes * _BATCHES_PER_POOL)
    # Every other pool runs from large to small, so a batch that spans two still has graphs of one size.
    order = order[np.lexsort([np.where(pool % 2, -sizes[order], sizes[order]), pool])]
    middles = loads[order].cumsum() - loads[order] / 2
    steps = np.arange(1, count)
    cuts = middles.searchsorted(steps * loads.sum() / count)
    cuts = np.maximum.accumulate(cuts - steps).clip(0, len(sizes) - count) + steps  # so that no batch is empty
    batches = np.split(order, cuts)
    return batches if random is None else [batches[index] for index in random.permutation(count)]


def parts_by_pieces(batch: GraphBatch, max_pieces: int, group_size: int = 1) -> list[np.ndarray]:
    """The graphs of a collated batch, or its groups of graphs, by index, in parts that have at most `max_pieces` once
    they are padded to their longest, as the decoder's view is. A longer one is a part by itself."""
    counts = torch.bincount(batch.batch[batch.piece_node]).numpy().reshape(-1, group_size).max(1) * group_size
    if len(counts) * counts.max() <= max_pieces:
        return [np.arange(len(counts))]
    parts: list[list[int]] = [[]]
    for index in np.argsort(counts, kind="stable").tolist():
        if parts[-1] and (len(parts[-1]) + 1) * counts[index] > max_pieces:
            parts.append([])
        parts[-1].append(index)
    return [np.array(part) for part in parts]


def training_parts(
    groups: np.ndarray, collate_rows: Callable[[np.ndarray], GraphBatch], limit: int | None = None
) -> Iterator[GraphBatch]:
    """Some examples as one batch, or as several where a few long graphs would make it mostly padding.

    Args:
        groups: The rows of the examples that must stay together, [groups, size].
        limit: The most padded pieces that the network takes at once, if it has a limit.
    """
    batch = collate_rows(groups.ravel())
    max_pieces = limit or max(_MAX_TRAINING_PIECES, _MAX_TRAINING_PADDING * len(batch.piece_id))
    if len(parts_by_pieces(batch, max_pieces, groups.shape[1])) == 1:
        yield batch
    else:
        for part in parts_by_pieces(batch, limit or _MAX_TRAINING_PIECES, groups.shape[1]):
            yield collate_rows(groups[part].ravel())

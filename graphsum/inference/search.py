"""The one batched search, for any generator and any vocabulary."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np
import torch
from torch import Tensor

from graphsum.inference.constraints import Constraints
from graphsum.inference.hypothesis import Hypothesis
from graphsum.inference.search_options import SearchOptions
from graphsum.inference.strategies import BeamSearch, Sampling
from graphsum.models import GraphBatch
from graphsum.text.vocabulary import Vocabulary

# Without `decoding.max_length`, a text may have this many pieces for each piece of text in its graph, within bounds.
_ROOM_PER_PIECE = 3
_MIN_ROOM = 256
_MAX_ROOM = 4096  # a model that repeats itself must still end in good time


class Writer(Protocol):
    """The part of a `Generator` that the search uses."""

    def start(self, batch: GraphBatch, hypotheses: int, max_length: int) -> Any: ...
    def step(self, previous: Tensor, cache: Any) -> Tensor: ...


@torch.inference_mode()
def search(
    members: Sequence[Writer], batches: Sequence[GraphBatch], vocabulary: Vocabulary, options: SearchOptions
) -> list[list[Hypothesis]]:
    """For each of B graphs, up to K = `options.beam` finished texts, best first.

    A graph leaves the batch when it has that many, or `n_best` with `stop_early`, and no unfinished hypothesis scores
    better so far. Nothing depends on the other graphs.

    Args:
        members: One generator, or several, whose probabilities are averaged.
        batches: The same graphs, as each member reads them.
    """
    width = options.beam
    device = batches[0].batch.device
    end = vocabulary.special_ids.end
    detokenize = _detokenizer(options.detokenize) if options.detokenize else str
    limits = np.array(length_limits(batches[0], options.max_length))
    steps = int(limits.max()) + 1
    strategy = Sampling(batches[0], options) if options.sample else BeamSearch(len(limits), options)
    constraints = Constraints(vocabulary, options.no_repeat)
    caches = [member.start(batch, width, steps) for member, batch in zip(members, batches, strict=True)]

    # The search's own state is small, and stays on the host.
    graphs = np.arange(len(limits))  # those still in the batch
    pieces = np.full((len(graphs), width, 1), vocabulary.special_ids.start)  # [B, K, length]
    totals = strategy.totals
    missing = np.zeros((len(graphs), width), np.int64)  # the bytes that each hypothesis's last character lacks

    for length in range(1, steps + 1):
        previous = torch.tensor(pieces[..., -1], device=device)
        each = [member.step(previous, cache) for member, cache in zip(members, caches, strict=True)]
        scores = mean_probability(each).contiguous()  # [B, K, V]
        divisor = length**options.length_penalty
        constraints.forbid_unwanted(scores, pieces)
        for row in np.flatnonzero(limits[graphs] < length):
            strategy.unfinished[graphs[row]] = _force_end(scores[row], totals[row], end) / divisor
        constraints.forbid_broken_characters(scores, missing, room=limits[graphs] - length)

        totals, parent, piece = strategy.extend(graphs, totals, scores)
        for row, place in np.argwhere((np.isfinite(totals) & (piece == end))[:, :width]):
            text = vocabulary.decode(pieces[row, parent[row, place], 1:].tolist())
            strategy.finish(graphs[row], detokenize(text), float(totals[row, place]) / divisor)

        totals = np.where(piece == end, -np.inf, totals)
        leaders = (totals.max(1) / divisor).tolist()
        going_on = [row for row, graph in enumerate(graphs.tolist()) if leaders[row] > strategy.score_to_beat(graph)]
        if not going_on:
            break
        kept = np.array(going_on)[:, None]
        best = kept, np.argsort(-totals[kept[:, 0]], kind="stable")[:, :width]
        graphs = graphs[kept[:, 0]]
        totals = totals[best]
        pieces = np.concatenate([pieces[kept, parent[best]], piece[best][..., None]], -1)
        missing = np.where(np.isfinite(totals), constraints.missing_after(missing[kept, parent[best]], piece[best]), 0)
        kept_graphs = torch.from_numpy(kept.ravel()).to(device)
        kept_hypotheses = torch.from_numpy((kept * width + parent[best]).ravel()).to(device)
        for cache in caches:
            cache.keep(kept_graphs, kept_hypotheses)

    return [strategy.ranked(graph) for graph in range(len(limits))]


def mean_probability(log_probabilities: list[Tensor]) -> Tensor:
    """An ensemble's log-probabilities, from those of its members."""
    count = len(log_probabilities)
    return log_probabilities[0] if count == 1 else torch.stack(log_probabilities).logsumexp(0) - math.log(count)


def length_limits(batch: GraphBatch, max_length: int | None) -> list[int]:
    """The most pieces that each graph's text may have."""
    graph = batch.batch[batch.piece_node]
    is_text = batch.node_kind[batch.piece_node] > 0
    counts = torch.bincount(graph[is_text], minlength=int(graph[-1]) + 1).tolist()
    return [max_length or min(max(_MIN_ROOM, _ROOM_PER_PIECE * count), _MAX_ROOM) for count in counts]


def _force_end(scores: Tensor, totals: np.ndarray, end: int) -> float:
    """Leave one graph's hypotheses only the end mark, and give the best total that another piece would have had."""
    others = torch.arange(scores.size(-1), device=scores.device) != end
    best = (scores[:, others].amax(-1).float().cpu().numpy() + totals).max()
    scores.masked_fill_(others, -torch.inf)
    return float(best)


@functools.cache
def _detokenizer(language: str) -> Callable[[str], str]:
    from sacremoses import MosesDetokenizer  # slow to import, and few models need it

    moses = MosesDetokenizer(language)
    return lambda text: moses.detokenize(text.split(), unescape=False)

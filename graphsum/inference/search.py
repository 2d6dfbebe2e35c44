"""The one batched search, for any generator and any vocabulary."""

import functools
import math
from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from graphsum.inference.hypothesis import Hypothesis
from graphsum.inference.search_options import SearchOptions
from graphsum.inference.strategies import BeamSearch, Sampling
from graphsum.models import Generator, GraphBatch
from graphsum.text.pieces import SpecialIds
from graphsum.text.vocabulary import Vocabulary

# Without `decoding.max_length`, a text may have this many pieces for each piece of text in its graph, within bounds.
_ROOM_PER_PIECE = 3
_MIN_ROOM = 256
_MAX_ROOM = 4096  # a model that repeats itself must still end in good time
_MAX_MISSING_BYTES = 3


@torch.inference_mode()
def search(
    members: Sequence[Generator], batches: Sequence[GraphBatch], vocabulary: Vocabulary, options: SearchOptions
) -> list[list[Hypothesis]]:
    """For each of B graphs, up to K = `options.beam` finished texts, best first.

    A graph leaves the batch when it has that many and no unfinished hypothesis scores better so far. Nothing
    depends on the other graphs.

    Args:
        members: One generator, or several, whose probabilities are averaged.
        batches: The same graphs, as each member reads them.
    """
    width = options.beam
    device = batches[0].batch.device
    special = vocabulary.special_ids
    detokenize = _detokenizer(options.detokenize) if options.detokenize else str
    limits = length_limits(batches[0], options.max_length)
    strategy = Sampling(batches[0], options) if options.sample else BeamSearch(len(limits), width)
    caches = [member.start(batch, width, max(limits) + 1) for member, batch in zip(members, batches, strict=True)]
    graphs = list(range(len(limits)))  # those still in the batch
    pieces = torch.full((len(graphs), width, 1), special.start, device=device)  # [B, K, length]
    totals = strategy.totals.to(device)
    starts_word, missing_after = (torch.from_numpy(table).to(device) for table in vocabulary.spelling)
    missing = torch.zeros_like(pieces[..., 0])  # the bytes that each hypothesis's last character lacks
    broken_characters = _broken_character_penalties(missing_after)
    is_end = torch.arange(len(starts_word), device=device) == special.end

    for length in range(1, max(limits) + 2):
        each = [member.step(pieces[..., -1], cache) for member, cache in zip(members, caches, strict=True)]
        scores = mean_probability(each)  # [B, K, V]
        _forbid(scores, pieces, options.no_repeat, starts_word, special)
        divisor = length**options.length_penalty
        for row, graph in enumerate(graphs):
            if length > limits[graph]:
                strategy.unfinished[graph] = float((scores[row][:, ~is_end] + totals[row, :, None]).max()) / divisor
                scores[row].masked_fill_(~is_end, -torch.inf)
        room = torch.tensor([limits[graph] - length for graph in graphs], device=device).clamp(0, _MAX_MISSING_BYTES)
        scores += F.embedding(room.unsqueeze(1) * len(missing_after) + missing, broken_characters)

        totals, parent, piece = strategy.extend(graphs, totals, scores)
        pieces = torch.cat([pieces.take_along_dim(parent.unsqueeze(-1), 1), piece.unsqueeze(-1)], -1)
        ends = piece == special.end
        finishes = totals.isfinite() & ends & (torch.arange(totals.size(1), device=device) < width)
        rows = finishes.nonzero()[:, 0].tolist()
        for row, ids, total in zip(rows, pieces[finishes].tolist(), totals[finishes].tolist(), strict=True):
            strategy.finish(graphs[row], detokenize(vocabulary.decode(ids[1:-1])), total / divisor)

        totals, order = totals.masked_fill(ends, -torch.inf).topk(width)
        leaders = (totals[:, 0] / divisor).tolist()
        going_on = [row for row, graph in enumerate(graphs) if leaders[row] > strategy.score_to_beat(graph)]
        if not going_on:
            break
        kept = _fill_gaps(going_on, device)
        graphs = [graphs[row] for row in kept.tolist()]
        totals = totals[kept]
        pieces = pieces.take_along_dim(order.unsqueeze(-1), 1)[kept]
        sources = kept.unsqueeze(1) * width + parent.gather(1, order)[kept]
        missing = missing_after[missing.take(sources), pieces[..., -1]].masked_fill(totals.isinf(), 0)
        for cache in caches:
            cache.keep(kept, sources.flatten())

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


def _broken_character_penalties(missing_after: Tensor) -> Tensor:
    """−inf for a piece whose last character could not be completed, by the pieces that may still follow it and
    the bytes that are missing before it: [4 · 4, V]."""
    return torch.cat([torch.where(missing_after > room, -torch.inf, 0.0) for room in range(_MAX_MISSING_BYTES + 1)])


def _fill_gaps(rows: list[int], device: torch.device) -> Tensor:
    """The rows, in the order that moves the fewest: the last ones take the places of those that left."""
    present = set(rows)
    last = reversed(rows)
    return torch.tensor([row if row in present else next(last) for row in range(len(rows))], device=device)


def _forbid(scores: Tensor, pieces: Tensor, no_repeat: int, starts_word: Tensor, special: SpecialIds) -> None:
    """Rule out banned ids, an empty text, and any piece that would repeat a run of `no_repeat` pieces."""
    length = pieces.size(-1)
    end_scores = scores[..., special.end].clone()  # where there is nothing to forbid, the scatters hit the end mark
    if 0 < no_repeat <= length:
        runs = pieces.unfold(-1, no_repeat, 1)  # [B, K, runs, no_repeat]
        would_repeat = (runs[..., :-1] == pieces[..., None, length - no_repeat + 1 :]).all(-1)
        scores.scatter_(-1, runs[..., -1].masked_fill(~would_repeat, special.end), -torch.inf)
    if no_repeat:  # a word of one piece may not follow itself
        last = pieces[..., -1:]
        scores.scatter_(-1, last.masked_fill(~starts_word[last], special.end), -torch.inf)
    scores[..., list(special.banned)] = -torch.inf
    scores[..., special.end] = end_scores if length > 1 else -torch.inf


@functools.cache
def _detokenizer(language: str) -> Callable[[str], str]:
    from sacremoses import MosesDetokenizer  # slow to import, and few models need it

    moses = MosesDetokenizer(language)
    return lambda text: moses.detokenize(text.split(), unescape=False)

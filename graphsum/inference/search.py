"""Batched beam search. With a beam of 1 it is greedy search."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from graphsum.models.batch import GraphBatch
from graphsum.models.config import DecodingConfig
from graphsum.models.graph_to_sequence import GraphToSequence
from graphsum.text.pieces import END, START, UNKNOWN, Spelling

# Without `decoding.max_length`, a text may have this many pieces for each piece of text in its graph, within bounds.
_ROOM_PER_PIECE = 3
_MIN_ROOM = 256
_MAX_ROOM = 4096  # a model that repeats itself must still end in good time
_MAX_MISSING_BYTES = 3


class Hypothesis(NamedTuple):
    """A text, and its log-probability divided by its length in pieces to the power of the length penalty."""

    text: str
    score: float

    @property
    def cut(self) -> bool:
        """Whether the length limit stopped the search while an unfinished text still scored better than this one."""
        return False

    @property
    def json_score(self) -> float | None:
        """The score, or None where the model gave no text: JSON has no infinity."""
        return self.score if math.isfinite(self.score) else None


class CutHypothesis(Hypothesis):
    """A class and not a third field, so that every hypothesis unpacks as `(text, score)`."""

    @property
    def cut(self) -> bool:
        return True


@torch.inference_mode()
def beam_search(
    members: Sequence[tuple[GraphToSequence, GraphBatch]],
    config: DecodingConfig,
    to_text: Callable[[list[int]], str],
    spelling: Spelling,
) -> list[list[Hypothesis]]:
    """For each graph, up to `config.beam` different finished texts, best first.

    A graph leaves the batch when it has that many and no unfinished hypothesis scores better so far. Nothing
    depends on the other graphs.

    Args:
        members: One model with its batch, or several, whose probabilities are averaged.
    """
    beam, device = config.beam, members[0][1].batch.device
    limits = length_limits(members[0][1], config.max_length)
    caches = [model.start(batch, beam, max(limits) + 1) for model, batch in members]
    graphs = list(range(len(caches[0].memory.ids)))  # those still in the batch
    finished: list[dict[str, float]] = [{} for _ in graphs]
    unfinished = [-math.inf for _ in graphs]  # the best score of a text that the limit kept from going on
    pieces = torch.full((len(graphs), beam, 1), START, device=device)  # [B, K, length]
    totals = torch.full((len(graphs), beam), -torch.inf, device=device)
    totals[:, 0] = 0.0  # the hypotheses start alike, so only one counts
    starts_word, missing_after = (torch.from_numpy(table).to(device) for table in spelling)
    missing = torch.zeros_like(pieces[..., 0])  # the bytes that each hypothesis's last character lacks
    broken_characters = _broken_character_penalties(missing_after)

    for length in range(1, max(limits) + 2):
        each = [model.step(pieces[..., -1], cache) for (model, _), cache in zip(members, caches, strict=True)]
        scores = each[0] if len(each) == 1 else torch.stack(each).logsumexp(0) - math.log(len(each))  # [B, K, V]
        _forbid(scores, pieces, config.no_repeat, starts_word)
        size, divisor = scores.size(-1), length**config.length_penalty
        for row, graph in enumerate(graphs):
            if length > limits[graph]:
                unfinished[graph] = float((scores[row, :, END + 1 :] + totals[row].unsqueeze(1)).max()) / divisor
                scores[row, :, END + 1 :] = -torch.inf
        room = torch.tensor([limits[graph] - length for graph in graphs], device=device).clamp(0, _MAX_MISSING_BYTES)
        scores += F.embedding(room.unsqueeze(1) * len(missing_after) + missing, broken_characters)
        # At most K candidates end, so 2K leave K that go on.
        best, choice = (scores + totals.unsqueeze(-1)).flatten(1).topk(min(2 * beam, beam * size))
        parent, piece = choice // size, choice % size
        candidates = torch.cat([pieces.take_along_dim(parent.unsqueeze(-1), 1), piece.unsqueeze(-1)], -1)

        ends = piece == END
        counts = best.isfinite() & ends & (torch.arange(best.size(1), device=device) < beam)
        rows = counts.nonzero()[:, 0].tolist()
        for row, ids, total in zip(rows, candidates[counts].tolist(), best[counts].tolist(), strict=True):
            texts, text = finished[graphs[row]], to_text(ids[1:-1])
            if text:  # different pieces can spell the same text
                texts[text] = max(total / divisor, texts.get(text, -torch.inf))

        totals, order = best.masked_fill(ends, -torch.inf).topk(beam)
        leaders = (totals[:, 0] / divisor).tolist()
        going = [row for row, graph in enumerate(graphs) if leaders[row] > _score_to_beat(finished[graph], beam)]
        if not going:
            break
        kept = _fill_gaps(going, device)
        graphs = [graphs[row] for row in kept.tolist()]
        totals, pieces = totals[kept], candidates.take_along_dim(order.unsqueeze(-1), 1)[kept]
        sources = kept.unsqueeze(1) * beam + parent.gather(1, order)[kept]
        missing = missing_after[missing.take(sources), pieces[..., -1]].masked_fill(totals.isinf(), 0)
        for cache in caches:
            cache.keep(kept, sources.flatten())

    return [_ranked(texts, rival)[:beam] for texts, rival in zip(finished, unfinished, strict=True)]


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


def _ranked(texts: dict[str, float], unfinished_score: float) -> list[Hypothesis]:
    items = sorted(texts.items(), key=lambda item: -item[1]) or [("", -math.inf)]
    return [(CutHypothesis if score < unfinished_score else Hypothesis)(text, score) for text, score in items]


def _score_to_beat(texts: dict[str, float], beam: int) -> float:
    return sorted(texts.values())[-beam] if len(texts) >= beam else -torch.inf


def _fill_gaps(rows: list[int], device: torch.device) -> Tensor:
    """The rows, in the order that moves the fewest: the last ones take the places of those that left."""
    present, last = set(rows), iter(reversed(rows))
    return torch.tensor([row if row in present else next(last) for row in range(len(rows))], device=device)


def _forbid(scores: Tensor, pieces: Tensor, no_repeat: int, starts_word: Tensor) -> None:
    """Rule out reserved ids, an empty text, and any piece that would repeat a run of `no_repeat` pieces."""
    length = pieces.size(-1)
    if 0 < no_repeat <= length:
        runs = pieces.unfold(-1, no_repeat, 1)  # [B, K, runs, no_repeat]
        would_repeat = (runs[..., :-1] == pieces[..., None, length - no_repeat + 1 :]).all(-1)
        scores.scatter_(-1, runs[..., -1].masked_fill(~would_repeat, UNKNOWN), -torch.inf)
    if no_repeat:  # a word of one piece may not follow itself
        last = pieces[..., -1:]
        scores.scatter_(-1, last.masked_fill(~starts_word[last], UNKNOWN), -torch.inf)
    scores[..., [UNKNOWN, START, END] if length == 1 else [UNKNOWN, START]] = -torch.inf

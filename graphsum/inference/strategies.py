"""How the search chooses the next pieces, and which finished texts it keeps: by beam search or by sampling."""

import math
import zlib
from typing import NamedTuple

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from graphsum.inference.hypothesis import CutHypothesis, Hypothesis
from graphsum.inference.search_options import SearchOptions
from graphsum.models import GraphBatch

_CHUNK = 64  # pieces


class Candidates(NamedTuple):
    """C ways to extend the hypotheses of each of B graphs. Each array is [B, C]."""

    totals: np.ndarray  # the log-probability so far
    parent: np.ndarray  # the hypothesis that is extended
    piece: np.ndarray


class BeamSearch:
    """Follows the K likeliest hypotheses of each graph, and keeps different texts. With K = 1 it is greedy.

    Attributes:
        totals: The log-probabilities of the empty hypotheses, [B, K].
        unfinished: For each graph, the best score of a text that the length limit kept from going on.
    """

    def __init__(self, num_graphs: int, options: SearchOptions) -> None:
        self.width = options.beam
        self.totals = np.full((num_graphs, self.width), -np.inf, np.float32)
        self.totals[:, 0] = 0.0  # the hypotheses start alike, so only one counts
        self.unfinished = [-math.inf] * num_graphs
        self._needed = options.n_best if options.stop_early else self.width
        self._finished: list[dict[str, float]] = [{} for _ in range(num_graphs)]

    def extend(self, graphs: np.ndarray, totals: np.ndarray, scores: Tensor) -> Candidates:
        """Choose among the next pieces of some graphs, by their log-probabilities [B, K, V]."""
        size = scores.size(-1)
        count = self.width * min(2, size)  # at most K candidates end, so 2K leave K that go on
        # The best candidates lie in the chunks with the best maxima, and a maximum is far cheaper than a ranking.
        if size % _CHUNK:
            scores = F.pad(scores, (0, -size % _CHUNK), value=-torch.inf)
        chunks = scores.reshape(len(scores), -1, _CHUNK)
        per_hypothesis = chunks.size(1) // self.width
        chunk_totals = torch.from_numpy(totals.repeat(per_hypothesis, 1)).to(scores.device)
        best_chunks = (chunks.amax(-1) + chunk_totals).topk(min(count, chunks.size(1))).indices
        rows = torch.arange(len(scores), device=scores.device).unsqueeze(1)
        candidates = chunks[rows, best_chunks] + chunk_totals.gather(1, best_chunks).unsqueeze(-1)
        best, places = candidates.flatten(1).topk(count)

        chunk, place = np.divmod(places.cpu().numpy(), _CHUNK)
        parent, chunk = np.divmod(np.take_along_axis(best_chunks.cpu().numpy(), chunk, 1), per_hypothesis)
        return Candidates(best.cpu().numpy(), parent, piece=np.minimum(chunk * _CHUNK + place, size - 1))

    def finish(self, graph: int, text: str, score: float) -> None:
        if text:  # different pieces can spell the same text
            self._finished[graph][text] = max(score, self._finished[graph].get(text, -math.inf))

    def score_to_beat(self, graph: int) -> float:
        """A graph's search goes on while an unfinished hypothesis scores better than this."""
        scores = sorted(self._finished[graph].values())
        return scores[-self._needed] if len(scores) >= self._needed else -math.inf

    def hypotheses(self, graph: int) -> list[Hypothesis]:
        """A graph's finished texts, in any order."""
        return [self._marked(graph, text, score) for text, score in self._finished[graph].items()]

    def ranked(self, graph: int) -> list[Hypothesis]:
        """A graph's K best texts, or an empty one if the model gave none."""
        best_first = sorted(self.hypotheses(graph), key=lambda hypothesis: -hypothesis.score)
        return best_first[: self.width] or [self._marked(graph, "", -math.inf)]

    def _marked(self, graph: int, text: str, score: float) -> Hypothesis:
        return CutHypothesis(text, score) if score < self.unfinished[graph] else Hypothesis(text, score)


class Sampling(BeamSearch):
    """Draws K independent texts for each graph. Their scores are the model's own, whatever the temperature."""

    def __init__(self, batch: GraphBatch, options: SearchOptions) -> None:
        # Each graph has its own random numbers, which follow from its tokens and not from its place in the batch.
        tokens = np.split(batch.node_token, torch.bincount(batch.batch).cumsum(0)[:-1].tolist())
        super().__init__(len(tokens), options)
        self.totals.fill(0.0)
        self._options = options
        self._samples: list[list[Hypothesis]] = [[] for _ in tokens]
        self._randoms = [_random_numbers(options.seed, own.tolist()) for own in tokens]

    def extend(self, graphs: np.ndarray, totals: np.ndarray, scores: Tensor) -> Candidates:
        scores = scores.float().cpu()
        logits = scores.double()
        logits = (logits - logits.amax(-1, keepdim=True)) / self._options.temperature
        if self._options.top_p < 1:
            logits = _nucleus(logits, self._options.top_p)
        # The Gumbel-max trick: a rounding error changes the draw only where its two best pieces tie.
        noise = np.stack([self._randoms[graph].gumbel(size=scores.shape[1:]) for graph in graphs])
        piece = (logits.numpy() + noise).argmax(-1)
        parent = np.broadcast_to(np.arange(self.width), piece.shape)
        return Candidates(totals + np.take_along_axis(scores.numpy(), piece[..., None], -1)[..., 0], parent, piece)

    def finish(self, graph: int, text: str, score: float) -> None:
        self._samples[graph].append(self._marked(graph, text, score))  # now, so that a later cut does not mark it

    def hypotheses(self, graph: int) -> list[Hypothesis]:
        return self._samples[graph]


def _random_numbers(seed: int | None, tokens: list[str]) -> np.random.Generator:
    if seed is None:
        seed = int(torch.randint(2**62, ()))
    return np.random.default_rng([seed, zlib.crc32(ascii(tokens).encode())])


def _nucleus(logits: Tensor, top_p: float) -> Tensor:
    """Keep the fewest pieces whose probabilities add up to `top_p` (Holtzman et al., 2020)."""
    probabilities, order = logits.softmax(-1).sort(descending=True, stable=True)
    is_outside = probabilities.cumsum(-1) - probabilities >= top_p
    return logits.masked_fill(is_outside.scatter(-1, order, is_outside), -torch.inf)

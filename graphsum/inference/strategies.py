"""How the search chooses the next pieces, and which finished texts it keeps: by beam search or by sampling."""

import math
import zlib
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from graphsum.inference.hypothesis import CutHypothesis, Hypothesis
from graphsum.inference.search_options import SearchOptions
from graphsum.models import GraphBatch


class Candidates(NamedTuple):
    """C ways to extend the hypotheses of each of B graphs. Each tensor is [B, C]."""

    totals: Tensor  # the log-probability so far
    parent: Tensor  # the hypothesis that is extended
    piece: Tensor


class BeamSearch:
    """Follows the K likeliest hypotheses of each graph, and keeps different texts. With K = 1 it is greedy.

    Attributes:
        totals: The log-probabilities of the empty hypotheses, [B, K].
        unfinished: For each graph, the best score of a text that the length limit kept from going on.
    """

    def __init__(self, num_graphs: int, width: int) -> None:
        self.width = width
        self.totals = torch.full((num_graphs, width), -torch.inf)
        self.totals[:, 0] = 0.0  # the hypotheses start alike, so only one counts
        self.unfinished = [-math.inf] * num_graphs
        self._finished: list[dict[str, float]] = [{} for _ in range(num_graphs)]

    def extend(self, graphs: list[int], totals: Tensor, scores: Tensor) -> Candidates:
        """Choose among the next pieces of some graphs, by their log-probabilities [B, K, V]."""
        size = scores.size(-1)
        # At most K candidates end, so 2K leave K that go on.
        best, choice = (scores + totals.unsqueeze(-1)).flatten(1).topk(self.width * min(2, size))
        return Candidates(best, parent=choice // size, piece=choice % size)

    def finish(self, graph: int, text: str, score: float) -> None:
        if text:  # different pieces can spell the same text
            self._finished[graph][text] = max(score, self._finished[graph].get(text, -math.inf))

    def score_to_beat(self, graph: int) -> float:
        """A graph's search goes on while an unfinished hypothesis scores better than this."""
        scores = sorted(self._finished[graph].values())
        return scores[-self.width] if len(scores) >= self.width else -math.inf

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
        super().__init__(len(tokens), options.beam)
        self.totals.zero_()
        self._options = options
        self._samples: list[list[Hypothesis]] = [[] for _ in tokens]
        self._randoms = [_random_numbers(options.seed, own.tolist()) for own in tokens]

    def extend(self, graphs: list[int], totals: Tensor, scores: Tensor) -> Candidates:
        logits = scores.cpu().double()
        logits = (logits - logits.amax(-1, keepdim=True)) / self._options.temperature
        if self._options.top_p < 1:
            logits = _nucleus(logits, self._options.top_p)
        # The Gumbel-max trick: a rounding error changes the draw only where its two best pieces tie.
        noise = np.stack([self._randoms[graph].gumbel(size=scores.shape[1:]) for graph in graphs])
        piece = (logits + torch.from_numpy(noise)).argmax(-1).to(scores.device)
        parent = torch.arange(self.width, device=scores.device).expand_as(piece)
        return Candidates(totals + scores.gather(-1, piece.unsqueeze(-1)).squeeze(-1), parent, piece)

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

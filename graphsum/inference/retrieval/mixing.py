"""How much the neighbours count, and a generator whose steps take them in."""

import itertools
import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

from graphsum.inference.retrieval.index import Index, Neighbours
from graphsum.models import Generator, GraphBatch, Loss

_WEIGHTS = (0.0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
# In units of the mean distance to the nearest neighbour.
_REACHES = (*(2 ** (power / 2) for power in range(-6, 6)), math.inf)
_TEMPERATURES = tuple(2.0**power for power in range(-5, 3))
_LEAST_DISTANCE = 1e-3  # less is rounding


class Mixing(NamedTuple):
    """p = (1 − λ) · p_model + λ · p_neighbours, where λ = weight · exp(−nearest distance / reach).

    The neighbours vote for their pieces by softmax(−distance / temperature).
    """

    weight: float
    reach: float
    temperature: float

    def share(self, distance: Tensor) -> Tensor:
        """λ for each query's distances: [queries, k] to [queries]."""
        return self.weight * torch.exp(-distance[:, 0] / self.reach)

    def votes(self, distance: Tensor) -> Tensor:
        """Each neighbour's part of p_neighbours, [queries, k]."""
        return torch.softmax(-distance / self.temperature, 1)

    def mix(self, log_probabilities: Tensor, found: Neighbours, pieces: Tensor) -> Tensor:
        """The mixture's log-probabilities of some pieces, from the model's. Both are [queries, pieces]."""
        share = self.share(found.distance).unsqueeze(1)
        is_same = pieces.unsqueeze(2) == found.piece.unsqueeze(1)
        voted = (is_same * self.votes(found.distance).unsqueeze(1)).sum(2)
        return torch.logaddexp(log_probabilities + torch.log1p(-share), torch.log(share * voted))


class Trial(NamedTuple):
    """The T pieces of some validation texts, with the model's log-probability of each and its neighbours [T, k]."""

    target: Tensor
    log_probability: Tensor
    distance: Tensor
    piece: Tensor

    def best_mixing(self, count: int) -> Mixing:
        """The mixing of this many neighbours under which the texts are likeliest. If none helps, its weight is 0."""
        distance = self.distance[:, :count]
        is_right = self.piece[:, :count] == self.target.unsqueeze(1)
        own = self.log_probability.exp()
        unit = max(float(distance[:, 0].mean()), _LEAST_DISTANCE)
        likelihoods = {}
        for temperature in _TEMPERATURES:
            voted = (Mixing(0, 1, unit * temperature).votes(distance) * is_right).sum(1)
            for weight, reach in itertools.product(_WEIGHTS, _REACHES):
                mixing = Mixing(weight, unit * reach, unit * temperature)
                likelihoods[mixing] = float(own.lerp(voted, mixing.share(distance)).clamp_min(1e-30).log().sum())
        return max(likelihoods, key=likelihoods.__getitem__)


class WithNeighbours(NamedTuple):
    """A generator together with its store. The search takes it in the generator's place."""

    generator: Generator
    states: Index
    mixing: Mixing
    neighbours: int

    def start(self, batch: GraphBatch, hypotheses: int, max_length: int) -> Any:
        """As `Generator.start`."""
        return self.generator.start(batch, hypotheses, max_length)

    def step(self, previous: Tensor, cache: Any) -> Tensor:
        """As `Generator.step`."""
        states, log_probabilities = self.generator.step_with_states(previous, cache)
        own = log_probabilities.flatten(0, 1)
        found = self.states.nearest(states.flatten(0, 1), self.neighbours)
        with_votes = self.mixing.mix(own.gather(1, found.piece), found, found.piece)
        without_votes = own + torch.log1p(-self.mixing.share(found.distance)).unsqueeze(1)
        return without_votes.scatter_(1, found.piece, with_votes).view_as(log_probabilities)

    def loss(self, batch: GraphBatch) -> Loss:
        """As `Generator.loss`."""
        states, loss = self.generator.loss_with_states(batch)
        found = self.states.nearest(states, self.neighbours)
        nll = -self.mixing.mix(-loss.nll.unsqueeze(1), found, batch.target_id.unsqueeze(1)).squeeze(1)
        return Loss(nll.sum(), nll)

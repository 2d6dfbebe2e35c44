"""Pointing at a misused variable, and at the one that belongs there."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch_geometric.utils import scatter

from graphsum.examples.misuse import USE_INDEX, USE_IS_READ, USE_NAME
from graphsum.models.batch import GraphBatch
from graphsum.models.config import ModelConfig
from graphsum.models.heads.base import Head
from graphsum.models.network import Loss
from graphsum.nn.blocks import dropout
from graphsum.text.vocabulary import Vocabulary

NOWHERE = -1  # in `target_id`

_EXCLUDED = -1e9  # a logit. Unlike infinity, it gives no NaN where a graph has no other.


class Pointers(NamedTuple):
    """The scores of the U uses of local variables in B graphs."""

    correct: Tensor  # the log-probability that a graph has no misuse, [B]
    location: Tensor  # and that a use is the misuse, [U]
    query: Tensor  # a use's question for its repair, [U, width]
    key: Tensor  # and its answer to others, [U, width]


class MisusePointer(Head):
    """One softmax over a function's reads and "no misuse", and one over the uses of its other variables.

    A graph's `target_id` is the number of the misuse among its uses, and the number of the right name.
    """

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.correct = nn.Linear(2 * config.width, 1)
        self.location = nn.Linear(config.width, 1)
        self.query = nn.Linear(config.width, config.width)
        self.key = nn.Linear(config.width, config.width, bias=False)

    def forward(self, batch: GraphBatch) -> Pointers:
        states = self.encode(batch)
        graph = batch.batch[batch[USE_INDEX]]
        uses = dropout(states.of_nodes(batch[USE_INDEX]), self.config.dropout, self.training)
        correct = self.correct(states.pooled(batch)).squeeze(1).float()
        location = self.location(uses).squeeze(1).float().masked_fill(~batch[USE_IS_READ], _EXCLUDED)
        total = torch.logaddexp(correct, _logsumexp(location, graph, len(correct)))
        query = self.query(uses).float() * self.config.width**-0.5
        return Pointers(correct - total, location - total[graph], query, self.key(uses).float())

    def loss(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        pointers = self(batch)
        use, repair = batch.target_id.view(-1, 2).T
        graph = batch.batch[batch[USE_INDEX]]
        counts = torch.bincount(graph, minlength=len(use))
        is_wrong = use != NOWHERE
        misuse = counts.cumsum(0) - counts + use.clamp(min=0)
        location_nll = -pointers.correct.masked_scatter(is_wrong, pointers.location[misuse[is_wrong]])

        name = batch[USE_NAME]
        logits = (pointers.query.index_select(0, misuse[graph]) * pointers.key).sum(1)
        of_others = _logsumexp(logits.masked_fill(name == name[misuse[graph]], _EXCLUDED), graph, len(use))
        of_repair = _logsumexp(logits.masked_fill(name != repair[graph], _EXCLUDED), graph, len(use))
        repair_nll = torch.where(repair != NOWHERE, of_others - of_repair, 0.0)

        is_read = batch[USE_IS_READ]
        choices = torch.cat([pointers.correct, pointers.location[is_read]])
        owners = torch.cat([torch.arange(len(use), device=graph.device), graph[is_read]])
        uniform_nll = -scatter(choices, owners, reduce="mean")
        total = torch.lerp(location_nll, uniform_nll, label_smoothing) + repair_nll
        return Loss(total.sum(), location_nll + repair_nll)

    def predict(self, batch: GraphBatch) -> list[Pointers]:
        correct, *of_uses = (each.cpu() for each in self(batch))
        counts = torch.bincount(batch.batch[batch[USE_INDEX]], minlength=len(correct)).tolist()
        return [Pointers(*parts) for parts in zip(correct, *(each.split(counts) for each in of_uses), strict=True)]


def _logsumexp(logits: Tensor, graph: Tensor, count: int) -> Tensor:
    """Over each graph's logits, [count]. A graph without any gets `_EXCLUDED`."""
    largest = logits.new_full((count,), _EXCLUDED).scatter_reduce(0, graph, logits.detach(), "amax")
    sums = logits.new_zeros(count).index_add(0, graph, (logits - largest[graph]).exp())
    return largest + torch.where(sums > 0, sums, 1.0).log()

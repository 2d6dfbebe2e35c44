"""From decoder states to the next piece, written from the vocabulary or copied from the graph."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.sequences import Memory, Packing
from graphsum.models.step_linear import StepLinear, step_linear
from graphsum.nn.logsumexp import linear_logsumexp

_IMPOSSIBLE = -1e9  # −inf would give NaN gradients where nothing can be copied


class Losses(NamedTuple):
    """The losses of some packed texts."""

    total: Tensor  # label-smoothed, and summed over all pieces
    nll: Tensor  # [T], each piece's negative log-likelihood


class Output(nn.Module):
    """One softmax over the vocabulary and the graph's pieces. A piece's probability is the sum over its places."""

    def __init__(self, width: int, copying: bool) -> None:
        super().__init__()
        self.copy_query = StepLinear(width, width) if copying else None

    def log_probabilities(self, states: Tensor, table: Tensor, memory: Memory) -> Tensor:
        """The log-probability of each next piece, [B, K, vocabulary], from the decoder's states [B, K, width]."""
        logits = step_linear(states, table).float()
        scores = logits.log_softmax(-1)
        if self.copy_query is None:
            return scores
        # The vocabulary counts as one place beside the graph's, so that only the pieces that can be copied are summed.
        vocabulary_logit = logits[..., :1] - scores[..., :1]
        places = torch.cat([vocabulary_logit, _copy_logits(self.copy_query(states), memory)], -1).log_softmax(-1)
        ids = memory.ids.unsqueeze(1).expand(-1, states.size(1), -1)
        written = (scores.gather(-1, ids) + places[..., :1]).exp()
        copied = torch.zeros_like(scores).scatter_add_(-1, ids, places[..., 1:].exp()).gather(-1, ids)
        merged = (written + copied).clamp_min(torch.finfo(scores.dtype).tiny).log()
        # A piece has the same value at each of its places. A plain scatter would count its gradient once for each.
        return (scores + places[..., :1]).scatter_reduce_(-1, ids, merged, "amax", include_self=False)

    def copy_shares(self, states: Tensor, table: Tensor, memory: Memory, targets: Tensor) -> Tensor:
        """For one text: how much of each target's probability comes from each place in the memory, [T, S]."""
        if self.copy_query is None:
            return states.new_zeros(len(targets), memory.ids.size(1))
        copied = _copy_logits(self.copy_query(states).unsqueeze(0), memory)[0]
        copied = copied.masked_fill(memory.ids != targets.unsqueeze(1), _IMPOSSIBLE)
        written = (states * table[targets]).sum(-1, keepdim=True)
        return torch.cat([written, copied], 1).softmax(1)[:, 1:]

    def loss(
        self, states: Tensor, table: Tensor, memory: Memory, targets: Tensor, packing: Packing, smoothing: float
    ) -> Losses:
        """The losses of predicting `targets` [T] from the decoder's packed `states` [T, width]."""
        normalizer = linear_logsumexp(states, table)
        queries = None if self.copy_query is None else self.copy_query(states)
        target_logit = (states * F.embedding(targets, table)).sum(-1)
        if queries is not None:
            copy_logits = packing.unpad(_copy_logits(packing.pad(queries), memory))  # [T, S]
            is_wrong = memory.ids[packing.slot // packing.length] != targets.unsqueeze(1)
            normalizer = torch.logaddexp(normalizer, copy_logits.logsumexp(-1))
            target_logit = torch.logaddexp(target_logit, copy_logits.masked_fill(is_wrong, _IMPOSSIBLE).logsumexp(-1))
        nll = normalizer - target_logit
        uniform_nll = normalizer.sum() - (states.sum(0) * table.mean(0)).sum()
        return Losses(torch.lerp(nll.sum(), uniform_nll, smoothing), nll)


def _copy_logits(queries: Tensor, memory: Memory) -> Tensor:
    logits = (queries @ memory.states.transpose(1, 2)).float() * queries.size(-1) ** -0.5
    return logits.masked_fill((memory.ids == 0).unsqueeze(1), _IMPOSSIBLE)

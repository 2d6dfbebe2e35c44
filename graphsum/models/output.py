"""From decoder states to the next piece, written from the vocabulary or copied from the graph."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.sequences import Memory, Packing

_IMPOSSIBLE = -1e9  # −inf would give NaN gradients where nothing can be copied


class Output(nn.Module):
    """One softmax over the vocabulary and the graph's pieces. A piece's probability is the sum over its places."""

    def __init__(self, width: int, copying: bool) -> None:
        super().__init__()
        self.copy_query = nn.Linear(width, width) if copying else None

    def log_probabilities(self, states: Tensor, table: Tensor, memory: Memory) -> Tensor:
        """[B, K, width] to [B, K, vocabulary]."""
        logits = F.linear(states, table).float()
        if self.copy_query is None:
            return logits.log_softmax(-1)
        copy_logits = _copy_logits(self.copy_query(states), memory)
        written, copied = torch.cat([logits, copy_logits], -1).softmax(-1).split([len(table), copy_logits.size(-1)], -1)
        probability = written.scatter_add(-1, memory.ids.unsqueeze(1).expand_as(copied), copied)
        return probability.clamp_min_(torch.finfo(probability.dtype).tiny).log_()

    def copy_shares(self, states: Tensor, table: Tensor, memory: Memory, targets: Tensor) -> Tensor:
        """For one text: how much of each target's probability comes from each place in the memory, [T, S]."""
        if self.copy_query is None:
            return states.new_zeros(len(targets), memory.ids.size(1))
        copied = _copy_logits(self.copy_query(states).unsqueeze(0), memory)[0]
        copied = copied.masked_fill(memory.ids != targets.unsqueeze(1), _IMPOSSIBLE)
        return torch.cat([(states * table[targets]).sum(-1, keepdim=True), copied], 1).softmax(1)[:, 1:]

    def loss(
        self, states: Tensor, table: Tensor, memory: Memory, targets: Tensor, packing: Packing, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        """For packed states: the summed label-smoothed loss, and each target's negative log-likelihood. States
        beyond the targets only fill the packing."""
        count = len(targets)
        normalizer, real = _LogSumExpOfLogits.apply(states, table)[:count], states[:count]
        right = (real * F.embedding(targets, table)).sum(-1)
        if self.copy_query is not None:
            slot = packing.slot[:count]
            copy_logits = _copy_logits(packing.pad(self.copy_query(states)), memory).flatten(0, 1).index_select(0, slot)
            is_wrong = memory.ids[slot // packing.length] != targets.unsqueeze(1)  # [T, S]
            normalizer = torch.logaddexp(normalizer, copy_logits.logsumexp(-1))
            right = torch.logaddexp(right, copy_logits.masked_fill(is_wrong, _IMPOSSIBLE).logsumexp(-1))
        surprises = normalizer - right
        uniform_surprise = normalizer.sum() - (real.sum(0) * table.mean(0)).sum()
        return torch.lerp(surprises.sum(), uniform_surprise, smoothing), surprises


def _copy_logits(queries: Tensor, memory: Memory) -> Tensor:
    logits = (queries @ memory.states.transpose(1, 2)).float() * queries.size(-1) ** -0.5
    return logits.masked_fill((memory.ids == 0).unsqueeze(1), _IMPOSSIBLE)


class _LogSumExpOfLogits(torch.autograd.Function):
    """`logsumexp(states @ table.T)`. It keeps one tensor of the logits' size, and its backward pass makes none."""

    @staticmethod
    def forward(ctx: Any, states: Tensor, table: Tensor) -> Tensor:
        logits = F.linear(states, table)
        highest = logits.amax(-1, keepdim=True)
        weights = logits.sub_(highest).exp_()
        mass = weights.sum(-1, keepdim=True).float()
        ctx.save_for_backward(states, table, weights, mass)
        return (highest + mass.log()).squeeze(-1)

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        states, table, weights, mass = ctx.saved_tensors
        factor = grad.unsqueeze(-1) / mass
        return (weights @ table.to(weights.dtype)) * factor, weights.t() @ (states * factor).to(weights.dtype)

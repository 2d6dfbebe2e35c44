"""From decoder states to the next piece, written from the vocabulary or copied from the graph."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.network import Loss
from graphsum.models.sequences import Memory, Packing
from graphsum.models.step_linear import StepLinear, TiedLinear
from graphsum.nn.logsumexp import linear_logsumexp

_IMPOSSIBLE = -1e9  # −inf would give NaN gradients where nothing can be copied
_NEGLIGIBLE = -80.0  # the exponential of less is subnormal, and slow


class Output(nn.Module):
    """One softmax over the vocabulary and the graph's pieces. A piece's probability is the sum over its places."""

    def __init__(self, width: int, copying: bool) -> None:
        super().__init__()
        self.logits = TiedLinear()
        self.copy_query = StepLinear(width, width) if copying else None

    def log_probabilities(self, states: Tensor, table: Tensor, memory: Memory) -> Tensor:
        """The log-probability of each next piece, [B, K, vocabulary], from the decoder's states [B, K, width]."""
        logits = self.logits(states, table).float()
        if self.copy_query is not None:
            logits = _with_copies(logits, _copy_logits(self.copy_query(states), memory), memory.ids)
        return logits.log_softmax(-1)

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
    ) -> Loss:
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
        return Loss(torch.lerp(nll.sum(), uniform_nll, smoothing), nll)


def _with_copies(logits: Tensor, copy_logits: Tensor, ids: Tensor) -> Tensor:
    """The vocabulary's logits [B, K, V], raised by those of the places [B, K, S] that hold each piece, `ids` [B, S]."""
    # One of a piece's places collects for all of them, so that nothing reads or fills a tensor of the logits' size.
    places = torch.arange(ids.size(1), device=ids.device).expand_as(ids)
    collector = ids.new_empty(len(ids), logits.size(-1)).scatter_(1, ids, places).gather(1, ids)
    highest = copy_logits.detach().amax(-1, keepdim=True)
    shares = (copy_logits - highest).clamp_min(_NEGLIGIBLE).exp()
    copied = torch.zeros_like(shares).scatter_add_(-1, collector.unsqueeze(1).expand_as(shares), shares)
    ids = ids.unsqueeze(1).expand_as(shares)
    lead = copied.clamp_min(torch.finfo(copied.dtype).tiny).log() + highest - logits.gather(-1, ids)
    gain = F.softplus(lead) * (collector == places).unsqueeze(1)
    return logits.scatter_add(-1, ids, gain) if logits.requires_grad else logits.scatter_add_(-1, ids, gain)


def _copy_logits(queries: Tensor, memory: Memory) -> Tensor:
    logits = (queries @ memory.states.transpose(1, 2)).float() * queries.size(-1) ** -0.5
    return logits.masked_fill((memory.ids == 0).unsqueeze(1), _IMPOSSIBLE)

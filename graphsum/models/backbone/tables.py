"""A backbone's embeddings and output layer, with rows for the pieces that its vocabulary gained."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.models.backbone.architecture import Architecture
from graphsum.models.network import Loss
from graphsum.models.step_linear import step_linear
from graphsum.nn.logsumexp import linear_logsumexp

CONTEXT = 2  # pieces
_ADDED_STD = 0.05
_COPY_BONUS = 4.0


class Table(nn.Module):
    """The pretrained rows, and then the added ones.

    T5's embeddings are hundreds of times the size of its other weights, and Adam's steps would never move new ones.
    So those are kept at a usual size, and multiplied by `unit`.
    """

    unit: Tensor

    def __init__(self, rows: int, added: int, width: int) -> None:
        super().__init__()
        self.table = nn.Parameter(torch.zeros(rows, width))
        self.added_table = nn.Parameter(torch.zeros(added, width))
        self.register_buffer("unit", torch.ones(()))

    @property
    def added(self) -> Tensor:
        return self.added_table * self.unit

    @torch.no_grad()
    def draw_added(self) -> None:
        """Each added row mixes two pretrained ones, so it looks like a piece. Both tables mix the same."""
        chosen = torch.randint(len(self.table), (2, len(self.added_table)), generator=torch.Generator().manual_seed(0))
        first, second = self.table[chosen]
        mean = self.table.mean(0)
        self.unit.copy_(self.table.std() / _ADDED_STD)
        self.added_table.copy_((mean + (first + second - 2 * mean) * 0.5**0.5) / self.unit)

    def forward(self, ids: Tensor) -> Tensor:
        rows = len(self.table)
        own = F.embedding(ids.clamp_max(rows - 1), self.table)
        if not len(self.added_table):
            return own
        return torch.where((ids < rows).unsqueeze(-1), own, F.embedding((ids - rows).clamp_min(0), self.added))


class Tables(nn.Module):
    """From pieces to embeddings, and from the decoder's states to pieces."""

    def __init__(self, architecture: Architecture, rows: int, added: int) -> None:
        super().__init__()
        self.architecture = architecture
        self.rows = rows
        self.input = Table(rows, added, architecture.width)
        self.untied = None if architecture.is_tied else Table(rows, added, architecture.width)

    @property
    def output(self) -> Table:
        return self.input if self.untied is None else self.untied

    def forward(self, ids: Tensor) -> Tensor:
        return self.input(ids) * self.architecture.input_scale

    def copy_bonus(self, source: Tensor, recent: Tensor) -> Tensor:
        """What is added to the logits of the added pieces, [..., added]. Too few texts hold one to teach copying it.

        A piece gains by standing in the input, and again for each recent piece that stands before it there too.

        Args:
            source: The input's ids. [..., S]
            recent: The text's last ids, the newest first. [..., `CONTEXT`]
        """
        is_match = source >= self.rows
        matches = is_match.long()
        for back in range(CONTEXT):
            is_match = is_match & (source.roll(back + 1, -1) == recent[..., back, None])
            matches = matches + is_match
        column = (source + 1 - self.rows).clamp_min(0).expand_as(matches)  # the first is for all other pieces
        best = matches.new_zeros(*matches.shape[:-1], 1 + len(self.input.added_table))
        return best.scatter_reduce_(-1, column, matches, "amax")[..., 1:] * _COPY_BONUS

    def log_probabilities(self, states: Tensor, bonus: Tensor) -> Tensor:
        """Of each next piece, [B, K, vocabulary], from the decoder's states [B, K, width]."""
        states = states * self.architecture.output_scale
        logits = step_linear(states, self.output.table).float()
        if bonus.size(-1):
            logits = torch.cat([logits, F.linear(states, self.output.added) + bonus], -1)
        return logits.log_softmax(-1)

    def loss(self, states: Tensor, bonus: Tensor, targets: Tensor, smoothing: float) -> Loss:
        """The losses of predicting `targets` [T] from `states` [T, width]. `bonus` has a row for each."""
        states = states * self.architecture.output_scale
        table = self.output.table
        normalizer = linear_logsumexp(states, table)
        target_logit = (states * F.embedding(targets.clamp_max(self.rows - 1), table)).sum(-1)
        if bonus.size(-1):
            added = F.linear(states, self.output.added) + bonus
            normalizer = torch.logaddexp(normalizer, added.logsumexp(-1))
            added_logit = added.gather(1, (targets - self.rows).clamp_min(0).unsqueeze(1)).squeeze(1)
            target_logit = torch.where(targets < self.rows, target_logit, added_logit)
        nll = normalizer - target_logit
        if not smoothing:
            return Loss(nll.sum(), nll)
        uniform_nll = normalizer.sum() - (states.sum(0) * table.mean(0)).sum()
        return Loss(torch.lerp(nll.sum(), uniform_nll, smoothing), nll)

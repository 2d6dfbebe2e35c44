"""What writes a text: the interface between a network and both the text task and the search."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from torch import Tensor

from graphsum.errors import InputError
from graphsum.models.batch import GraphBatch
from graphsum.models.network import Loss, Network

_NO_STATES = "this generator does not give its decoder's states, which decoding.neighbours needs"


class TeacherForced(NamedTuple):
    """The decoder's states that predict the pieces of some texts, [T, width], and the loss of those texts."""

    states: Tensor
    loss: Loss


class Step(NamedTuple):
    """The decoder's newest states, [B, K, width], and the log-probabilities that they give, [B, K, vocabulary]."""

    states: Tensor
    log_probabilities: Tensor


class Generator(Network, ABC):
    """A network that writes a text for each graph, piece by piece.

    Its batches come from `collate` and then `transform`. The vocabulary says which ids start and end a text.
    """

    @abstractmethod
    def loss(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        """The loss of the batch's texts under teacher forcing, with an entry of `nll` for each of `target_id`."""

    @abstractmethod
    def start(self, batch: GraphBatch, hypotheses: int, max_length: int) -> Any:
        """Encode B graphs, for a search with K hypotheses each and at most `max_length` steps.

        Returns:
            A cache for `step`. After each step the search calls its `keep(graphs, hypotheses)` with the rows that go
            on: of the B graphs, and of the B · K hypotheses.
        """

    @abstractmethod
    def step(self, previous: Tensor, cache: Any) -> Tensor:
        """The log-probabilities of the pieces that follow `previous`: [B, K] to [B, K, vocabulary]."""

    def loss_with_states(self, batch: GraphBatch) -> TeacherForced:
        """`loss` without smoothing, and the state behind each piece. Only `decoding.neighbours` needs this."""
        raise InputError(_NO_STATES)

    def step_with_states(self, previous: Tensor, cache: Any) -> Step:
        """`step`, and the states behind it. Only `decoding.neighbours` needs this."""
        raise InputError(_NO_STATES)

    def forward(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        """Calling a generator gives its `loss`."""
        return self.loss(batch, label_smoothing)

"""The default objective."""

from typing import Any, Literal

from graphsum.models import Loss, ModelConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.network import Trainable
from graphsum.settings import Settings
from graphsum.text.vocabulary import Vocabulary


class Likelihood(Trainable):
    """Label-smoothed cross-entropy. Other objectives add to it.

    Attributes:
        group_size: Its batches consist of groups of so many examples, which share a file as far as they can.
    """

    group_size = 1

    def __init__(self, smoothing: float) -> None:
        super().__init__()
        self.smoothing = smoothing

    def forward(self, network: Any, batch: GraphBatch, epoch: float) -> Loss:
        """A generator's loss on a batch, at this point of training."""
        return network.loss(batch, self.smoothing)


class LikelihoodConfig(Settings):
    name: Literal["likelihood"] = "likelihood"

    def build(self, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> Likelihood:
        return Likelihood(smoothing)

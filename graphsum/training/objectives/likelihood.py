from typing import Literal

from torch import Tensor, nn

from graphsum.models import GraphToSequence, ModelConfig
from graphsum.models.batch import GraphBatch
from graphsum.settings import Settings
from graphsum.text.vocabulary import Vocabulary


class Likelihood(nn.Module):
    """Label-smoothed cross-entropy. Other objectives add to it."""

    def __init__(self, smoothing: float) -> None:
        super().__init__()
        self.smoothing = smoothing

    def forward(self, network: GraphToSequence, batch: GraphBatch, epoch: float) -> tuple[Tensor, Tensor]:
        """The loss, and the references' negative log-likelihood. Each is a sum over the batch."""
        return network(batch, self.smoothing)


class LikelihoodConfig(Settings):
    name: Literal["likelihood"] = "likelihood"

    def build(self, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> Likelihood:
        return Likelihood(smoothing)

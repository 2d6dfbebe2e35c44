from typing import Literal

from torch import Tensor, nn
from torch_geometric.data import Data

from graphsum.datasets.vocabulary import Vocabulary
from graphsum.models import GraphToSequence, ModelConfig
from graphsum.settings import Settings


class Likelihood(nn.Module):
    """Label-smoothed cross-entropy. Other objectives add to it."""

    def __init__(self, smoothing: float) -> None:
        super().__init__()
        self.smoothing = smoothing

    def forward(self, network: GraphToSequence, batch: Data, epoch: float) -> tuple[Tensor, Tensor]:
        """The loss, and the references' negative log-likelihood. Each is a sum over the batch."""
        return network(batch, self.smoothing)


class LikelihoodConfig(Settings):
    name: Literal["likelihood"] = "likelihood"

    def build(self, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> Likelihood:
        return Likelihood(smoothing)

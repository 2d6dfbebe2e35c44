"""The interface between the training loop and what it learns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from graphsum.datasets import GraphDataset
from graphsum.graph.graph import Graph
from graphsum.inference.trained_model import TrainedModel
from graphsum.models import GraphBatch, Loss, Network
from graphsum.models.network import Trainable
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config


class Example(NamedTuple):
    """A graph, and the index of the one of its targets that is to be learned."""

    graph: Graph
    target: int


class Task(ABC):
    """What a run learns: its targets, its loss, its predictions, and their score in validation.

    Attributes:
        network: What is trained. A subclass builds it, with random weights.
        objective: Weights that only training needs. They are in the checkpoint, and not in the model.
    """

    network: Network

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        self.config = config
        self.vocabulary = vocabulary
        self.objective = Trainable()

    @staticmethod
    @abstractmethod
    def check_metric(metric: str) -> None:
        """Raise an `InputError` if the task cannot be scored by this metric here. No data has been read yet."""

    @staticmethod
    @abstractmethod
    def check_data(dataset: GraphDataset) -> None:
        """Raise an `InputError` if a split has nothing to learn from. Nothing has been written yet."""

    @abstractmethod
    def count_targets(self, dataset: GraphDataset) -> np.ndarray:
        """How many examples each graph gives. One that gives none is skipped."""

    @abstractmethod
    def collate(self, examples: list[Example], is_training: bool) -> GraphBatch:
        """Pack examples and their targets. Any randomness must come from torch, so that a run resumes exactly."""

    @abstractmethod
    def loss(self, network: Any, batch: GraphBatch, epoch: float | None = None) -> Loss:
        """The loss of `network` or of a copy of it. `epoch` is None in validation."""

    @abstractmethod
    def predict(self, model: Any, graphs: Iterable[Graph]) -> list[Any]:
        """For validation, each graph's prediction together with what `score` compares it to."""

    @abstractmethod
    def score(self, predictions: list[Any], metric: str) -> float:
        """Score the predictions of all processes. Higher is better."""

    def model(self, network: Any) -> TrainedModel:
        """Wrap a copy of `network` as the model that predicts and is saved."""
        return TrainedModel(network, self.vocabulary, self.config.preprocessing, self.config.decoding)

    def problems(self, graph: Graph) -> list[str]:
        """The ways in which a graph's targets are not used as they stand."""
        return []

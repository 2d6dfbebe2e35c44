"""Choosing a class for each graph, or for each node."""

from abc import abstractmethod

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from graphsum.examples.labels import GIVEN_INDEX
from graphsum.models.batch import GraphBatch
from graphsum.models.config import ModelConfig
from graphsum.models.heads.base import Head
from graphsum.models.network import Loss
from graphsum.nn.blocks import dropout
from graphsum.text.vocabulary import Vocabulary

UNLABELLED = -1  # in `target_id`


class Classifier(Head):
    """Its last logit stands for any class that training never saw. That is never chosen, but has a finite loss."""

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary, in_channels: int) -> None:
        super().__init__(config, vocabulary)
        self.output = nn.Linear(in_channels, len(vocabulary.labels["classes"]) + 1)

    @abstractmethod
    def items(self, batch: GraphBatch) -> Tensor:
        """A vector for each thing to classify, [T, in_channels]."""

    def forward(self, batch: GraphBatch) -> Tensor:
        """The logits of each thing to classify, [T, classes + 1]."""
        return self.output(dropout(self.items(batch), self.config.dropout, self.training)).float()

    def loss(self, batch: GraphBatch, label_smoothing: float = 0.0) -> Loss:
        is_labelled = batch.target_id != UNLABELLED
        logits = self(batch)[is_labelled]
        targets = batch.target_id[is_labelled].long()
        total = F.cross_entropy(logits, targets, reduction="sum", label_smoothing=label_smoothing)
        return Loss(total, F.cross_entropy(logits, targets, reduction="none"))

    def probabilities(self, batch: GraphBatch) -> Tensor:
        """Those of the known classes, [T, classes]."""
        return self(batch)[:, :-1].softmax(1).cpu()


class GraphClassifier(Classifier):
    """A linear layer over each graph's mean state and its largest."""

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, 2 * config.width)

    def items(self, batch: GraphBatch) -> Tensor:
        return self.encode(batch).pooled(batch)

    def predict(self, batch: GraphBatch) -> list[Tensor]:
        return list(self.probabilities(batch))


class NodeClassifier(Classifier):
    """A linear layer over the state of each node that the user gave. A split leaf has its first sub-token's."""

    def __init__(self, config: ModelConfig, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary, config.width)

    def items(self, batch: GraphBatch) -> Tensor:
        return self.encode(batch).of_nodes(batch[GIVEN_INDEX])

    def predict(self, batch: GraphBatch) -> list[Tensor]:
        counts = torch.bincount(batch.batch[batch[GIVEN_INDEX]])
        return list(self.probabilities(batch).split(counts.tolist()))

"""Telling a text's own input from similar ones."""

from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat

from graphsum.models import GraphToSequence, Loss, ModelConfig
from graphsum.models.batch import GraphBatch
from graphsum.models.sequences import Memory, sum_by_sequence
from graphsum.settings import Settings
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.objectives.likelihood import Likelihood


class MatchingConfig(Settings):
    name: Literal["matching"] = "matching"
    group_size: Annotated[int, Field(ge=2)] = 4
    weight: NonNegativeFloat = 1.0
    temperature: PositiveFloat = 1.0

    def build(self, model: ModelConfig, vocabulary: Vocabulary, smoothing: float) -> Likelihood:
        return Matching(self, smoothing)


class Matching(Likelihood):
    """The likelihood, and the cross-entropy of choosing each text's graph within its group by log p(text | graph).

    A batch is groups of examples that share a file, so the choice needs what sets a function apart from those near it.
    """

    def __init__(self, config: MatchingConfig, smoothing: float) -> None:
        super().__init__(smoothing)
        self.config = config
        self.group_size = config.group_size

    def forward(self, network: GraphToSequence, batch: GraphBatch, epoch: float) -> Loss:
        memory = network.encode(batch).memory
        ids, lengths = batch.target_id, batch.target_length
        total, nll = network.teacher_force(memory, ids, lengths, self.smoothing).loss

        rivals = self.group_size - 1
        groups = torch.arange(len(lengths), device=ids.device).view(-1, self.group_size)
        rival = torch.cat([groups.roll(shift, 1).flatten() for shift in range(1, self.group_size)])
        rival_memory = Memory._make(each.index_select(0, rival) for each in memory)
        _, rival_nll = network.teacher_force(rival_memory, ids.repeat(rivals), lengths.repeat(rivals)).loss

        by_graph = torch.cat([nll, rival_nll]).view(self.group_size, -1)  # the own graph is first
        scores = -sum_by_sequence(by_graph, lengths)
        choosing = -(scores / self.config.temperature).log_softmax(0)[0].sum()
        return Loss(total + self.config.weight * choosing, nll)

"""Trained models that give a label to each graph, or to each node."""

import json
from collections.abc import Sequence

import torch
from torch import Tensor

from graphsum.examples.labels import GIVEN_NUMBER, NUM_GIVEN, ClassificationConfig, Label, NodeClassificationConfig
from graphsum.graph.graph import Graph
from graphsum.inference.predictor import Details, HeadModel


class ClassificationModel(HeadModel):
    """Gives each graph a label."""

    task = ClassificationConfig()

    def _choose(self, graph: Graph, by_member: Sequence[Tensor]) -> Details:
        best = torch.stack(list(by_member)).mean(0).max(0)
        return {"prediction": self.vocabulary.labels["classes"][int(best.indices)], "probability": float(best.values)}


class NodeClassificationModel(HeadModel):
    """Gives each node a label."""

    task = NodeClassificationConfig()

    def describe(self, graph: Graph, details: Details) -> str:
        return json.dumps(details["prediction"], ensure_ascii=False)

    def _choose(self, graph: Graph, by_member: Sequence[Tensor]) -> Details:
        best = torch.stack(list(by_member)).mean(0).max(1)
        labels: list[Label | None] = [None] * graph.fields[NUM_GIVEN].value
        probabilities: list[float | None] = [None] * len(labels)
        nodes = graph.fields[GIVEN_NUMBER].value.tolist()
        for node, class_id, probability in zip(nodes, best.indices.tolist(), best.values.tolist(), strict=True):
            labels[node] = self.vocabulary.labels["classes"][class_id]
            probabilities[node] = probability
        return {"prediction": labels, "probability": probabilities}

"""Learning a label for each graph, or for each node."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from graphsum.datasets import GraphDataset
from graphsum.errors import InputError
from graphsum.examples.labels import GIVEN_NUMBER, Label, class_key
from graphsum.graph.graph import Graph
from graphsum.metrics import Score
from graphsum.metrics.means import label_scores
from graphsum.models.heads.classifiers import UNLABELLED
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config, ScoringConfig
from graphsum.training.tasks.base import Outcome, Task, chosen_scores

UNSEEN_CLASS = "with a label that training lacks (always wrong)"


class ClassificationTask(Task):
    """The classes are the labels of the training data, and the vocabulary keeps them."""

    @classmethod
    def check_data(cls, dataset: GraphDataset) -> None:
        if not dataset.metadata("num_targets").any():
            advice = "give each a `label` or a `y`, or put the files in a subfolder for each label"
            raise InputError(f"no record has a label: {advice}", dataset.files[0].path)

    @classmethod
    def fit_vocabulary(cls, config: Config, training: GraphDataset) -> Vocabulary:
        vocabulary = super().fit_vocabulary(config, training)
        labels = (label for graph in training.graphs() for label in _as_list(config.task.target(graph)))
        classes = {str(label): label for label in labels if label is not None}
        if len(classes) < 2:
            cause = f"every training label is {next(iter(classes))}, so there is nothing to tell apart"
            raise InputError(cause, training.files[0].path)
        if not classes.keys() <= set(map(class_key, vocabulary.labels.get("classes", ()))):  # else a base has them
            vocabulary.labels["classes"] = [classes[key] for key in sorted(classes)]
        return vocabulary

    def target_ids(self, example: Graph) -> list[int]:
        unseen = len(self._class_ids)
        keys = map(class_key, self._labels_in_view(example))
        return [UNLABELLED if key is None else self._class_ids.get(key, unseen) for key in keys]

    def problems(self, example: Graph) -> list[str]:
        has_target = self.config.task.target(example) is not None
        return [UNSEEN_CLASS] if has_target and len(self._class_ids) in self.target_ids(example) else []

    @classmethod
    def outcome_problems(cls, model: Any, outcome: Outcome) -> list[str]:
        known = {None, *map(class_key, model.vocabulary.labels["classes"])}
        return [] if known.issuperset(map(class_key, _as_list(outcome["target"]))) else [UNSEEN_CLASS]

    @classmethod
    def scores(cls, outcomes: Sequence[Outcome], metrics: Sequence[str], scoring: ScoringConfig) -> dict[str, Score]:
        examples = []
        for outcome in outcomes:
            pairs = zip(_as_list(outcome["prediction"]), _as_list(outcome["target"]), strict=True)
            examples.append([(class_key(predicted), str(label)) for predicted, label in pairs if label is not None])
        return chosen_scores(label_scores(examples), metrics)

    def _labels_in_view(self, example: Graph) -> list[Label | None]:
        return [self.config.task.target(example)]

    @cached_property
    def _class_ids(self) -> dict[str, int]:
        return {str(label): number for number, label in enumerate(self.vocabulary.labels["classes"])}


class NodeClassificationTask(ClassificationTask):
    """A node that was cut is not learned from, and counts as wrong."""

    @classmethod
    def check_data(cls, dataset: GraphDataset) -> None:
        if not dataset.metadata("num_targets").any():
            advice = "give each a list in `node_label`, `label` or `y`"
            raise InputError(f"no record has a label for any node: {advice}", dataset.files[0].path)

    def _labels_in_view(self, example: Graph) -> list[Label | None]:
        labels = self.config.task.target(example)
        return [labels[node] for node in example.fields[GIVEN_NUMBER].value.tolist()]


def _as_list(labels: Any) -> list[Label | None]:
    return labels if isinstance(labels, list) else [labels]

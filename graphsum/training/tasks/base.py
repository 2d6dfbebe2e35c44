"""The interface between what is learned and the loop, evaluation and comparison."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

from graphsum.datasets import GraphDataset
from graphsum.errors import InputError
from graphsum.graph.features import features_of
from graphsum.graph.graph import Graph
from graphsum.inference.loading import MODELS
from graphsum.inference.trained_model import TrainedModel
from graphsum.metrics import Score
from graphsum.models import GraphBatch, Loss
from graphsum.models.building import NETWORKS
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config, ScoringConfig

Outcome: TypeAlias = dict[str, Any]  # an example's output and its target, as a row of outputs.jsonl holds them


class Example(NamedTuple):
    """A graph, and the index of the one of its targets that is to be learned."""

    graph: Graph
    target: int


class Task(ABC):
    """What a run learns: its batches, its loss, and the scores of its predictions.

    The config's `task` makes the examples. Evaluation needs no network, so what it uses are class methods.

    Attributes:
        network: What is trained, with random weights at first.
        objective: Weights that only training needs. They are in the checkpoint, and not in the model.
        output_key, target_key: Where an outcome has the model's answer and the right one.
    """

    output_key: ClassVar[str] = "prediction"
    target_key: ClassVar[str] = "target"

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        self.config = config
        self.vocabulary = vocabulary
        self.network = NETWORKS[config.task.name](config.model, vocabulary)
        self.objective = config.objective.build(config.model, vocabulary, config.training.label_smoothing)

    @classmethod  # noqa: B027
    def check_metrics(cls, metrics: Collection[str], scoring: ScoringConfig) -> None:
        """Raise an `InputError` if one of the task's metrics cannot run here. No data has been read yet."""

    @classmethod
    def check_data(cls, dataset: GraphDataset) -> None:
        """Raise an `InputError` if a split has nothing to learn from. Nothing has been written yet."""
        if not dataset.metadata("num_targets").any():
            raise InputError(f"no record has {dataset.task.target_name}", dataset.files[0].path)

    @classmethod
    def fit_vocabulary(cls, config: Config, training: GraphDataset) -> Vocabulary:
        """The vocabulary of a new run: that of the model that it starts from, or one for its training data."""
        if base := config.base:
            return base.vocabulary()
        vocabulary = Vocabulary.fit(training.for_evaluation().graphs(), config.vocabulary, config.preprocessing)
        if (features := features_of(training.graph(0))) is not None and not config.task.writes_text:
            vocabulary.labels["features"] = list(range(features.shape[1]))
        return vocabulary

    def collate(self, examples: list[Example], is_training: bool) -> GraphBatch:
        """Pack examples and their targets. Any randomness must come from torch, so that a run resumes exactly."""
        graphs = [example.graph for example in examples]
        return self.network.collate(graphs, self.vocabulary, list(map(self.target_ids, graphs)))

    def target_ids(self, example: Graph) -> list[int]:
        """An example's part of a batch's `target_id`."""
        raise NotImplementedError

    def loss(self, network: Any, batch: GraphBatch, epoch: float | None = None) -> Loss:
        """The loss of `network` or of a copy of it. `epoch` is None in validation."""
        return network.loss(batch) if epoch is None else self.objective(network, batch, epoch)

    def model(self, network: Any) -> TrainedModel:
        """Wrap a copy of `network` as the model that predicts and is saved."""
        return MODELS[self.config.task.name](network, self.vocabulary, self.config.preprocessing, self.config.decoding)

    def problems(self, example: Graph) -> list[str]:
        """The ways in which an example's targets are not used as they stand."""
        return []

    def predict(self, model: Any, graphs: Iterable[Graph]) -> list[Outcome]:
        """The outcomes for a validation. Text is decoded greedily, by the network alone."""
        decoding = {"beam": 1, "neighbours": 0} if self.config.task.writes_text else {}
        return [outcome for _, outcome in self.outcomes(model, graphs, **decoding)]

    def score(self, outcomes: list[Outcome], metric: str) -> float:
        """Score the validation outcomes of all processes. Higher is better."""
        scores = self.scores(outcomes, [metric], self.config.scoring)
        return scores[metric].value if metric in scores else 0.0

    @classmethod
    def outcomes(cls, model: Any, examples: Iterable[Graph], **decoding: Any) -> Iterator[tuple[Graph, Outcome]]:
        """Each example with what the model makes of it, in order."""
        for example, details in model.predict_in_parts(examples, **decoding):
            yield example, details | {cls.target_key: model.task.target(example)}

    @classmethod
    def outcome_problems(cls, model: Any, outcome: Outcome) -> list[str]:
        """The reasons for which an example could not have scored in full, which an evaluation counts."""
        return []

    @classmethod
    def has_target(cls, outcome: Outcome) -> bool:
        """Whether an outcome can be scored."""
        return outcome[cls.target_key] not in (None, [])

    @classmethod
    @abstractmethod
    def scores(cls, outcomes: Sequence[Outcome], metrics: Sequence[str], scoring: ScoringConfig) -> dict[str, Score]:
        """Score outcomes that have a target. A metric for which none of them counts is left out."""

    @classmethod
    def default_metrics(cls, all_metrics: Sequence[str]) -> list[str]:
        """Which of the task's metrics an evaluation gives unless it is told."""
        return list(all_metrics)

    @classmethod
    def compared_metrics(cls, config: Config, evaluated: Collection[str]) -> list[str]:
        """A comparison's columns, where all runs were `evaluated` by these. The first is the one that is tested."""
        return sorted(config.task.metrics, key=lambda name: name != config.training.metric)


def chosen_scores(scores: dict[str, Score | None], metrics: Sequence[str]) -> dict[str, Score]:
    """Some metrics' scores, without those for which no example counts."""
    return {name: score for name in metrics if (score := scores[name])}

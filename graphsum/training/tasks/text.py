"""Writing each graph's text."""

import random
from collections.abc import Iterable

import numpy as np
import torch

from graphsum.datasets import GraphDataset
from graphsum.errors import InputError
from graphsum.formats.code_records import summaries_file
from graphsum.graph.graph import Graph
from graphsum.inference.model import Model
from graphsum.metrics.scoring import check_metrics
from graphsum.models import Generator, GraphBatch, Loss
from graphsum.models.building import build_generator
from graphsum.text.targets import target_text
from graphsum.text.vocabulary import Vocabulary
from graphsum.training.config import Config
from graphsum.training.renaming import nameless, renamed
from graphsum.training.tasks.base import Example, Task


class TextTask(Task):
    """Each reference of each graph is an example for a generator. Validation decodes greedily."""

    def __init__(self, config: Config, vocabulary: Vocabulary) -> None:
        super().__init__(config, vocabulary)
        self.network = build_generator(config.model, vocabulary)
        self.objective = config.objective.build(config.model, vocabulary, config.training.label_smoothing)

    @staticmethod
    def check_metric(metric: str) -> None:
        check_metrics({metric} - {"loss"})

    @staticmethod
    def check_data(dataset: GraphDataset) -> None:
        if not dataset.metadata("num_references").any():
            path = dataset.files[0].path
            usual = summaries_file(path)
            raise InputError("no record has a summary or text" + (f": they belong in {usual}" if usual else ""), path)

    def count_targets(self, dataset: GraphDataset) -> np.ndarray:
        return dataset.metadata("num_references")

    def collate(self, examples: list[Example], is_training: bool) -> GraphBatch:
        renaming = is_training * self.config.training.renaming
        name_hiding = is_training * self.config.training.name_hiding
        draw = random.Random(int(torch.randint(2**62, ())) if renaming or name_hiding else 0)
        graphs = []
        targets = []
        for graph, reference in examples:
            text = graph.references[reference]
            if draw.random() < renaming:
                graph, text = renamed(graph, text, self.vocabulary, draw)
            graphs.append(nameless(graph, text) if name_hiding and draw.random() < name_hiding else graph)
            # A target that is cut gets no end mark, so the model does not learn to stop in mid-sentence.
            targets.append(self._target(text)[: self.config.preprocessing.max_target_length])
        return self.network.collate(graphs, self.vocabulary, targets)

    def loss(self, network: Generator, batch: GraphBatch, epoch: float | None = None) -> Loss:
        return network.loss(batch) if epoch is None else self.objective(network, batch, epoch)

    def predict(self, model: Model, graphs: Iterable[Graph]) -> list[tuple[str, list[str]]]:
        return [(best.text, graph.references) for graph, (best,) in model.search_in_parts(graphs, beam=1)]

    def score(self, predictions: list[tuple[str, list[str]]], metric: str) -> float:
        return self.config.scoring.score(predictions, [metric])[metric].value

    def model(self, network: Generator) -> Model:
        return Model(network, self.vocabulary, self.config.preprocessing, self.config.decoding)

    def problems(self, graph: Graph) -> list[str]:
        is_cut = any(len(self._target(text)) > self.config.preprocessing.max_target_length for text in graph.references)
        return ["with a text past max_target_length (cut for the loss)"] if is_cut else []

    def _target(self, reference: str) -> list[int]:
        return self.vocabulary.encode_target(target_text(reference, self.config.preprocessing))

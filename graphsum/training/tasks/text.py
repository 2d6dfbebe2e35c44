"""Writing each graph's text."""

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import torch

from graphsum.datasets import GraphDataset
from graphsum.errors import InputError
from graphsum.files.hub import ModelFiles
from graphsum.formats.code_records import summaries_file
from graphsum.graph.entities import entities
from graphsum.graph.graph import Graph
from graphsum.inference.model import Model
from graphsum.metrics.entities import ENTITY_RECALL, entity_recall
from graphsum.metrics.scoring import DEFAULT_METRICS, Score, check_metrics
from graphsum.models import GraphBatch
from graphsum.models.backbone.published import PublishedModel
from graphsum.text.targets import target_text
from graphsum.text.vocabulary import Vocabulary, count_tokens
from graphsum.training.config import Config, ScoringConfig
from graphsum.training.renaming import nameless, renamed
from graphsum.training.tasks.base import Example, Outcome, Task, chosen_scores

CUT_CODE = "with code past max_code_tokens (cut)"


class GenerationTask(Task):
    """Each reference of each graph is an example for a generator."""

    output_key = "text"
    target_key = "references"

    @classmethod
    def fit_vocabulary(cls, config: Config, training: GraphDataset) -> Vocabulary:
        if config.start_from or not config.model.backbone:
            return super().fit_vocabulary(config, training)
        published = PublishedModel(ModelFiles(config.model.backbone, config.model.revision))
        return published.vocabulary(count_tokens(training.graphs(), config.preprocessing).labels)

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

    @classmethod
    def outcomes(cls, model: Model, examples: Iterable[Graph], **decoding: Any) -> Iterator[tuple[Graph, Outcome]]:
        for graph, (best, *_) in model.search_in_parts(examples, **decoding):
            outcome = {"text": best.text, "references": graph.references, "cut": best.cut}
            yield graph, outcome | ({"entities": names} if (names := entities(graph)) else {})

    @classmethod
    def outcome_problems(cls, model: Any, outcome: Outcome) -> list[str]:
        return ["whose output was cut at decoding.max_length"] if outcome["cut"] else []

    def problems(self, graph: Graph) -> list[str]:
        is_cut = any(len(self._target(text)) > self.config.preprocessing.max_target_length for text in graph.references)
        found = {
            "with a text past max_target_length (cut for the loss)": is_cut,
            CUT_CODE: self.network.cuts(graph, self.vocabulary),
        }
        return [problem for problem, is_found in found.items() if is_found]

    def _target(self, reference: str) -> list[int]:
        return self.vocabulary.encode_target(target_text(reference, self.config.preprocessing))


class TextTask(GenerationTask):
    """The texts are the records' own, and are scored as sentences."""

    @classmethod
    def check_metrics(cls, metrics: Collection[str], scoring: ScoringConfig) -> None:
        scoring.check(metrics)
        check_metrics(name for name in metrics if name != ENTITY_RECALL)

    @classmethod
    def check_data(cls, dataset: GraphDataset) -> None:
        if not dataset.metadata("num_targets").any():
            path = dataset.files[0].path
            usual = summaries_file(path)
            hint = f": they belong in {usual}" if usual else ""
            if dataset.is_source:
                hint = ": `graphsum mine` makes records of the documented functions in source code"
            raise InputError(f"no record has a summary or text{hint}", path)

    @classmethod
    def scores(cls, outcomes: Sequence[Outcome], metrics: Sequence[str], scoring: ScoringConfig) -> dict[str, Score]:
        scores: dict[str, Score | None] = dict.fromkeys(metrics)
        scores |= scoring.score_rows(outcomes, [name for name in metrics if name != ENTITY_RECALL])
        if ENTITY_RECALL in metrics:
            scores[ENTITY_RECALL] = entity_recall([(row["text"], row.get("entities", ())) for row in outcomes])
        return chosen_scores(scores, metrics)

    @classmethod
    def default_metrics(cls, all_metrics: Sequence[str]) -> list[str]:
        return [*DEFAULT_METRICS, ENTITY_RECALL]

    @classmethod
    def compared_metrics(cls, config: Config, evaluated: Collection[str]) -> list[str]:
        """The metrics of the paper whose BLEU chose the models. METEOR is slow, so only where all runs have it."""
        chosen = config.training.metric
        meteor = ["meteor"] if "meteor" in evaluated else []
        if chosen in ("bleu", "chrf++"):
            return ["bleu", *meteor, "chrf++", *({ENTITY_RECALL} & set(evaluated))]
        return ["bleu-cn" if chosen == "bleu-cn" else "bleu-ncs", *meteor, "rouge-l"]

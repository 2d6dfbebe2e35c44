"""The default task, whose examples are the records as they stand."""

from typing import Any, Literal

from graphsum.examples.base import TaskSettings
from graphsum.graph.graph import Graph
from graphsum.metrics import METRICS
from graphsum.metrics.entities import ENTITY_RECALL
from graphsum.source.preprocessing import Preprocessing


class TextConfig(TaskSettings):
    """Writing each graph's references."""

    name: Literal["text"] = "text"

    metrics = (*METRICS, ENTITY_RECALL)
    target_name = "a reference"
    writes_text = True

    def defaults(self) -> dict[str, Any]:
        return {}

    def input_preprocessing(self, preprocessing: Preprocessing) -> Preprocessing:
        return preprocessing

    def examples(self, graph: Graph) -> list[Graph]:
        return [graph]

    def target(self, example: Graph) -> Any:
        return example.references

    def count_targets(self, example: Graph) -> int:
        return len(example.references)

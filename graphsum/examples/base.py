"""What every task says about its examples."""

from typing import Any, ClassVar, Self

from graphsum.errors import InputError
from graphsum.graph.fields import Field
from graphsum.graph.graph import Graph
from graphsum.settings import Settings
from graphsum.source.hiding import Hidden
from graphsum.source.preprocessing import Preprocessing

_TARGET = "graph_target"


class TaskSettings(Settings):
    """A config's `task` section. It turns a graph as it was read into a model's input, or into examples.

    Both happen before preprocessing, so relations and sub-tokens are those of what the task made.

    Attributes:
        metrics: What the task can be scored by.
        target_name: What an example needs, for messages.
        writes_text: Whether the model has a decoder.
        reads_functions: Whether a source file gives a graph for each function, or else one graph.
        reports_lines: Whether code gets the field `node_line`.
        hides: What the task adds to `preprocessing.hide`.
    """

    metrics: ClassVar[tuple[str, ...]]
    target_name: ClassVar[str]
    writes_text: ClassVar[bool] = False
    reads_functions: ClassVar[bool] = False
    reports_lines: ClassVar[bool] = False
    hides: ClassVar[tuple[Hidden, ...]] = ()

    def defaults(self) -> dict[str, Any]:
        """The values of other sections that hold for this task unless the config gives its own."""
        return {"preprocessing": {"max_nodes": None}, "training": {"metric": self.metrics[0]}}

    def check_metric(self, metric: str) -> None:
        """Raise an `InputError` unless the task has this metric."""
        if metric not in self.metrics:
            raise InputError(f"unknown metric {metric!r}: for this task, choose from {', '.join(self.metrics)}")

    def for_evaluation(self) -> Self:
        """The task without the examples that only training uses."""
        return self

    def input_preprocessing(self, preprocessing: Preprocessing) -> Preprocessing:
        """The most that may have been done to a graph before the task gets it, for a model with these settings."""
        return Preprocessing(all_tokens=preprocessing.all_tokens, split_subtokens=False, max_nodes=None)

    def as_input(self, graph: Graph) -> Graph:
        """The graph with the fields that the model needs to predict for it. Its nodes and edges stay as they are."""
        return graph

    def examples(self, graph: Graph) -> list[Graph]:
        """The inputs that a graph gives to learn from, each with its `target`. A useless graph gives one without.

        An epoch takes the first, and one of the others in turn. An evaluation takes the first two.
        """
        raise NotImplementedError

    def target(self, example: Graph) -> Any:
        """An example's right answer as plain JSON values, or None if it has none."""
        field = example.fields.get(_TARGET)
        return field.value if field else None

    def count_targets(self, example: Graph) -> int:
        """How many times an epoch uses the example."""
        return int(self.target(example) is not None)


def with_target(graph: Graph, target: Any) -> Graph:
    """The graph as an example that has this answer, and no text to learn."""
    example = graph.copy()
    example.references = []
    example.fields[_TARGET] = Field(target)
    return example

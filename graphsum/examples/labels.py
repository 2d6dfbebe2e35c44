"""Examples with a label for each graph, or for each node."""

import math
from typing import Any, Literal, TypeAlias

import numpy as np

from graphsum.errors import InputError
from graphsum.examples.base import TaskSettings, with_target
from graphsum.graph.fields import Field
from graphsum.graph.graph import Graph

Label: TypeAlias = str | int

# Fields by which a prediction finds its node again. Splitting renumbers the first, and cutting shortens the first two.
GIVEN_INDEX = "given_index"  # where each given node is now, which for a split leaf is its first sub-token
GIVEN_NUMBER = "given_number"  # and the number that it had
NUM_GIVEN = "graph_num_given"

_MASKS = ("train_mask", "val_mask", "test_mask")


class ClassificationConfig(TaskSettings):
    """Predicting each graph's `label`, or its `y`."""

    name: Literal["classification"] = "classification"

    metrics = ("accuracy", "balanced-accuracy")
    target_name = "a label"

    def examples(self, graph: Graph) -> list[Graph]:
        name, values = _first_of(graph, "label", "y")
        if len(values) > 1:
            cause = f"`{name}` holds {len(values):,} values, and a graph has one label"
            hint = ": for one on each node, set task.name=node-classification" if len(values) == graph.num_nodes else ""
            raise InputError(cause + hint)
        return [with_target(graph, _label(name, values[0]) if values else None)]


class NodeClassificationConfig(TaskSettings):
    """Predicting each node's `node_label`, `label` or `y`. None, `""`, NaN and a negative number are no label."""

    name: Literal["node-classification"] = "node-classification"

    metrics = ("accuracy", "balanced-accuracy")
    target_name = "a label for any node"

    def as_input(self, graph: Graph) -> Graph:
        graph = graph.copy()
        graph.fields[GIVEN_INDEX] = Field(np.arange(graph.num_nodes), GIVEN_INDEX)
        graph.fields[GIVEN_NUMBER] = Field(np.arange(graph.num_nodes), GIVEN_INDEX)
        graph.fields[NUM_GIVEN] = Field(graph.num_nodes)
        return graph

    def examples(self, graph: Graph) -> list[Graph]:
        if mask := next((name for name in _MASKS if name in graph.fields), None):
            advice = "delete the masks, and give each split a copy in which the other nodes have the label -1"
            raise InputError(f"`{mask}` is not read, so every split would have every label: {advice}")
        name, values = _first_of(graph, "node_label", "label", "y")
        if values and len(values) != graph.num_nodes:
            raise InputError(
                f"`{name}` must hold a label for each of the {graph.num_nodes:,} nodes, not {len(values):,}"
            )
        labels = [_label(name, value) for value in values]
        labels = [None if isinstance(label, int) and label < 0 else label for label in labels]
        return [with_target(self.as_input(graph), labels if any(label is not None for label in labels) else None)]


def class_key(label: Label | None) -> str | None:
    """Equal for two labels of one class. A folder named 7 and a record with the label 7 are that."""
    return None if label is None else str(label)


def _first_of(graph: Graph, *names: str) -> tuple[str, list[Any]]:
    """The first of these fields that the graph has, with its values as a flat list."""
    for name in names:
        if name in graph.fields:
            value = graph.fields[name].value
            if isinstance(value, np.ndarray):
                return name, value.ravel().tolist()
            return name, list(value) if isinstance(value, list | tuple) else [value]
    return names[0], []


def _label(name: str, value: Any) -> Label | None:
    if value is None or value == "" or (isinstance(value, float) and math.isnan(value)):
        return None
    if isinstance(value, float) and value.is_integer():
        return int(value)
    if not isinstance(value, str | int):
        raise InputError(f"a label in `{name}` must be a string or a whole number, unlike {value!r:.60}")
    return value

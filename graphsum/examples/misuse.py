"""Examples in which one use of a local variable may have been swapped for another (Vasic et al., 2019)."""

import random
from collections.abc import Iterator
from typing import Literal, Self

import numpy as np
from pydantic import PositiveInt

from graphsum.errors import InputError
from graphsum.examples.base import TaskSettings, with_target
from graphsum.examples.inputs import NODE_LINE
from graphsum.graph.fields import Field
from graphsum.graph.graph import Graph
from graphsum.graph.written import without_source_code
from graphsum.source.flow import variables
from graphsum.source.relations import FIELD_OF

# The leaves that use a local variable, and a value for each of them. They say nothing of a swap.
USE_INDEX = "use_index"
USE_NAME = "use_name"  # a place in `NAMES`
USE_IS_READ = "use_is_read"  # only these can be the misuse
USE_PLACE = "use_place"  # the leaf's number before splitting, its first and last byte, and its line or else 0
NAMES = "graph_names"  # in the order of their first use

CORRECT = {"span": None, "variable": None, "repair": None}  # the target of a function as it was written

_TRIES = 20  # for each swap, since a name may be out of scope where it is put


class VariableMisuseConfig(TaskSettings):
    """Finding the one read of a local variable that should be of another. Each function also serves as it is.

    Attributes:
        swaps: How many wrong versions of a function are kept. The epochs take them in turn.
    """

    name: Literal["variable-misuse"] = "variable-misuse"
    swaps: PositiveInt = 3

    metrics = ("location", "repair", "detection", "accuracy")
    target_name = "a variable that can be swapped"
    reads_functions = True
    reports_lines = True

    def for_evaluation(self) -> Self:
        return self.model_copy(update={"swaps": 1})

    def as_input(self, graph: Graph) -> Graph:
        if not graph.is_code or graph.node_span is None:
            raise InputError("variable misuse reads source code, as from_code gives it, and this is another graph")
        if "split_subtokens" in graph.preprocessed:
            raise InputError("variable misuse needs whole names: give the tree as it was parsed")
        found = variables(graph)
        nodes = np.flatnonzero(found.is_local)
        names: dict[str, int] = {}
        numbers = [names.setdefault(graph.node_token[node], len(names)) for node in nodes.tolist()]
        result = without_source_code(graph).copy()
        lines = result.fields.pop(NODE_LINE).value[nodes] if NODE_LINE in graph.fields else np.zeros_like(nodes)
        result.fields |= {
            USE_INDEX: Field(nodes, USE_INDEX),
            USE_NAME: Field(np.array(numbers, np.int64), USE_INDEX),
            USE_IS_READ: Field((found.is_read & ~found.is_write)[nodes], USE_INDEX),
            USE_PLACE: Field(np.column_stack([nodes, graph.node_span[nodes], lines]), USE_INDEX),
            NAMES: Field(list(names)),
        }
        return result

    def examples(self, graph: Graph) -> list[Graph]:
        correct = self.as_input(graph)
        wrong = list(self._wrong_versions(graph, correct))
        return [with_target(correct, CORRECT if wrong else None), *wrong]

    def _wrong_versions(self, graph: Graph, correct: Graph) -> Iterator[Graph]:
        """They follow from the function's variables alone, so runs of any seed and any encoder have the same."""
        names = correct.fields[NAMES].value
        reads = correct.fields[USE_INDEX].value[correct.fields[USE_IS_READ].value].tolist()
        others = len(names) - 1
        draw = random.Random(f"{graph.name} {names} {correct.fields[USE_NAME].value.tolist()}")
        tried: set[int] = set()
        count = 0
        while count < self.swaps and len(tried) < min(len(reads) * others, _TRIES * (count + 1)):
            choice = draw.randrange(len(reads) * others)
            if choice in tried:
                continue
            tried.add(choice)
            node = reads[choice // others]
            repair = graph.node_token[node]
            variable = [name for name in names if name != repair][choice % others]
            example = self.as_input(_with_token(graph, node, variable))
            if _has_same_uses(example, correct):
                assert example.node_span is not None
                count += 1
                span = example.node_span[node].tolist()
                yield with_target(example, {"span": span, "variable": variable, "repair": repair})


def _with_token(graph: Graph, node: int, token: str) -> Graph:
    """The tree that the code would give with another name at one leaf."""
    assert graph.node_span is not None
    result = graph.copy()
    result.node_token = [*graph.node_token[:node], token, *graph.node_token[node + 1 :]]
    growth = len(token.encode()) - len(graph.node_token[node].encode())
    result.node_span = graph.node_span + growth * (graph.node_span >= graph.node_span[node, 1])
    for field in set(FIELD_OF.values()) & graph.fields.keys():  # a caller's edges would still lead to the right name
        del result.fields[field]
    return result


def _has_same_uses(example: Graph, correct: Graph) -> bool:
    """Not so where the new name is out of scope."""
    return all(np.array_equal(example.fields[key].value, correct.fields[key].value) for key in (USE_INDEX, USE_IS_READ))

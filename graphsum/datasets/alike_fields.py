"""Making the own fields of a data set's graphs alike, since PyG batches only such graphs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from graphsum.graph.fields import Field, layout_of, length_of
from graphsum.graph.graph import Graph


class AlikeFields:
    """Gives every graph every field. `examples` has a graph for each combination of layouts in the data set."""

    def __init__(self, examples: Sequence[Graph]) -> None:
        names = dict.fromkeys(name for graph in examples for name in graph.fields)
        self._blanks = {name: _blank(name, [graph.fields.get(name) for graph in examples]) for name in names}

    def of(self, graph: Graph) -> dict[str, Field]:
        fields = {}
        for name, blank in self._blanks.items():
            field = graph.fields.get(name)
            if blank is None:
                fields[name] = Field([] if field is None else _as_list(field.value))
            else:
                fields[name] = blank if field is None or length_of(field.value) == 0 else field
        return fields


def _blank(name: str, fields: list[Field | None]) -> Field | None:
    """What stands for a field in a graph that lacks it. None if the values can only be batched as lists."""
    present = [field for field in fields if field is not None]
    filled = [field for field in present if length_of(field.value) != 0] or present
    value, level = filled[0]
    if any(layout_of(name, field.value) != layout_of(name, value) for field in filled):
        return None
    is_index = level.endswith("_index")
    if isinstance(value, np.ndarray | dict) and len(present) < len(fields) and not is_index:
        return None  # joined, the rows would fall to the wrong nodes or graphs
    if isinstance(value, np.ndarray):
        return Field(np.atleast_1d(value)[..., :0] if level == name else np.atleast_1d(value)[:0])
    is_number = isinstance(value, int | float)
    return None if is_number and len(filled) < len(present) else Field(math.nan if is_number else type(value)())


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, np.ndarray):
        return np.atleast_1d(value).tolist()
    return value if isinstance(value, list) else [value]

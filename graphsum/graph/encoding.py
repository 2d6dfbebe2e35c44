"""A graph as bytes: one line of JSON, and then the content of its arrays."""

import json
import math
from typing import Any

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.fields import Field, take
from graphsum.graph.graph import Graph

_REPETITIVE = ("node_type", "node_field")  # kept as their distinct strings and a number for each node


def to_bytes(graph: Graph) -> bytes:
    buffers: list[bytes] = []

    def describe(value: Any) -> Any:
        if not isinstance(value, np.ndarray | np.generic):
            raise InputError(f"a field holds the type {type(value).__name__}: only arrays, numbers and text are kept")
        if value.dtype.kind not in "biuf":
            return value.tolist()
        stored = value.dtype.newbyteorder("<")
        if value.dtype.kind == "i" and value.size and value.min() >= 0:
            stored = np.min_scalar_type(value.max()).newbyteorder("<")
        buffers.append(value.astype(stored).tobytes())
        return {"__array__": [stored.str, value.dtype.name, value.shape]}

    coded = {name: _coded(strings) for name in _REPETITIVE if (strings := getattr(graph, name))}
    header = json.dumps(vars(graph) | coded, default=describe, separators=(",", ":"))
    return b"".join([header.encode(), b"\n", *buffers])


def from_bytes(content: bytes) -> Graph:
    header, _, buffers = content.partition(b"\n")
    offset = 0

    def restore(values: dict[str, Any]) -> Any:
        nonlocal offset
        if "__strings__" in values:
            return take(*values["__strings__"])
        if "__array__" not in values:
            return values
        stored, dtype, shape = values["__array__"]
        array = np.frombuffer(buffers, stored, math.prod(shape), offset)
        offset += array.nbytes
        return array.astype(dtype).reshape(shape)

    graph = Graph(**json.loads(header, object_hook=restore))
    graph.preprocessed = tuple(graph.preprocessed)
    graph.fields = {name: Field(*pair) for name, pair in graph.fields.items()}
    return graph


def _coded(strings: list[str]) -> dict[str, Any]:
    number = {text: number for number, text in enumerate(dict.fromkeys(strings))}
    return {"__strings__": [list(number), np.fromiter(map(number.get, strings), np.int32, len(strings))]}

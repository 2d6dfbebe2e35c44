"""The graphs that a task finds in a record."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graphsum.errors import InputError, errors_at
from graphsum.examples.base import TaskSettings
from graphsum.formats.reading import graph_from
from graphsum.formats.records import Code, Record
from graphsum.graph.fields import NODES, Field
from graphsum.graph.fingerprint import input_fingerprint
from graphsum.graph.graph import Graph
from graphsum.source.code_graphs import function_graph
from graphsum.source.functions import Function, Source
from graphsum.source.languages import language_named

NODE_LINE = "node_line"

_LINE_END = re.compile(rb"\r\n?|\n")


class Input(NamedTuple):
    """A graph as it was read, with its record, which for a function of a source file is one of its own."""

    record: Record
    graph: Graph
    function: Function | None = None

    def fingerprint(self) -> int:
        """The same whatever the model reads, since a split may follow from it."""
        if not self.graph.all_tokens:
            return input_fingerprint(self.graph)
        return input_fingerprint(function_graph(self.function, False) if self.function else self.record.graph())


def inputs_of(task: TaskSettings, path: Path, record: Record, all_tokens: bool) -> list[Input]:
    """The record's graph, or if the task reads functions and this is a source file, each outermost one."""
    code = record.content
    if record.unreadable:
        raise InputError(record.unreadable, path)
    if isinstance(code, Code) and code.is_file and task.reads_functions:
        with errors_at(path):
            functions = Source(code.text, language_named(code.language), path).functions()
        inputs = [_function_input(function, path, record, all_tokens) for function in _outermost(functions)]
    else:
        inputs = [Input(record, graph_from(path, record, all_tokens))]
    if isinstance(code, Code) and task.reports_lines:
        line_starts = np.array([0, *(end.end() for end in _LINE_END.finditer(code.text.encode(errors="replace")))])
        for _, graph, _ in inputs:
            assert graph.node_span is not None
            graph.fields[NODE_LINE] = Field(line_starts.searchsorted(graph.node_span[:, 0], side="right"), NODES)
    return inputs


def _outermost(functions: list[Function]) -> Iterator[Function]:
    """A function inside another is part of that one's tree, and by itself it could fall to another split."""
    covered = 0
    for function in functions:
        end = function.root.end_byte + function.parsed.offset
        if end > covered:
            covered = end
            yield function


def _function_input(function: Function, path: Path, file: Record, all_tokens: bool) -> Input:
    record = replace(file, content=Code(function.code, function.language.name), place=f":{function.line}")
    graph = function_graph(function, all_tokens)
    graph.origin = f"{path}{record.place}"
    return Input(record, graph, function)

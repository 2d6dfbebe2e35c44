"""The cache's rows for the examples of a record. Parsing workers make these."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np

from graphsum.errors import InputError, errors_at
from graphsum.examples.base import TaskSettings
from graphsum.examples.inputs import Input, inputs_of
from graphsum.formats import cache_rows
from graphsum.formats.records import Code, Record
from graphsum.graph.graph import Graph
from graphsum.source.preprocessing import Preprocessing

Row = dict[str, np.ndarray]

COLUMNS = cache_rows.COLUMNS | {
    "num_targets": "<i4",
    "num_input_nodes": "<i4",  # before preprocessing
    "version": "<i4",  # its number among the examples of one graph, which all have that graph's fingerprints
    "unreadable": "?",
}


def example_rows(task: TaskSettings, preprocessing: Preprocessing, item: tuple[int, Path, Record]) -> list[Row]:
    """The rows of a record, which comes after the number and the path of its file."""
    file_number, path, record = item

    def row_of(source: Input, key: int, version: int, example: Graph) -> Row:
        row = cache_rows.cache_row(preprocessing, file_number, source.record, example, key)
        numbers = {
            "num_targets": task.count_targets(example),
            "num_input_nodes": source.graph.num_nodes,
            "version": version,
            "unreadable": bool(source.record.unreadable),
        }
        if (target := task.target(example)) is not example.references:
            numbers["references"] = cache_rows.name_hash(json.dumps(target))
        return row | {name: np.array(number) for name, number in numbers.items()}

    try:
        inputs = inputs_of(task, path, record, preprocessing.all_tokens)
    except InputError as error:
        if not (isinstance(record.content, Code) and record.content.is_file):
            raise
        # Any large folder of code has such a file. It becomes an empty graph without a target, and is reported.
        empty = replace(record, content=replace(record.content, text=""), unreadable=error.cause)
        source = Input(empty, empty.graph(preprocessing.all_tokens))
        return [row_of(source, source.fingerprint(), 0, task.as_input(source.graph))]
    rows = []
    for source in inputs:
        key = source.fingerprint()
        with errors_at(source.graph.origin):
            examples = task.examples(source.graph)
        rows += [row_of(source, key, version, example) for version, example in enumerate(examples)]
    return rows

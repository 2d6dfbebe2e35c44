"""Data that a caller gives from Python. Graphs become a file, so that they are read like any other data."""

import re
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

from graphsum.datasets import Preprocessing
from graphsum.datasets.graph_dataset import graphs_for
from graphsum.errors import InputError, errors_at
from graphsum.examples import AnyTask, TextConfig
from graphsum.formats.stored_graphs import SUFFIX, write_graphs
from graphsum.graph.graph import Graph
from graphsum.models import ModelConfig
from graphsum.transforms.conversion import Graphs
from graphsum.transforms.edge_labels import refuse_labels_in_tensors

GivenData: TypeAlias = str | Path | Sequence[str | Path] | Graphs

_STORED_ORIGIN = re.compile(rf".*?(\w+){re.escape(SUFFIX)}(?: \(graph (\d+)\))?", re.DOTALL)


def files_in(data: GivenData) -> list[Path]:
    """The paths that `data` names. Empty if it holds graphs."""
    entries: Any = data if isinstance(data, list | tuple) else [data]
    return [Path(entry) for entry in entries] if all(isinstance(entry, str | PathLike) for entry in entries) else []


def store_graphs(data: GivenData, path: Path, task: AnyTask, model: ModelConfig, preprocessing: Preprocessing) -> None:
    """Check a caller's graphs and write them to `path`, which is named after the caller's argument."""
    name = path.name.removesuffix(SUFFIX)
    if not isinstance(data, Iterable):
        raise InputError(f"must be files or a sequence of Data, not {type(data).__name__}", name)
    try:
        graphs = graphs_for(task.input_preprocessing(preprocessing), data, not task.writes_text)
    except InputError as error:
        raise InputError(str(error), name) from None
    graphs = [replace(graph, origin=f"{name}[{number}]") for number, graph in enumerate(graphs)]
    if not graphs:
        raise InputError("holds no graphs", name)
    if task == TextConfig():
        _require_references(graphs, name)
    if model.encoder.name != "custom":
        refuse_labels_in_tensors(graphs)
    with errors_at(name):
        # Without origins, the same graphs give the same content wherever they were read.
        write_graphs(path, (replace(graph, origin="") for graph in graphs))


def _require_references(graphs: list[Graph], name: str) -> None:
    for graph in graphs:
        if not all(isinstance(text, str) for text in graph.references):
            raise InputError("`references` must be a list of strings", graph.origin)
    if not any(text.strip() for graph in graphs for text in graph.references):
        raise InputError('no graph has a text: give each its own, as in graph.references = ["A text."]', name)


def as_given(origin: str) -> str:
    """The place of a stored graph as its caller knows it, such as `train[3]`. Any other origin stays."""
    if match := _STORED_ORIGIN.fullmatch(origin):
        return f"{match[1]}[{match[2]}]" if match[2] else match[1]
    return origin


@contextmanager
def staging_folder() -> Iterator[Path]:
    """A temporary folder for given graphs. Meanwhile, errors name stored graphs as their caller knows them."""
    with tempfile.TemporaryDirectory(prefix="graphsum-") as folder:
        try:
            yield Path(folder)
        except InputError as error:
            error.path = error.path and as_given(str(error.path))
            raise

"""Graphs that were given from Python, as a run keeps them: gzipped, with one encoded graph after each length."""

import gzip
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from graphsum.errors import reading_own
from graphsum.files.reading import opened
from graphsum.files.writing import replacing
from graphsum.formats.records import Record, as_references
from graphsum.graph.encoding import from_bytes, to_bytes
from graphsum.graph.graph import Graph

SUFFIX = ".graphs.gz"
_LENGTH_BYTES = 8


def write_graphs(path: Path, graphs: Iterable[Graph]) -> None:
    with replacing(path) as partial, gzip.open(partial, "wb", compresslevel=1) as file:
        for content in map(to_bytes, graphs):
            file.write(len(content).to_bytes(_LENGTH_BYTES) + content)


def stored_records(path: Path) -> Iterator[Record]:
    with reading_own(path), opened(path) as file:
        for number in itertools.count():
            if not (length := file.read(_LENGTH_BYTES)):
                return
            graph = from_bytes(file.read(int.from_bytes(length)))
            yield Record(graph, as_references(graph.references), f" (graph {number})")

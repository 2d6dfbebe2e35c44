"""One graph out of any file."""

from pathlib import Path

from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.files.reading import STANDARD_INPUT
from graphsum.io.code import read_functions
from graphsum.io.formats import read_records
from graphsum.source.languages import language_of


def read_one(path: Path, which: str = "1", language: str | None = None, all_tokens: bool = False) -> Data:
    """A source file's function or a data set's record, by its name or by its number from 1."""
    if language_of(path) or path == STANDARD_INPUT or (language and path.is_file() and not path.suffix):
        graphs = read_functions(path, language, all_tokens)
    else:
        graphs = (record.graph(all_tokens) for _, record in read_records(path, language))
    number = 0
    for number, graph in enumerate(graphs, start=1):
        if which == str(number) or (not which.isdigit() and which in (graph.name, graph.get("qualified_name"))):
            return graph
    raise InputError(f"none of its {number:,} functions or graphs has the name or number {which!r}", path)

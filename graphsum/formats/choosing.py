"""One graph out of any file."""

import re
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.pipes import is_pipe
from graphsum.files.reading import read_bytes, rereadable
from graphsum.formats.reading import read_records
from graphsum.formats.text_languages import language_setting
from graphsum.graph.graph import Graph
from graphsum.source.code_graphs import function_graph
from graphsum.source.functions import Source
from graphsum.source.languages import LANGUAGES, language_of

_JSON_RECORD = re.compile(rb'(?:\xef\xbb\xbf)?[\s\[]*\{\s*"[^"]*"\s*:')


def read_one(path: Path, which: str = "1", language: str | None = None, all_tokens: bool = False) -> Graph:
    """A source file's function or a data set's record, by its name or by its number from 1."""
    path = rereadable(path)
    if _is_source(path, language):
        graphs = (function_graph(function, all_tokens) for function in Source.read(path, language).functions())
    else:
        graphs = (record.graph(all_tokens) for _, record in read_records(path, language, needs_references=False))
    number = 0
    for number, graph in enumerate(graphs, start=1):
        if which == str(number) or (not which.isdigit() and which in (graph.name, graph.qualified_name)):
            return graph
    raise InputError(f"none of its {number:,} functions or graphs has the name or number {which!r}", path)


def _is_source(path: Path, language: str | None) -> bool:
    """Without a suffix to tell, it is source code if a programming language is given, unless it is JSON."""
    if language_of(path):
        return True
    if not language or language_setting(language) not in LANGUAGES:
        return False
    has_no_suffix = is_pipe(path) or (path.is_file() and not path.suffix)
    return has_no_suffix and not _JSON_RECORD.match(read_bytes(path))

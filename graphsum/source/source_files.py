"""The functions of many source files as preprocessed graphs."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.parallel import map_over_files
from graphsum.graph.fields import Field
from graphsum.graph.graph import Graph
from graphsum.source.code_graphs import function_graph
from graphsum.source.functions import Source
from graphsum.source.preprocessing import Preprocessing


@dataclass
class ParsedFile:
    """What one file gave: its functions, how many others were left out for each reason, or why it is unreadable."""

    functions: list[Graph] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    error: InputError | None = None


def parse_files(
    paths: Sequence[Path], preprocessing: Preprocessing, language: str | None, undocumented: bool, workers: int | None
) -> Iterator[ParsedFile]:
    """One result for each file, in order."""
    return map_over_files(partial(_parse_file, preprocessing, language, undocumented), paths, workers)


def _parse_file(preprocessing: Preprocessing, language: str | None, undocumented: bool, path: Path) -> ParsedFile:
    try:
        source = Source.read(path, language)
        functions = source.functions()
    except InputError as error:
        return ParsedFile(error=error)
    wanted = [function for function in functions if not (undocumented and function.is_documented)]
    left_out = Counter({"documented functions": len(functions) - len(wanted), "functions in macros": source.in_macros})
    result = ParsedFile(left_out=+left_out)
    for function in wanted:
        graph = function_graph(function, preprocessing.all_tokens)
        graph.origin = f"{path}:{function.line}"
        graph.fields["path"] = Field(str(path))
        result.functions.append(preprocessing.apply(graph))
    return result

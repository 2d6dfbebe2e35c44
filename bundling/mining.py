"""Each source's functions, mined once."""

import json
import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bundling.fetching import folders_of
from bundling.sources import Source
from graphsum.errors import InputError
from graphsum.examples.names import NamePredictionConfig
from graphsum.files.parallel import map_over_files
from graphsum.files.reading import read_lines
from graphsum.files.writing import write_json_lines
from graphsum.graph.fingerprint import fingerprint
from graphsum.source import functions
from graphsum.source.code_graphs import code_graph
from graphsum.source.mining import filtered_kind, flaw_in_code, mine
from graphsum.source.walking import SourceWalk

Record = dict[str, Any]

_UNDOCUMENTED = 16_000  # from each project, so that the largest do not prevail
_MAX_CHARACTERS = 1200  # about what a model reads


def mined_records(source: Source, work: Path) -> list[Record]:
    """The documented functions as `graphsum mine --keep-all` writes them, each with its `fingerprint`."""
    return _kept(work / "mined", source, _documented(source, work))


def undocumented_records(source: Source, work: Path) -> list[Record]:
    """Short functions without a doc comment, from files in random order. The summary is the words of the name."""
    return _kept(work / "undocumented", source, _undocumented(source, work))


def _kept(folder: Path, source: Source, records: Iterator[Record]) -> list[Record]:
    output = folder / f"{source.language}-{source.name.replace('/', '-')}.jsonl"
    if not output.exists():
        write_json_lines(output, (record | {"project": source.name} for record in records))
    return [json.loads(line) for line in read_lines(output) if line]


def _walk(source: Source, work: Path) -> SourceWalk:
    return SourceWalk(folders_of(source, work / "downloads"), source.exclude, source.language)


def _documented(source: Source, work: Path) -> Iterator[Record]:
    for mined in mine(_walk(source, work), source.language, keep_all=True):
        for record, key in zip(mined.records, mined.fingerprints, strict=True):
            yield record | {"fingerprint": key}


def _undocumented(source: Source, work: Path) -> Iterator[Record]:
    paths = [path for path, _ in _walk(source, work).files]
    random.Random(0).shuffle(paths)
    count = 0
    for records in map_over_files(partial(_undocumented_in, source.language), paths, None):
        yield from records
        count += len(records)
        if count >= _UNDOCUMENTED:
            return


def _undocumented_in(language: str, path: Path) -> list[Record]:
    try:
        found = functions.Source.read(path, language).functions()
    except InputError:
        return []
    records = []
    for function in found:
        if function.summary or flaw_in_code(function) or filtered_kind(function) in ("constructor", "test"):
            continue
        if len(code := function.code) > _MAX_CHARACTERS:
            continue
        graph = code_graph(code, language, "keep")
        (example,) = NamePredictionConfig().examples(graph)
        if example.references and graph.name == function.name and not graph.syntax_error:
            records.append({
                "code": code, "language": language, "summary": example.references[0], "name": function.name,
                "qualified_name": function.qualified_name, "path": str(path), "fingerprint": fingerprint(graph),
            })  # fmt: skip
    return records

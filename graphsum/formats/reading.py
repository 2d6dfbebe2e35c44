"""Reading a data set of any format: a file, or a folder of files."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from graphsum.errors import InputError, errors_at
from graphsum.files.aligned import references_by_row, without_ids
from graphsum.files.limits import MAX_GRAPH_NODES, MAX_SOURCE_BYTES
from graphsum.files.pipes import is_pipe
from graphsum.files.reading import check_size, read_lines, rereadable, visible_files
from graphsum.formats.amr import amr_records
from graphsum.formats.code_records import aligned_code_records, summaries_file
from graphsum.formats.csv_rows import csv_rows, is_header
from graphsum.formats.dependencies import COLUMNS_HEADER, conllu_records, four_line_records
from graphsum.formats.json_records import records_in
from graphsum.formats.json_values import json_values
from graphsum.formats.parquet_rows import is_parquet, parquet_rows
from graphsum.formats.records import Code, Record, as_references
from graphsum.formats.source_records import source_files, source_record
from graphsum.formats.stored_graphs import stored_records
from graphsum.formats.text_languages import chosen_labels
from graphsum.formats.triples import webnlg_labels, webnlg_records
from graphsum.graph.graph import Graph
from graphsum.source.languages import language_of

Format = Literal["amr", "code-lines", "conllu", "csv", "four-lines", "graphs", "json", "parquet", "source", "webnlg"]

_SUFFIXES: dict[str, Format] = {
    ".amr": "amr", ".penman": "amr", ".conllu": "conllu", ".conllup": "conllu", ".conll": "conllu",
    ".xml": "webnlg", ".json": "json", ".jsonl": "json", ".ndjson": "json", ".graphs": "graphs",
    ".parquet": "parquet", ".pq": "parquet",
}  # fmt: skip
_LINE_READERS = {"amr": amr_records, "conllu": conllu_records, "four-lines": four_line_records}
_ROW_READERS = {"csv": csv_rows, "json": json_values, "parquet": parquet_rows}
_JSON_START = re.compile(r'[\s\[]*(?:\{\s*(?:"|$)|$)')
_LABEL_FIELDS = ("label", "node_label", "y")
_XML_START = re.compile(r"\s*<(?:\?xml|!|(?:benchmark|entries|entry)\b)")


def format_of(path: Path, has_targets: bool = False) -> Format:
    """The format that a file's name tells, or else its first two lines that are not comments."""
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in _SUFFIXES:
        return _SUFFIXES[suffix]
    if summaries_file(path):
        return "code-lines"
    if language_of(path) and not has_targets:
        return "source"
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError("is a spreadsheet: save it as CSV in UTF-8", path)
    if is_parquet(path):
        return "parquet"
    lines = (line for line in read_lines(path) if COLUMNS_HEADER.match(line) or line.lstrip()[:1] not in ("", "#"))
    first = next(lines, "")
    second = next(lines, "")
    if re.match(r"\s*\(\s*[^\s()/]+\s*/", f"{first} {second}") or not first:
        return "amr"
    if _JSON_START.match(first):
        return "json"
    if _XML_START.match(first):
        return "webnlg"
    if is_header(first) or (suffix == ".csv" and not has_targets):
        return "csv"
    if COLUMNS_HEADER.match(first) or first.count("\t") >= 9:
        return "conllu"
    if re.fullmatch(r"[\d\s]+", second):
        return "four-lines"
    if has_targets:
        return "code-lines"
    if first.lstrip().startswith("{"):
        return "json"  # whose reader says what is wrong with it
    if suffix == ".tsv":
        return "csv"
    hint = ". To show source code, give --language" if is_pipe(path) else ""
    raise InputError(f"not a known layout: docs/data.md lists them{hint}", path)


class DataFiles(NamedTuple):
    """The files to read. For a folder of code, `skipped` counts what was passed over, by reason."""

    paths: list[Path]
    skipped: Counter[str]


def data_files(
    path: Path, language: str | None = None, format: Format | None = None, has_targets: bool = False
) -> DataFiles:
    """A file itself, the source files under a folder, or if it has none, all but its hidden files, in order."""
    if not path.is_dir():
        return DataFiles([path], Counter())
    if format in (None, "source") and not has_targets:
        sources, skipped = source_files(path, language)
        if sources:
            return DataFiles(sources, skipped)
    files = visible_files(path)
    return DataFiles(sorted(set(files) - set(map(summaries_file, files))), Counter())


def read_records(
    path: Path,
    language: str | None = None,
    targets: Sequence[Path] = (),
    format: Format | None = None,
    needs_references: bool = True,
    files: Sequence[Path] = (),
) -> Iterator[tuple[Path, Record]]:
    """Each record of a file, a folder or a pipe, with its file. Files may be gzipped.

    Args:
        language: For code that does not name its own, or the language of WebNLG's texts.
        targets: Files with one line for each record, which take the place of the records' own texts.
        format: By default, `format_of` each file.
        needs_references: If not, WebNLG's texts are left out, so that no language has to be chosen.
        files: What `data_files` gives, if that is known.
    """
    path = rereadable(path)
    files = files or data_files(path, language, format, bool(targets)).paths
    formats = {file: format or format_of(file, bool(targets)) for file in files}
    if not formats:
        raise InputError("holds no files", path)
    if formats.get(path) == "code-lines":  # a blank line is a row there, so the lines are aligned first
        return _at_least_one(path, aligned_code_records(path, language, targets))
    labels: set[str] = set()
    if needs_references and not targets:
        labels = chosen_labels(_labels_in(formats.items()), language, path)
    each = (_at_least_one(file, _read(file, path, name, language, labels)) for file, name in formats.items())
    records = itertools.chain.from_iterable(each)
    if targets:
        return _with_targets(records, path, targets)
    return _labelled_by_subfolder(records, path) if path.is_dir() else records


def graph_from(path: Path, record: Record, all_tokens: bool = False) -> Graph:
    """A record's graph, with its origin."""
    origin = f"{path}{record.place}"
    with errors_at(origin):
        return replace(record.graph(all_tokens), origin=origin)


def check_text_language(sources: Sequence[tuple[Path, Format | None]], language: str | None) -> None:
    """Refuse files and folders, each with its format if that is set, whose texts would mix languages."""
    if len(sources) > 1 and not language:  # `read_records` judges each by itself
        files = (
            (file, format or format_of(file))
            for path, format in sources
            for file in data_files(path, None, format).paths
        )
        chosen_labels(_labels_in(files), language, " with ".join(str(path) for path, _ in sources))


def _labels_in(files: Iterable[tuple[Path, Format]]) -> set[str]:
    return {label for file, format in files if format == "webnlg" for label in webnlg_labels(file)}


def _at_least_one(path: Path, records: Iterator[Record]) -> Iterator[tuple[Path, Record]]:
    first = next(records, None)
    if first is None:
        hint = ": a pipe can be read only once" if is_pipe(path) else ""
        raise InputError(f"holds no records{hint}", path)
    return ((path, _of_readable_size(path, record)) for record in itertools.chain([first], records))


def _of_readable_size(path: Path, record: Record) -> Record:
    content = record.content
    if isinstance(content, Code):
        check_size(len(content.text.encode(errors="replace")), MAX_SOURCE_BYTES, f"{path}{record.place}")
    elif content.num_nodes > MAX_GRAPH_NODES and not content.is_code:
        cause = f"has {content.num_nodes:,} nodes, and the limit is {MAX_GRAPH_NODES:,}"
        raise InputError(cause, f"{path}{record.place}")
    return record


def _labelled_by_subfolder(records: Iterator[tuple[Path, Record]], folder: Path) -> Iterator[tuple[Path, Record]]:
    """A record without a text or a label gets the name of the subfolder that it lies in as its label."""
    for file, record in records:
        *subfolders, _ = file.parts[len(folder.parts) :]
        if subfolders and not record.references and record.values.keys().isdisjoint(_LABEL_FIELDS):
            record = replace(record, values={**record.values, "label": subfolders[0]})
        yield file, record


def _read(path: Path, top: Path, format: Format, language: str | None, labels: Collection[str]) -> Iterator[Record]:
    if format == "source":
        return iter([source_record(path, top, language)])
    if format == "graphs":
        return stored_records(path)
    if format in _ROW_READERS:
        return records_in(_ROW_READERS[format](path), path, language)
    if format == "code-lines":
        return aligned_code_records(path, language, ())
    return webnlg_records(path, labels) if format == "webnlg" else _LINE_READERS[format](read_lines(path), path)


def _with_targets(
    records: Iterator[tuple[Path, Record]], path: Path, targets: Sequence[Path]
) -> Iterator[tuple[Path, Record]]:
    found = list(records)
    columns = [list(read_lines(target)) for target in targets]
    for target, lines in zip(targets, columns, strict=True):
        while len(lines) > len(found) and not lines[-1].strip():
            lines.pop()
        if len(lines) != len(found):
            raise InputError(f"holds {len(found)} graphs, but {target} has {len(lines)} lines", path)
    rows = references_by_row([without_ids(lines) for lines in columns])
    for (file, record), texts in zip(found, rows, strict=True):
        yield file, replace(record, references=as_references(texts))

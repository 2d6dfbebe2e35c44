"""The rows of a CSV or TSV table, as the values that JSON would give."""

import csv
import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphsum.errors import InputError, errors_at
from graphsum.files.limits import MAX_WHOLE_BYTES
from graphsum.files.reading import read_lines
from graphsum.formats.csv_cells import cell_values
from graphsum.formats.table_columns import column_name, column_names, has_content, require_content

_DELIMITERS = ",;\t|"
_MAX_TITLE_LINES = 20
_NAME = re.compile(r"[\w .:-]*")


def is_header(line: str) -> bool:
    """Whether a line can hardly be anything but a table's header."""
    names = _header_names(line, _delimiter_of(line))
    return has_content(names) and all(map(_NAME.fullmatch, names))


def csv_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row, after its place as messages give it. A title above the header and empty rows are passed over."""
    # Excel for Mac ends its rows with a carriage return, and the lines in a cell with a line feed.
    lines = (part for line in read_lines(path) for part in line.split("\r"))
    start = list(itertools.islice(lines, _MAX_TITLE_LINES))
    if not any(map(str.strip, start)):
        return
    header_row = _header_row(start)
    rows = _rows(itertools.chain(start[header_row:], lines), _delimiter_of(start[header_row]), path, header_row + 1)
    line, header = next(rows)
    with errors_at(path, line):
        names = column_names(header)
        require_content(names)
    width = max(number for number, name in enumerate(names, start=1) if name)
    for line, cells in rows:
        if cells == header or not any(map(str.strip, cells)):  # files that were joined repeat their header
            continue
        with errors_at(path, line):
            if len(cells) < width or any(map(str.strip, cells[width:])):
                cause = f"the header has {width} columns, and this row has {len(cells)}"
                raise InputError(f"{cause}: a cell that holds the delimiter or a line end needs double quotes")
            values = cell_values({name: cell for name, cell in zip(names, cells, strict=False) if name})
        yield f":{line}", values


def _header_row(lines: list[str]) -> int:
    """The first line that names a column of code or graphs. Without one, the first line that is not blank."""
    headers = (row for row, line in enumerate(lines) if has_content(_header_names(line, _delimiter_of(line))))
    return next(itertools.chain(headers, (row for row, line in enumerate(lines) if line.strip())))


def _delimiter_of(header: str) -> str:
    def fit(delimiter: str) -> tuple[bool, int]:
        names = _header_names(header, delimiter)
        return has_content(names), len(names)

    return max(_DELIMITERS, key=fit)


def _header_names(line: str, delimiter: str) -> list[str]:
    with suppress(csv.Error):
        return list(map(column_name, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])))
    return []


def _rows(lines: Iterable[str], delimiter: str, path: Path, first_line: int) -> Iterator[tuple[int, list[str]]]:
    """Each row's cells, after the line on which it starts."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    while True:
        line = first_line + reader.line_num
        limit = csv.field_size_limit(MAX_WHOLE_BYTES)  # it holds for the whole process, so it is put back
        try:
            cells = next(reader, None)
        except csv.Error as error:
            rule = 'a cell that starts with " must end with one, and have each " inside it doubled'
            raise InputError(f"not valid CSV ({error}): {rule}", path, line) from error
        finally:
            csv.field_size_limit(limit)
        if cells is None:
            return
        yield line, cells

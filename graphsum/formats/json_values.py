"""The records of a JSON file: one a line, in an array, or indented one after another."""

import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from graphsum.errors import InputError
from graphsum.files.limits import MAX_WHOLE_BYTES
from graphsum.files.reading import read_lines

_VALUE_START = re.compile(r"\S")
_TWO_RECORDS = re.compile(r"\{.*\n\s*(?:\{|\Z)")


def json_values(path: Path) -> Iterator[tuple[str, Any]]:
    """Each record, after its place as messages give it."""
    numbers = itertools.count(1)
    for line, value in _top_level_values(path):
        value = _unwrapped(value)
        if isinstance(value, list):
            yield from ((f" (record {next(numbers)})", item) for item in value)
        else:
            yield f":{line}", value


def _unwrapped(value: Any) -> Any:
    """GEM's files are an object whose only key holds the array. Its challenge sets have empty objects in there."""
    if isinstance(value, dict) and len(value) == 1:
        (inner,) = value.values()
        if isinstance(inner, list) and inner and all(isinstance(item, dict) for item in inner):
            return [item for item in inner if item]
    return value


def _top_level_values(path: Path) -> Iterator[tuple[int, Any]]:
    """JSON lines are read one at a time. From the first line that is not one value, the rest is read at once."""
    lines = read_lines(path)
    for number, line in enumerate(lines, start=1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError):
            rest = _joined(itertools.chain([line], lines), path, number)
            yield from _values_in(rest, path, number)
            return
        yield number, value


def _joined(lines: Iterable[str], path: Path, first_line: int) -> str:
    parts = []
    size = 0
    for line in lines:
        parts.append(line)
        size += len(line) + 1
        if size > MAX_WHOLE_BYTES:
            cause = f"is no whole JSON record, and the rest is larger than the limit of {MAX_WHOLE_BYTES // 2**20} MB"
            raise InputError(cause, path, first_line)
    return "\n".join(parts)


def _values_in(text: str, path: Path, first_line: int) -> Iterator[tuple[int, Any]]:
    decoder = json.JSONDecoder()
    line = first_line
    start = end = 0
    while found := _VALUE_START.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # The decoder notices that one of JSON lines was cut short only in the next.
            error_line = line if _TWO_RECORDS.match(text, start) else first_line + error.lineno - 1
            raise InputError(f"not valid JSON: {error.msg}", path, error_line) from error
        except RecursionError:
            raise InputError("the JSON is nested too deeply", path, line) from None
        except ValueError:
            raise InputError("a number in the JSON has too many digits", path, line) from None
        yield line, value

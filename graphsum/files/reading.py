"""Reading text files."""

import gzip
import io
import re
import sys
import tokenize
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from graphsum.errors import InputError
from graphsum.files.limits import MAX_WHOLE_BYTES

STANDARD_INPUT = Path("-")

_ROW_ID = re.compile(r"(\d+)\t")


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedIOBase]:
    """A file to read, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), path) from error


def read_bytes(path: Path, limit: int = MAX_WHOLE_BYTES) -> bytes:
    with nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else opened(path) as file:
        parts, size = [], 0
        while size <= limit and (part := file.read(2**20)):  # at once, the limit's worth of memory would be reserved
            parts.append(part)
            size += len(part)
    check_size(size, limit, path)
    return b"".join(parts)


def check_size(size: int, limit: int, path: str | Path | None = None, line: int | None = None) -> None:
    if size > limit:
        raise InputError(f"is larger than the limit of {limit // 2**20} MB", path, line)


def decode(content: bytes, path: str | Path, encoding: str = "utf-8-sig", first_line: int = 1) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        raise InputError(f"not valid {error.encoding.upper()}: save the file as UTF-8", path, line) from error
    if "\0" in text:
        raise InputError("holds NUL bytes, so it is binary or UTF-16: save the file as UTF-8", path)
    return text


def decode_source(content: bytes, path: str | Path, language: str) -> str:
    """Source code as text. A byte-order mark stays, so that offsets are those of the file."""
    if language != "python":
        return decode(content, path, "utf-8")
    try:
        return decode(content, path, tokenize.detect_encoding(io.BytesIO(content).readline)[0].removesuffix("-sig"))
    except (SyntaxError, LookupError) as error:
        raise InputError(f"{error.args[0].partition(';')[0]}: save the file as UTF-8", path) from error


def read_text(path: Path) -> str:
    """A UTF-8 file without its byte-order mark, with every line end as `\\n`."""
    return re.sub(r"\r\n?", "\n", decode(read_bytes(path), path))


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, this leaves form feeds and Unicode separators inside their line."""
    return [line.removesuffix("\n") for line in io.StringIO(text.removeprefix("\ufeff"), newline=None)]


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file of any size, without their ends."""
    with opened(path) as file:
        for number, content in enumerate(iter(lambda: file.readline(MAX_WHOLE_BYTES + 1), b""), start=1):
            check_size(len(content), MAX_WHOLE_BYTES, path, number)
            yield from lines_of(decode(content, path, "utf-8", number))


def read_aligned(paths: Sequence[Path]) -> list[list[str]]:
    """The lines of files in which line n of one belongs to line n of the others.

    Where every line of a file starts with `id<TAB>`, the ids are removed. Those of several files must agree.
    """
    files = [list(read_lines(path)) for path in paths]
    # Blank lines at the end count only as far as another file has text there.
    count = max((row + 1 for lines in files for row, line in enumerate(lines) if line.strip()), default=0)
    if any(len(lines) < count for lines in files):
        counts = ", ".join(f"{path} has {len(lines)}" for path, lines in zip(paths, files, strict=True))
        raise InputError(f"the files must have the same number of lines, but {counts}")
    files = [lines[:count] for lines in files]
    ids: dict[Path, list[str]] = {}
    for path, lines in zip(paths, files, strict=True):
        if all(_ROW_ID.match(line) for line in lines if line):
            ids[path] = [line.partition("\t")[0] for line in lines]
            lines[:] = [line.partition("\t")[2] for line in lines]
    for row, row_ids in enumerate(zip(*ids.values(), strict=True)):
        if len(set(row_ids) - {""}) > 1:
            listed = " and ".join(f"{id_!r} in {path}" for id_, path in zip(row_ids, ids, strict=True))
            raise InputError(f"the ids differ: {listed}", paths[0], row + 1)
    return [[line.strip() for line in lines] for lines in files]

"""Reading text files."""

import gzip
import io
import re
import sys
import tokenize
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from graphsum.errors import InputError
from graphsum.files.limits import MAX_WHOLE_BYTES
from graphsum.files.pipes import STANDARD_INPUT_NAMES, DrainedPipe, is_pipe


@contextmanager
def opened(path: Path) -> Iterator[Any]:
    """A binary file to read, unpacked if its name ends in `.gz`. `-` is standard input."""
    try:
        if isinstance(path, DrainedPipe) and path.content is not None:
            yield io.BytesIO(path.content)
        elif path in STANDARD_INPUT_NAMES:
            if sys.stdin is None:
                raise InputError("standard input is closed", path)
            yield sys.stdin.buffer
        else:
            with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
                yield file
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(getattr(error, "strerror", None) or str(error), path) from error


def visible_files(folder: Path) -> list[Path]:
    """The files under a folder, without hidden ones and those in hidden folders."""
    depth = len(folder.parts)
    files = (file for file in folder.rglob("*") if not any(part.startswith(".") for part in file.parts[depth:]))
    return [file for file in files if file.is_file()]


def rereadable(path: Path) -> Path:
    """The path, for a caller that reads it more than once. A pipe is read now, and kept in memory."""
    if isinstance(path, DrainedPipe) or not is_pipe(path):
        return path
    pipe = DrainedPipe(path)
    pipe.content = read_bytes(path)
    return pipe


def read_bytes(path: Path, limit: int = MAX_WHOLE_BYTES) -> bytes:
    parts = []
    size = 0
    with opened(path) as file:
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
    """The lines of a text, without their ends. Only a line feed ends a line, unless the text has none.

    Unlike `splitlines`, this leaves a stray carriage return, a form feed or a Unicode separator inside its line.
    """
    line_end = "\n" if "\n" in text else "\r"
    lines = text.removeprefix("\ufeff").split(line_end)
    if not lines[-1]:
        lines.pop()
    return [line.rstrip("\r") for line in lines]


def read_lines(path: Path) -> Iterator[str]:
    """The lines of a UTF-8 file of any size, as `lines_of` gives them."""
    with opened(path) as file:
        for number, content in enumerate(iter(lambda: file.readline(MAX_WHOLE_BYTES + 1), b""), start=1):
            check_size(len(content), MAX_WHOLE_BYTES, path, number)
            text = decode(content, path, "utf-8", number)
            if number > 1 and not text.endswith("\n"):
                text += "\n"  # the last line ends as the others did
            yield from lines_of(text)

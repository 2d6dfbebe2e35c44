"""The errors that graphsum raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class GraphsumError(Exception):
    """A problem that the user can fix. The command line prints it without a traceback."""


class InputError(GraphsumError, ValueError):
    """Bad input. The message names the file, the line and the cause, as far as they are known."""

    def __init__(self, cause: str, path: str | Path | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        if self.path is None:
            return self.cause if self.line is None else f"line {self.line}: {self.cause}"
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.cause}"


@contextmanager
def errors_at(path: str | Path, line: int | None = None) -> Iterator[None]:
    """Give an `InputError` that is raised inside this place, which the code that raises it does not know."""
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, path, line) from None


@contextmanager
def reading_own(path: Path, kind: str = "file") -> Iterator[None]:
    """Around the reading of what graphsum wrote itself, where any failure means damage."""
    try:
        yield
    except (GraphsumError, MemoryError):
        raise
    except Exception as error:  # tokenizers raises the base class
        raise InputError(f"the {kind} is damaged: {' '.join(repr(error).split())[:200]}", path) from error

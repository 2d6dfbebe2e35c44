"""Inputs that can be read only once: standard input, and pipes such as a shell's `<(…)`."""

from pathlib import Path
from typing import TYPE_CHECKING

STANDARD_INPUT = Path("-")
STANDARD_INPUT_NAMES = (STANDARD_INPUT, Path("/dev/stdin"))

if TYPE_CHECKING:
    _ConcretePath = Path
else:
    _ConcretePath = type(Path())  # before Python 3.12, Path itself cannot be subclassed


class DrainedPipe(_ConcretePath):
    """A pipe's path together with all that it held, so that it can be read again and messages still name it."""

    content: bytes | None = None


def is_pipe(path: Path) -> bool:
    """Whether a second reader, or another process, would not find the same content at `path`."""
    return path in STANDARD_INPUT_NAMES or path.parent == Path("/dev/fd") or path.is_fifo() or path.is_char_device()

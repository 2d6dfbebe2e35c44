"""Finding, by first lines and indentation, the functions that a syntax error hid or ran together."""

import bisect
import itertools
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Protocol

import regex

from graphsum.source.parsing import Parse
from graphsum.source.view import Span

# At a header's own indentation, these lines still belong to its function.
_CONTINUATION = regex.compile(rb"[{)\]]|where\b|(?:rescue|ensure|else)\b")
_CLOSING = regex.compile(rb"\}|end\b")
_IGNORES_INDENTATION = regex.compile(rb"$|#|//|/?\*|\w+:$")
_AS_LETTERS = bytes(range(128)) + b"x" * 128  # in a pattern of bytes, \w knows only ASCII
_LINE = attrgetter("line")


class Found(Protocol):
    name: str
    line: int
    end_line: int
    syntax_error: bool


class Lines:
    """The lines of a text, by their row from 0."""

    def __init__(self, content: bytes) -> None:
        self.content = content

    @cached_property
    def texts(self) -> list[bytes]:
        return self.content.split(b"\n")

    @cached_property
    def starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(line) + 1 for line in self.texts)]

    def row_at(self, byte: int) -> int:
        return max(0, bisect.bisect_right(self.starts, byte) - 1)

    def indentation(self, row: int) -> int:
        return len(self.texts[row]) - len(self.texts[row].lstrip())


def hidden_functions(parsed: Parse, header: str, found: Sequence[Found]) -> Iterator[Span]:
    """The bytes of each function that is not among those `found`, or only run together with the next."""
    lines = Lines(parsed.text[parsed.start : parsed.end])
    pattern = regex.compile(header.encode())
    lettered = lines.content.translate(_AS_LETTERS)
    sound = {row for each in found if not each.syntax_error for row in range(each.line - 1, each.end_line)}
    broken = sorted((function for function in found if function.syntax_error), key=_LINE)
    row = end_row = 0
    while row < len(lines.texts):
        start = lines.starts[row] + lines.indentation(row)
        match = None if row in sound else pattern.match(lettered, start)
        if match is None or b"\n" in match[0] or _is_quoted(parsed, start):
            row += 1
            continue
        name = lines.content[slice(*match.span("name"))].decode()
        since = broken[bisect.bisect(broken, end_row, key=_LINE) : bisect.bisect(broken, row + 1, key=_LINE)]
        known = next((each for each in since if each.name == name and row < each.end_line), None)
        end_row = _block_end(parsed, lines, row)
        if known is None or known.end_line > end_row:
            yield Span(lines.starts[known.line - 1 if known else row], lines.starts[end_row], name)
        row = end_row


def _is_quoted(parsed: Parse, position: int) -> bool:
    position += parsed.start
    node = parsed.root.descendant_for_byte_range(position, position + 1)
    return node is not None and any(word in node.type for word in ("comment", "string", "content", "text"))


def _block_end(parsed: Parse, lines: Lines, header_row: int) -> int:
    """The row after the last one of the block that starts at `header_row`."""
    end = header_row + 1
    for row in range(header_row + 1, len(lines.texts)):
        text = lines.texts[row].strip()
        depth = lines.indentation(row) - lines.indentation(header_row)
        if depth <= 0 and _IGNORES_INDENTATION.match(text):
            continue
        if depth == 0 and _CLOSING.match(text):
            return row + 1
        if depth <= 0 and not _CONTINUATION.match(text) and not _is_quoted(parsed, lines.starts[row] - 1):
            break
        end = row + 1
    return end

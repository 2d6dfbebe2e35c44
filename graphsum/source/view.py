"""What the parser is shown of a source text."""

from typing import NamedTuple

_TO_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Span(NamedTuple):
    """Some bytes of a source text, and the name of the function that they are, if they are one."""

    start: int
    end: int
    name: str = ""


class View:
    """A source text in which what its grammar cannot read is blanked. Every byte keeps its offset.

    Attributes:
        starts: For a definition that begins with blanks: its real start, by its first byte that is left.
        unreadable: What still does not parse.
        functions: Each function outside others, where its brackets alone show that.
    """

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.text = bytearray(source)
        self.starts: dict[int, int] = {}
        self.unreadable: list[Span] = []
        self.functions: list[Span] = []

    def blank(self, start: int, end: int) -> None:
        self.text[start:end] = self.text[start:end].translate(_TO_BLANKS)

    def restore(self, start: int, end: int) -> None:
        self.text[start:end] = self.source[start:end]

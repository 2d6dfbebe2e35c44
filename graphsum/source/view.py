"""What the parser is shown of a source text."""

from typing import NamedTuple

_TO_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


class Unreadable(NamedTuple):
    """Bytes that no blanking made readable. `name` is that of the function that they are, if they are one."""

    start: int
    end: int
    name: str = ""


class View:
    """A source text in which what its grammar cannot read is blanked. Every byte keeps its offset.

    Attributes:
        starts: For a definition that begins with blanks: its real start, by its first byte that is left.
        unreadable: What still does not parse, in the order of the text.
    """

    def __init__(self, source: bytes) -> None:
        self.source = source
        self.text = bytearray(source)
        self.starts: dict[int, int] = {}
        self.unreadable: list[Unreadable] = []

    def blank(self, start: int, end: int) -> None:
        self.text[start:end] = self.text[start:end].translate(_TO_BLANKS)

    def restore(self, start: int, end: int) -> None:
        self.text[start:end] = self.source[start:end]

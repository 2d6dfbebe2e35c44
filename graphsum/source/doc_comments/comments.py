"""Finding the comments that stand at a definition."""

import bisect
import re
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from graphsum.source.definitions import ANNOTATIONS, text_of
from graphsum.source.doc_comments.rust import doc_attribute
from graphsum.source.doc_comments.tools import DocTool
from graphsum.source.parsing import Parse

_LONGEST_LINE = 400  # how far to look for a line's start, since a minified file is one line
_FILE_OPENING = re.compile(rb"\s*(?:#!.*\s*)?(?:<\?php\s*)?")
_STYLE = re.compile(r"//[/!](?!/)|//|#|/\*[*!]?|=begin")
_CONDITIONAL_MODIFIER = re.compile(r"\w[\w ]*(?:\(.*\))?")
_AFTER_DEFINITION = re.compile(rb"[ \t;]*")


class Comment(NamedTuple):
    """A comment with its marks. `blank_lines` is the most that stand together between it and what follows."""

    text: str
    blank_lines: int = 0
    opens_file: bool = False


class Comments:
    """The comments of one file."""

    def __init__(self, parsed: Parse, tool: DocTool) -> None:
        self.parsed = parsed
        self.tool = tool
        opening = _FILE_OPENING.match(parsed.content, parsed.start)
        self._file_start = opening.end() if opening else parsed.start

    def above(self, position: int) -> list[Comment]:
        """The comments between a definition's first byte and the code before it, in the order of the text."""
        found: list[Comment] = []
        columns: list[int] = []
        blank_lines = 0
        in_conditional = False
        position = self._before_prefix(position)
        while (end := self._before_space(position)) > self.parsed.start:
            blank_lines = max(blank_lines, self.parsed.content.count(b"\n", end, position) - 1)
            if node := self.parsed.comments.get(end):
                position = node.start_byte
                text = self._text(node)
                line = self._line_before(position)
                if not line.strip() or (text.startswith("/**") and not text.startswith("/**<")):
                    found.append(Comment(text, blank_lines, opens_file=position <= self._file_start))
                    columns.append(len(line))
                    blank_lines = 0
                    continue
                # This comment trails code, and those that line up under it continue it.
                while columns and columns[-1] == len(line):
                    columns.pop()
                    blank_lines = found.pop().blank_lines
            elif self._may_stand_between(line := self._continued_line_before(end), in_conditional):
                in_conditional = "endif" in line or (in_conditional and not re.match(r"\s*#\s*if", line))
                position = end - len(line)
            elif annotation := self._annotation_ending_at(end):
                position = annotation.start_byte
                if (value := doc_attribute(annotation)) is not None:
                    found.extend(Comment(f"/// {line}") for line in reversed(value.split("\n")))
                    columns.extend(-1 for _ in value.split("\n"))
            else:
                break
        return found[::-1]

    def within(self, start: int, end: int) -> list[Comment]:
        """The comments that start a line between two bytes, and the doc comments there."""
        starts = self._starts[bisect.bisect_left(self._starts, start) : bisect.bisect_left(self._starts, end)]
        texts = {start: self._text(self._by_start[start]) for start in starts}
        return [
            Comment(text)
            for start, text in texts.items()
            if re.match(self.tool.doc_mark, text) or not self._line_before(start).strip()
        ]

    def trailing(self, end: int) -> list[Comment]:
        """The comment that follows a definition's last byte and points back at it, as `///<` does."""
        gap = _AFTER_DEFINITION.match(self.parsed.content, end)
        node = self._by_start.get(gap.end()) if gap else None
        if node is None or not re.match(self.tool.trailing_mark, self._text(node)):
            return []
        return [Comment(self._text(node).replace("<", "", 1))]

    @cached_property
    def _by_start(self) -> dict[int, Node]:
        # Rust's grammar also calls the text inside a doc comment a comment.
        return {node.start_byte: node for node in self.parsed.comments.values() if node.type != "doc_comment"}

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(self._by_start)

    def _text(self, node: Node) -> str:
        return self.parsed.content[node.start_byte : node.end_byte].decode(errors="replace").strip()

    def _before_space(self, position: int) -> int:
        while position > self.parsed.start and self.parsed.content[position - 1] in b" \t\r\n\f":
            position -= 1
        return position

    def _line_before(self, position: int) -> str:
        """The text from a line's start to a byte in it, with one character for each byte."""
        window = self.parsed.content[max(self.parsed.start, position - _LONGEST_LINE) : position]
        return window.rpartition(b"\n")[2].decode("latin-1")

    def _continued_line_before(self, position: int) -> str:
        """The same, with the lines that a backslash joins to it."""
        line = self._line_before(position)
        while len(line) < _LONGEST_LINE:
            before = self._line_before(max(0, position - len(line) - 1))
            if not before.rstrip().endswith("\\"):
                break
            line = f"{before} {line}"
        return line

    def _before_prefix(self, position: int) -> int:
        line = self._line_before(position).lstrip()
        return position - len(line) if re.fullmatch(self.tool.prefix, line) else position

    def _may_stand_between(self, line: str, in_conditional: bool) -> bool:
        line = line.strip()
        return bool(re.match(self.tool.between, line) or (in_conditional and _CONDITIONAL_MODIFIER.fullmatch(line)))

    def _annotation_ending_at(self, end: int) -> Node | None:
        last = self.parsed.content[end - 1]
        if last in b";{:," or (last in b"}" and not self._has_sorbet):
            return None
        node: Node | None = self.parsed.root
        leaf = self.parsed.root.descendant_for_byte_range(end - 1, end)
        while node and leaf and node != leaf:
            if node.end_byte == end and (node.type in ANNOTATIONS or _is_sorbet_signature(node)):
                return node
            node = node.child_with_descendant(leaf)
        return None

    @cached_property
    def _has_sorbet(self) -> bool:
        return bool(re.search(rb"sig(?:\(:\w+\))? *\{", self.parsed.content))


def _is_sorbet_signature(node: Node) -> bool:
    method = node.child_by_field_name("method") if node.type == "call" else None
    return method is not None and text_of(method) == "sig"


def merge_runs(comments: list[Comment]) -> list[Comment]:
    """Join each run of one-line comments that have the same mark and no blank line between them."""
    runs: list[list[Comment]] = []
    for comment in comments:
        if runs and _continues(runs[-1][-1], comment):
            runs[-1].append(comment)
        else:
            runs.append([comment])
    return [Comment("\n".join(part.text for part in run), run[-1].blank_lines, run[0].opens_file) for run in runs]


def _continues(earlier: Comment, later: Comment) -> bool:
    if earlier.blank_lines or "\n" in earlier.text or "\n" in later.text:
        return False
    style = _style(earlier.text)
    return style == _style(later.text) and style not in ("/**", "/*!")


def _style(text: str) -> str:
    mark = _STYLE.match(text.replace("/***", "/* ", 1))
    return mark[0] if mark else ""

"""Finding the functions in source code, with their names, lines and documentation."""

import bisect
import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path

import regex
from tree_sitter import Node

from graphsum.errors import InputError
from graphsum.files.limits import MAX_NESTING, MAX_SOURCE_BYTES
from graphsum.files.reading import check_size, decode_source, read_bytes
from graphsum.source import definitions
from graphsum.source.doc_comments import DocFinder, Documentation, docstring_node
from graphsum.source.languages import Language, language_named, language_of
from graphsum.source.parsing import Parse, encode_source, parse

# At a header's own indentation, these lines still belong to its function.
_CONTINUATION = regex.compile(rb"[{)\]]|where\b|(?:rescue|ensure|else)\b")
_CLOSING = regex.compile(rb"\}|end\b")
_IGNORES_INDENTATION = regex.compile(rb"$|#|//|/?\*|\w+:$")
_LINE = attrgetter("line")
_AS_LETTERS = bytes(range(128)) + b"x" * 128  # in a pattern of bytes, \w knows only ASCII


@dataclass
class Function:
    """One function of a source text.

    Attributes:
        root: The whole definition.
        node: The function inside it, or None if the parser recovered none.
        parsed: The parse that the nodes belong to.
        scopes: The names of the classes and functions around it, outermost first.
        lead: The text before the name: annotations, decorators and modifiers.
    """

    root: Node
    node: Node | None
    parsed: Parse
    language: Language
    name: str
    scopes: tuple[str, ...]
    lead: str
    line: int
    end_line: int
    documentation: Documentation
    syntax_error: bool

    @property
    def qualified_name(self) -> str:
        return ".".join((*self.scopes, self.name))

    @property
    def is_documented(self) -> bool:
        return self.documentation.is_documented

    @property
    def summary(self) -> str:
        return self.documentation.summary

    @property
    def code(self) -> str:
        """The source without its documentation."""
        text, start = self.root.text or b"", self.root.start_byte
        if self.node and (doc := docstring_node(self.node)):
            rest = text[doc.end_byte - start :]
            text = text[: doc.start_byte - start] + (rest.lstrip(b"; \t\r\n") or b"pass")
        # The first line has lost its indentation, and in Python the others must line up with it.
        indentation = self.root.start_point.column if self.language.name == "python" else 0
        code = text.decode(errors="replace").replace("\r\n", "\n")
        return regex.sub(rf"(?m)^[ \t]{{{indentation}}}", "", code)


class Source:
    """A parsed source text."""

    def __init__(self, text: str, language: Language, path: Path | None = None) -> None:
        self.language, self.path = language, path
        self.content, self.offset = encode_source(text)
        check_size(len(self.content), MAX_SOURCE_BYTES, path)
        self.parsed = parse(self.content, language, self.offset)
        self._doc_finder = DocFinder(self.parsed, language)

    @classmethod
    def read(cls, path: Path, language: str | None = None) -> "Source":
        row = language_named(language) if language else language_of(path)
        if row is None:
            raise InputError("the name does not tell the language: give it, as with --language", path)
        return cls(decode_source(read_bytes(path, MAX_SOURCE_BYTES), path, row.name), row, path)

    def functions(self) -> list[Function]:
        """Every function, in the order of the text."""
        self._check_nesting()
        found = [self.describe(self.parsed, node) for node in self.parsed.functions]
        if not self.parsed.root.has_error:
            return found
        recovered = list(self._recover(found))
        # These take the place of what the first parse made of the same lines.
        lines = {line for function in recovered for line in range(function.line, function.end_line + 1)}
        kept = [function for function in found if not (function.syntax_error and function.line in lines)]
        return sorted(kept + recovered, key=_LINE)

    def describe(self, parsed: Parse, node: Node | None, name: str = "") -> Function:
        """The function at `node`, or without one, all that `parsed` holds."""
        root = definitions.whole_definition(node) if node else parsed.container
        start, end = parsed.start_of(root), min(root.end_byte, parsed.end)
        end = start + len(parsed.content[start:end].rstrip())
        in_file = start + parsed.offset - self.parsed.offset  # as a position in the whole file's parse

        own_name = definitions.own_name(node) if node else None
        scopes = self._scopes(in_file)
        documentation = Documentation()
        if node:
            written = parsed.content[(definitions.full_name(node) or node).start_byte : (own_name or node).start_byte]
            qualifiers = regex.findall(r"[\w$]+", regex.sub(r"<.*>", "", written.decode(errors="replace")))
            scopes += [*qualifiers, definitions.receiver_name(node)]
            documentation = self._doc_finder.of(node, in_file, definitions.name_text(own_name))
        return Function(
            root=root,
            node=node,
            parsed=parsed,
            language=self.language,
            name=definitions.name_text(own_name) or name,
            scopes=tuple(scope for scope in scopes if scope not in ("", "prototype", "this")),
            lead=parsed.content[start : (own_name or root).start_byte].decode(errors="replace"),
            line=self.line_at(max(root.start_byte, start) + parsed.offset),
            end_line=self.line_at(max(start, end - 1) + parsed.offset),
            documentation=documentation,
            syntax_error=root.has_error or (parsed is not self.parsed and parsed.root.has_error),
        )

    def line_at(self, byte: int) -> int:
        """The line, from 1, of a byte in the caller's text."""
        return max(1, bisect.bisect_right(self._line_starts, byte - self.offset))

    @cached_property
    def _lines(self) -> list[bytes]:
        return self.content.split(b"\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *itertools.accumulate(len(line) + 1 for line in self._lines)]

    @cached_property
    def _function_nodes(self) -> set[Node]:
        return set(self.parsed.functions)

    def _check_nesting(self) -> None:
        """Each function holds those inside it, so the work grows with the square of their depth."""
        open_ends: list[int] = []
        for node in self.parsed.functions:
            open_ends = [*(end for end in open_ends if end > node.start_byte), node.end_byte]
            if len(open_ends) > MAX_NESTING:
                line = self.line_at(node.start_byte + self.parsed.offset)
                raise InputError(f"functions are nested more than {MAX_NESTING} deep", self.path, line)

    def _indentation(self, row: int) -> int:
        return len(self._lines[row]) - len(self._lines[row].lstrip())

    def _scopes(self, start: int) -> list[str]:
        names = []
        row = self.line_at(start + self.parsed.offset) - 1
        for node in self._above(start):
            is_function = node in self._function_nodes
            outer_start = (definitions.whole_definition(node) if is_function else node).start_byte
            if not self.parsed.start <= outer_start < start or (is_function and node.start_byte >= start):
                continue
            # An unclosed function swallows the next ones, but they are not indented under it.
            outer_row = self.line_at(outer_start + self.parsed.offset) - 1
            if is_function and node.has_error and self._indentation(outer_row) >= self._indentation(row):
                continue
            own_name = definitions.own_name(node) if is_function else None
            names.append(definitions.name_text(own_name) or definitions.scope_name(node))
        return names

    def _above(self, position: int) -> Iterator[Node]:
        """The functions and scopes around a byte, from the root. One step up would cost as much as all of this."""
        node: Node | None = self.parsed.root
        leaf = self.parsed.root.descendant_for_byte_range(position, position + 1)
        while node and leaf and node != leaf:
            if node in self._function_nodes or definitions.is_scope(node.type):
                yield node
            node = node.child_with_descendant(leaf)

    def _recover(self, found: list[Function]) -> Iterator[Function]:
        """Functions that a syntax error hid or ran together, each parsed alone as far as it is indented."""
        header, lettered = regex.compile(self.language.header.encode()), self.content.translate(_AS_LETTERS)
        sound = {row for f in found if not f.syntax_error for row in range(f.line - 1, f.end_line)}
        broken = sorted((function for function in found if function.syntax_error), key=_LINE)
        row = end_row = 0
        while row < len(self._lines):
            start = self._line_starts[row] + self._indentation(row)
            match = None if row in sound else header.match(lettered, start)
            if match is None or b"\n" in match[0] or self._is_quoted(start):
                row += 1
                continue
            name = self.content[slice(*match.span("name"))].decode()
            previous_end, end_row = end_row, self._block_end(row)
            since = broken[bisect.bisect(broken, previous_end, key=_LINE) : bisect.bisect(broken, row + 1, key=_LINE)]
            known = next((f for f in since if f.name == name and row < f.end_line), None)
            if known is None or known.end_line > end_row:
                first = self._line_starts[known.line - 1 if known else row]
                block = self.content[first : self._line_starts[end_row]]
                alone = parse(block, self.language, self.offset + first)
                named = (node for node in alone.functions if definitions.name_text(definitions.own_name(node)) == name)
                yield self.describe(alone, next(named, None), name)
            row = end_row

    def _is_quoted(self, position: int) -> bool:
        position += self.parsed.start
        node = self.parsed.root.descendant_for_byte_range(position, position + 1)
        return node is not None and any(word in node.type for word in ("comment", "string", "content", "text"))

    def _block_end(self, header_row: int) -> int:
        """The row after the last one of the block that starts at `header_row`."""
        end = header_row + 1
        for row in range(header_row + 1, len(self._lines)):
            text, depth = self._lines[row].strip(), self._indentation(row) - self._indentation(header_row)
            if depth <= 0 and _IGNORES_INDENTATION.match(text):
                continue
            if depth == 0 and _CLOSING.match(text):
                return row + 1
            if depth <= 0 and not _CONTINUATION.match(text) and not self._is_quoted(self._line_starts[row] - 1):
                break
            end = row + 1
        return end

"""Finding the functions in source code, with their names, lines and documentation."""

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
from graphsum.source.c_family.repair import functions_in_defines
from graphsum.source.doc_comments import DocFinder, Documentation, docstring_node
from graphsum.source.languages import Language, language_named, language_of, language_read_by
from graphsum.source.parsing import Parse, encode_source, parse, parse_file
from graphsum.source.recovery import Lines, hidden_functions
from graphsum.source.rust_macros import functions_in_tokens
from graphsum.source.view import Span

_WORD = regex.compile(r"[\w$]+")
_GENERICS = regex.compile(r"<.*>")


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
    def indentation(self) -> int:
        """The first line has lost its indentation, and in Python the others must lose as much to line up with it."""
        return self.root.start_point.column if self.language.name == "python" else 0

    @property
    def code(self) -> str:
        """The source without its documentation."""
        start = self.parsed.start_with_macros(self.root)
        text = self.parsed.content[start : min(self.root.end_byte, self.parsed.end)]
        if self.node and (doc := docstring_node(self.node)):
            rest = text[doc.end_byte - start :]
            text = text[: doc.start_byte - start] + (rest.lstrip(b"; \t\r\n") or b"pass")
        code = text.decode(errors="replace").replace("\r\n", "\n")
        return regex.sub(rf"(?m)^[ \t]{{{self.indentation}}}", "", code)


class Source:
    """A parsed source text.

    Args:
        is_file: Whether the text is parsed to find its functions, or else to be read whole.
    """

    def __init__(self, text: str, language: Language, path: Path | None = None, is_file: bool = True) -> None:
        self.language = language
        self.path = path
        self.content, self.offset = encode_source(text)
        check_size(len(self.content), MAX_SOURCE_BYTES, path)
        self.parsed = (parse_file if is_file else parse)(self.content, language, self.offset)
        self._lines = Lines(self.content)
        self._doc_finder = DocFinder(self.parsed, language)

    @classmethod
    def read(cls, path: Path, language: str | None = None) -> "Source":
        row = language_named(language) if language else language_of(path)
        if row is None:
            raise InputError("the name does not tell the language: give it, as with --language", path)
        source = cls(decode_source(read_bytes(path, MAX_SOURCE_BYTES), path, row.name), row, path)
        if language is None:
            source.language = language_read_by(source.parsed.grammar.name, path) or row
        return source

    def functions(self) -> list[Function]:
        """Every function, in the order of the text."""
        self._check_nesting()
        aliases = definitions.overload_aliases(self.content)
        nodes = [node for node in self.parsed.functions if not definitions.is_overload_stub(node, aliases)]
        found = [self.describe(self.parsed, node) for node in nodes]
        if self.parsed.left_out is not None:
            found += map(self._alone, self.parsed.left_out)
        elif self.parsed.root.has_error:
            recovered = [self._alone(part) for part in hidden_functions(self.parsed, self.language.header, found)]
            # These take the place of what the first parse made of the same lines.
            lines = {line for function in recovered for line in range(function.line, function.end_line + 1)}
            found = [function for function in found if not (function.syntax_error and function.line in lines)]
            found += [one for one in recovered if not (one.node and definitions.is_overload_stub(one.node, aliases))]
        return sorted(found, key=attrgetter("line"))

    @property
    def in_macros(self) -> int:
        """How many functions stand only as tokens in a macro, as in `#define` or `macro_rules!`, and are not read."""
        if self.language.preprocessor == "rust":
            return functions_in_tokens(self.parsed.grammar, self.parsed.root)
        return functions_in_defines(self.content) if self.language.preprocessor == "c" else 0

    def describe(self, parsed: Parse, node: Node | None, name: str = "") -> Function:
        """The function at `node`, or without one, all that `parsed` holds."""
        root = definitions.whole_definition(node) if node else parsed.container
        start = parsed.start_of(root)
        end = min(root.end_byte, parsed.end)
        end = start + len(parsed.content[start:end].rstrip())
        in_file = start + parsed.offset - self.parsed.offset  # as a position in the whole file's parse

        own_name = definitions.own_name(node) if node else None
        scopes = self._scopes(in_file)
        documentation = Documentation()
        if node:
            name = definitions.function_name(node) or name
            written = parsed.content[(definitions.full_name(node) or node).start_byte : (own_name or node).start_byte]
            qualifiers = _WORD.findall(_GENERICS.sub("", written.decode(errors="replace")))
            scopes += [*qualifiers, definitions.receiver_name(node)]
            documentation = self._doc_finder.of(node, in_file, name)
        return Function(
            root=root,
            node=node,
            parsed=parsed,
            language=self.language,
            name=name,
            scopes=tuple(scope for scope in scopes if scope not in ("", "prototype", "this")),
            lead=parsed.content[start : (own_name or root).start_byte].decode(errors="replace"),
            line=self.line_at(parsed.start_with_macros(root) + parsed.offset),
            end_line=self.line_at(max(start, end - 1) + parsed.offset),
            documentation=documentation,
            syntax_error=root.has_error or (parsed is not self.parsed and parsed.root.has_error),
        )

    def line_at(self, byte: int) -> int:
        """The line, from 1, of a byte in the caller's text."""
        return self._lines.row_at(byte - self.offset) + 1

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
            if is_function and node.has_error and self._lines.indentation(outer_row) >= self._lines.indentation(row):
                continue
            names.append(definitions.function_name(node) if is_function else definitions.scope_name(node))
        return names

    def _above(self, position: int) -> Iterator[Node]:
        """The functions and scopes around a byte, from the root. One step up would cost as much as all of this."""
        node: Node | None = self.parsed.root
        leaf = self.parsed.root.descendant_for_byte_range(position, position + 1)
        while node and leaf and node != leaf:
            if node in self._function_nodes or definitions.is_scope(node.type):
                yield node
            node = node.child_with_descendant(leaf)

    def _alone(self, part: Span) -> Function:
        """A function that is parsed by itself, since it or its neighbour is broken."""
        alone = parse(self.content[part.start : part.end], self.language, self.offset + part.start)
        named = (node for node in alone.functions if definitions.function_name(node) == part.name)
        return self.describe(alone, next(named, None), part.name)

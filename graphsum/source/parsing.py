"""Parsing source code, whether it is a whole file or a method cut out of its class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tree_sitter import Node

from graphsum.source import rust_macros
from graphsum.source.c_family.repair import is_misread, without_conditionals, without_macros
from graphsum.source.definitions import ANNOTATIONS, is_comment, is_function, whole_definition
from graphsum.source.grammars import Grammar, errors_under, grammar_named
from graphsum.source.languages import BARE, Language, Wrapper
from graphsum.source.view import Span, View

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")
_ELSE = re.compile(rb"^[ \t]*#[ \t]*el", re.MULTILINE)
_MAX_MACRO_NESTING = 8


@dataclass
class Parse:
    """A syntax tree of some source, which may stand inside a wrapper.

    Attributes:
        content: The source and its wrapper.
        text: What the parser read: `content`, with blanks where the grammar cannot read it.
        start: Where the source starts in both.
        end: Where it ends.
        offset: What to add to a node's bytes to get those in the caller's text.
        starts: As a `View`'s.
        left_out: The broken functions, where they were blanked so that they damage no other.
    """

    root: Node
    language: Language
    grammar: Grammar
    content: bytes
    text: bytes
    start: int
    end: int
    offset: int
    starts: dict[int, int]
    left_out: list[Span] | None = None

    @classmethod
    def of(cls, view: View, language: Language, grammar: Grammar, wrapper: Wrapper, offset: int) -> "Parse":
        before = wrapper[0].encode()
        after = wrapper[1].encode() + b"\n"
        text = before + view.text + after
        return cls(
            root=grammar.parse(text),
            language=language,
            grammar=grammar,
            content=before + view.source + after,
            text=text,
            start=len(before),
            end=len(before) + len(view.source),
            offset=offset - len(before),
            starts=view.starts,
        )

    @cached_property
    def functions(self) -> list[Node]:
        """Every function, in the order of the text."""
        captured = self.grammar.captures(self.language.functions, self.root)
        candidates = set(captured.get("function", ())) - set(captured.get("callback", ()))
        return sorted(filter(is_function, candidates), key=lambda node: (node.start_byte, -node.end_byte))

    @cached_property
    def comments(self) -> dict[int, Node]:
        """Every comment, by the byte after its last one that is not white space."""
        captured = self.grammar.captures(self.grammar.comment_query, self.root).get("comment", [])
        captured.sort(key=lambda node: -node.start_byte)  # so that a Rust comment takes the place of its last part
        return {node.start_byte + len((node.text or b"").rstrip()): node for node in captured}

    @cached_property
    def container(self) -> Node:
        """The node whose children are the source's outermost constructs."""
        if not self.content[self.end :].strip():
            return self.root
        return self.root.descendant_for_byte_range(self.start - 1, self.end + 2) or self.root

    @cached_property
    def constructs(self) -> list[Node]:
        skipped = {"php_tag", "empty_statement", *ANNOTATIONS}
        children = self.container.named_children
        return [node for node in children if node.type not in skipped and not is_comment(node) and node.text != b"?>"]

    @cached_property
    def only_function(self) -> Node | None:
        """The function, if the source is one function and nothing else."""
        if len(self.constructs) == 1:
            for function in self.functions[:1]:
                if whole_definition(function) == self.constructs[0]:
                    return function
        return None

    @property
    def is_sound(self) -> bool:
        """Whether the tree has no error, and is no known misreading either."""
        if self.root.has_error or _is_page(self):
            return False
        if self.language.preprocessor == "c" and is_misread(self.grammar, self.root, self.text):
            return False
        # `f(a)` and then a block is a JavaScript method.
        return not (len(self.constructs) == 2 and self.constructs[1].type.endswith("block"))

    def start_of(self, node: Node) -> int:
        """The first byte of a definition or declaration, with the annotations and macros that stand before it."""
        while (before := node.prev_named_sibling) and before.type in ANNOTATIONS:
            node = before
        return self.start_with_macros(node)

    def start_with_macros(self, node: Node) -> int:
        in_source = max(node.start_byte - self.start, 0)
        return self.start + self.starts.get(in_source, in_source)

    def errors(self) -> Iterator[Node]:
        return errors_under(self.root)


def encode_source(source: str) -> tuple[bytes, int]:
    """The bytes to parse, and where they start in the UTF-8 form of `source`."""
    encoded = _LONE_CARRIAGE_RETURN.sub(b"\n", source.encode(errors="replace"))
    content = encoded.removeprefix(_BYTE_ORDER_MARK)
    return content, len(encoded) - len(content)


def parse(source: bytes, language: Language, offset: int = 0) -> Parse:
    """Parse with the first grammar and wrapper that fit, or else with those that fit best."""
    attempts = []
    for attempt in _attempts(source, language, offset):
        if attempt.is_sound:
            return attempt
        attempts.append(attempt)
    mended = [attempt for attempt in attempts if attempt.text != attempt.content]
    return min(mended if language.preprocessor == "c" and mended else attempts, key=_damage)


def parse_file(source: bytes, language: Language, offset: int = 0) -> Parse:
    """A parse in which to find functions. Unlike `parse`'s, it may lack what stands between them."""
    if language.preprocessor == "c":
        return _parse_c_file(source, language, offset)
    parsed = parse(source, language, offset)
    if language.preprocessor == "conditionals" and _ELSE.search(source):
        return _with_every_branch(parsed, source, offset)
    if language.preprocessor == "rust":
        view = View(source)
        for _ in range(_MAX_MACRO_NESTING):
            if not rust_macros.open_macros(parsed.grammar, parsed.root, view):
                break
            parsed = Parse.of(view, language, parsed.grammar, BARE, offset)
    return parsed


def _with_every_branch(parsed: Parse, source: bytes, offset: int) -> Parse:
    """C#'s grammar passes over what follows `#else`. Inside a function that it could read, that stays so."""
    view = without_conditionals(source)
    for function in parsed.functions:
        start = function.start_byte - parsed.start
        if not function.has_error:
            view.text[start : function.end_byte - parsed.start] = function.text or b""
    wrappers = parsed.language.wrappers
    attempts = (Parse.of(view, parsed.language, parsed.grammar, wrapper, offset) for wrapper in wrappers)
    return min([*attempts, parsed], key=_skipped_bytes)


def _parse_c_file(source: bytes, language: Language, offset: int) -> Parse:
    parsed = Parse.of(View(source), language, grammar_named(language.grammars[0]), BARE, offset)
    if parsed.is_sound:
        return parsed
    grammar, view = without_macros([grammar_named(name) for name in language.grammars], source)
    for part in view.unreadable:
        view.blank(part.start, part.end)
    parsed = Parse.of(view, language, grammar, BARE, offset)
    parsed.functions = [node for node in parsed.functions if not node.has_error]
    ends = {node.end_byte for node in parsed.functions}
    parsed.left_out = [function for function in view.functions if function.end not in ends]
    return parsed


def _attempts(source: bytes, language: Language, offset: int) -> Iterator[Parse]:
    for grammar, view in _views(source, language):
        for wrapper in language.wrappers:
            if not (wrapper[0].startswith("<?php") and source.lstrip().startswith((b"<", b"#!"))):
                yield Parse.of(view, language, grammar, wrapper, offset)


def _views(source: bytes, language: Language) -> Iterator[tuple[Grammar, View]]:
    """The source as it is for each grammar, and only then mended."""
    grammars = [grammar_named(name) for name in language.grammars]
    yield from ((grammar, View(source)) for grammar in grammars)
    if language.preprocessor == "c":
        yield without_macros(grammars, source)
    elif language.preprocessor == "conditionals" and b"#" in source:
        yield grammars[0], without_conditionals(source)


def _is_page(attempt: Parse) -> bool:
    """PHP without its tag is "valid" as a page of text, which is right only where nothing else was tried."""
    return bool(attempt.constructs) and all(node.type == "text" for node in attempt.constructs)


def _damage(attempt: Parse) -> tuple[bool, bool, bool, int]:
    return _is_page(attempt), attempt.root.has_error, attempt.only_function is None, _skipped_bytes(attempt)


def _skipped_bytes(attempt: Parse) -> int:
    return sum(max(1, node.end_byte - node.start_byte) for node in attempt.errors())

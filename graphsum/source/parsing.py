"""Parsing source code, whether it is a whole file or a method cut out of its class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module

import tree_sitter
from tree_sitter import Node

from graphsum.source.definitions import ANNOTATIONS, is_callable, is_comment, whole_definition
from graphsum.source.languages import Language

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"
_LONE_CARRIAGE_RETURN = re.compile(rb"\r(?!\n)")


@dataclass
class Parse:
    """A syntax tree of some source, which may stand inside a wrapper.

    Attributes:
        content: What was parsed: the source and its wrapper.
        start: Where the source starts in `content`.
        end: Where it ends.
        offset: What to add to a node's bytes to get those in the caller's text.
    """

    root: Node
    query: tree_sitter.Query
    comment_query: tree_sitter.Query
    content: bytes
    start: int
    end: int
    offset: int

    @cached_property
    def functions(self) -> list[Node]:
        """Every function, in the order of the text."""
        captured = tree_sitter.QueryCursor(self.query).captures(self.root).get("function", [])
        return sorted(set(filter(is_callable, captured)), key=lambda node: (node.start_byte, -node.end_byte))

    @cached_property
    def comments(self) -> dict[int, Node]:
        """Every comment, by the byte after its last one that is not white space."""
        captured = tree_sitter.QueryCursor(self.comment_query).captures(self.root).get("comment", [])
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

    def start_of(self, node: Node) -> int:
        """The first byte of a definition or declaration, with the annotations that stand before it."""
        while (before := node.prev_named_sibling) and before.type in ANNOTATIONS:
            node = before
        return max(node.start_byte, self.start)

    def errors(self) -> Iterator[Node]:
        """The outermost nodes that the parser skipped or had to invent, in the order of the text."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            broken = [] if node.is_error else [child for child in node.children if child.has_error]
            if broken:
                pending.extend(reversed(broken))
            elif node.has_error:
                yield node


def encode_source(source: str) -> tuple[bytes, int]:
    """The bytes to parse, and where they start in the UTF-8 form of `source`."""
    encoded = _LONE_CARRIAGE_RETURN.sub(b"\n", source.encode(errors="replace"))
    content = encoded.removeprefix(_BYTE_ORDER_MARK)
    return content, len(encoded) - len(content)


def parse(source: bytes, language: Language, offset: int = 0) -> Parse:
    """Parse with the first grammar and wrapper that fit, or else with those that fit best."""
    attempts = []
    for attempt in _attempts(source, language, offset):
        # Two constructs may be a misreading: `f(a)` and then a block is a JavaScript method.
        misread = len(attempt.constructs) == 2 and attempt.constructs[1].type.endswith("block")
        if not attempt.root.has_error and not misread and not _is_page(attempt):
            return attempt
        attempts.append(attempt)
    return min(attempts, key=_damage)


def _is_page(attempt: Parse) -> bool:
    """PHP without its tag is "valid" as a page of text, which is right only where nothing else was tried."""
    return bool(attempt.constructs) and all(node.type == "text" for node in attempt.constructs)


def _damage(attempt: Parse) -> tuple[bool, bool, bool, int]:
    skipped_bytes = sum(max(1, node.end_byte - node.start_byte) for node in attempt.errors())
    return _is_page(attempt), attempt.root.has_error, attempt.only_function is None, skipped_bytes


def _attempts(source: bytes, language: Language, offset: int) -> Iterator[Parse]:
    for grammar_name in language.grammars:
        grammar, query, comments = _grammar(grammar_name, language.functions)
        for before, after in language.wrappers:
            if before.startswith("<?php") and source.lstrip().startswith((b"<", b"#!")):
                continue
            content = before.encode() + source + after.encode() + b"\n"
            root = tree_sitter.Parser(grammar).parse(content).root_node  # a parser is not thread-safe
            yield Parse(root, query, comments, content, len(before), len(before) + len(source), offset - len(before))


@cache
def _grammar(name: str, functions: str) -> tuple[tree_sitter.Language, tree_sitter.Query, tree_sitter.Query]:
    module, _, function = name.partition(":")
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    kinds = {grammar.node_kind_for_id(id_) for id_ in range(grammar.node_kind_count) if grammar.node_kind_is_named(id_)}
    comments = " ".join(f"({kind}) @comment" for kind in kinds if kind and kind.endswith("comment"))
    return grammar, tree_sitter.Query(grammar, functions), tree_sitter.Query(grammar, comments)

"""tree-sitter's grammars, with their queries."""

import threading
from collections.abc import Iterator
from functools import cache, cached_property
from importlib import import_module

import tree_sitter
from tree_sitter import Node


class Grammar:
    def __init__(self, name: str) -> None:
        module, _, function = name.partition(":")
        self.name = name
        self.language = tree_sitter.Language(getattr(import_module(module), function)())
        self._queries: dict[str, tree_sitter.Query] = {}
        self._per_thread = threading.local()  # a parser is not thread-safe

    def parse(self, text: bytes) -> Node:
        if not hasattr(self._per_thread, "parser"):
            self._per_thread.parser = tree_sitter.Parser(self.language)
        return self._per_thread.parser.parse(text).root_node

    def captures(self, query: str, root: Node) -> dict[str, list[Node]]:
        if query not in self._queries:
            self._queries[query] = tree_sitter.Query(self.language, query)
        return tree_sitter.QueryCursor(self._queries[query]).captures(root)

    @cached_property
    def named_types(self) -> frozenset[str]:
        """The types of node that are not keywords, operators or punctuation."""
        named = filter(self.language.node_kind_is_named, range(self.language.node_kind_count))
        return frozenset(filter(None, map(self.language.node_kind_for_id, named)))

    @cached_property
    def comment_query(self) -> str:
        return " ".join(f"({kind}) @comment" for kind in self.named_types if kind.endswith("comment"))


@cache
def grammar_named(name: str) -> Grammar:
    """The grammar that `module:function` gives."""
    return Grammar(name)


def errors_under(root: Node) -> Iterator[Node]:
    """The outermost nodes that the parser skipped or had to invent, in the order of the text."""
    pending = [root]
    while pending:
        node = pending.pop()
        broken = [] if node.is_error else [child for child in node.children if child.has_error]
        if broken:
            pending.extend(reversed(broken))
        elif node.has_error:
            yield node

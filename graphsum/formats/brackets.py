"""Constituency trees in the Penn Treebank's brackets."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from graphsum.errors import InputError
from graphsum.graph.graph import TEXT, Graph
from graphsum.graph.tree_builder import TreeBuilder

_ATOM = r"(?:\\[()]|[^\s()])+"
# A no-break space can be part of a word, as in the Stanford Sentiment Treebank's fractions.
_TOKEN = re.compile(rf"(?P<open>\()\s*(?P<label>{_ATOM})?|(?P<close>\))|{_ATOM}(?:\xa0{_ATOM})*")
_ESCAPE = re.compile(r"\\(?=[()])")
_REMARKS = ("#", "%", ";", "*x*", "<")  # between trees: comments, the treebank's banner, and SGML tags
_ADVICE = "a bracket that is a word must be written -LRB- or -RRB-"


class _Item(NamedTuple):
    """A constituent or a word."""

    text: str
    parent: int
    line: int
    is_word: bool = False


def bracket_graphs(lines: Iterable[str], path: Path | None) -> Iterator[Graph]:
    """Each tree, however the trees are spread over the lines."""
    items: list[_Item] = []
    unclosed: list[int] = []
    for number, line in enumerate(lines, start=1):
        if not unclosed and line.lstrip().startswith(_REMARKS):
            continue
        for token in _TOKEN.finditer(line):
            if token["open"]:
                items.append(_Item(token["label"] or "", unclosed[-1] if unclosed else -1, number))
                unclosed.append(len(items) - 1)
            elif not unclosed:
                found = f"a ) closes nothing: {_ADVICE}" if token["close"] else f"{token[0][:40]!r} is outside any tree"
                raise InputError(found, path, number)
            elif token["close"]:
                unclosed.pop()
                if not unclosed:
                    yield _tree(items, path)
                    items = []
            elif not items[-1].text:  # a label on the line after its bracket
                items[-1] = items[-1]._replace(text=token[0])
            else:
                items.append(_Item(token[0], unclosed[-1], number, is_word=True))
    if unclosed:
        raise InputError(f"the tree that starts here lacks {len(unclosed)} closing ): {_ADVICE}", path, items[0].line)


def _tree(items: list[_Item], path: Path | None) -> Graph:
    """The treebank wraps each tree in a bracket with no label. That is a node only if it holds several."""
    for item in items[1:] or items:
        if not item.text:
            raise InputError(f"a bracket has no label: {_ADVICE}", path, item.line)
    skipped = int(not items[0].text and sum(item.parent == 0 for item in items) == 1)
    tree = TreeBuilder()
    for item in items[skipped:]:
        text = _ESCAPE.sub("", item.text) or "ROOT"
        if item.is_word:
            tree.add(item.parent - skipped, text, "word", kind=TEXT)
        else:
            tree.add(item.parent - skipped, text, text)
    return tree.graph()

"""A syntax tree's code as it is written, which pretrained models read."""

import re
from collections.abc import Iterable

from graphsum.graph.graph import Graph

SOURCE_CODE = "source_code"  # the field that holds the root's text, so a node's bytes in it follow from `node_span`
LEFT_OUT = b"\f"  # stands for each byte that is not to be read, so that the spans still hold

_LEFT_OUT = re.compile(rb"(?m)^[ \t\f]*\f[ \t]*\r?\n|\f+|\r(?=\n)")


def written_code(code: bytes, documentation: Iterable[tuple[int, int]], indentation: int = 0) -> str:
    """The value of `SOURCE_CODE`.

    Args:
        documentation: The spans that a model must not read, since they hold the text that it is to write.
        indentation: What the first line has lost, and so the others lose too.
    """
    for start, end in documentation:
        code = code[:start] + LEFT_OUT * (end - start) + code[end:]
    for space in (b" ", b"\t") if indentation else ():
        code = code.replace(b"\n" + space * indentation, b"\n" + LEFT_OUT * indentation)
    return code.decode(errors="replace")


def without_source_code(graph: Graph) -> Graph:
    """A syntax tree without its text, which would give away whatever is hidden or changed in the tree."""
    if not graph.is_code or SOURCE_CODE not in graph.fields:
        return graph
    result = graph.copy()
    del result.fields[SOURCE_CODE]
    return result


def unread_spans(code: bytes) -> list[tuple[int, int]]:
    """What was left out of the code, with the lines that held nothing else, and carriage returns."""
    return [match.span() for match in _LEFT_OUT.finditer(code)]

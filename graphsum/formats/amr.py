"""Abstract Meaning Representation in PENMAN notation."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import networkx as nx
import penman
from penman.models.amr import model as amr_model

from graphsum.errors import InputError
from graphsum.files.limits import MAX_NESTING
from graphsum.formats.records import Record, as_references, labelled_graph

_TOKEN = re.compile(r'#.*|"(?:[^"\\]|\\.)*"|[()"]|[^\s"()]+')
_ALIGNMENT = re.compile(r"~(?:[a-z]\.?)?\d+(?:,\d+)*$")
# A sentence that starts its comment runs to the end of the line, whatever it holds.
_SENTENCE = re.compile(r"^#\s*::snt(?:\s(.*)|$)|\s::snt\s(.*?)(?=\s::\w|$)")
_ID = re.compile(r"[#\s]::id\s+(\S+)")

logging.getLogger("penman").addHandler(logging.NullHandler())  # what it warns of is an error here


def amr_records(lines: Iterable[str], path: Path | None) -> Iterator[Record]:
    for line, comments, text in _graph_texts(lines, path):
        try:
            tokens, edges = _nodes_and_edges(penman.parse(text).node)
        except penman.DecodeError as error:
            raise InputError(f"not valid PENMAN: {error.message}", path, line + (error.lineno or 1) - 1) from error
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        depth = nx.single_source_shortest_path_length(nx.Graph([(0, 0), *(edge[:2] for edge in edges)]), 0)
        sentences = (match[1] or match[2] or "" for match in map(_SENTENCE.search, comments) if match)
        name = next((match[1] for match in map(_ID.search, comments) if match), "")
        positions = [depth[node] for node in range(len(tokens))]
        yield Record(labelled_graph(tokens, edges, positions, name), as_references(sentences), f":{line}")


def _graph_texts(lines: Iterable[str], path: Path | None) -> Iterator[tuple[int, list[str], str]]:
    """Each graph's first line, the comments before it, and its text. penman stops silently at stray text."""
    comments: list[str] = []
    rows: list[list[str]] = []
    depth = first = 0
    for number, line in enumerate(lines, start=1):
        rows.append([])
        for token in _TOKEN.findall(line):
            if token.startswith("#"):
                if _SENTENCE.search(token) and (depth or any(map(_SENTENCE.search, comments))):
                    cause = "graph before this line is not closed" if depth else "sentence before this one has no graph"
                    raise InputError(f"the {cause}", path, number)
                comments += [] if depth else [token]
                continue
            if token == '"':
                raise InputError("a string is not closed", path, number)
            if not depth and token != "(":
                raise InputError(f"{token[:40]!r} stands outside any graph", path, number)
            if not depth:
                first = number
                rows = [[]]
            rows[-1].append(token)
            depth += (token == "(") - (token == ")")
            if depth > MAX_NESTING:
                raise InputError(f"the graph is nested too deeply: the limit is {MAX_NESTING} levels", path, number)
            if not depth:
                yield first, comments, "\n".join(" ".join(row) for row in rows)
                comments = []
    if depth:
        raise InputError("this graph's bracket is never closed", path, first)
    if any(map(_SENTENCE.search, comments)):
        raise InputError("the last sentence has no graph", path, number)


def _nodes_and_edges(top: Any) -> tuple[list[str], list[tuple[int, int, str]]]:
    tokens: list[str] = []
    number: dict[str, int] = {}
    links: list[tuple[int, str, int | str]] = []  # the target is a node, or an atom that may name a later one

    def visit(variable: str, branches: list[tuple[str, Any]]) -> int:
        if not branches or branches[0][0] != "/":
            raise InputError(f"the variable {variable!r} has no concept" if variable else "a node is empty")
        if bare := next((role for role, target in branches if target is None), None):
            raise InputError(f"nothing follows {bare!r}")
        if variable in number:
            raise InputError(f"the variable {variable!r} is declared twice")
        node = number[variable] = len(tokens)
        tokens.append(_value(branches[0][1]))
        for role, target in branches[1:]:
            links.append((node, _ALIGNMENT.sub("", role), target if isinstance(target, str) else visit(*target)))
        return node

    visit(*top)
    edges = []
    for source, role, end in links:
        target = end if isinstance(end, int) else number.get(_ALIGNMENT.sub("", end), len(tokens))
        if target == len(tokens):
            tokens.append(_value(str(end)))
        is_inverse = amr_model.is_role_inverted(role)
        edges.append((target, source, role.removesuffix("-of")) if is_inverse else (source, target, role))
    return tokens, list(dict.fromkeys(edges))


def _value(atom: str) -> str:
    atom = _ALIGNMENT.sub("", atom)
    return re.sub(r'\\(["\\])', r"\1", atom[1:-1]) if atom.startswith('"') else atom

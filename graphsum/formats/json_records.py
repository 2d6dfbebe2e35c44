"""Records with named fields, in JSON or in a table: functions, triples, or anyone's own graphs."""

import dataclasses
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from graphsum.errors import InputError, errors_at
from graphsum.formats.record_fields import CODE_FIELDS, TEXT_FIELDS, with_usual_names
from graphsum.formats.records import Code, Edge, Record, as_references, labelled_graph
from graphsum.formats.triple_fields import (
    REFERENCE_FIELDS,
    TRIPLE_FIELDS,
    Rows,
    annotated_texts,
    triple_graph,
    with_references_joined,
)
from graphsum.graph.graph import GRAMMAR_FIELDS, Graph
from graphsum.source.languages import language_named

# Any other key is the graph's own field. `original_string` is CodeSearchNet's second copy of the code.
_LAYOUT_FIELDS = frozenset({
    *TEXT_FIELDS, *CODE_FIELDS, "edges", "id", "is_sentence", "language", "nodes", "num_nodes", "original_string",
    "positions", *(field.name for field in dataclasses.fields(Graph) if field.name not in ("kind", "fields")),
}).difference(GRAMMAR_FIELDS)  # fmt: skip
_TRIPLE_LAYOUT_FIELDS = _LAYOUT_FIELDS.union(TRIPLE_FIELDS, REFERENCE_FIELDS, ["target_sources"])
_STRING_OR_COMMENT = re.compile(r"""[\w@$]*["'`#/]""")
_LINE_COMMENT = re.compile(r"#|//.")  # `//` alone is Python's operator


def records_in(rows: Rows, path: Path, language: str | None) -> Iterator[Record]:
    """The records in a file's JSON values, or in a table's rows."""
    for place, fields in with_references_joined(rows):
        with errors_at(f"{path}{place}"):
            yield json_record(fields, language, place)


def json_record(value: Any, language: str | None, place: str = "") -> Record:
    # A table that was exported as JSON has null wherever a row lacks a field.
    fields = {name: item for name, item in value.items() if item is not None} if isinstance(value, dict) else {}
    fields = with_usual_names(fields)
    content: Graph | Code
    text_fields: tuple[str, ...] = TEXT_FIELDS
    layout_fields = _LAYOUT_FIELDS
    if "nodes" in fields:
        content = _graph(fields)
    elif fields.keys() & CODE_FIELDS:
        content = _code(fields, language)
    elif fields.keys() & TRIPLE_FIELDS:
        content = triple_graph(fields)
        text_fields = (*REFERENCE_FIELDS, *TEXT_FIELDS)
        layout_fields = _TRIPLE_LAYOUT_FIELDS
    else:
        others = "with `nodes` and `edges`, or in another layout that docs/data.md lists"
        raise InputError(f"a record must be an object with a string in `code`, {others}")
    return Record(
        content=content,
        references=_references(fields, text_fields, is_code=isinstance(content, Code)),
        place=place,
        file=str(fields.get("path") or ""),
        project=str(fields.get("project") or fields.get("repo") or ""),
        values={name: _own_value(name, item) for name, item in fields.items() if name not in layout_fields},
    )


def _own_value(name: str, value: Any) -> Any:
    """A list of numbers, or of equally long lists of them, is an array. Anything else stays as it is."""
    try:
        array = np.array(value) if isinstance(value, list) else None
    except ValueError:
        return value
    if array is None or array.dtype.kind not in "bif":
        return value
    return array.astype(np.float32) if array.dtype.kind == "f" else array


def _is_strings(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _references(fields: dict[str, Any], names: tuple[str, ...], is_code: bool) -> tuple[str, ...]:
    for name in names:
        if references := as_references(_texts(name, fields.get(name, []), is_code)):
            return references
    return ()


def _texts(name: str, value: Any, is_code: bool) -> list[str]:
    """A list is one text's tokens if its field says so, or if it describes code and no item holds white space."""
    if name == "annotations":
        value = annotated_texts(value)
    if isinstance(value, str):
        return [value]
    if _is_strings(value):
        is_tokens = name == "docstring_tokens" or (is_code and not re.search(r"\s", "".join(value)))
        return [" ".join(value)] if is_tokens else value
    if isinstance(value, list) and all(map(_is_strings, value)):
        return [" ".join(tokens) for tokens in value]
    if name == "annotations":
        raise InputError("`annotations` must be a list of objects, each with a string in `text`")
    raise InputError(f"`{name}` must be a string or a list of strings")


def _code(fields: dict[str, Any], language: str | None) -> Code:
    language = fields.get("language") or language
    if language is None:
        raise InputError("the record has no `language`: add it, or set data.language or --language")
    qualified_name = str(fields.get("qualified_name") or "")
    return Code(_source(fields), language_named(language).name, qualified_name)


def _source(fields: dict[str, Any]) -> str:
    for name in CODE_FIELDS:
        value = fields.get(name, "")
        if not isinstance(value, str) and not _is_strings(value):
            raise InputError(f"`{name}` must be a string or a list of strings")
        if value:
            return value if isinstance(value, str) else _joined_code(value, may_be_lines=name == "code")
    return ""


def _joined_code(items: list[str], may_be_lines: bool) -> str:
    """The code that a list of tokens or of lines spells. Of tokens, only strings and comments hold spaces."""
    if may_be_lines and any(" " in item and not _STRING_OR_COMMENT.match(item) for item in items):
        return "\n".join(line.rstrip("\r\n") for line in items)
    return "".join(token + ("\n" if _LINE_COMMENT.match(token) else " ") for token in items).rstrip()


def _graph(fields: dict[str, Any]) -> Graph:
    nodes = fields["nodes"]
    edges = fields.get("edges")
    if not isinstance(nodes, list) or not nodes or not all(type(node) in (str, int, float) for node in nodes):
        raise InputError("`nodes` must be a list of one or more strings")
    if not isinstance(edges, list):
        raise InputError("`edges` must be a list, which may be empty")
    is_sentence = fields.get("is_sentence", False)
    if not isinstance(is_sentence, bool):
        raise InputError("`is_sentence` must be true or false")
    positions = fields.get("positions", list(range(len(nodes))) if is_sentence else [0] * len(nodes))
    if not isinstance(positions, list) or [type(p) is int and 0 <= p < 2**31 for p in positions] != [True] * len(nodes):
        raise InputError("`positions` must hold one whole number, from 0, for each node")
    if is_sentence and positions != list(range(positions[0], positions[0] + len(nodes))):
        raise InputError("with `is_sentence`, the nodes are the words in order, so `positions` must count up by 1")
    return labelled_graph(
        tokens=[str(node) for node in nodes],
        edges=[_edge(edge, len(nodes)) for edge in edges],
        positions=positions,
        name=str(fields.get("id", "")),
        kind="sentence" if is_sentence else "other",
    )


def _edge(edge: Any, nodes: int) -> Edge:
    """The label is the part that is a string, so it may stand in the middle or at the end."""
    if isinstance(edge, dict) and "label" not in edge and edge.keys() - {"source", "target"}:
        raise InputError(f"an edge's label must be under the key `label`, unlike in {edge!r:.200}")
    parts = [edge.get("source"), edge.get("target"), edge.get("label", "")] if isinstance(edge, dict) else edge
    parts = parts if isinstance(parts, list) else []
    ends = [part for part in parts if type(part) is int]
    labels = [part for part in parts if isinstance(part, str)]
    if len(ends) != 2 or len(labels) > 1 or len(parts) != len(ends) + len(labels):
        raise InputError(f"an edge is [source, target, label], with nodes by their number, unlike {edge!r:.200}")
    if not 0 <= min(ends) <= max(ends) < nodes:
        raise InputError(f"the edge {edge!r:.200} is out of range: the nodes are numbered from 0 to {nodes - 1}")
    return ends[0], ends[1], "".join(labels)

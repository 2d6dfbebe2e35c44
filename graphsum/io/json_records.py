"""JSON lines and JSON arrays, of functions or of anyone's own graphs."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from graphsum.errors import InputError
from graphsum.files.reading import read_lines, read_text
from graphsum.io.code_records import CodeRecord
from graphsum.io.graph_record import Edge, GraphRecord, as_references
from graphsum.source.languages import language_named

# The first that a record has is its reference. CodeSearchNet is scored against its tokens.
_TEXT_FIELDS = ("summary", "docstring_tokens", "docstring", "nl", "text", "comment")


def json_records(path: Path, language: str | None) -> Iterator[CodeRecord | GraphRecord]:
    for place, fields in _objects(path):
        try:
            if not isinstance(fields, dict) or not (isinstance(fields.get("code"), str) or "nodes" in fields):
                raise InputError("a record must be an object with a string in `code`, or with `nodes` and `edges`")
            shared: dict[str, Any] = {
                "references": _references(fields),
                "place": place,
                "file": str(fields.get("path") or ""),
                "project": str(fields.get("project") or fields.get("repo") or ""),
            }
            yield _graph(fields, shared) if "nodes" in fields else _code(fields, language, shared)
        except InputError as error:
            raise InputError(error.cause, f"{path}{place}") from error


def _objects(path: Path) -> Iterator[tuple[str, Any]]:
    if next(filter(None, map(str.lstrip, read_lines(path))), "").startswith("["):
        for number, fields in enumerate(_load(read_text(path), path, 1), start=1):
            yield f" (record {number})", fields
    else:
        for number, line in enumerate(read_lines(path), start=1):
            if line.strip():
                yield f":{number}", _load(line, path, number)


def _load(text: str, path: Path, first_line: int) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error.msg}", path, first_line + error.lineno - 1) from error
    except RecursionError:
        raise InputError("the JSON is nested too deeply", path, first_line) from None


def _references(fields: dict[str, Any]) -> tuple[str, ...]:
    field = next((name for name in _TEXT_FIELDS if fields.get(name) is not None), None)
    value = fields[field] if field else []
    texts = value if isinstance(value, list) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f"`{field}` must be a string or a list of strings")
    return as_references([" ".join(texts)] if field == "docstring_tokens" else texts)


def _code(fields: dict[str, Any], language: str | None, shared: dict[str, Any]) -> CodeRecord:
    language = fields.get("language") or language
    if language is None:
        raise InputError("the record has no `language`: add it, or set data.language or --language")
    qualified_name = str(fields.get("qualified_name") or "")
    return CodeRecord(fields["code"], language_named(language).name, qualified_name=qualified_name, **shared)


def _graph(fields: dict[str, Any], shared: dict[str, Any]) -> GraphRecord:
    nodes, edges = fields["nodes"], fields.get("edges")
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
    tokens, name = [str(node) for node in nodes], str(fields.get("id", ""))
    return GraphRecord(
        tokens, [_edge(edge, len(nodes)) for edge in edges], positions, name=name, is_sentence=is_sentence, **shared
    )


def _edge(edge: Any, nodes: int) -> Edge:
    """The label is the part that is a string, so it may stand in the middle or at the end."""
    if isinstance(edge, dict) and "label" not in edge and edge.keys() - {"source", "target"}:
        raise InputError(f"an edge's label must be under the key `label`, unlike in {edge!r:.200}")
    parts = [edge.get("source"), edge.get("target"), edge.get("label", "")] if isinstance(edge, dict) else edge
    parts = parts if isinstance(parts, list) else []
    ends, labels = [part for part in parts if type(part) is int], [part for part in parts if isinstance(part, str)]
    if len(ends) != 2 or len(labels) > 1 or len(parts) != len(ends) + len(labels):
        raise InputError(f"an edge is [source, target, label], with nodes by their number, unlike {edge!r:.200}")
    if not 0 <= min(ends) <= max(ends) < nodes:
        raise InputError(f"the edge {edge!r:.200} is out of range: the nodes are numbered from 0 to {nodes - 1}")
    return ends[0], ends[1], "".join(labels)

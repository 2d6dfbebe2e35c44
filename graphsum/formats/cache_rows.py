"""What the cache keeps of a record. Parsing workers make these rows."""

import hashlib
import json
from dataclasses import replace

import numpy as np

from graphsum.formats.records import Code, Record
from graphsum.graph.encoding import to_bytes
from graphsum.graph.fields import layout_of
from graphsum.graph.fingerprint import code_fingerprint, remembering
from graphsum.graph.graph import Graph
from graphsum.source.preprocessing import Preprocessing

# All but the graph are one number for each example. From `language` to `field_layouts` they are hashes, or else 0.
COLUMNS = {
    "graph": "u1",
    "file_number": "<i4",
    "num_nodes": "<i4",
    "fingerprint": "<i8",
    "code_fingerprint": "<i8",
    "language": "<i8",
    "file": "<i8",
    "project": "<i8",
    "references": "<i8",
    "field_layouts": "<i8",
    "num_references": "<i4",
    "syntax_error": "?",
    "truncated": "?",
}


def cache_row(
    preprocessing: Preprocessing, file_number: int, record: Record, whole: Graph, key: int
) -> dict[str, np.ndarray]:
    """The row of a graph that was made from a record, whose input has the fingerprint `key`."""
    graph = replace(remembering(key, preprocessing.apply(whole)), origin=record.place)  # a file may move
    code = record.content if isinstance(record.content, Code) else None
    numbers = {
        "file_number": file_number,
        "num_nodes": graph.num_nodes,
        "fingerprint": key,
        "code_fingerprint": code_fingerprint(code.text, code.language) if code else 0,
        "language": name_hash(code.language if code else "code" if graph.is_code else ""),
        "references": name_hash("\n".join(whole.references)),
        "file": name_hash(record.file and f"{record.project}\n{record.file}"),
        "project": name_hash(record.project),
        "field_layouts": name_hash(str({name: layout_of(name, value) for name, (value, _) in graph.fields.items()})),
        "num_references": len(whole.references),
        "syntax_error": graph.syntax_error,
        "truncated": graph.truncated,
    }
    row = {name: np.array(number) for name, number in numbers.items()}
    return row | {"graph": np.frombuffer(to_bytes(graph), np.uint8)}


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]


def name_hash(name: str) -> int:
    return int(digest(name)[:15], 16) if name else 0

"""The fields in which DART, GEM and E2E keep a record's graph and texts."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from graphsum.errors import InputError
from graphsum.formats.records import labelled_graph
from graphsum.formats.triples import split_triple, triples_graph
from graphsum.graph.graph import Graph

MEANING_FIELDS = ("mr", "meaning_representation")
TRIPLE_FIELDS = ("tripleset", *MEANING_FIELDS, "input")
# The first that holds a text gives the references. GEM has all of them in `references`, but none there for training.
REFERENCE_FIELDS = ("references", "annotations", "target", "ref", "human_reference")

_PAIR = re.compile(r"\s*([^\[\](),]+)\[([^\[\]]*)\]\s*(?:,|$)")
_UNNAMED = "it"  # some of the cleaned E2E set's texts name no restaurant

Rows = Iterable[tuple[str, Any]]  # each after its place


def triple_graph(fields: dict[str, Any]) -> Graph:
    field = next(field for field in TRIPLE_FIELDS if field in fields)
    value = fields[field]
    name = str(fields.get("gem_id", fields.get("id", "")))
    if field in MEANING_FIELDS:
        return _meaning_graph(field, value, name)
    if not isinstance(value, list):
        raise InputError(f'`{field}` must be a list of triples, each as three strings or as "a | b | c"')
    return triples_graph([split_triple(triple) if isinstance(triple, str) else triple for triple in value], name)


def annotated_texts(annotations: Any) -> Any:
    """The texts in DART's `annotations`: a list of objects, which Hugging Face turns into an object of lists."""
    if isinstance(annotations, dict):
        return annotations.get("text")
    if isinstance(annotations, list) and all(isinstance(each, dict) for each in annotations):
        return [each.get("text") for each in annotations if each.get("text", "") is not None]
    return annotations


def with_references_joined(rows: Rows) -> Iterator[tuple[str, Any]]:
    """E2E has a row for each text, and is scored against all texts of one meaning. Its rows come last, joined."""
    groups: dict[object, list[tuple[str, Any]]] = {}
    for place, row in rows:
        if meaning := _meaning_to_join(row):
            groups.setdefault(meaning, []).append((place, row))
        elif groups:  # it keeps its place among them
            groups[len(groups)] = [(place, row)]
        else:
            yield place, row
    for (place, first), *others in groups.values():
        yield place, _joined([first, *(row for _, row in others)]) if others else first


def _meaning_to_join(row: Any) -> str | None:
    """GEM's rows are scored one by one under their ids, and rows without a text may be aligned with a file's lines."""
    if not isinstance(row, dict) or row.keys() & {"gem_id", "references", "nodes", "code"} or not _one_text(row):
        return None
    meaning = row.get("mr") or row.get("meaning_representation")
    return meaning.strip() if isinstance(meaning, str) else None


def _one_text(row: dict[str, Any]) -> str | None:
    text = row.get("ref") or row.get("human_reference")
    return text if isinstance(text, str) else None


def _joined(rows: list[dict[str, Any]]) -> dict[str, Any]:
    """The fields in which all rows agree, with all their texts."""
    shared = {
        name: value
        for name, value in rows[0].items()
        if name in MEANING_FIELDS or all(row.get(name) == value for row in rows)
    }
    return shared | {"references": list(map(_one_text, rows))}


def _meaning_graph(field: str, meaning: Any, name: str) -> Graph:
    """As in DART, the `name` is the subject of every other attribute."""
    pairs = []
    position = 0
    while isinstance(meaning, str) and (pair := _PAIR.match(meaning, position)):
        pairs.append((pair[1].strip(), pair[2].strip()))
        position = pair.end()
    if not pairs or meaning[position:].strip() or not all(map(all, pairs)):
        raise InputError(f"`{field}` must be like 'name[Aromi], food[Thai]', unlike {meaning!r:.200}")
    subject = next((value for attribute, value in pairs if attribute == "name"), _UNNAMED)
    triples = [(subject, *pair) for pair in pairs if pair != ("name", subject)]
    return triples_graph(triples, name) if triples else labelled_graph([subject], [], [0], name)

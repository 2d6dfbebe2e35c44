"""Knowledge graphs: plain triples, and WebNLG's XML."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from xml.etree import ElementTree

from graphsum.errors import InputError, errors_at
from graphsum.files.reading import read_bytes
from graphsum.formats.records import Record, as_references, labelled_graph
from graphsum.graph.graph import Graph

_BAR = re.compile(r"\s\|\s")  # without spaces around it, a bar is part of a name
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_ANNOTATIONS = frozenset({"lexicalization", "references", "sortedtripleset", "template", "tree"})


def webnlg_labels(path: Path) -> set[str]:
    """The language labels of a file's texts, with `""` for those that have none."""
    return {label for entry in _entries(path) for label, _ in _labelled_texts(entry)}


def webnlg_records(path: Path, labels: Collection[str]) -> Iterator[Record]:
    """A record for each entry, whose references are the texts with one of some language labels."""
    for number, entry in enumerate(_entries(path), start=1):
        triples = [split_triple(_whole_text(triple)) for triple in entry.iter("mtriple")]
        texts = (text for label, text in _labelled_texts(entry) if label in labels)
        place = f" (entry {number})"
        with errors_at(f"{path}{place}"):
            yield Record(triples_graph(triples, entry.get("eid", "")), as_references(texts), place)


def _entries(path: Path) -> list[ElementTree.Element]:
    content = read_bytes(path).lstrip()
    try:
        entries = list(ElementTree.fromstring(content).iter("entry"))
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error.msg.partition(':')[0]}", path, error.position[0]) from error
    except (ValueError, LookupError) as error:
        raise InputError(f"{error}: save the file as UTF-8", path) from error
    if not entries:
        raise InputError("has no <entry>, so it is not in WebNLG's layout", path)
    return entries


def _labelled_texts(entry: ElementTree.Element) -> Iterator[tuple[str, str]]:
    for lex in entry.findall("lex"):
        text = " ".join(map(_whole_text, lex.findall("text") or [lex]))
        if text.strip():
            yield lex.get("lang") or lex.get(_XML_LANG) or entry.get("lang") or entry.get(_XML_LANG, ""), text


def _whole_text(element: ElementTree.Element) -> str:
    """The text in an element and in the markup inside it, without the enriched release's annotations."""
    parts = []
    pending: list[ElementTree.Element | str] = [element]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            parts.append(item)
        elif item.tag not in _ANNOTATIONS:
            parts.append(" " if item.tag == "br" else item.text or "")
            pending += [part for child in reversed(item) for part in (child.tail or "", child)]
    return "".join(parts)


def split_triple(text: str) -> list[str]:
    """The parts of `subject | predicate | object`."""
    return [part.strip() for part in _BAR.split(text)]


def triples_graph(triples: Iterable[Sequence[object]], name: str = "") -> Graph:
    number: dict[str, int] = {}
    edges = []
    for triple in triples:
        parts = list(triple) if isinstance(triple, Iterable) and not isinstance(triple, str | dict) else []
        if len(parts) != 3 or any(part is None or not str(part).strip() for part in parts):
            raise InputError(f"a triple has a subject, a predicate and an object, unlike {triple!r:.200}")
        subject, predicate, object_ = map(str, parts)
        edges.append((number.setdefault(subject, len(number)), number.setdefault(object_, len(number)), predicate))
    if not edges:
        raise InputError("there are no triples")
    return labelled_graph(list(number), list(dict.fromkeys(edges)), [0] * len(number), name)

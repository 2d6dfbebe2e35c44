"""Knowledge graphs: plain triples, and WebNLG's XML."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

from torch_geometric.data import Data

from graphsum.errors import InputError
from graphsum.files.reading import read_bytes
from graphsum.io.graph_record import GraphRecord, as_references


def from_triples(triples: Iterable[Sequence[object]]) -> Data:
    """The graph of (subject, predicate, object) triples: a node for each entity, and an edge for each triple."""
    return _record(triples).graph()


def read_webnlg(path: str | Path) -> Iterator[Data]:
    """The modified triple sets of a WebNLG file, each with all its lexicalisations in `references`."""
    return (record.graph() for record in webnlg_records(Path(path)))


def webnlg_records(path: Path) -> Iterator[GraphRecord]:
    content = read_bytes(path).lstrip()
    try:
        entries = list(ElementTree.fromstring(content).iter("entry"))
    except ElementTree.ParseError as error:
        raise InputError(f"not valid XML: {error.msg.partition(':')[0]}", path, error.position[0]) from error
    except (ValueError, LookupError) as error:
        raise InputError(f"{error}: save the file as UTF-8", path) from error
    if not entries:
        raise InputError("has no <entry>, so it is not in WebNLG's layout", path)
    for number, entry in enumerate(entries, start=1):
        triples = [[part.strip() for part in (triple.text or "").split(" | ")] for triple in entry.iter("mtriple")]
        texts = (lex.findtext("text") or lex.text or "" for lex in entry.findall("lex"))
        place = f" (entry {number})"
        try:
            yield replace(_record(triples), references=as_references(texts), name=entry.get("eid", ""), place=place)
        except InputError as error:
            raise InputError(error.cause, f"{path}{place}") from None


def _record(triples: Iterable[Sequence[object]]) -> GraphRecord:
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
    return GraphRecord(list(number), list(dict.fromkeys(edges)), [0] * len(number))

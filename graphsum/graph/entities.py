"""The things that a graph names, which its text should name too."""

import re

from graphsum.graph.graph import Graph
from graphsum.graph.levi import labelled_edges

_NAME_PART = re.compile(r":op(\d+)")
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def entities(graph: Graph) -> list[str]:
    """The subjects and objects of triples, or the names in an AMR. Dates are left out, since texts reword them."""
    if graph.kind != "other":
        return []
    edges = labelled_edges(graph)
    tokens = graph.node_token
    if not graph.node_position.any():
        found = [tokens[node] for source, target, label in edges if label for node in (source, target)]
        return [name for name in dict.fromkeys(found) if not _DATE.search(name)]
    names: dict[int, dict[int, str]] = {}
    for source, target, label in edges:
        if tokens[source] == "name" and (part := _NAME_PART.fullmatch(label)):
            names.setdefault(source, {})[int(part[1])] = tokens[target]
    return list(dict.fromkeys(" ".join(parts[place] for place in sorted(parts)) for parts in names.values()))

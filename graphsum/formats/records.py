"""What a reader finds in a file: a graph or a function, with its texts and its place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np

from graphsum.errors import InputError
from graphsum.graph.fields import as_fields
from graphsum.graph.graph import TEXT, Graph, Kind
from graphsum.source.code_graphs import code_graph

Edge = tuple[int, int, str]  # source, target, label
Item = TypeVar("Item")


@dataclass(frozen=True)
class Code:
    """A function or a source file that is not parsed yet, so that a worker can do that."""

    text: str
    language: str
    qualified_name: str = ""
    is_file: bool = False


@dataclass(frozen=True)
class Record:
    """One example of a data set.

    Attributes:
        place: Follows the file's path in messages, as `:12` does.
        file, project: Where the example says that it comes from, by which a corpus is split.
        values: The values that become the graph's own fields.
        unreadable: For a source file in a folder, why it could not be read, if so.
    """

    content: Graph | Code
    references: tuple[str, ...] = ()
    place: str = ""
    file: str = ""
    project: str = ""
    values: Mapping[str, Any] = field(default_factory=dict)
    unreadable: str = ""

    def graph(self, all_tokens: bool = False) -> Graph:
        """The graph with its references. `all_tokens` matters only to code that is not parsed yet."""
        if isinstance(self.content, Graph):
            graph = self.content
        else:
            graph = code_graph(self.content.text, self.content.language, "keep", all_tokens)
            if self.content.qualified_name.endswith(f".{graph.name}"):
                graph.qualified_name = self.content.qualified_name
        values = {name: _unless_misnamed(name, value, graph.num_nodes) for name, value in self.values.items()}
        own = as_fields(values, graph.num_nodes, graph.num_edges)
        return replace(graph, references=list(self.references), fields=own | graph.fields)


def _unless_misnamed(name: str, value: Any, num_nodes: int) -> Any:
    """A `*_index` that does not hold node numbers is a plain list, which nothing renumbers or joins."""
    if not name.endswith("_index") or not isinstance(value, np.ndarray):
        return value
    are_nodes = not value.size or (value.dtype.kind == "i" and 0 <= value.min() <= value.max() < num_nodes)
    return value.astype(np.int64) if are_nodes else value.tolist()


def labelled_graph(
    tokens: Sequence[str], edges: Sequence[Edge], positions: Sequence[int], name: str = "", kind: Kind = "other"
) -> Graph:
    return Graph(
        kind=kind,
        node_token=list(tokens),
        edge_index=np.array([[edge[end] for edge in edges] for end in (0, 1)], np.int64),
        edge_token=[label for _, _, label in edges],
        node_position=np.array(positions, np.int64),
        node_kind=np.full(len(tokens), TEXT),
        name=name,
    )


def as_references(texts: Iterable[str]) -> tuple[str, ...]:
    # JSON can spell half a surrogate pair, which no tokenizer takes.
    return tuple(text.strip().encode(errors="replace").decode() for text in texts if text.strip())


def only(items: Iterable[Item], kind: str) -> Item:
    found = list(items)
    if len(found) != 1:
        raise InputError(f"expected one {kind}, but the text holds {len(found)}")
    return found[0]

"""A graph as one text, in which each character knows its node."""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import regex

from graphsum.errors import InputError
from graphsum.graph.graph import SYNTAX, Graph
from graphsum.graph.levi import is_levi_graph
from graphsum.graph.written import SOURCE_CODE, unread_spans

NO_NODE = -1

_Part = tuple[str, int]  # some text, and its node
_LABEL_WORD_BREAK = regex.compile(r"(?<=\p{Ll})\p{Lu}(?=\p{Ll})|_")


class Linearization(NamedTuple):
    """A graph's text for a sequence model.

    Attributes:
        text: Code as it is written, a sentence's words, an AMR in brackets, or triples.
        char_node: Each character's node, or -1. The label of edge e is the node N + e, as in the Levi graph.
    """

    text: str
    char_node: np.ndarray

    def token_nodes(self, offsets: Sequence[tuple[int, int]]) -> np.ndarray:
        """The node of each token's last character, from a tokenizer's offsets. A token without any has -1."""
        start, end = np.array(offsets, np.int64).reshape(-1, 2).T
        return np.where(end > start, np.append(NO_NODE, self.char_node)[end], NO_NODE)


def linearize(graph: Graph) -> Linearization:
    """A graph's text. Every node and every label is in it, except the labels of a sentence's dependencies."""
    if graph.is_code:
        return _code(graph)
    if is_levi_graph(graph):
        raise InputError("a pretrained model reads a graph before it is made a Levi graph", graph.origin or None)
    if graph.kind == "sentence":
        return _joined([[(word, node)] for node, word in enumerate(graph.node_token)], " ")
    return _joined([_nested(graph)], "") if graph.node_position.any() else _joined(_triples(graph), "; ")


def _joined(groups: Iterable[Iterable[_Part]], separator: str) -> Linearization:
    parts = [part for group in groups for part in ((separator, NO_NODE), *group)][1:]
    texts, nodes = zip(*parts, strict=True)
    return Linearization("".join(texts), np.repeat(nodes, [len(text) for text in texts]))


def _triples(graph: Graph) -> Iterator[list[_Part]]:
    """`Aarhus Airport | city served | Aarhus`, and then the nodes that have no edge."""
    tokens = graph.node_token
    bar = (" | ", NO_NODE)
    for edge, (source, target) in enumerate(graph.edge_index.T.tolist()):
        label = graph.edge_token[edge] if graph.edge_token else ""
        words = _LABEL_WORD_BREAK.sub(lambda match: " " + match[0].strip("_").lower(), label)
        middle = [bar, (words, graph.num_nodes + edge), bar] if words else [bar]
        yield [(tokens[source], source), *middle, (tokens[target], target)]
    for node in np.setdiff1d(np.arange(graph.num_nodes), graph.edge_index).tolist():
        yield [(tokens[node], node)]


def _nested(graph: Graph) -> Iterator[_Part]:
    """`want-01 ARG0 boy ARG1 (go-02 ARG0 boy)`: PENMAN without variables, so a node is named again by its concept."""
    roots, branches = _spanning_forest(graph)
    pending: list[_Part | int] = [item for root in reversed(roots) for item in (root, ("; ", NO_NODE))][:-1]
    while pending:  # a stack, since a chain may be thousands of nodes long
        item = pending.pop()
        if not isinstance(item, int):
            yield item
            continue
        yield graph.node_token[item], item
        for edge, other, suffix, is_new in reversed(branches[item]):
            if is_new and branches[other]:
                pending += [(")", NO_NODE), other, (" (", NO_NODE)]
            else:
                pending.append((f" {graph.node_token[other]}", other))
            if graph.edge_token and (label := graph.edge_token[edge].removeprefix(":")):
                pending.append((f" {label}{suffix}", graph.num_nodes + edge))


class _Branch(NamedTuple):
    edge: int
    node: int
    suffix: str  # of the label, where the edge is written against its direction
    is_new: bool  # whether the node's own branches are written here


def _spanning_forest(graph: Graph) -> tuple[list[int], list[list[_Branch]]]:
    """The roots, and each edge as a branch of one node. An edge is turned round only where nothing else leads on."""
    edges = graph.edge_index.T.tolist()
    outgoing: list[list[int]] = [[] for _ in graph.node_token]
    incoming: list[list[int]] = [[] for _ in graph.node_token]
    for edge, (source, target) in enumerate(edges):
        outgoing[source].append(edge)
        incoming[target].append(edge)
    branches: list[list[_Branch]] = [[] for _ in graph.node_token]
    reached: set[int] = set()
    turned: set[int] = set()
    entering: list[tuple[int, int]] = []  # a heap of the edges into reached nodes, by their source

    def follow_edges(start: int) -> None:
        reached.add(start)
        queue = [start]
        for node in queue:
            for edge in incoming[node]:
                heapq.heappush(entering, (edges[edge][0], edge))
            for edge in itertools.filterfalse(turned.__contains__, outgoing[node]):
                target = edges[edge][1]
                branches[node].append(_Branch(edge, target, "", target not in reached))
                if target not in reached:
                    reached.add(target)
                    queue.append(target)

    roots = []
    for root in np.argsort(graph.node_position, kind="stable").tolist():
        if root not in reached:
            roots.append(root)
            follow_edges(root)
        while entering:
            source, edge = heapq.heappop(entering)
            if source not in reached:
                turned.add(edge)
                branches[edges[edge][1]].append(_Branch(edge, source, "-of", True))
                follow_edges(source)
    return roots, [sorted(own) for own in branches]


def _code(graph: Graph) -> Linearization:
    """Each character belongs to the deepest node whose span holds it."""
    if SOURCE_CODE not in graph.fields or graph.node_span is None:
        cause = (
            "a pretrained model reads code as it is written, and this tree has no source_code: give it as from_code "
            "or read_functions does, or preprocess it with source_code=True and nothing hidden"
        )
        raise InputError(cause, graph.origin or None)
    code = graph.fields[SOURCE_CODE].value.encode(errors="replace")
    spans = (graph.node_span - graph.node_span[0, 0]).clip(0).tolist()
    byte_node = np.zeros(len(code), np.int64)
    for node, (start, end) in enumerate(spans):
        byte_node[start:end] = node

    edits = [(start, end, b"") for start, end in unread_spans(code)]
    last_byte = spans[-1][0]
    for node in np.flatnonzero(graph.node_kind != SYNTAX).tolist():
        start, end = spans[node]
        last_byte = max(last_byte, end)
        written = code[start:end]
        token = graph.node_token[node].encode(errors="replace")
        if token != written and written.decode(errors="replace").replace("_", "a").isalnum():
            edits.append((start, end, token))  # a name that was changed in the tree
    if graph.truncated:
        edits.append((last_byte, len(code), b""))

    texts = []
    nodes = []
    done = 0
    for start, end, new in [*sorted(edits), (len(code), len(code), b"")]:
        texts += [code[done:start], new]
        nodes += [byte_node[done:start], byte_node[start : start + 1].repeat(len(new))]
        done = max(done, end)
    content = b"".join(texts)
    return Linearization(content.decode(errors="ignore"), np.concatenate(nodes)[starts_character(content)])


def starts_character(content: bytes) -> np.ndarray:
    """Which bytes of UTF-8 are a character's first."""
    return np.frombuffer(content, np.uint8) & 0xC0 != 0x80

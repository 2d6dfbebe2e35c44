"""A graph as an outline with one node a row, so that labels never overlap and attention can stand beside them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from graphsum.errors import InputError
from graphsum.graph.graph import Graph
from graphsum.inference.explanation import Explanation
from graphsum.printable import printable
from graphsum.viz.saving import literal, save_picture

MAX_ROWS = 1000
_LONGEST_LABEL = 40  # in characters
_INDENT = 2.5  # in characters
_ROW_HEIGHT = 0.2  # in inches, as are the widths
_CHARACTER_WIDTH = 9 * 0.602 / 72  # of the monospaced font at 9 points
_CELL_WIDTH = 0.24
_COLORS = ("#666666", "black", "#b3261e")  # by node_kind
_ROLE_COLOR = "#1a5fb4"
_LINE_COLOR = "#aaaaaa"


class Row(NamedTuple):
    node: int
    depth: int
    above: int | None  # the row that it hangs from
    role: str
    is_first: bool  # otherwise it points to the node's own row


def outline(graph: Graph) -> list[Row]:
    """Every node once and every edge once, from a forest's roots or else from the first node.

    A node stands under its parent, or in a tangled graph under a neighbour that is nearest to the top.
    """
    edges = nx.empty_graph(graph.num_nodes, nx.MultiDiGraph)
    labels = [{"token": label} for label in graph.edge_token or [""] * graph.num_edges]
    edges.add_edges_from(zip(*graph.edge_index.tolist(), labels, strict=True))
    roots = [node for node in edges if not edges.in_degree(node)] if nx.is_branching(edges) else []
    undirected = edges.to_undirected(as_view=True)
    depth: dict[int, int] = {}
    for start in (*roots, *edges):
        if start not in depth:
            depth |= nx.single_source_shortest_path_length(undirected, start)
    below: dict[int | None, list[tuple[int, str, bool]]] = {
        None: [(node, "", True) for node in depth if not depth[node]]
    }
    placed = set[int]()
    for source, target, role in edges.edges(data="token", default=""):
        is_backwards = depth[source] > depth[target] and source not in placed
        if is_backwards:
            source, target = target, source
            role = f"←{role}"
        is_first = depth[target] > depth[source] and target not in placed
        if is_first:
            placed.add(target)
        below.setdefault(source, []).append((target, role, is_first))

    rows: list[Row] = []
    pending = [Row(node, 0, None, role, True) for node, role, _ in reversed(below[None])]
    while pending:
        row = pending.pop()
        rows.append(row)
        children = sorted(below.get(row.node, []) if row.is_first else [], key=lambda child: -child[0])
        pending += [Row(node, row.depth + 1, len(rows) - 1, role, is_first) for node, role, is_first in children]
    return rows


def draw_graph(subject: Graph | Explanation, path: Path) -> None:
    """Draw a graph as an outline with one node a row, as `graphsum show` does.

    Args:
        subject: A graph, or an explanation, whose attention is drawn beside its graph.
        path: A .png, .svg or .pdf file.
    """
    graph = subject.graph if isinstance(subject, Explanation) else subject
    if max(graph.num_nodes, graph.num_edges) > MAX_ROWS:
        sizes = f"{graph.num_nodes:,} and {graph.num_edges:,}"
        raise InputError(f"a picture holds {MAX_ROWS:,} nodes and edges, and the graph has {sizes}")
    rows = outline(graph)
    labels = [(_short(row.role), ("" if row.is_first else "↪ ") + _short(graph.node_token[row.node])) for row in rows]
    ends = [row.depth * _INDENT + len(" ".join(label).strip()) + 1 for row, label in zip(rows, labels, strict=True)]
    right = max(ends) + (2 if all(row.is_first for row in rows) else 6)  # the arrows need room
    figure = Figure(figsize=(right * _CHARACTER_WIDTH, len(rows) * _ROW_HEIGHT))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, right), ylim=(len(rows) - 0.5, -0.5))
    axes.set_axis_off()
    _draw_outline(axes, rows, labels, ends, graph.node_kind.tolist())
    if isinstance(subject, Explanation) and subject.words:
        axes.hlines(range(len(rows)), ends, right, color="#dddddd", linewidth=0.6, linestyle=":")
        _draw_attention(figure, rows, subject)
    save_picture(figure, path)


def _short(text: str) -> str:
    text = printable(text)
    return text if len(text) <= _LONGEST_LABEL else text[: _LONGEST_LABEL - 1] + "…"


def _draw_outline(
    axes: Axes, rows: list[Row], labels: Sequence[tuple[str, str]], ends: Sequence[float], kinds: Sequence[int]
) -> None:
    own_row = {row.node: number for number, row in enumerate(rows) if row.is_first}
    for number, (row, (role, token)) in enumerate(zip(rows, labels, strict=True)):
        left = row.depth * _INDENT
        for text, x, color in (
            (role, left, _ROLE_COLOR),
            (token, left + len(role) + bool(role), _COLORS[kinds[row.node]]),
        ):
            axes.text(x, number, literal(text), color=color, family="monospace", size=9, va="center")
        if row.above is not None:
            stem = left - _INDENT + 0.5
            axes.plot([stem, stem, left - 0.4], [row.above + 0.45, number, number], color=_LINE_COLOR, linewidth=0.8)
        if not row.is_first and (own := own_row[row.node]) != number:
            bend = f"arc3,rad={min(0.6, 2.5 / abs(own - number)) * (1 if own < number else -1)}"
            arrow = {"arrowstyle": "->", "connectionstyle": bend, "color": _ROLE_COLOR, "alpha": 0.5}
            axes.annotate("", (ends[own], own), (ends[number], number), arrowprops=arrow)


def _draw_attention(figure: Figure, rows: list[Row], explanation: Explanation) -> None:
    nodes = [row.node for row in rows]
    is_first = np.array([[row.is_first] for row in rows])
    attention = explanation.attention.numpy().T[nodes] * is_first
    copied = explanation.copied.numpy().T[nodes] * is_first
    axes = figure.add_axes((1, 0, len(explanation.words) * _CELL_WIDTH / figure.get_figwidth(), 1))
    axes.pcolormesh(attention / attention.max(0), cmap="Blues", vmin=0, vmax=1.3, edgecolors="#eeeeee", linewidth=0.3)
    row, word = np.nonzero(copied > 0.05)
    axes.scatter(word + 0.5, row + 0.5, 70 * copied[row, word], color="#e66100", edgecolors="white", linewidths=0.5)
    words = [literal(_short(word)) for word in explanation.words]
    axes.set_xticks(np.arange(len(words)) + 0.5, words, rotation=55, ha="left", rotation_mode="anchor", size=10)
    axes.tick_params(top=True, labeltop=True, bottom=False, labelbottom=False, length=2)
    axes.set(yticks=[], ylim=(len(rows), 0))
    keys = [
        Line2D([], [], linestyle="", marker=marker, color=color)
        for marker, color in (("s", "#4a98c9"), ("o", "#e66100"))
    ]
    axes.legend(keys, ["attended to", "copied from"], loc="upper right", bbox_to_anchor=(1, 0), ncols=2, frameon=False)

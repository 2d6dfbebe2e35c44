"""A graph as an outline with one node a row, so that labels never overlap and attention can stand beside them."""

from collections.abc import Sequence
from itertools import cycle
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
from graphsum.source.relations import FIELD_OF, check_relation_name, with_relations
from graphsum.viz.saving import literal, save_picture

MAX_ROWS = 1000
MAX_ARROWS = 3000
_LONGEST_LABEL = 40  # in characters
_INDENT = 2.5  # in characters
_COLUMN_WIDTH = 16  # of a relation, in characters
_ROW_HEIGHT = 0.2  # in inches, as are the widths
_CHARACTER_WIDTH = 9 * 0.602 / 72  # of the monospaced font at 9 points
_CELL_WIDTH = 0.24
_COLORS = ("#666666", "black", "#b3261e")  # by node_kind
_ROLE_COLOR = "#1a5fb4"
_LINE_COLOR = "#aaaaaa"
_RELATION_COLORS = ("#1a5fb4", "#c64600", "#26734d", "#813d9c")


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


def draw_graph(subject: Graph | Explanation, path: Path, relations: Sequence[str] = ()) -> None:
    """Draw a graph as an outline with one node a row, as `graphsum show` does.

    Args:
        subject: A graph, or an explanation, whose attention is drawn beside its graph.
        path: A .png, .svg or .pdf file.
        relations: Names such as `data-flow` or `call_index`. Each gets a column of arrows.
    """
    graph = subject.graph if isinstance(subject, Explanation) else subject
    if max(graph.num_nodes, graph.num_edges) > MAX_ROWS:
        sizes = f"{graph.num_nodes:,} and {graph.num_edges:,}"
        raise InputError(f"a picture holds {MAX_ROWS:,} nodes and edges, and the graph has {sizes}")
    fields = with_relations(graph, map(check_relation_name, relations)).fields
    indices = {name: fields[FIELD_OF.get(name, name)].value for name in relations}
    for name, index in indices.items():
        if index.shape[1] > MAX_ARROWS:
            raise InputError(f"a picture holds {MAX_ARROWS:,} edges of a relation, and {name} has {index.shape[1]:,}")
    rows = outline(graph)
    labels = [(_short(row.role), ("" if row.is_first else "↪ ") + _short(graph.node_token[row.node])) for row in rows]
    ends = [row.depth * _INDENT + len(" ".join(label).strip()) + 1 for row, label in zip(rows, labels, strict=True)]
    outline_end = max(ends) + (2 if all(row.is_first for row in rows) else 6)  # the arrows need room
    right = outline_end + len(indices) * _COLUMN_WIDTH
    figure = Figure(figsize=(right * _CHARACTER_WIDTH, len(rows) * _ROW_HEIGHT))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, right), ylim=(len(rows) - 0.5, -0.5))
    axes.set_axis_off()
    _draw_outline(axes, rows, labels, ends, graph.node_kind.tolist())
    for column, ((name, index), color) in enumerate(zip(indices.items(), cycle(_RELATION_COLORS))):
        _draw_relation(axes, rows, name, index, outline_end + column * _COLUMN_WIDTH, color)
    has_attention = isinstance(subject, Explanation) and subject.words
    if indices or has_attention:
        axes.hlines(range(len(rows)), ends, right, color="#dddddd", linewidth=0.6, linestyle=":", zorder=0)
    if isinstance(subject, Explanation) and has_attention:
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


def _draw_relation(axes: Axes, rows: list[Row], name: str, index: np.ndarray, left: float, color: str) -> None:
    """A column in which arrows that lead down bend to the right, and those that lead up to the left."""
    own_row = {row.node: number for number, row in enumerate(rows) if row.is_first}
    middle = left + _COLUMN_WIDTH / 2
    axes.text(middle, -1, literal(_short(name)), color=color, family="monospace", size=9, ha="center")
    dots = [own_row[node] for node in np.unique(index).tolist()]
    axes.scatter([middle] * len(dots), dots, 9, color=color)
    for source, target in ((own_row[source], own_row[target]) for source, target in index.T.tolist()):
        if source == target:
            axes.scatter(middle, source, 60, facecolors="none", edgecolors=color, linewidths=0.7)
            continue
        length = abs(target - source)
        bulge = _COLUMN_WIDTH / 2 * _CHARACTER_WIDTH * length / (length + 12)  # in inches; longer ones lie outside
        bend = f"arc3,rad={-2 * bulge / (length * _ROW_HEIGHT)}"
        arrow = {"arrowstyle": "-|>", "connectionstyle": bend, "color": color, "alpha": 0.7, "linewidth": 0.8}
        axes.annotate("", (middle, target), (middle, source), arrowprops=arrow, size=8)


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

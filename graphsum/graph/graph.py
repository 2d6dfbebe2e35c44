"""The one type of graph between a reader and a batch."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from graphsum.graph.fields import Field

SYNTAX, TEXT, NAME = 0, 1, 2  # the values of node_kind

Kind = Literal["syntax-tree", "sentence", "other"]


@dataclass
class Graph:
    """A graph as NumPy arrays and lists of strings. Algorithms give a new one, and never edit their input.

    Attributes:
        kind: In a `sentence`, the first nodes are its words in order.
        node_token: A syntax type, a leaf's text, a concept or a word.
        edge_index: Each edge's source and target, [2, E].
        node_position: Depth in a syntax tree, distance from the top of an AMR, a word's place, or else 0.
        node_kind: `SYNTAX`, `TEXT`, or `NAME` for the function's name. Outside syntax trees all are `TEXT`.
        edge_token: Each edge's label. A syntax tree has none.
        node_type: In a syntax tree, the grammar's type of each node, also of a leaf.
        node_field: In a syntax tree, the grammar's field under which each node hangs, or `""`.
        whole_token: In a split syntax tree, each node's token before the split. After a first sub-token it is `""`.
        node_span: In a syntax tree, each node's bytes in the source, [N, 2].
        signature_mask: In a syntax tree, the nodes that a cut always keeps.
        references: The texts to learn or to score against.
        origin: The file and line that it was read from, for messages.
        all_tokens: Whether a syntax tree kept punctuation and every keyword.
        preprocessed: The steps of preprocessing that it has been through.
        input_hash: The bits in which its fingerprint differs from that before those steps, where that is known.
        fields: Any other values, such as a user's own `x` and `y`.
    """

    kind: Kind
    node_token: list[str]
    edge_index: np.ndarray
    node_position: np.ndarray
    node_kind: np.ndarray
    edge_token: list[str] | None = None
    node_type: list[str] | None = None
    node_field: list[str] | None = None
    whole_token: list[str] | None = None
    node_span: np.ndarray | None = None
    signature_mask: np.ndarray | None = None
    references: list[str] = field(default_factory=list)
    name: str = ""
    qualified_name: str = ""
    origin: str = ""
    all_tokens: bool = False
    syntax_error: bool = False
    truncated: bool = False
    preprocessed: tuple[str, ...] = ()
    input_hash: int | None = None
    fields: dict[str, Field] = field(default_factory=dict)

    @property
    def num_nodes(self) -> int:
        return len(self.node_token)

    @property
    def num_edges(self) -> int:
        return self.edge_index.shape[1]

    @property
    def is_code(self) -> bool:
        return self.kind == "syntax-tree"

    @property
    def language(self) -> str:
        """The name of a syntax tree's language, which is one of its `fields`, or `""`."""
        value = self.fields["language"].value if "language" in self.fields else ""
        return value if isinstance(value, str) else ""

    def copy(self) -> "Graph":
        """A graph with the same arrays and lists, and its own dictionary of `fields`."""
        result = object.__new__(Graph)  # several times as fast as `dataclasses.replace`
        result.__dict__ = vars(self) | {"fields": dict(self.fields)}
        return result

    def steps_with(self, step: str) -> tuple[str, ...]:
        """`preprocessed`, once this step is done too."""
        return tuple(dict.fromkeys([*self.preprocessed, step]))


# Other graphs may use these names for their own values, as PyG's heterogeneous ones do with `node_type`.
GRAMMAR_FIELDS = ("node_type", "node_field", "whole_token")
NODE_FIELDS = ("node_token", "node_position", "node_kind", "node_span", "signature_mask", *GRAMMAR_FIELDS)


def edges_between(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """An `edge_index`. On a small graph, `np.stack` takes several times as long."""
    edge_index = np.empty((2, len(source)), np.int64)
    edge_index[0] = source
    edge_index[1] = target
    return edge_index

"""A graph as a text, for a pretrained sequence model."""

from torch_geometric.data import Data

from graphsum.text.linearizing import Linearization, linearize
from graphsum.transforms.conversion import to_graphs


def to_text(graph: Data) -> Linearization:
    """The text that a pretrained backbone reads of a graph, with the node of each character.

    Code stays as it is written, without its docstring. The label of edge e is the node N + e, as in `LeviGraph`.

    Returns:
        Its `text`, and `token_nodes(offsets)`, which turns a tokenizer's offsets into `GraphAdapter`'s `token_node`.

    Examples:
        >>> from graphsum.io import from_amr, from_triples
        >>> to_text(from_amr("(w / want-01 :ARG0 (b / boy) :ARG1 (g / go-02 :ARG0 b))")).text
        'want-01 ARG0 boy ARG1 (go-02 ARG0 boy)'
        >>> written = to_text(from_triples([("Łódź", "isPartOf", "Poland")]))
        >>> written.text, written.token_nodes([(0, 4), (5, 6), (7, 9), (20, 26)]).tolist()
        ('Łódź | is part of | Poland', [0, -1, 2, 1])
    """
    (converted,) = to_graphs([graph])
    return linearize(converted)

"""Two systems that need no training. A model that does not beat them has learned little."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import torch

from graphsum.graph.graph import Graph
from graphsum.graph.subtokens import split_subtokens

_ROWS_AT_ONCE = 128


def name_template(name: str) -> str:
    """The name's first word, `the`, its other words, and a full stop."""
    first, *others = (word.lower() for word in split_subtokens(name or "run"))
    return " ".join([first, "the", *others, "."])


def nearest_texts(training: Iterable[Graph], test: Iterable[Graph]) -> Iterator[str]:
    """The text of the nearest training graph, by the cosine of TF-IDF vectors over the tokens of nodes and edges."""
    known = [(_bag(graph), graph.references[0]) for graph in training if graph.references]
    frequency = Counter(token for bag, _ in known for token in bag)
    rarity = {token: (column, math.log(len(known) / count)) for column, (token, count) in enumerate(frequency.items())}
    matrix, bags = _vectors([bag for bag, _ in known], rarity), [_bag(graph) for graph in test]
    for start in range(0, len(bags), _ROWS_AT_ONCE):
        queries = _vectors(bags[start : start + _ROWS_AT_ONCE], rarity).to_dense()
        yield from (known[row][1] for row in (matrix @ queries.T.contiguous()).argmax(0).tolist())


def _bag(graph: Graph) -> Counter[str]:
    return Counter(token.lower() for token in (*graph.node_token, *(graph.edge_token or ())))


def _vectors(bags: list[Counter[str]], rarity: dict[str, tuple[int, float]]) -> torch.Tensor:
    """A sparse row of length 1 for each bag."""
    places, values = [], []
    for row, bag in enumerate(bags):
        weights = {rarity[token][0]: (1 + math.log(bag[token])) * rarity[token][1] for token in bag if token in rarity}
        length = math.hypot(*weights.values()) or 1.0
        places += [(row, column) for column in weights]
        values += [weight / length for weight in weights.values()]
    index = torch.tensor(places, dtype=torch.long).view(-1, 2).T
    return torch.sparse_coo_tensor(index, values, (len(bags), len(rarity)), check_invariants=False).coalesce()


def trivial_texts(training: Iterable[Graph], test: Sequence[Graph]) -> dict[str, list[str]]:
    """The outputs of each baseline that applies."""
    template = {"name template": [name_template(graph.name) for graph in test]} if test[0].is_code else {}
    return template | {"nearest training example": list(nearest_texts(training, test))}

"""Systems that need no training. A model that does not beat them has learned little."""

import math
import random
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch

from graphsum.examples.labels import NUM_GIVEN, ClassificationConfig, NodeClassificationConfig
from graphsum.examples.misuse import NAMES, USE_IS_READ, USE_NAME, USE_PLACE
from graphsum.graph.graph import Graph
from graphsum.graph.subtokens import split_subtokens

_ROWS_AT_ONCE = 128


def name_template(name: str) -> str:
    """The name's first word, `the`, its other words, and a full stop."""
    first, *others = (word.lower() for word in split_subtokens(name or "run"))
    return " ".join([first, "the", *others, "."])


def nearest_texts(training: Iterable[Graph], test: Iterable[Graph]) -> Iterator[str]:
    """The first text of the nearest training graph."""
    return _nearest(((graph, graph.references[0]) for graph in training if graph.references), test)


def _nearest(training: Iterable[tuple[Graph, Any]], test: Iterable[Graph]) -> Iterator[Any]:
    """The answer of the nearest training graph, by the cosine of TF-IDF vectors over the tokens of nodes and edges."""
    bags = []
    answers = []
    for graph, answer in training:
        bags.append(_bag(graph))
        answers.append(answer)
    frequency = Counter(token for bag in bags for token in bag)
    idf = {token: math.log(len(bags) / count) for token, count in frequency.items()}
    matrix = _vectors(bags, idf)
    queries = _vectors([_bag(graph) for graph in test], idf)
    for rows in torch.arange(len(queries)).split(_ROWS_AT_ONCE):
        cosines = matrix @ queries.index_select(0, rows).to_dense().T.contiguous()
        yield from (answers[row] for row in cosines.argmax(0).tolist())


def _bag(graph: Graph) -> Counter[str]:
    return Counter(token.lower() for token in (*graph.node_token, *(graph.edge_token or ())))


def _vectors(bags: list[Counter[str]], idf: dict[str, float]) -> torch.Tensor:
    """A sparse TF-IDF row of length 1 for each bag, with a column for each token of `idf`."""
    column = {token: number for number, token in enumerate(idf)}
    places = []
    values = []
    for row, bag in enumerate(bags):
        weights = {column[token]: (1 + math.log(count)) * idf[token] for token, count in bag.items() if token in idf}
        length = math.hypot(*weights.values()) or 1.0
        places += [(row, number) for number in weights]
        values += [weight / length for weight in weights.values()]
    index = torch.tensor(places, dtype=torch.long).view(-1, 2).T
    return torch.sparse_coo_tensor(index, values, (len(bags), len(idf)), check_invariants=False).coalesce()


def trivial_texts(training: Iterable[Graph], test: Sequence[Graph]) -> dict[str, list[str]]:
    """The outputs of each baseline that applies."""
    template = {"name template": [name_template(graph.name) for graph in test]} if test[0].is_code else {}
    return template | {"nearest training example": list(nearest_texts(training, test))}


def _trivial_labels(training: Iterable[Graph], test: Sequence[Graph]) -> dict[str, list[Any]]:
    label_of = ClassificationConfig().target
    counts: Counter[Any] = Counter()

    def labelled() -> Iterator[tuple[Graph, Any]]:
        for graph in training:
            if (label := label_of(graph)) is not None:
                counts[label] += 1
                yield graph, label

    nearest = list(_nearest(labelled(), test))
    outputs = {"most frequent label": [counts.most_common(1)[0][0]] * len(test)}
    return outputs | ({"nearest training example": nearest} if any(test[0].node_token) else {})


def _trivial_node_labels(training: Iterable[Graph], test: Sequence[Graph]) -> dict[str, list[Any]]:
    labels_of = NodeClassificationConfig().target
    counts = Counter(label for graph in training for label in labels_of(graph) or () if label is not None)
    ((label, _),) = counts.most_common(1)
    return {
        "most frequent label": [[label] * graph.fields[NUM_GIVEN].value if labels_of(graph) else [] for graph in test]
    }


def _random_misuses(training: Iterable[Graph], test: Sequence[Graph]) -> dict[str, list[Any]]:
    draw = random.Random(0)

    def guess(graph: Graph) -> dict[str, Any] | None:
        names, name, place = (graph.fields[key].value for key in (NAMES, USE_NAME, USE_PLACE))
        reads = graph.fields[USE_IS_READ].value.nonzero()[0].tolist()
        if len(names) < 2 or not reads:
            return None
        use = draw.choice(reads)
        others = [each for each in names if each != names[name[use]]]
        return {"span": place[use, 1:3].tolist(), "repair": draw.choice(others)}

    return {"a random read": list(map(guess, test))}


# By task: from the training and test examples to each baseline's outputs.
BASELINES: dict[str, Callable[[Iterable[Graph], Sequence[Graph]], dict[str, list[Any]]]] = {
    "text": trivial_texts,
    "classification": _trivial_labels,
    "node-classification": _trivial_node_labels,
    "name-prediction": lambda training, test: {"nearest training example": list(nearest_texts(training, test))},
    "variable-misuse": _random_misuses,
}

"""The shipped systems, made tiny, with examples that only a model that reads its input can tell apart."""

from pathlib import Path

import torch

from graphsum.datasets import Preprocessing, collate
from graphsum.formats.records import Code, Record, labelled_graph
from graphsum.inference.search import search
from graphsum.inference.search_options import SearchOptions
from graphsum.models import GraphToSequence, ModelConfig
from graphsum.text.pieces import END
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.training import load_config

CONFIGS = Path(__file__).parents[1] / "configs"
SYSTEMS = [
    f"{kind}/{path.stem}" for kind in ("code", "ablations", "graph") for path in sorted(CONFIGS.glob(f"{kind}/*"))
]


def graph_record(tokens, edges, positions, references, kind="other"):
    return Record(labelled_graph(tokens, edges, positions, kind=kind), references)


CODE = [
    Record(Code(code, "python"), (text,))
    for code, text in {
        "def f(a, b):\n    return max(a, b)": "Pick the greater.",
        "def f(a):\n    for b in a:\n        log.write(b)": "Record each item.",
        "def f():\n    raise Stop": "Give up now.",
        "x": "Name one thing.",
    }.items()
]
GRAPHS = [
    graph_record(["want", "boy", "go"], [(0, 1, "A"), (0, 2, "B"), (2, 1, "A")], [0, 1, 1], ("He wants to leave.",)),
    graph_record(
        ["dogs", "bark", "loudly"], [(1, 0, "A"), (1, 2, "C")], [0, 1, 2], ("Hounds make noise.",), kind="sentence"
    ),
    graph_record(["sun", "moon", "star"], [(0, 1, "B")], [0, 1, 0], ("Look at the sky.",)),
    graph_record(["yes"], [], [0], ("Of course.",)),
]


def tiny(system):
    config = load_config(CONFIGS / f"{system}.yaml")

    def shrunk(values):
        if isinstance(values, dict):
            return {key: 32 if key in ("width", "hidden", "feed_forward") else shrunk(v) for key, v in values.items()}
        return [shrunk(value) for value in values] if isinstance(values, tuple) else values

    return config.model_copy(update={"model": ModelConfig(**shrunk(config.model.model_dump()) | {"dropout": 0.0})})


class Subject:
    """A network with its examples."""

    def __init__(self, model, preprocessing, records):
        self.graphs = [preprocessing.apply(record.graph(preprocessing.all_tokens)) for record in records]
        self.vocabulary = Vocabulary.fit(self.graphs * 2, VocabularyConfig(size=400), preprocessing)
        torch.manual_seed(0)
        self.network = GraphToSequence(model, self.vocabulary.sizes).eval()

    @classmethod
    def of(cls, system):
        config = tiny(system)
        return cls(config.model, config.preprocessing, GRAPHS if system.startswith("graph") else CODE)

    @classmethod
    def encoding(cls, record, encoder, **preprocessing):
        return cls(ModelConfig(width=32, encoder=encoder), Preprocessing(**preprocessing), [record])

    def batch(self, rows=slice(None)):
        targets = [[*self.vocabulary.encode(graph.references[0]), END] for graph in self.graphs[rows]]
        return self.network.encoder.transform(collate(self.graphs[rows], self.vocabulary, targets))

    def search(self, **options):
        return search([self.network], [self.batch()], self.vocabulary, SearchOptions(**options))

    def receptive_field(self, state):
        """The nodes whose features reach one of the encoder's states."""
        batch = self.batch()
        x = torch.randn(batch.num_nodes, 32, requires_grad=True)
        (self.network.encoder(x, batch).states[state] @ torch.randn(32)).backward()
        return x.grad.any(1).nonzero().flatten().tolist()

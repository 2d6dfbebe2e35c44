"""What reaches a model's network from raw graphs, data sets and a user's own fields."""

import json

import pytest
import torch

import graphsum
from graphsum.datasets import GraphDataset, Preprocessing
from graphsum.inference.model import Model
from graphsum.io import from_code, from_record
from graphsum.models import DecodingConfig, Encoded, Encoder
from tests.systems import Subject

pytestmark = pytest.mark.filterwarnings("ignore::graphsum.GraphsumWarning")

TRIPLES = [{"nodes": ["Alan_Bean", '"New York"'], "edges": [[0, 1, "birthPlace"]], "text": "He is from there."}]
CODE = [
    {"code": "def add_up(a):" + "\n    a += max_step(a)" * lines, "language": "python", "qualified_name": "Sum.add_up"}
    for lines in (1, 60)
]


def written(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


@pytest.mark.parametrize("is_default", [False, True])
@pytest.mark.parametrize("records", [TRIPLES, CODE], ids=["levi", "bundled"])
def test_a_dataset_gives_the_texts_of_its_raw_graphs(records, is_default, tmp_path):
    if records is CODE:
        model = graphsum.load()
    else:
        subject = Subject.of("graph/graph-transformer")
        preprocessing = Preprocessing(levi_graph=True, plain_entities=True)
        model = Model(subject.network, subject.vocabulary, preprocessing, DecodingConfig(max_length=5))
    preprocessing = Preprocessing() if is_default else model.preprocessing
    dataset = GraphDataset(written(tmp_path / "a.jsonl", records), preprocessing=preprocessing, workers=1)
    assert model.generate(dataset, n_best=2) == model.generate(map(from_record, records), n_best=2)


@pytest.mark.parametrize("settings", [{"split_subtokens": False}, {"max_nodes": 201}])
def test_a_dataset_that_has_lost_what_the_model_reads_is_read_again(settings, toy_run, tmp_path):
    model = graphsum.load(toy_run)
    model.preprocessing = Preprocessing(**settings)
    file = written(tmp_path / "a.jsonl", CODE)
    dataset = GraphDataset(file, preprocessing=Preprocessing(max_nodes=10), workers=1)[1:]
    raw = [from_record(record) for record in CODE[1:]]
    assert model.generate(dataset, n_best=2) == model.generate(raw, n_best=2)
    assert model.embed(dataset, pool="mean").equal(model.embed(raw, pool="mean"))


def test_preprocess_keeps_an_origin_and_makes_none_up(toy_run):
    model = graphsum.load(toy_run)
    graph = from_code("def f(): pass", "python")
    assert "origin" not in model.preprocess(graph)
    graph.origin = "a.py:3"
    assert model.preprocess(graph).origin == "a.py:3"


def test_own_fields_reach_a_custom_encoder_in_training_validation_and_generation(tmp_path):
    seen = []

    class Watching(Encoder):
        def __init__(self, width, dropout, sizes):
            super().__init__()

        def forward(self, x, batch):
            stage = "training" if self.training else "validation" if "target_id" in batch else "generation"
            seen.append((stage, batch.x.tolist(), batch.y.tolist(), batch.call_index.tolist()))
            return Encoded(x)

    graph = from_record(TRIPLES[0])
    graph.x = torch.tensor([[0.5], [1.5]])
    graph.y = torch.tensor([7])
    graph.call_index = torch.tensor([[1], [0]])
    graphs = [graph, graph]
    config = {"model": {"width": 16}, "training": {"max_steps": 1, "metric": "loss"}, "decoding": {"max_length": 2}}
    run = graphsum.train(config, train=graphs, valid=graphs, output=tmp_path, encoder=Watching)
    graphsum.load(run, encoder=Watching).generate(graphs)
    fields = [[0.5], [1.5], [0.5], [1.5]], [7, 7], [[1, 3], [0, 2]]
    assert seen == [(stage, *fields) for stage in ("training", "validation", "generation")]

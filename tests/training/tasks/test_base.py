"""A task that has no text, with a network that has no decoder, goes through the loop."""

import json

import numpy as np
import torch
import torch.nn.functional as F
from safetensors.torch import load_file
from torch_geometric.utils import scatter

from graphsum.models import Loss, Network, ParameterGroups
from graphsum.training import train
from graphsum.training.tasks import TASKS
from graphsum.training.tasks.base import Task


class BagOfPieces(Network):
    def __init__(self, config, vocabulary):
        super().__init__()
        self.config = config
        self.votes = torch.nn.Parameter(torch.randn(vocabulary.sizes.source, 3) / 100)

    def forward(self, batch):
        return scatter(self.votes[batch.piece_id], batch.batch[batch.piece_node])

    def parameter_groups(self):
        return ParameterGroups(linear=[], recurrent=[], embeddings=[self.votes], others=[])


class Classification(Task):
    def __init__(self, config, vocabulary):
        super().__init__(config, vocabulary)
        self.network = BagOfPieces(config.model, vocabulary)

    @staticmethod
    def check_metric(metric):
        pass

    @staticmethod
    def check_data(dataset):
        pass

    def count_targets(self, dataset):
        return np.ones(len(dataset))

    def collate(self, examples, is_training):
        return self.network.collate([example.graph for example in examples], self.vocabulary)

    def loss(self, network, batch, epoch=None):
        nll = F.cross_entropy(network(batch), batch.y, reduction="none")
        return Loss(nll.sum(), nll)

    def predict(self, model, graphs):
        batch = model.network.collate(list(graphs), self.vocabulary)
        return list(zip(model.network(batch).argmax(1).tolist(), batch.y.tolist(), strict=True))

    def score(self, predictions, metric):
        return float(np.mean([predicted == label for predicted, label in predictions]))


def test_it_learns_resumes_and_is_saved(toy_config, tmp_path, monkeypatch):
    # Stands in for a second task, whose metric would have a name of its own.
    monkeypatch.setitem(TASKS, "text", Classification)
    codes = ["x = 1", "print(x)", "while x: pass"] * 4
    records = [{"code": code, "language": "python", "y": row % 3} for row, code in enumerate(codes)]
    file = tmp_path / "labelled.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records))

    def run(name, epochs):
        settings = f"data.train={file}", f"data.valid={file}", f"training.max_epochs={epochs}", "training.device=cpu"
        return train(toy_config(tmp_path / name, *settings))

    assert run("whole", 12).best["valid"]["bleu-ncs"] == 1.0
    run("broken", 6)
    run("broken", 12)
    whole, broken = (load_file(tmp_path / name / "last.safetensors") for name in ("whole", "broken"))
    torch.testing.assert_close(whole, broken, rtol=0, atol=0)
    assert list(load_file(tmp_path / "whole/best/weights.safetensors")) == ["votes"]
    assert (tmp_path / "whole/data-problems.jsonl").read_text() == ""

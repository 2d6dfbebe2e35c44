import pytest

import graphsum
from graphsum import InputError
from graphsum.training import evaluate, load_config, train

ENCODER = """
from pathlib import Path
from torch_geometric.nn import BatchNorm, MessagePassing, SAGEConv
from graphsum.models import Encoded, Encoder

Path(__file__).with_name("imported").touch()

class Own(MessagePassing):
    def forward(self, x, edge_index):
        return self.propagate(edge_index, x=x)

class Sage(Encoder):
    def __init__(self, width, dropout, sizes, aggr, lazy=False):
        super().__init__()
        self.conv, self.own, self.norm = SAGEConv(-1 if lazy else width, width, aggr), Own(), BatchNorm(width)

    def forward(self, x, batch):
        return Encoded(self.norm(x + self.conv(self.own(x, batch.edge_index), batch.edge_index)))
"""


@pytest.fixture
def configure(toy_config, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").write_text(ENCODER)
    return lambda encoder: toy_config(
        tmp_path / "run", f"model.encoder={{name: custom, {encoder}}}", "training.max_steps=2"
    )


def test_it_trains_and_is_imported_later_only_when_trusted(configure, tmp_path):
    train(configure("source: 'mine.py:Sage', options: {aggr: max}"))
    (tmp_path / "imported").unlink()
    (tmp_path / "tune.yaml").write_text("start_from: run\ndata: {train: a, valid: b}")
    for attempt in (graphsum.load, evaluate):
        with pytest.raises(InputError, match=r"would run the encoder .*mine\.py:Sage"):
            attempt("run")
    with pytest.raises(InputError, match=r"model\.encoder\.source"):
        load_config("tune.yaml")
    assert not (tmp_path / "imported").exists()
    encoder = graphsum.load("run", trust_code=True).network.encoder
    assert (encoder.conv.aggr, encoder.norm.module.num_batches_tracked) == ("max", 2)
    with pytest.raises(InputError, match=r"options\.aggr was max and is now None"):
        train(configure("source: 'mine.py:Sage'"))


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        ("source: Sage", "file.py:Class"),
        ("source: 'absent.py:Sage'", "cannot import"),
        ("source: 'mine.py:Sage', options: {aggr: max, lazy: true}", "lazy layer"),
        ("source: 'torch.nn:Linear'", "not a subclass"),
        ("source: 'mine.py:Sage'", "missing a required argument: 'aggr'"),
    ],
)
def test_a_mistake_gets_a_message(configure, encoder, message):
    with pytest.raises(InputError, match=message):
        train(configure(encoder))

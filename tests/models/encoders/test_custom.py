import json
import shutil
from pathlib import Path

import pytest

import graphsum
from graphsum import InputError
from graphsum.experiments import evaluate
from graphsum.inference.model import Model
from graphsum.io import from_code
from graphsum.models import GraphToSequence, ModelConfig
from graphsum.training import load_config, train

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

class Tied(Sage):
    def __init__(self, width, dropout, sizes):
        super().__init__(width, dropout, sizes, "mean")
        self.conv.lin_r.weight = self.conv.lin_l.weight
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


@pytest.fixture
def tied_model(configure):
    base = graphsum.load(Path(__file__).parents[2] / "format_1")
    config = ModelConfig(width=16, encoder={"name": "custom", "source": "mine.py:Tied"})
    return Model(GraphToSequence(config, base.vocabulary.sizes), base.vocabulary, base.preprocessing, base.decoding)


def test_a_folder_holds_the_file_and_the_tied_weights(tied_model, tmp_path):
    (tmp_path / "mine.py").unlink()
    tied_model.save("saved")
    assert str(tmp_path) not in (tmp_path / "saved" / "config.json").read_text()
    shutil.move("saved", "moved")
    with pytest.raises(InputError, match="would run the encoder"):
        graphsum.load("moved")
    assert not (tmp_path / "moved" / "imported").exists()
    loaded = graphsum.load("moved", trust_code=True)
    assert loaded.network.encoder.conv.lin_r.weight is loaded.network.encoder.conv.lin_l.weight
    graph = from_code("x + 1", "python")
    assert loaded.embed(graph)[0].equal(tied_model.embed(graph)[0])


def test_a_folder_of_format_1_names_the_original_and_can_be_saved_whole(tied_model, tmp_path):
    tied_model.save("old")
    (tmp_path / "old" / "mine.py").unlink()
    fields = json.loads((tmp_path / "old" / "config.json").read_text()) | {"format_version": 1}
    del fields["sha256"]
    fields["model"]["encoder"]["source"] = f"{tmp_path / 'mine.py'}:Tied"
    (tmp_path / "old" / "config.json").write_text(json.dumps(fields))
    graphsum.load("old", trust_code=True).save("new")
    assert (tmp_path / "new" / "mine.py").read_text() == ENCODER
    shutil.move("mine.py", "old")
    assert type(graphsum.load("old", trust_code=True).network.encoder).__name__ == "Tied"


def test_a_resumed_run_names_no_absolute_path(configure, tmp_path):
    for _ in range(2):
        train(configure("source: 'mine.py:Sage', options: {aggr: max}"))
    fields = json.loads((tmp_path / "run" / "best" / "config.json").read_text())
    assert fields["model"]["encoder"]["source"] == "mine.py:Sage"

import json
import logging
import os
import shutil
import signal
import subprocess
import sys

import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

import graphsum
from graphsum import InputError
from graphsum.datasets import GraphDataset, Preprocessing
from graphsum.experiments.progress import TrainingProgress
from graphsum.io import from_code
from graphsum.models import Encoded, Encoder
from graphsum.models.encoders import given_classes
from graphsum.training import load_config
from graphsum.training.run_folder import stored_graphs_file

TINY = {
    "data": {"workers": 1},
    "vocabulary": {"size": 300},
    "model": {
        "width": 16,
        "encoder": {"name": "gcn", "layers": 1, "feed_forward": 16, "edges": "graph"},
        "decoder": {"layers": 1, "feed_forward": 16, "heads": 2},
    },
    "training": {"batch_size": 4, "max_epochs": 1, "metric": "loss", "precision": "fp32"},
    "decoding": {"max_length": 4, "beam": 1},
}


def chain(number, **values):
    values = {"references": [f"Ada knows {number}."]} | values
    return Data(node_token=["Ada", str(number)], edge_index=torch.tensor([[0], [1]]), num_nodes=2, **values)


GRAPHS = [chain(number) for number in range(12)]


class Scaled(Encoder):
    def __init__(self, width, dropout, sizes, scale=1.0):
        super().__init__()
        self.scale = scale

    def forward(self, x, batch):
        return Encoded(self.scale * x)


def local_encoder():
    class Local(Scaled):
        pass

    return Local


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(TrainingProgress, "validated", lambda *_: None)  # drawing is slow
    defaults = {"train": GRAPHS[:8], "valid": GRAPHS[8:], "output": "run"}
    return lambda config=TINY, **arguments: graphsum.train(config, **defaults | arguments)


def losses(run):
    return [json.loads(line)["valid"]["loss"] for line in (run / "metrics.jsonl").read_text().splitlines()]


def contents(run):
    return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}


def test_graphs_train_as_their_file_does(toy_folder, tmp_path, caplog, capsys):
    file = toy_folder / "test.jsonl"
    records = [json.loads(line) for line in file.read_text().splitlines()]
    graphs = [from_code(record["code"], "python").update({"references": [record["summary"]]}) for record in records]
    caplog.set_level(logging.INFO, "graphsum")
    runs = [
        graphsum.train(TINY, train=data, valid=data, output=tmp_path / name)
        for name, data in (("file", [file]), ("list", graphs), ("dataset", GraphDataset(file)[:10]))
    ]
    assert losses(runs[0]) == losses(runs[1]) == losses(runs[2])
    assert graphsum.evaluate(runs[1], graphs) == graphsum.evaluate(runs[0], file)
    assert (runs[1] / "curves.png").exists()
    assert "epoch 1: validation loss" in caplog.text
    assert capsys.readouterr() == ("", "")


def test_a_moved_run_resumes_and_keeps_its_splits(train, tmp_path):
    whole = train(output="whole", overrides={"training.max_epochs": 2})
    shutil.move(train(test=GRAPHS[6:9]), "moved")
    assert graphsum.evaluate("moved")["repeats"] == 2
    assert load_config("moved/config.yaml").output == tmp_path / "moved"
    assert losses(train(output="moved", overrides=["training.max_epochs=2"])) == losses(whole)
    assert graphsum.evaluate("moved")["examples"] == 3
    with pytest.raises(InputError, match="name a file or graphs"):
        graphsum.evaluate(whole)


@pytest.mark.parametrize("split", ["train", "valid", "test"])
def test_other_graphs_are_refused_and_change_nothing(train, split):
    run = train(test=GRAPHS[:2])
    before = contents(run)
    with pytest.raises(InputError, match=f"other data as {split}"):
        train(**{split: GRAPHS[1:]})
    assert contents(run) == before


def test_a_folder_of_other_files_is_left_alone(train, tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(InputError, match="is not empty"):
        train(output=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["config.yaml"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"valid": None}, "give both train and valid"),
        ({"valid": []}, "valid: holds no graphs"),
        ({"valid": 3}, "valid: must be files or a sequence of Data"),
        ({"train": [chain(0, references=[])]}, r"train: no graph has a text.*references"),
        ({"train": [chain(0), chain(1, references=[1])]}, r"train\[1\]: `references` must be"),
        ({"train": [chain(0), chain(1, edge_type=torch.tensor([1]))]}, r"train\[1\]: .*does not read edge_type"),
        ({"train": [Data(x=torch.ones(2, 1))]}, "train: graph 0 is not a Data with one node_token"),
        ({"train": [chain(0, thing=object())]}, "train: a field holds the type object"),
        ({"valid": [from_code("x", "python").update({"references": ["X."]})]}, r"^valid\[0\]: this is source code"),
        ({"overrides": {"data.test": "a.jsonl"}}, "remove the override data.test"),
        ({"overrides": {"training.max_epoch": 1}}, "did you mean 'max_epochs'"),
        ({"encoder": Scaled(1, 0, None)}, "give the class Scaled itself"),
        ({"encoder": torch.nn.Linear}, "not a subclass"),
        ({"device": "cuda:99"}, "'cuda:99' is not available"),
    ],
)
def test_a_mistake_is_named_in_the_callers_terms(train, arguments, message):
    with pytest.raises(InputError, match=message):
        train(**arguments)


def test_a_graphs_own_tensors_reach_the_encoder_in_training_and_evaluation(train):
    widths = set()

    class Reading(Scaled):
        def forward(self, x, batch):
            widths.add((self.training, batch.x.size(1), len(batch.edge_type) == batch.edge_index.size(1)))
            return Encoded(x + batch.x[:, :1])

    graphs = [chain(number, x=torch.ones(2, 3), edge_type=torch.tensor([1])) for number in range(4)]
    assert graphsum.evaluate(train(train=graphs, valid=graphs, encoder=Reading), graphs)["repeats"] == 4
    assert widths == {(True, 3, True), (False, 3, True)}


def test_a_data_set_is_read_with_the_runs_own_preprocessing(train, tmp_path):
    code = [f"def big_one({name}): return {name} + 1" for name in "abcd"]
    (tmp_path / "a.jsonl").write_text("".join(json.dumps({"code": each, "text": "Adds."}) + "\n" for each in code))
    dataset = GraphDataset(tmp_path / "a.jsonl", "python", Preprocessing(max_nodes=3))
    run = train(train=dataset, valid=dataset, overrides={"preprocessing.split_subtokens": False})
    stored = GraphDataset(run / stored_graphs_file("train"), preprocessing=Preprocessing(split_subtokens=False))
    assert stored[0].node_token == from_code(code[0], "python").node_token


def test_repeats_are_known_after_preprocessing_and_not_after_an_edit(train):
    graphs = [chain(number, edge_token=["knows"]) for number in range(12)]
    run = train(train=graphs, valid=graphs, overrides={"preprocessing.levi_graph": True}, device=torch.device("cpu"))
    preprocessed = graphsum.load(run).preprocess(Batch.from_data_list(graphs))
    assert graphsum.evaluate(run, DataLoader(preprocessed.to_data_list(), 5))["repeats"] == 12
    edited = preprocessed.to_data_list()
    edited[0].node_token = ["Bob", "0", "knows"]
    assert graphsum.evaluate(run, edited)["repeats"] == 11


def test_a_redefined_class_does_not_take_over_a_run_in_silence(train):
    train(encoder=local_encoder())
    with pytest.warns(graphsum.GraphsumWarning, match="earlier definition of Local"):
        train(encoder=local_encoder())


def test_a_failed_call_does_not_block_the_corrected_one(train):
    class Broken(Scaled):
        def forward(self, x, batch):
            raise RuntimeError("a bug")

    with pytest.raises(RuntimeError, match="a bug"):
        train(encoder=Broken)
    assert len(losses(train(encoder=Scaled, train=GRAPHS[:4]))) == 1


def test_ctrl_c_saves_and_then_raises(train, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt, match="saved in run"):
        patch.setattr(TrainingProgress, "stepped", lambda _, __, done: done or signal.raise_signal(signal.SIGINT))
        train()
    assert losses(train()) == losses(train(output="whole"))


def test_runs_that_were_evaluated_on_the_same_graphs_are_compared(train):
    for name, encoder in (("gcn", None), ("scaled", Scaled)):
        graphsum.evaluate(train(output=f"runs/{name}", encoder=encoder), GRAPHS[6:])
    comparison = graphsum.compare("runs")
    assert [system.name for system in comparison.systems] == ["gcn", "scaled", "nearest training example"]
    assert "6 examples, of which 2 repeat" in str(comparison)
    for name in ("gcn", "scaled"):
        graphsum.evaluate(f"runs/{name}", GRAPHS[7:])
    with pytest.raises(InputError, match="share several evaluations"):
        graphsum.compare("runs")


@pytest.mark.parametrize(
    "values",
    [
        {"model.encoder": Scaled, "model.encoder.options.scale": 2},
        {"model.encoder.options": {"scale": 2}, "model.encoder.source": Scaled},
        {"model": {"encoder": {"name": "custom", "source": Scaled, "options": {"scale": 2}}}},
        {"model": {"encoder": {"source": Scaled, "options": {"scale": 2}}}},
    ],
)
def test_a_class_may_stand_in_a_config_or_an_override(values):
    configs = [load_config("webnlg", values)]
    if "model" in values:
        configs.append(load_config({"extends": "webnlg"} | values))
    for config in configs:
        assert (config.model.encoder.source, config.model.encoder.options) == (f"{__name__}:Scaled", {"scale": 2})


def test_each_run_keeps_its_own_class_among_those_of_one_name(train):
    classes = {"first": local_encoder(), "second": local_encoder()}
    for name, encoder in classes.items():
        shutil.move(train(encoder=encoder), name)
    assert {name: type(graphsum.load(name).network.encoder) for name in classes} == classes


def test_a_later_process_is_told_how_to_give_the_class(train):
    local = train(encoder=local_encoder())
    importable = train(encoder=Scaled, output="importable")
    given_classes._classes.clear()
    with pytest.raises(InputError, match="pass encoder=Local"):
        graphsum.load(local, trust_code=True)
    with pytest.raises(InputError, match="is the class Local"):
        graphsum.load(local, encoder=Scaled)
    assert graphsum.evaluate(local, split="valid", encoder=local_encoder())["examples"] == 4
    with pytest.raises(InputError, match="would run the encoder"):
        graphsum.load(importable)
    assert type(graphsum.load(importable, trust_code=True).network.encoder) is Scaled
    given_classes._classes.clear()
    again = local_encoder()
    assert type(graphsum.load(train(encoder=again)).network.encoder) is again


SCRIPT = """
import os
import graphsum
from tests.experiments.test_running import GRAPHS, TINY, Scaled

class Mine(Scaled):
    pass

run = graphsum.train(TINY, train=GRAPHS[:8], valid=GRAPHS[8:], output="script", encoder=Mine)
if os.environ["RANK"] == "0":
    print(graphsum.evaluate(run, GRAPHS)["examples"])
"""


def test_a_script_without_a_main_guard_trains_under_torchrun(train, tmp_path, pytestconfig):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    environment = os.environ | {"PYTHONPATH": str(pytestconfig.rootpath), "CUDA_VISIBLE_DEVICES": ""}
    assert subprocess.check_output([*command, "--nproc-per-node=2", "script.py"], env=environment).split()[-1] == b"12"
    with pytest.raises(InputError, match="pass encoder=Mine"):
        graphsum.load("script", trust_code=True)

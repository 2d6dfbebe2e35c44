import inspect
import json
import textwrap

import pytest
import torch

import graphsum
from graphsum import InputError
from graphsum.datasets import GraphDataset
from graphsum.inference.model_folder import BUNDLED
from graphsum.io import from_code, from_triples
from graphsum.ops.cpu.threads import run_all
from graphsum.training.repeats import seen_by

CLOSING = {
    "python": "def close_socket(self):\n    self.socket.close()",
    "java": "void closeSocket() { socket.close(); }",
    "javascript": "function closeSocket() { this.socket.close(); }",
    "typescript": "function closeSocket(socket: Socket): void { socket.close(); }",
    "go": "func (c *Client) CloseSocket() error { return c.socket.Close() }",
    "ruby": "def close_socket\n  @socket.close\nend",
    "php": "function closeSocket() { $this->socket->close(); }",
    "rust": "fn close_socket(&mut self) { self.socket.close(); }",
    "c": "void close_socket(client *c) { close(c->socket); }",
    "cpp": "void closeSocket() { socket_.close(); }",
    "csharp": "void CloseSocket() { socket.Close(); }",
}


@pytest.fixture(scope="module")
def model():
    return graphsum.load()


def test_it_fits_in_30_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 30e6


@pytest.mark.parametrize("language", CLOSING)
def test_it_writes_a_sentence_on_the_subject(model, language):
    summary = model.summarize(CLOSING[language], language)
    assert summary.startswith("Close")
    assert summary.endswith(".")
    assert "socket" in summary.lower()


def test_it_reads_the_body(model):
    assert "close" in model.summarize(CLOSING["python"].replace("close_socket", "f"), "python").lower()


@pytest.mark.parametrize("max_length", [3, 5, 6, 30])
def test_it_writes_only_whole_characters(model, max_length):
    graphs = [from_code(f"def {name}(): return 1", "python") for name in ("größe", "取得", "размер")]
    texts = [text for beam in model.generate(graphs, n_best=3, max_length=max_length) for text, _ in beam]
    assert len(texts) == 9
    assert "\ufffd" not in "".join(texts)


def test_it_refuses_graphs_that_are_not_code(model):
    with pytest.raises(InputError, match="learned from source code"):
        model.generate([from_triples([("Ada", "born in", "London")])])


def test_it_knows_which_functions_it_learned_from(tmp_path):
    codes = [inspect.getsource(textwrap.wrap), CLOSING["python"]]
    (tmp_path / "a.json").write_text(json.dumps([{"code": code, "language": "python"} for code in codes]))
    assert seen_by(BUNDLED).repeats(GraphDataset(tmp_path / "a.json", workers=1)) == [True, False]


def many_functions():
    return [
        f"def {verb}_{noun}(self, x):\n" + f"    self.{noun}.{verb}(x)\n" * (1 + len(noun) % 3)
        for verb in ("add", "remove", "find", "close", "load", "check", "sort")
        for noun in ("item", "socket", "table", "row", "user", "key", "window", "path", "message", "job")
    ]


def test_batches_side_by_side_give_the_texts_of_each_function_alone(model, monkeypatch):
    tasks = []
    monkeypatch.setattr("graphsum.inference.model.run_all", lambda given: (tasks.extend(given), run_all(given)))
    threads = torch.get_num_threads()
    torch.set_num_threads(2)
    try:
        together = model.summarize(many_functions(), "python")
    finally:
        torch.set_num_threads(threads)
    assert len(tasks) == 2
    assert together[::5] == [model.summarize(source, "python") for source in many_functions()[::5]]


def test_stopping_early_takes_fewer_steps_and_still_gives_n_best(model, monkeypatch):
    graph = from_code(CLOSING["python"], "python")
    steps = []
    step = type(model.network).step
    monkeypatch.setattr(type(model.network), "step", lambda *arguments: steps.append(1) or step(*arguments))
    patient = model.generate(graph, beam=8, stop_early=False)
    patient_steps = len(steps)
    assert model.generate(graph, beam=8, stop_early=True) == patient
    assert len(steps) - patient_steps < patient_steps
    assert len(model.generate(graph, beam=8, n_best=3, stop_early=True)[0]) == 3


def test_8_bits_give_a_function_the_same_score_in_any_batch(model):
    graphs = [from_code(source, "python") for source in many_functions()]
    together = [beam[0].score for beam in model.generate(graphs, n_best=1)]
    alone = [model.generate(graph, n_best=1)[0][0].score for graph in graphs[::3]]
    assert together[::3] == pytest.approx(alone, abs=1e-5)
    in_float32 = [beam[0].score for beam in model.generate(graphs, n_best=1, int8=False)]
    assert 1e-4 < torch.tensor(together).sub(torch.tensor(in_float32)).abs().median() < 0.05


def test_8_bits_follow_a_change_of_the_weights():
    model = graphsum.load()
    weight = model.network.decoder.blocks[0].graph_kv.weight
    graph = from_code(CLOSING["python"], "python")
    before = model.generate(graph, n_best=1)
    kept = weight.data.clone()
    weight.data.zero_()
    assert model.generate(graph, n_best=1) != before
    weight.data.copy_(kept)
    assert model.generate(graph, n_best=1) == before


def test_without_8_bit_products_it_runs_in_float32(model, monkeypatch):
    graph = from_code(CLOSING["python"], "python")
    monkeypatch.setattr("graphsum.models.quantizing.has_int8_products", lambda: False)
    assert model.generate(graph, n_best=1) == model.generate(graph, n_best=1, int8=False)

import inspect
import json
import textwrap

import pytest

import graphsum
from graphsum import InputError
from graphsum.datasets import GraphDataset
from graphsum.inference.model_folder import BUNDLED
from graphsum.io import from_code, from_triples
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


def test_it_fits_in_20_megabytes():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 20e6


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

"""Models on the hub, which here is a server on loopback, and models for transformers in a folder."""

import hashlib
import json
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from huggingface_hub import close_session, constants

import graphsum
from graphsum import InputError
from graphsum.cli import main
from graphsum.io import from_code
from graphsum.training import load_config
from tests.tiny_backbones import save_tiny

pytestmark = pytest.mark.filterwarnings("ignore:.*cut at decoding.max_length")

COMMIT = "a" * 40
CODE = "def count_cats(items):\n    for item in items:\n        count(item)\n"
FORMAT_1 = Path(__file__).parents[1] / "format_1"


@pytest.fixture(scope="module")
def codet5(tmp_path_factory):
    folder = tmp_path_factory.mktemp("codet5")
    save_tiny("codet5", folder)
    return folder


@pytest.fixture
def hub(codet5, tmp_path, monkeypatch):
    state = SimpleNamespace(models={"me/codet5": codet5, "me/own": FORMAT_1}, main=COMMIT, asked=[])

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            name, _, rest = self.path[1:].partition("/resolve/")
            revision, _, file = rest.rpartition("/")
            state.asked.append((revision, file))
            path = state.models.get(name, tmp_path) / file
            content = path.read_bytes() if path.is_file() else b""
            self.send_response(200 if content else 404)
            if not content:
                self.send_header("X-Error-Code", "EntryNotFound" if name in state.models else "RepoNotFound")
            self.send_header("X-Repo-Commit", state.main if revision == "main" else revision)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", address + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        close_session()  # which has read the proxies
        monkeypatch.chdir(tmp_path)
        yield state
        server.shutdown()
        close_session()


@pytest.mark.parametrize("name", ["me/codet5", "me/own"])
def test_a_model_on_the_hub_summarizes_as_its_folder_does(hub, name, monkeypatch, capsys):
    expected = graphsum.load(hub.models[name]).summarize(CODE, "python")
    Path("a.py").write_text(CODE)
    monkeypatch.setattr(sys, "argv", ["graphsum", "summarize", "a.py", "--model", f"hf://{name}", "--json"])
    monkeypatch.setattr(graphsum, "tune_process", lambda: None)
    with pytest.raises(SystemExit, match="0"):
        main()
    assert json.loads(capsys.readouterr().out)["summary"] == expected
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert graphsum.load(f"hf://{name}").summarize(CODE, "python") == expected


def test_a_model_on_the_hub_is_evaluated_and_trained_further(hub):
    graph = from_code(CODE, "python")
    graph.references = ["Count the cats."]
    assert graphsum.evaluate("hf://me/own", [graph])["examples"] == 1
    assert Path("runs/hf--me--own/evaluation").is_dir()
    assert load_config("fine-tune", {"start_from": f"hf://me/own@{COMMIT}"}).base.path.name == COMMIT
    with pytest.raises(InputError, match=r"name this one as model\.backbone"):
        load_config("fine-tune", {"start_from": "hf://me/codet5"})


def test_adapters_keep_the_revision_that_they_were_trained_on(hub):
    graph = from_code(CODE, "python")
    graph.references = ["Count the cats."]
    config = {"model": {"backbone": "me/codet5", "train": "adapters"}, "training": {"max_steps": 1, "metric": "loss"}}
    run = graphsum.train(config, train=[graph], valid=[graph], output="run")
    assert "base_model: me/codet5" in (run / "best/README.md").read_text("utf-8")
    hub.main = "b" * 40
    hub.asked.clear()
    shutil.rmtree("hub")
    assert graphsum.load(run).network.config.revision == COMMIT
    assert set(hub.asked) == {(COMMIT, "config.json"), (COMMIT, "model.safetensors")}


@pytest.mark.parametrize(
    ("address", "message"), [("hf://me/none", "no such folder or model"), ("hf://a/b/c", "owner/name")]
)
def test_a_wrong_name_is_told(hub, address, message):
    with pytest.raises(InputError, match=message):
        graphsum.load(address)


def test_pickles_and_a_models_own_code_are_never_used(hub, codet5):
    folder = hub.models["me/odd"] = Path(shutil.copytree(codet5, "odd")).resolve()
    (folder / "own.py").write_text("open('ran', 'w')")
    for name, entry in {
        "config.json": {"AutoConfig": "own.A"},
        "tokenizer_config.json": {"AutoTokenizer": ["own.A", None]},
    }.items():
        (folder / name).write_text(json.dumps(json.loads((folder / name).read_text()) | {"auto_map": entry}))
    assert graphsum.load(folder).network.width == 32
    assert not Path("ran").exists()
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(InputError, match="reads no pickle"):
        graphsum.load("hf://me/odd")
    assert not {file for _, file in hub.asked} & {"pytorch_model.bin", "own.py"}


def test_other_families_and_damaged_files_are_named(codet5, tmp_path):
    folder = shutil.copytree(codet5, tmp_path / "model")
    (folder / "model.safetensors").write_bytes(b"broken")
    with pytest.raises(InputError, match="cannot be read"):
        graphsum.load(folder)
    (folder / "config.json").write_text('{"model_type": "gpt2"}')
    with pytest.raises(InputError, match="its model_type is 'gpt2', and graphsum reads t5, mt5, bart"):
        graphsum.load(folder)


def test_weights_in_shards_are_read(tmp_path):
    model, _ = save_tiny("bart", tmp_path)
    expected = graphsum.load(tmp_path).network.state_dict()
    (tmp_path / "model.safetensors").unlink()
    model.save_pretrained(tmp_path, max_shard_size="50KB")
    assert all(weight.equal(expected[name]) for name, weight in graphsum.load(tmp_path).network.state_dict().items())

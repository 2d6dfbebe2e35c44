import itertools
import json
import random
import socket
import string
import tarfile
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from hypothesis import settings

from graphsum.datasets import graph_dataset
from graphsum.files.fetching import MIRROR
from graphsum.formats.records import Code, Record
from graphsum.training import load_config, train

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"

TINY_CONFIG = """
data: {train: train.jsonl, valid: valid.jsonl, test: test.jsonl, workers: 1}
vocabulary: {size: 310}
model:
  width: 64
  encoder: {layers: 1, feed_forward: 64, ancestor_heads: 1, sibling_heads: 1, attention_dropout: 0.1}
  decoder: {layers: 1, feed_forward: 64, heads: 2}
optimizer: {learning_rate: 0.01, warmup_steps: 10}
training: {batch_size: 16, max_epochs: 6, validate_every: 3, precision: fp32}
decoding: {max_length: 20}
"""
VERBS = {"count": "Count every", "remove": "Remove one", "print": "Show the"}


def toy_record(verb, noun):
    code = f"def {verb}_{noun}(items):\n    for item in items:\n        {verb}(item)\n"
    return {"code": code, "language": "python", "summary": f"{VERBS[verb]} {noun} here."}


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def no_network():
    """A download goes to a port of this machine that is held closed."""
    with socket.socket() as closed, pytest.MonkeyPatch.context() as patch:
        closed.bind(("127.0.0.1", 0))
        patch.setenv(MIRROR, f"http://127.0.0.1:{closed.getsockname()[1]}")
        patch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """Unpacks one of the public data sets, which are not part of the project."""
    folder = tmp_path_factory.mktemp("shared")

    def unpack(name):
        archive = SHARED_DATA / f"{name}.tar.xz"
        if not archive.exists():
            pytest.skip(f"needs {archive.name}")
        if not (folder / name).exists():
            with tarfile.open(archive) as tar:
                tar.extractall(folder, filter="data")
        return folder / name

    return unpack


@pytest.fixture(scope="session")
def toy_folder(tmp_path_factory):
    """A task that needs copying: each summary holds the made-up noun in its function's name."""
    folder = tmp_path_factory.mktemp("toy")
    letters = random.Random(0)
    nouns = ["".join(letters.sample(string.ascii_lowercase, 5)) for _ in range(1200)]
    records = [toy_record(verb, noun) for verb, noun in zip(itertools.cycle(VERBS), dict.fromkeys(nouns))]
    splits = {"train": records[16:], "valid": records[:8], "test": records[8:18]}  # two test rows repeat training
    for name, rows in splits.items():
        (folder / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    (folder / "tiny.yaml").write_text(TINY_CONFIG)
    return folder


@pytest.fixture(scope="session")
def toy_config(toy_folder):
    def configure(output, *overrides):
        return load_config(toy_folder / "tiny.yaml", [f"data.root={toy_folder}", f"output={output}", *overrides])

    return configure


@pytest.fixture(scope="session")
def toy_run(toy_config, tmp_path_factory):
    config = toy_config(tmp_path_factory.mktemp("run"))
    train(config)
    return config.output


@pytest.fixture
def change_the_parse(monkeypatch):
    """Once called, code gives other trees, as it may after an upgrade."""
    parse = Record.graph

    def parse_differently(record, all_tokens=False):
        return parse(
            replace(record, content=Code(record.content.text.replace("items", "things"), "python")), all_tokens
        )

    def change():
        monkeypatch.setattr(Record, "graph", parse_differently)
        monkeypatch.setattr(graph_dataset, "_parser_key", lambda: "another parser")

    return change


@pytest.fixture
def change_the_references(monkeypatch):
    """Once called with a function, every record's references are read through it."""
    read = graph_dataset.read_records

    def change(function):
        def read_differently(*arguments):
            return ((path, replace(row, references=function(row.references))) for path, row in read(*arguments))

        monkeypatch.setattr(graph_dataset, "read_records", read_differently)
        monkeypatch.setattr(graph_dataset, "_parser_key", lambda: f"reader {function.__qualname__}")

    return change


def pytest_runtest_setup(item):
    if item.get_closest_marker("cuda") and not torch.cuda.is_available():
        pytest.skip("needs a GPU")

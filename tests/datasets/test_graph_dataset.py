import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from torch_geometric.loader import DataLoader

from graphsum import InputError
from graphsum.datasets import DataFile, GraphDataset, Preprocessing
from graphsum.datasets.columns import cached_columns
from graphsum.datasets.config import DataConfig
from graphsum.formats import records
from graphsum.graph.graph import NODE_FIELDS
from graphsum.source.code_graphs import code_graph
from graphsum.training import load_config
from tests.samples import load_split


def write_corpus(path, count=200, name="f"):
    rows = (
        {
            "code": f"def {name}{n}(): return {n}",
            "language": "python",
            "summary": f"Gives {n}.",
            "path": f"{n % 4}.py",
            "project": f"p{n // 20}",
        }
        for n in range(count)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def test_graphs_equal_freshly_parsed_ones_in_order(tmp_path):
    dataset = GraphDataset(write_corpus(tmp_path / "a.jsonl", 300), workers=2)
    assert [graph.references for graph in dataset] == [[f"Gives {n}."] for n in range(300)]
    found, fresh = (
        pickle.loads(pickle.dumps(dataset))[7],
        Preprocessing().apply(code_graph("def f7(): return 7", "python", "raise")),
    )
    assert (found.node_token, found.origin) == (fresh.node_token, f"{tmp_path / 'a.jsonl'}:8")
    assert all(np.array_equal(found[name], getattr(fresh, name)) for name in NODE_FIELDS)
    assert next(iter(DataLoader(dataset, batch_size=3))).num_nodes == dataset.metadata("num_nodes")[:3].sum()


def test_the_cache_follows_content_and_settings_and_heals(tmp_path, monkeypatch):
    parsed = []
    monkeypatch.setattr(records, "code_graph", lambda *a, **k: parsed.append(a) or code_graph(*a, **k))

    def load(**settings):
        return GraphDataset(tmp_path / "a.jsonl", None, Preprocessing(**settings), tmp_path / "cache", workers=1)

    write_corpus(tmp_path / "a.jsonl", 1)
    assert (load()[0].name, load()[0].name, len(parsed)) == ("f0", "f0", 1)
    next((tmp_path / "cache").glob("*/graph.bin")).write_bytes(b"cut")
    assert (load()[0].name, len(parsed)) == ("f0", 2)
    assert load(max_nodes=6)[0].num_nodes == 6
    write_corpus(tmp_path / "a.jsonl", 1, name="g")
    assert load()[0].name == "g0"


def test_zeros_in_any_file_of_the_cache_are_found(tmp_path):
    def load():
        return GraphDataset(write_corpus(tmp_path / "a.jsonl", 8), cache_folder=tmp_path / "cache", workers=1)

    load()
    whole = {path: path.read_bytes() for path in (tmp_path / "cache").glob("*/*")}
    assert len(whole) > 10
    for path, content in whole.items():
        path.write_bytes(content[: len(content) // 2].ljust(len(content), b"\0"))
        load()
        assert path.read_bytes() == content


def test_a_syntax_error_is_counted_and_later_pairs_stay_aligned(tmp_path):
    (tmp_path / "a.token.code").write_text("1\tint f ( ) { return n > = 2 ; }\n2\tint g ( ) { return 1 ; }\n")
    (tmp_path / "a.token.nl").write_text("1\tfirst\n2\tsecond\n")
    dataset = GraphDataset(tmp_path / "a.token.code", workers=1)
    assert dataset.metadata("syntax_error").tolist() == [True, False]
    assert [(graph.name, graph.references) for graph in dataset] == [("f", ["first"]), ("g", ["second"])]


def test_rows_of_a_file(tmp_path):
    path = write_corpus(tmp_path / "a.jsonl", 5)
    assert [graph.name for graph in GraphDataset([DataFile(path=path, start=1, stop=3)])] == ["f1", "f2"]
    with pytest.raises(InputError, match="holds 5 records, but rows 0 to 6"):
        GraphDataset([DataFile(path=path, stop=6)])


@pytest.mark.parametrize(("split_by", "group"), [("file", lambda n: (n % 4, n // 20)), ("project", lambda n: n // 20)])
def test_no_file_or_project_is_on_two_sides(tmp_path, split_by, group):
    config = DataConfig(
        corpus=write_corpus(tmp_path / "a.jsonl"), split_by=split_by, valid_fraction=0.1, test_fraction=0.2
    )
    sides = [
        [int(g.name[1:]) for g in load_split(config, Preprocessing(), side)] for side in ("train", "valid", "test")
    ]
    assert [len(side) for side in sides] == [140, 20, 40]
    assert sum(len({group(n) for n in side}) for side in sides) == len({group(n) for n in range(200)})


def test_too_few_projects_to_split(tmp_path):
    config = DataConfig(corpus=write_corpus(tmp_path / "a.jsonl", 30), split_by="project")
    with pytest.raises(InputError, match="at least 3 projects, but there are 2"):
        load_split(config, Preprocessing(), "train")


def test_the_tlcodesum_split_and_its_repeats(shared):
    config = load_config(Path(__file__).parents[2] / "configs/tlcodesum.yaml", [f"data.root={shared('tlcodesum')}"])
    train, valid, test = (load_split(config.data, config.preprocessing, side) for side in ("train", "valid", "test"))
    assert (len(train), len(valid), len(test)) == (8714 + 5714, 1000, 2000)
    assert np.isin(test.metadata("fingerprint"), train.metadata("fingerprint")).sum() == 226


def test_two_runs_may_build_the_same_cache_at_once(tmp_path):
    def overtaken():
        yield {"a": np.arange(3)}
        cached_columns(tmp_path / "key", {"a": "<i4"}, [{"a": np.arange(3)}])

    assert cached_columns(tmp_path / "key", {"a": "<i4"}, overtaken()).get("a", 0).tolist() == [0, 1, 2]
    (tmp_path / "plain").mkdir()  # others may read it if they may read any new folder
    assert {path.name: path.stat().st_mode for path in tmp_path.iterdir()} == dict.fromkeys(
        ["key", "plain"], (tmp_path / "plain").stat().st_mode
    )


def test_a_cache_that_cannot_be_made_names_its_setting(tmp_path):
    corpus = write_corpus(tmp_path / "a.jsonl", 1)
    with pytest.raises(InputError, match=r"cannot hold the cache .* set data\.cache"):
        GraphDataset(corpus, cache_folder=corpus / "cache")


def test_data_is_read_where_the_users_cache_cannot_be_written(tmp_path, monkeypatch):
    corpus = write_corpus(tmp_path / "a.jsonl", 3)
    expected = [graph.node_token for graph in GraphDataset(corpus)]
    monkeypatch.setenv("XDG_CACHE_HOME", str(corpus))
    assert [graph.node_token for graph in GraphDataset(corpus)] == expected

"""A user's own fields, from a record or a `Data` to the batch that an encoder reads."""

import json
import math

import numpy as np
import pytest
import torch
from torch_geometric.data import Batch, Data
from torch_geometric.loader import DataLoader

from graphsum import InputError
from graphsum.datasets import GraphDataset, Preprocessing, collate
from graphsum.formats.stored_graphs import write_graphs
from graphsum.io import from_code, from_record, from_triples
from graphsum.text.vocabulary import Vocabulary, VocabularyConfig
from graphsum.transforms import AddEnclosingName, LeviGraph
from graphsum.transforms.conversion import to_data, to_graph, to_graphs

RECORDS = [
    {"nodes": ["a", "b", "c"], "edges": [[0, 1, "r"], [0, 2, "s"]], "x": [[1, 2], [3, 4], [5, 6]], "y": 1,
     "call_index": [[2], [1]], "edge_cost": [0.5, 1.5], "tag": ["p", "q", "r"], "label": "one", "note": "only here"},
    {"nodes": ["d", "e"], "edges": [[1, 0, "r"]], "x": [[7.5, 8], [9, 10]], "y": 0,
     "call_index": [[0, 1], [1, 1]], "edge_cost": [2.5], "tag": ["s", "t"], "label": "two", "rank": 3},
]  # fmt: skip


def dataset_of(tmp_path, records, **settings):
    (tmp_path / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    return GraphDataset(tmp_path / "a.jsonl", preprocessing=Preprocessing(**settings))


def batch_of(graphs):
    graphs = list(graphs)
    return collate(graphs, Vocabulary.fit(graphs, VocabularyConfig(), Preprocessing()))


def test_fields_reach_the_batch_through_the_cache_and_from_data(tmp_path):
    for graphs in (dataset_of(tmp_path, RECORDS).graphs(), to_graphs(map(from_record, RECORDS))):
        batch = batch_of(graphs)
        assert batch.x.tolist() == [[1, 2], [3, 4], [5, 6], [7.5, 8], [9, 10]]
        assert (batch.x.dtype, batch.y.dtype) == (torch.float32, torch.int64)
        assert batch.y.tolist() == [1, 0]
        assert batch.call_index.tolist() == [[2, 3, 4], [1, 4, 4]]
        assert batch.edge_cost.tolist() == [0.5, 1.5, 2.5]
        assert (batch.tag, batch.label, batch.note) == (list("pqrst"), ["one", "two"], ["only here", None])


def test_pyg_batches_records_that_lack_each_others_fields(tmp_path):
    batch = next(iter(DataLoader(dataset_of(tmp_path, RECORDS), batch_size=2)))
    assert batch.note == ["only here", ""]
    assert math.isnan(batch.rank[0]) and batch.rank[1] == 3


def test_node_fields_follow_a_levi_graph(tmp_path):
    batch = batch_of(dataset_of(tmp_path, RECORDS, levi_graph=True).graphs())
    assert batch.x[:, 0].tolist() == [1, 3, 5, 0, 0, 7.5, 9, 0]
    assert batch.call_index.tolist() == [[2, 5, 6], [1, 6, 6]]


def test_edge_fields_follow_both_halves_of_a_levi_graphs_edges(tmp_path):
    batch = batch_of(dataset_of(tmp_path, RECORDS, levi_graph=True).graphs())
    assert batch.edge_cost.tolist() == [0.5, 1.5, 0.5, 1.5, 2.5, 2.5]


@pytest.mark.parametrize("index", [[500, 2], [0.5]])
def test_an_index_of_something_else_is_a_plain_list(tmp_path, index):
    dataset = dataset_of(tmp_path, [record | {"token_index": index} for record in RECORDS])
    assert dataset[1].token_index == index
    assert next(iter(DataLoader(dataset, batch_size=2))).token_index == [index, index]


@pytest.mark.parametrize(
    ("values", "batched"),
    [
        ([None, [[1], [2]]], [[], [[1], [2]]]),
        ([{"a": 1}, {"b": 1}], [[{"a": 1}], [{"b": 1}]]),
        ([[[1, 2]], [[1, 2, 3]]], [[[1, 2]], [[1, 2, 3]]]),
        ([[1, 2], [], ["a"]], [[1, 2], [], ["a"]]),
        ([1, "a", []], [[1], ["a"], []]),
    ],
)
def test_fields_that_pyg_cannot_join_are_lists(tmp_path, values, batched):
    dataset = dataset_of(tmp_path, [RECORDS[1] | {"own": value} for value in values])
    assert next(iter(DataLoader(dataset, batch_size=3))).own == batched


def test_a_field_has_one_type_in_any_batch():
    one = from_record({"nodes": ["a"], "edges": [], "tag": ["p"]})
    two = from_record(RECORDS[1])
    one.y = two.y = np.int64(3)
    batch = batch_of(to_graphs([one, two]))
    assert (batch.tag, batch.y.tolist()) == (["p", "s", "t"], [3, 3])


def test_a_transform_may_be_applied_to_only_some_graphs_of_a_batch():
    data = from_triples([("a", "r", "b")])
    data.truncated = torch.tensor([1.0, 2.0])
    assert Batch.from_data_list([LeviGraph()(data), data]).truncated.tolist() == [1, 2, 0, 1, 2]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"num_nodes": 2, "edge_index": torch.tensor([[0], [2]])}, "graph 0: edge_index is out of range"),
        ({"num_nodes": 2, "edge_index": torch.tensor([[0], [-1]])}, "graph 0: edge_index is out of range"),
        ({"num_nodes": 2, "node_token": [1, 2]}, "lists of strings"),
        ({"node_token": ["a", "b", "c"]}, "set its num_nodes"),
    ],
)
@pytest.mark.filterwarnings("ignore:Unable to accurately infer")
def test_a_malformed_data_is_named(values, message):
    with pytest.raises(InputError, match=message):
        to_graphs(Data(**{"node_token": ["a", "b"], "edge_index": torch.tensor([[0], [1]])} | values))


def test_code_keeps_what_its_reader_gave_it(tmp_path):
    record = {"code": "def add_up(a): return a", "language": "python", "qualified_name": "Sum.add_up", "y": 2}
    (found,) = dataset_of(tmp_path, [record], split_subtokens=False)
    fresh = from_record(record)
    assert (found.qualified_name, found.y) == ("Sum.add_up", 2)
    assert found.signature_mask.equal(fresh.signature_mask) and found.node_span.equal(fresh.node_span)


def test_stored_graphs_come_back_whole_and_are_split_with_their_fields(tmp_path):
    data = from_code("def add_up(a): return a", "python")
    data.x = torch.arange(data.num_nodes, dtype=torch.float16).unsqueeze(1).requires_grad_()
    data.use_index = torch.tensor([[4], [data.num_nodes - 1]])
    data.y = torch.tensor([-300])
    data.references = ["Adds."]
    write_graphs(tmp_path / "a.graphs.gz", to_graphs(data))
    (found,) = GraphDataset(tmp_path / "a.graphs.gz")
    assert found.node_token[2:4] == ["add", "up"]
    assert (found.x[:4, 0].tolist(), found.x.dtype) == ([0, 1, 2, 2], torch.float16)
    assert [found.node_token[node] for node in found.use_index.flatten()] == ["a", "a"]
    assert (found.y.tolist(), found.references) == ([-300], ["Adds."])


def test_a_field_that_cannot_be_stored_is_named_by_its_type(tmp_path):
    data = from_triples([("a", "r", "b")])
    data.owner = object()
    with pytest.raises(InputError, match="a field holds the type object"):
        write_graphs(tmp_path / "a.graphs.gz", to_graphs(data))


def test_no_step_of_preprocessing_is_done_twice():
    settings = Preprocessing(levi_graph=True, plain_entities=True, enclosing_name=True, max_nodes=12)
    triples = from_triples([('""A_b""', "is_in", "C")])
    code = from_record({"code": "def f(a): return a + b_c + d", "language": "python", "qualified_name": "BigSum.f"})
    for raw, partly in ((triples, LeviGraph()(triples)), (code, AddEnclosingName()(code))):
        once = settings.apply(to_graph(raw))
        by_default = to_data(Preprocessing().apply(to_graph(raw)))
        for data in (to_data(once), partly, by_default):
            again = settings.apply(to_graph(data))
            assert (again.node_token, again.edge_index.tolist()) == (once.node_token, once.edge_index.tolist())


def test_own_fields_may_have_any_name(tmp_path):
    odd = {"self": 1, "_id": "a", "keys": [1.5], "fingerprint": [0, 1, 1, 0], "more": {"a": [None]}, "big": 2**70}
    dataset = dataset_of(tmp_path, [RECORDS[0] | odd] * 2)
    batch = batch_of(dataset.graphs()).to("cpu")
    assert (batch["self"].tolist(), batch.fingerprint.tolist()) == ([1, 1], [0, 1, 1, 0] * 2)
    assert dataset[0].more == {"a": [None]}

    data = from_triples([("a", "r", "b")])
    data.name = ["first", "second"]
    assert LeviGraph()(data).name == ["first", "second", ""]

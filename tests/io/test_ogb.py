import numpy as np
import pytest
import torch
from torch_geometric.data import Batch

import graphsum
from graphsum import InputError
from graphsum.io import from_ogb
from graphsum.transforms import ShortestPaths, TreeRelations


def molecule(elements=(5, 7, 118), bonds=(1, 3)):
    ends = [pair for atom in range(len(bonds)) for pair in ((atom, atom + 1), (atom + 1, atom))]
    return {
        "edge_index": np.array(ends, np.int64).reshape(-1, 2).T,
        "edge_feat": np.array([[bond, 0, 1] for bond in bonds for _ in range(2)], np.int64).reshape(-1, 3),
        "node_feat": np.array([[element, 0, 4, 5, 3, 0, 2, 0, 0] for element in elements]),
        "num_nodes": len(elements),
    }


CODE = {
    "edge_index": np.array([[0, 1, 1], [1, 2, 3]]),
    "edge_feat": None,
    "node_feat": np.array([[0, 2], [1, 0], [2, 1], [2, 3]]),
    "node_is_attributed": np.array([[0], [1], [1], [1]]),
    "node_dfs_order": np.arange(4)[:, None],
    "node_depth": np.array([[0], [1], [2], [2]]),
    "num_nodes": np.int64(4),
}
NAMES = [["Module", "FunctionDef", "Name"], ["_mask_", "self", "__NONE__", "__UNK__"]]


def test_a_molecule_keeps_its_features_and_gets_tokens():
    graph = molecule()
    data = from_ogb(graph, np.array([1.0, np.nan]))
    assert (data.node_token, data.edge_token) == (["C", "O", "other"], ["double", "double", "aromatic", "aromatic"])
    assert data.edge_role.tolist() == [1, 1, 3, 3]
    torch.testing.assert_close(data.y, torch.tensor([[1.0, torch.nan]]), equal_nan=True)
    for name, key in (("x", "node_feat"), ("edge_attr", "edge_feat"), ("edge_index", "edge_index")):
        assert data[name].tolist() == graph[key].tolist()
        assert not np.shares_memory(data[name].numpy(), graph[key])


def test_molecules_batch_also_from_lists_and_without_bonds():
    graphs = [molecule(), molecule([10], [])]
    graphs += [{key: np.asarray(value).tolist() for key, value in graph.items()} for graph in graphs]
    batch = Batch.from_data_list([ShortestPaths(global_node=True)(from_ogb(graph, [0])) for graph in graphs])
    assert (batch.x.shape, batch.edge_attr.shape, batch.y.shape) == ((12, 9), (8, 3), (4, 1))
    assert batch.node_token[1][0] == "Na"


def test_a_function_of_code2_is_a_tree():
    data = from_ogb(CODE, ["get", "size"])
    assert data.node_token == ["0 2", "1 0", "2 1", "2 3"]
    assert (data.references, data.node_position.tolist()) == (["get size"], [0, 1, 2, 2])
    assert data.node_is_attributed.tolist() == [[0], [1], [1], [1]]
    assert TreeRelations()(data).edge_type.bincount().tolist() == [10, 2]
    assert from_ogb(CODE, names=NAMES).node_token == ["Module", "FunctionDef _mask_", "Name self", "Name __UNK__"]


def test_features_that_are_not_ids_give_no_tokens():
    data = from_ogb({"edge_index": [[0], [1]], "edge_feat": np.ones((1, 7)), "node_feat": None, "num_nodes": 3})
    assert (data.num_nodes, data.node_token, data.x, data.edge_attr.dtype) == (3, [""] * 3, None, torch.float32)
    assert "edge_role" not in data


def test_a_model_learns_from_the_bonds(tmp_path):
    graphs = [from_ogb(molecule(bonds=(0, bond)), np.array([bond])) for bond in (0, 1)]
    encoder = {"name": "graph-transformer", "layers": 1, "feed_forward": 16, "heads": 2}
    config = {
        "task": {"name": "classification"},
        "model": {"width": 16, "dropout": 0, "encoder": encoder},
        "optimizer": {"learning_rate": 0.03, "warmup_steps": 1},
        "training": {"max_epochs": 30, "validate_every": 30, "precision": "fp32"},
    }
    run = graphsum.train(config, train=graphs * 2, valid=graphs, output=tmp_path / "run")
    assert graphsum.load(run).predict(graphs) == [0, 1]


@pytest.mark.parametrize(
    ("graph", "cause"),
    [
        ((CODE, ["name"]), r"not tuple: .* from_ogb\(\*pair\)"),
        ({"edge_index_dict": {}}, "no edge_index, and heterogeneous"),
        ({"edge_index": []}, "num_nodes must be a whole number"),
        (CODE | {"num_nodes": 5}, "node_feat has 4 rows, but the graph has 5 nodes"),
        (CODE | {"edge_index": CODE["edge_index"].T}, r"shape \[2, E\]"),
        (CODE | {"edge_index": CODE["edge_index"] + 1}, "out of range"),
        (CODE | {"edge_feat": [[1]]}, "edge_feat has 1 rows, but the graph has 3 edges"),
        (CODE | {"node_feat": [[1], [1, 2]]}, "differ in length"),
        (CODE | {"node_feat": [["C"]] * 4}, "must hold numbers"),
        (CODE | {"node_depth": [1]}, "one number for each of the 4 nodes"),
        (molecule(bonds=(0, 7)), "edge_feat holds the id 7"),
    ],
)
def test_a_graph_that_does_not_fit_is_refused(graph, cause):
    with pytest.raises(InputError, match=cause):
        from_ogb(graph)


@pytest.mark.parametrize(("names", "cause"), [(NAMES[0][:2], "must hold a list for each"), ([["a"]], "holds the id 1")])
def test_names_that_do_not_fit_are_refused(names, cause):
    with pytest.raises(InputError, match=cause):
        from_ogb(CODE, names=names)

import json

import torch

from graphsum.datasets import GraphDataset, Preprocessing
from graphsum.io import from_code, read_functions
from graphsum.transforms import AddEnclosingName
from graphsum.transforms.attributes import parents_of
from graphsum.transforms.conversion import to_data, to_graph

CODE = "def size(self):\n    return self.a + self.b + self.c"
PREPROCESSING = Preprocessing(enclosing_name=True, max_nodes=8)


def test_the_innermost_name_survives_a_cut_in_files_and_in_records(tmp_path):
    (tmp_path / "a.py").write_text("class Outer:\n  class GiftBox:\n    " + CODE.replace("\n", "\n    "))
    record = {"code": CODE, "language": "python", "qualified_name": "Outer.GiftBox.size"}
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    (method,) = read_functions(tmp_path / "a.py")
    before = method.clone()
    for graph in (
        to_data(PREPROCESSING.apply(to_graph(method))),
        GraphDataset(tmp_path / "a.jsonl", None, PREPROCESSING)[0],
    ):
        assert graph.node_token[-3:] == ["enclosing_name", "Gift", "Box"]
        assert parents_of(graph)[-3:].tolist() == [0, 5, 5]
    assert method.node_token == before.node_token
    assert torch.equal(method.edge_index, before.edge_index)


def test_a_function_alone_stays_as_it_is():
    graph = from_code(CODE, "python")
    assert AddEnclosingName()(graph).node_token == graph.node_token

import torch
from torch_geometric.data import Data
from torch_geometric.loader import DataLoader

from graphsum.transforms import TokenIds


def graph(tokens, role):
    return Data(num_nodes=len(tokens), node_token=list(tokens), edge_index=torch.tensor([[0], [1]]), edge_token=[role])


def test_ids_survive_saving_and_batching(tmp_path):
    TokenIds.fit([graph("bab", "x"), graph("cba", "y")], min_count=2).save(tmp_path / "ids.json")
    ids = TokenIds.load(tmp_path / "ids.json")
    batch = next(iter(DataLoader([ids(graph("abc", "y")), ids(graph("zb", "new"))], batch_size=2)))
    assert batch.x.tolist() == [3, 2, 1, 1, 2]
    assert batch.edge_role.tolist() == [3, 1]
    assert (ids.num_tokens, ids.num_roles) == (4, 4)

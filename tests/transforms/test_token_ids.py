import torch
from hypothesis import given
from hypothesis import strategies as st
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


@given(st.lists(st.text("abcdef", min_size=2), min_size=1), st.integers(1, 6))
def test_an_id_stands_for_one_token_or_for_those_that_were_not_kept(texts, max_tokens):
    graphs = [graph(text, "x") for text in texts]
    ids = TokenIds.fit(graphs, max_tokens)
    assert ids.tokens == TokenIds.fit(graphs[::-1], max_tokens).tokens
    for each in graphs:
        spelled = [["", "?", *ids.tokens][id_] for id_ in ids(each).x]
        assert spelled == [token if token in ids.tokens else "?" for token in each.node_token]

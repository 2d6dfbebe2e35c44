import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Batch

from graphsum.io import from_code
from graphsum.transforms import Truncate
from tests.reference import forest, parent_lists


def test_the_signature_survives_a_long_decorator_and_a_long_default():
    numbers = ", ".join(map(str, range(300)))
    source = f"@cases({numbers})\ndef scale(values=[{numbers}], factor=2) -> Matrix:\n    return values"
    cut = Truncate(40)(from_code(source, "python"))
    assert cut.num_nodes == 40
    assert cut.truncated
    assert {"scale", "values", "factor", "Matrix"} <= set(cut.node_token)


def test_a_signature_larger_than_the_limit_is_kept_whole():
    cut = Truncate(2)(from_code("int add(int a, int b) { return 7; }", "c"))
    assert {"add", "a", "b"} <= set(cut.node_token)
    assert "7" not in cut.node_token


@given(parent_lists, st.integers(1, 30))
def test_attributes_follow_their_nodes(parents, limit):
    graph = forest(parents)
    graph.x = torch.arange(len(parents))
    graph.edge_token = [str(child) for child in graph.edge_index[1].tolist()]
    graph.next_index = torch.stack([graph.x[:-1], graph.x[1:]])
    graph.next_weight = graph.x[1:]
    graph.references = ["text"] * len(parents)
    cut = Truncate(limit)(graph)

    kept = min(limit, len(parents))
    assert cut.x.tolist() == list(range(kept))
    assert cut.truncated == (kept < len(parents))
    assert cut.edge_index.equal(forest(parents[:kept]).edge_index)
    assert cut.edge_token == [str(child) for child in cut.edge_index[1].tolist()]
    assert cut.next_index[1].tolist() == cut.next_weight.tolist() == list(range(1, kept))
    assert cut.references == graph.references
    assert "truncated" not in graph


def test_pygs_edge_labels_graph_values_and_what_is_set_after_batching():
    tree = from_code("def f(a):\n    return a + b + c + d", "python")
    count = tree.num_nodes
    tree.edge_label_index, tree.edge_label = torch.tensor([[count - 1, 0, 0], [0, 1, 2]]), torch.tensor([10, 20, 30])
    tree.graph_vector = torch.ones(count)
    batch = Batch.from_data_list([tree, tree])
    batch.h, batch.note = torch.arange(2 * count), "kept"
    cut = Truncate(6)(batch)
    assert (cut.edge_label.tolist(), len(cut.graph_vector), cut.note) == ([20, 30] * 2, 2 * count, "kept")
    assert cut.h.tolist() == [*range(6), *range(count, count + 6)]

"""Relations and edits over arrays."""

import numpy as np
import pytest

from graphsum.graph.encoding import to_bytes
from graphsum.graph.forest import ANCESTOR, tree_relations
from graphsum.source.code_graphs import code_graph
from graphsum.source.preprocessing import Preprocessing


@pytest.mark.parametrize("count", [1, 255, 256, 257, 65_535, 65_536, 65_537])
def test_a_chain_where_node_numbers_outgrow_8_and_16_bits(count):
    edges = tree_relations(np.arange(count) - 1, max_ancestor_distance=1, max_sibling_distance=1)
    nodes = np.arange(count)
    target = nodes.repeat(2)[1:-1]
    source = np.stack([nodes - 1, nodes + 1], axis=1).ravel()[1:-1]
    assert np.array_equal(edges.edge_index, [source, target])
    assert np.array_equal(edges.edge_distance, target - source)
    assert (edges.edge_type == ANCESTOR).all()
    assert all(array.dtype == np.int64 for array in edges)


def test_preprocessing_leaves_its_input_as_it_was():
    graph = code_graph("int Stack::maxDepth() { return max_depth + 1; }", "cpp", "raise")
    before = to_bytes(graph)
    result = Preprocessing(enclosing_name=True, max_nodes=12).apply(graph)
    assert result.truncated
    assert result.preprocessed == ("enclosing_name", "split_subtokens")
    result.fields.clear()
    result.node_span[:] = 0
    assert to_bytes(graph) == before

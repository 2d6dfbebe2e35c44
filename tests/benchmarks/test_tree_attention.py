import pytest
import torch
from torch_geometric.data import Batch

from benchmarks.tree_attention import METHODS, as_operator
from graphsum.nn import ASTTransConv
from graphsum.transforms import TreeRelations
from tests.reference import forest, random_parents


@pytest.mark.parametrize("name", METHODS)
def test_each_of_the_papers_implementations_equals_the_layer(name):
    generator = torch.manual_seed(0)
    batch = TreeRelations(3, 2)(Batch.from_data_list([forest(random_parents(20, generator)) for _ in range(2)]))
    conv, x = ASTTransConv(10, 8, 2, 3, 3, 2), torch.randn(40, 10, requires_grad=True)
    outs = (
        as_operator(METHODS[name], conv, batch)(conv.project(x)[0]).flatten(1),
        conv(x, batch.edge_index, batch.edge_type, batch.edge_distance),
    )
    results = ([out, *torch.autograd.grad(out.sin().sum(), [x, *conv.parameters()])] for out in outs)
    torch.testing.assert_close(*results, atol=1e-4, rtol=1e-4)

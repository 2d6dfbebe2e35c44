"""Under `autocast`, matrix products have few shapes and the same results."""

import random

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_map_only

from graphsum.formats.records import Code, Record
from graphsum.nn import autocast
from tests.systems import Subject, graph_record, tiny

CPU = torch.device("cpu")
STATEMENTS = ["    a = g(a, b)\n", "    return a\n", "    if a:\n        b += 1\n", "    a.x[0] = 1\n"]


class ProductShapes(TorchDispatchMode):
    """Notes the shapes of bfloat16 products. It computes them in float32, which every CPU can."""

    NAMES = ("mm", "addmm", "bmm", "baddbmm", "mkldnn_rnn_layer", "mkldnn_rnn_layer_backward")

    def __init__(self):
        super().__init__()
        self.seen = set()

    def __torch_dispatch__(self, func, types, args=(), kwargs=None):
        name = func.overloadpacket.__name__
        if name not in self.NAMES or args[0].dtype != torch.bfloat16:
            return func(*args, **(kwargs or {}))
        self.seen.add((name, *(each.shape for each in args if isinstance(each, torch.Tensor) and each.dim() > 1)))
        return converted(func(*converted(args, torch.float32), **(kwargs or {})), torch.bfloat16)


def converted(values, dtype):
    return tree_map_only(torch.Tensor, lambda x: x.to(dtype) if x.is_floating_point() else x, values)


def random_record(kind, draw):
    texts = (" ".join(draw.choices("pick the greater item of each list".split(), k=draw.randint(3, 12))),)
    if kind == "code":
        return Record(Code("def f(a):\n" + "".join(draw.choices(STATEMENTS, k=draw.randint(1, 4))), "python"), texts)
    size = draw.randint(3, 14)
    edges = [(draw.randrange(node), node, draw.choice("ABC")) for node in range(1, size)]
    return graph_record(draw.choices("abcd", k=size), edges, [0] * size, texts)


@pytest.mark.parametrize(
    ("system", "most"),
    [
        ("code/ast-trans", 80),
        ("code/gat", 76),
        ("code/code-transformer", 98),
        ("code/tree2seq", 78),
        ("code/code2seq", 78),
        ("graph/transformer", 102),
        ("graph/graph-transformer", 59),
    ],
)
def test_training_steps_have_few_shapes_and_the_loss_of_float32(system, most):
    """Without rounding there are about twice as many, and their number keeps growing."""
    config, draw = tiny(system), random.Random(0)
    records = [random_record(system.split("/")[0], draw) for _ in range(18)]
    subject = Subject(config.model, config.preprocessing, records)
    shapes = ProductShapes()
    for first in range(0, 16, 2):
        batch = subject.batch(slice(first, first + 4))
        with shapes:
            with autocast(CPU, torch.bfloat16):
                loss = subject.network(batch)[0]
            loss.backward()
    assert 0 < len(shapes.seen) <= most
    assert all(weight.grad.isfinite().all() for weight in subject.network.parameters())
    torch.testing.assert_close(loss, subject.network(batch)[0], rtol=0.01, atol=0)


@pytest.mark.parametrize("product", [torch.matmul, lambda x, y: x @ y, lambda x, y: torch.nn.functional.linear(x, y.T)])
@pytest.mark.parametrize(("shape", "rows"), [((13,), 16), ((3, 7), 24), ((0,), 0), ((1000,), 1024)])
def test_any_product_with_a_matrix_is_rounded_both_ways_and_keeps_its_result(product, shape, rows):
    inputs = [torch.randint(3, size).float().requires_grad_() for size in ((*shape, 5), (5, 2))]
    with ProductShapes() as shapes:
        with autocast(CPU, torch.bfloat16):
            out = product(*inputs).relu_()
        gradients = torch.autograd.grad(out.sum(), inputs)
    assert {size for _, *sizes in shapes.seen for each in sizes for size in each} == {rows, 5, 2}
    expected = product(*inputs).relu_()
    torch.testing.assert_close(out.float(), expected)
    torch.testing.assert_close(gradients, torch.autograd.grad(expected.sum(), inputs), rtol=0.01, atol=0)


def test_a_module_compiles_whole_under_it():
    layer, x = torch.nn.Linear(4, 2), torch.randn(13, 4)
    with autocast(CPU, torch.bfloat16):
        torch.testing.assert_close(torch.compile(layer, fullgraph=True, backend="aot_eager")(x), layer(x))

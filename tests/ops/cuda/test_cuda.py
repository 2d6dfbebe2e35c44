"""The Triton kernels: on a GPU where there is one, and everywhere in Triton's interpreter and compiler."""

import os
import subprocess
import sys

import pytest
import torch
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphsum.nn import ASTTransConv, GraphTransformerConv, RelationEncoder
from graphsum.ops import Relations, fused, relation_attention
from graphsum.transforms import ShortestPaths, TreeRelations
from tests.nn.test_relation import EXTRA, check_against_the_formula
from tests.ops.test_attention import problem, results
from tests.reference import forest, random_parents

triton = pytest.importorskip("triton")

# Triton chooses its interpreter when it is imported, so those tests run in a process of their own.
IS_INTERPRETED = os.environ.get("TRITON_INTERPRET") == "1"
TOLERANCE = {torch.float32: 1e-4, torch.float16: 2e-2, torch.bfloat16: 1e-1}


@pytest.fixture(params=["cpu"] if IS_INTERPRETED else [pytest.param("cuda", marks=pytest.mark.cuda)])
def device(request, monkeypatch):
    from graphsum.ops.cuda import launch as cuda

    monkeypatch.setattr(fused, "implementation", lambda _: cuda)
    return request.param


def moved(arguments, device, dtype=torch.float32):
    qkv, edge_index, relation, tables = arguments
    tables = Relations._make(None if table is None else table.to(device) for table in tables)
    return qkv.to(device, dtype), edge_index.to(device), relation.to(device), tables


@pytest.mark.parametrize("dtype", TOLERANCE, ids=str)
@pytest.mark.parametrize("sizes", [(1, 0, 1, 1, True), (7, 40, 9, 3, False), (4, 300, 2, 1, True)])
def test_kernels_equal_the_scatter_path(device, dtype, sizes):
    arguments = moved(problem(*sizes, seed=3), device, dtype)
    found, tolerance = results(arguments), TOLERANCE[dtype]
    torch.testing.assert_close(found, results(arguments, "scatter"), atol=tolerance, rtol=tolerance)


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.tuples(st.integers(1, 5), st.integers(0, 40), st.integers(1, 6), st.sampled_from([1, 3]), st.booleans()))
def test_kernels_equal_the_scatter_path_on_any_graph(device, sizes):
    arguments = moved(problem(*sizes), device)
    torch.testing.assert_close(results(arguments), results(arguments, "scatter"), atol=1e-4, rtol=1e-4)


def test_kernels_serve_both_layers(device):
    tree = forest(random_parents(14, torch.Generator().manual_seed(0)))
    related, paths = TreeRelations()(tree), ShortestPaths()(tree)
    relation, pair_relation = RelationEncoder(1, 6)(paths.pair_labels)
    for conv, edges in [
        (ASTTransConv(10, 24), (related.edge_index, related.edge_type, related.edge_distance)),
        (GraphTransformerConv(10, 24, 6, heads=3), (paths.pair_index, pair_relation, relation.detach())),
    ]:
        x, found = torch.randn(14, 10, device=device, requires_grad=True), []
        for conv.backend in ("fused", "scatter"):
            out = conv.to(device)(x, *(tensor.to(device) for tensor in edges))
            found.append([out, *torch.autograd.grad(out.sin().sum(), [x, *conv.parameters()])])
        torch.testing.assert_close(*found, atol=1e-4, rtol=1e-4)


def test_kernels_equal_the_formula_with_extra_relations(device):
    check_against_the_formula(ASTTransConv(6, 3, 1, 1, extra_relations=EXTRA, backend="fused"), 9, device)


def test_kernels_drop_the_same_weights_forward_and_backward(device):
    nodes, zeros = torch.arange(200, device=device), torch.zeros(1, 1, 200, device=device)
    qkv = torch.zeros(200, 3, 1, 200, device=device)[:2]
    edge_index = torch.stack([nodes % 2, nodes * 0])
    tables = Relations(
        zeros.expand(200, 1, -1), zeros.expand(200, 1, -1), torch.eye(200, device=device)[:, None].requires_grad_()
    )
    torch.manual_seed(0)
    out = relation_attention(qkv, edge_index, nodes, tables, 1.0, 0.25, "fused")[0, 0]  # each edge's own weight
    assert out.unique().tolist() == pytest.approx([0, 1 / 150])
    assert 30 < int((out == 0).sum()) < 70
    torch.testing.assert_close(torch.autograd.grad(out.sum(), tables.value)[0][:, 0, 0], out)


def test_in_the_interpreter():
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--tb=short",
        "-p",
        "no:cacheprovider",
        __file__,
        "-k",
        "test_kernels",
    ]
    result = subprocess.run(command, env=os.environ | {"TRITON_INTERPRET": "1"}, capture_output=True, text=True)
    assert "13 passed" in result.stdout, result.stdout


@pytest.mark.parametrize(("dtype", "has_all_tables"), [("fp32", True), ("fp16", False), ("bf16", True)])
@pytest.mark.parametrize("name", ["forward", "backward_targets", "backward_sources", "backward_relations"])
def test_compiles_for_sm_90(name, dtype, has_all_tables, tmp_path, monkeypatch):
    from triton.backends.compiler import GPUTarget

    from graphsum.ops.cuda import launch as cuda

    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path))
    kernel, constants = getattr(cuda.kernels, name), cuda.tile_sizes(8, 32)
    if not has_all_tables:
        constants |= {argument: None for argument in kernel.arg_names if argument.endswith(("value", "bias"))}
    types = dict.fromkeys(["start", "rows"], "*i64") | dict.fromkeys(["scale", "dropout", "rescale"], "fp32")
    types |= dict.fromkeys(["qkv", "out", "grad_out", "grad_qkv"], f"*{dtype}") | {"seed": "i32"}
    types |= dict.fromkeys(constants, "constexpr")
    source = triton.compiler.ASTSource(kernel, {arg: types.get(arg, "*fp32") for arg in kernel.arg_names}, constants)
    assert triton.compile(source, target=GPUTarget("cuda", 90, 32)).asm["cubin"].startswith(b"\x7fELF")

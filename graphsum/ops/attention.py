"""The operator, and the choice of its back end."""

import sysconfig
from importlib.util import find_spec
from pathlib import Path
from shutil import which
from typing import Literal, get_args

import torch
from torch import Tensor

from graphsum.errors import InputError
from graphsum.ops import fused, products, scatter, sparse
from graphsum.ops.edges import Edges, is_traced
from graphsum.ops.relations import Relations, check_shapes

Backend = Literal["auto", "fused", "scatter"]
"""What computes attention: a fused kernel, plain tensor operations, or the fastest that applies."""

BACKENDS: tuple[str, ...] = get_args(Backend)
# Triton comes with torch on Linux, and builds its launchers from C. AMD's GPUs are untested.
_TRITON_RUNS = bool(
    torch.version.cuda
    and find_spec("triton")
    and any(map(which, ("gcc", "clang")))
    and Path(sysconfig.get_path("include"), "Python.h").exists()
)
_OLDEST_GPU = 8  # the compute capability that Triton supports


def check_options(backend: str, dropout: float) -> None:
    """Raise an `InputError` for an unknown back end, or a dropout probability outside [0, 1)."""
    if backend not in BACKENDS:
        raise InputError(f"unknown backend {backend!r}: choose one of {', '.join(BACKENDS)}")
    if not 0.0 <= dropout < 1.0:
        raise InputError(f"dropout must be at least 0 and less than 1, not {dropout}")


def runs_fused(backend: Backend, qkv: Tensor) -> bool:
    """Whether `backend` means the fused kernel for this input. If `"fused"` cannot run on it, an `InputError`."""
    devices = ("cpu",) if qkv.dtype == torch.float64 else ("cpu", "cuda")
    applies = qkv.device.type in devices and qkv.size(-1) <= fused.MAX_WIDTH
    if backend == "fused" and not applies:
        raise InputError(f"the fused backend needs {' or '.join(devices)} and heads no wider than {fused.MAX_WIDTH}")
    is_preferred = applies and _has_kernels(qkv.device) and not torch._C._are_functorch_transforms_active()
    return backend == "fused" or (backend == "auto" and is_preferred)


def _has_kernels(device: torch.device) -> bool:
    return device.type == "cpu" or (_TRITON_RUNS and torch.cuda.get_device_properties(device).major >= _OLDEST_GPU)


def relation_attention(
    qkv: Tensor,
    edge_index: Tensor,
    relation: Tensor,
    tables: Relations,
    scale: float,
    dropout: float = 0.0,
    backend: Backend = "auto",
) -> Tensor:
    """Attention along edges j → i, each of which has a relation r.

        score(i, j) = scale · ((q_i + query_r) · (k_j + key_r) + bias_r)
        out_i       = Σ_j softmax_j(score(i, j)) · (v_j + value_r)

    A head that no edge reaches gives zeros. Half precision is computed in float32.

    Args:
        qkv: Each node's query, key and value. [N, 3, heads, width]
        edge_index: Sources and targets, in any order. [2, E]
        relation: Each edge's row in the tables. [E]
        tables: What each relation adds to queries, keys, values and scores.
        scale: The factor of the scores, such as `width ** -0.5`.
        dropout: The probability with which an attention weight is dropped.
        backend: `"fused"`, `"scatter"`, or `"auto"` for the fastest that applies.

    Returns:
        Each node's result, of `qkv`'s dtype. [N, heads, width]

    Examples:
        Node 2 attends to nodes 0 and 1, whose values are 1 and 3. All scores are equal.

        >>> qkv = torch.zeros(3, 3, 1, 1)
        >>> qkv[:2, 2, 0, 0] = torch.tensor([1.0, 3.0])
        >>> tables = Relations(query=torch.zeros(1, 1, 1), key=torch.zeros(1, 1, 1))
        >>> edge_index = torch.tensor([[0, 1], [2, 2]])
        >>> relation_attention(qkv, edge_index, torch.tensor([0, 0]), tables, scale=1.0, backend="scatter").flatten()
        tensor([0., 0., 2.])
    """
    return attend(qkv, Edges(edge_index, relation), tables, scale, dropout, backend)


def attend(qkv: Tensor, edges: Edges, tables: Relations, scale: float, dropout: float, backend: Backend) -> Tensor:
    """`relation_attention` along edges that several calls may share."""
    check_options(backend, dropout)
    check_shapes(qkv, edges.index, edges.relation, tables)
    if runs_fused(backend, qkv):
        return fused.attend(qkv, edges, tables, scale, dropout)
    if qkv.device.type in products.DEVICES and not is_traced():
        return sparse.attend(qkv, edges, tables, scale, dropout)
    return scatter.attend(qkv, edges.index, edges.relation, tables, scale, dropout)

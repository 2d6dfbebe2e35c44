"""Checks of the layers' arguments, under the names that callers know. None reads a value, so all of them compile."""

from torch import Tensor
from torch_geometric.typing import Adj
from torch_geometric.utils import is_sparse

from graphsum.errors import InputError


def check_features(features: Tensor, width: int, name: str = "x", rows: str = "N") -> None:
    """Require floating-point [rows, width]. A width of -1, that of a lazy layer, allows any."""
    is_matrix = isinstance(features, Tensor) and features.dim() == 2 and features.is_floating_point()
    if not is_matrix or (width > 0 and features.size(1) != width):
        shape = f"[{rows}, {width if width > 0 else 'channels'}]"
        raise InputError(f"{name} must be floating-point features of the shape {shape}, not {_described(features)}")


def check_edges(edges: Adj, name: str) -> None:
    """Require integers of the shape [2, E], or a sparse matrix."""
    if is_sparse(edges):
        return
    if not isinstance(edges, Tensor) or edges.dim() != 2 or edges.size(0) != 2 or edges.is_floating_point():
        raise InputError(f"{name} must be integers of the shape [2, E], not {_described(edges)}")


def check_edge_integers(values: Tensor, count: int, name: str, made_by: str) -> None:
    """Require one integer for each of `count` edges. `made_by` is where callers get them."""
    if not isinstance(values, Tensor) or values.dim() != 1 or values.size(0) != count or values.is_floating_point():
        expected = f"one integer for each edge, in a tensor of the shape [{count}] as {made_by} gives it"
        raise InputError(f"{name} must be {expected}, not {_described(values)}")


def check_path_labels(labels: Tensor) -> None:
    """Require integers of the shape [P, length]."""
    if not isinstance(labels, Tensor) or labels.dim() != 2 or not labels.size(1) or labels.is_floating_point():
        expected = "integers of the shape [P, length], as ShortestPaths gives them"
        raise InputError(f"pair_labels must be {expected}, not {_described(labels)}")


def _described(value: object) -> str:
    if isinstance(value, Tensor):
        return f"{value.dtype} of the shape {list(value.shape)}"
    return "None" if value is None else f"a value of type {type(value).__name__}"

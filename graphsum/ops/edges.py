"""A batch's edges, with what the back ends derive from them."""

from collections.abc import Callable
from typing import Any, TypeVar

import torch
from torch import Tensor

from graphsum.ops.relations import Relations, check_ranges

Plan = TypeVar("Plan")


def is_traced() -> bool:
    """Whether a compiler, a tracer or `torch.func` follows the operations. None of them can follow a plan."""
    return (
        torch.compiler.is_compiling()
        or torch.jit.is_tracing()
        or torch._C._are_functorch_transforms_active()
        or torch._C._len_torch_dispatch_stack() > 0
    )


class Edges:
    """Edges that are checked and grouped at their first use, and not again.

    Layers can share them if their relations have the same heads. Make them anew for each pass through a model: they
    do not notice a later change to their tensors.

    Args:
        index: Sources and targets, in any order. [2, E]
        relation: Each edge's row in the tables. [E]
    """

    def __init__(self, index: Tensor, relation: Tensor) -> None:
        self.index = index
        self.relation = relation
        self._plans: dict[object, Any] = {}

    def plan(self, make: Callable[[Tensor, Tensor, Tensor, Relations], Plan], qkv: Tensor, tables: Relations) -> Plan:
        """A back end's grouping of the edges, from `make(qkv, index, relation, tables)`. Their ranges are checked."""
        key = (make, qkv.shape, tables.query.size(0))
        if key not in self._plans:
            check_ranges(qkv, self.index, self.relation, tables)
            self._plans[key] = make(qkv, self.index.long(), self.relation.long(), tables)
        return self._plans[key]

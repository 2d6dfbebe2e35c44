"""Keeping the shapes of matrix products few.

In bfloat16 on the CPU, oneDNN generates code for each new shape, which takes longer than most products do, and
is kept. Packed batches would bring new shapes at every step, so `autocast` rounds their numbers of rows up.

Sequences that are padded anyway take the size of their grid from `rounded`. That costs no copy, and an LSTM's steps
could not be added from outside without changing its final state.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.overrides import TorchFunctionMode

from graphsum.nn.logsumexp import linear_logsumexp
from graphsum.ops.dense import linear
from graphsum.ops.rounding import on_round_rows, round_up

# With a matrix as the second argument, each of these treats the rows of the first one alike and apart.
_PRODUCTS = (F.linear, torch.matmul, Tensor.matmul, torch.mm, Tensor.mm, linear_logsumexp)
# cuDNN's attention, which torch prefers on new GPUs, builds a plan for each new shape.
_ATTENTION_FOR_ANY_SHAPE = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


@contextmanager
def autocast(device: torch.device, dtype: torch.dtype) -> Iterator[None]:
    """`torch.autocast` for batches whose numbers of nodes and edges vary.

    On the CPU, each product with a matrix gets rows of zeros up to a round number, and its result is cut back.
    The backward pass then has round shapes too. On other devices, nothing is padded. In float32 on the CPU, every
    linear layer takes the faster of torch's two libraries, as graphsum's own always do, and only oneDNN's are padded.

    Args:
        device: Where the model runs.
        dtype: The precision of matrix products.

    Examples:
        >>> with autocast(torch.device("cpu"), torch.bfloat16):
        ...     out = torch.nn.Linear(4, 2)(torch.ones(13, 4))  # multiplies 16 rows
        >>> out.shape, out.dtype
        (torch.Size([13, 2]), torch.bfloat16)
    """
    is_mixed = dtype != torch.float32
    on_cpu = _RoundedRows() if is_mixed else _FasterLinear()
    kernels = on_cpu if device.type == "cpu" else sdpa_kernel(_ATTENTION_FOR_ANY_SHAPE)
    with torch.autocast(device.type, dtype, enabled=is_mixed), kernels:
        yield


def rounded(count: int, min_step: int = 8) -> int:
    """Under CPU autocast, `round_up`. Otherwise the count itself."""
    if not torch.is_autocast_enabled("cpu") or torch.compiler.is_compiling():
        return count
    return round_up(count, min_step)


class _RoundedRows(TorchFunctionMode):
    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func in _PRODUCTS and len(args) > 1 and "out" not in kwargs:
            x, matrix = args[:2]
            count = x.shape[:-1].numel()
            if x.dim() > 1 and matrix.dim() == 2 and x.layout == torch.strided and rounded(count) > count:
                return on_round_rows(func, *args, **kwargs)
        return func(*args, **kwargs)


class _FasterLinear(TorchFunctionMode):
    def __torch_function__(self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return linear(*args) if func is F.linear and not kwargs else func(*args, **(kwargs or {}))

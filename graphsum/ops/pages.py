"""Large results on huge pages, as NumPy puts its own.

The C library gives a large block back to the system when it is freed. Each step then faults its results in anew, 4 KB
at a time, which can take longer than computing them. This changes nothing for the rest of the process.
"""

import ctypes
import mmap
import sys
from collections.abc import Callable
from functools import cache

from torch import Tensor

from graphsum.tuning import MADV_HUGEPAGE

_LEAST_BYTES = 2**22


def new_empty(like: Tensor, *shape: int) -> Tensor:
    """`like.new_empty(shape)` on the CPU."""
    tensor = like.new_empty(shape)
    if tensor.nbytes >= _LEAST_BYTES and sys.platform == "linux":
        skipped = -tensor.data_ptr() % mmap.PAGESIZE
        _madvise()(tensor.data_ptr() + skipped, tensor.nbytes - skipped, MADV_HUGEPAGE)  # only a hint, which may fail
    return tensor


@cache
def _madvise() -> Callable[[int, int, int], int]:
    function = ctypes.CDLL(None).madvise
    function.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int
    return function

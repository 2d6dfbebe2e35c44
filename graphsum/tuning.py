"""Settings of the whole process that make models faster on the CPU. The library never applies them by itself."""

import ctypes
import mmap
import os
from contextlib import suppress
from functools import cache

_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
MADV_HUGEPAGE = 14  # a Python that was built on an old system, as conda's are, has none in `mmap`
_HEAP_BYTES = 2**31


@cache
def tune_process() -> None:
    """Tune this process for training and generating on the CPU, as the command line does. Results do not change.

    Call it once, before any model runs. It cannot be undone:

    - glibc keeps freed memory, where it would return large blocks to the system only to fault them in again in the
      next step, and the heap uses huge pages where the system offers them. So the process never shrinks.
    - `ONEDNN_PRIMITIVE_CACHE_CAPACITY` and `LRU_CACHE_CAPACITY` are raised unless they are set, which makes room for
      the code that oneDNN generates for each shape of matrix product.

    Examples:
        >>> tune_process()  # doctest: +SKIP
    """
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "8192")
    with suppress(AttributeError, ValueError, OSError):  # what other systems and C libraries answer
        if os.confstr("CS_GNU_LIBC_VERSION"):
            _tune_glibc(ctypes.CDLL(None))


def _tune_glibc(libc: ctypes.CDLL) -> None:
    libc.mallopt(_M_MMAP_MAX, 0)
    libc.mallopt(_M_TRIM_THRESHOLD, -1)
    libc.malloc.restype = ctypes.c_void_p
    size = ctypes.c_size_t(_HEAP_BYTES)
    if block := libc.malloc(size):  # only addresses: no memory is taken until it is written to
        try:
            libc.madvise(ctypes.c_void_p(block - block % mmap.PAGESIZE), size, MADV_HUGEPAGE)
        finally:
            libc.free(ctypes.c_void_p(block))

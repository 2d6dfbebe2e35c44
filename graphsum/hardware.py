"""Settings that follow the machine."""

import ctypes
import mmap
import os
from contextlib import suppress
from functools import cache

import psutil
import torch

from graphsum.errors import InputError

_M_TRIM_THRESHOLD = -1
_M_MMAP_MAX = -4
_MADV_HUGEPAGE = 14  # a Python that was built on an old system, as conda's are, has none in `mmap`
_HEAP_BYTES = 2**31


def resolve_device(name: str) -> torch.device:
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.empty(0, device=name).device
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"the device {name!r} is not available") from error


def training_dtype(precision: str, device: torch.device) -> torch.dtype:
    """`auto` is bfloat16 only where the hardware multiplies it. Emulated, it is many times slower than float32."""
    if precision == "auto":
        if device.type == "cuda":
            is_native = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            is_native = device.type == "cpu" and _cpu_multiplies_bfloat16()
        precision = "bf16" if is_native else "fp32"
    return torch.bfloat16 if precision == "bf16" else torch.float32


def _cpu_multiplies_bfloat16() -> bool:
    try:
        return torch.cpu._is_avx512_bf16_supported()
    except (AttributeError, RuntimeError):  # the function is private, and the CPU may be unknown to it
        return False


def peak_megabytes(device: torch.device) -> float:
    """What tensors took on a GPU, or else the process's resident memory, of which training gives little back."""
    if device.type == "cuda":
        return torch.cuda.max_memory_allocated(device) / 2**20
    try:
        return psutil.Process().memory_info().rss / 2**20
    except (psutil.Error, OSError):  # a sandbox may hide /proc
        return 0.0


@cache
def keep_freed_memory() -> None:
    """Stop glibc from returning large blocks to the system, only to fault them in again in the next step.
    And put the heap on huge pages where the system offers them, since tensors span many small ones."""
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
            libc.madvise(ctypes.c_void_p(block - block % mmap.PAGESIZE), size, _MADV_HUGEPAGE)
        finally:
            libc.free(ctypes.c_void_p(block))


def keep_generated_code() -> None:
    """Make room for the code that oneDNN generates for each shape of product. It reads this at its first use."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, "8192")

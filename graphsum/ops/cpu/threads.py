"""Running kernels that release the GIL on torch's own threads.

Those spin for a while after each torch operation, so a second pool would have to fight them for the cores.
Numba's `parallel=True` also changes torch's thread count, and aborts after a fork or when two threads call it.
"""

import ctypes
import os
from collections.abc import Callable, Sequence
from functools import cache

import torch

_Work = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
_OWNER = os.getpid()  # a forked child would wait for threads that it does not have


@cache
def _openmp_parallel() -> Callable[..., object] | None:
    """What `#pragma omp parallel` compiles to, in GNU's and in LLVM's runtime. Without it, kernels use one thread."""
    try:
        return ctypes.CDLL(torch._C.__file__).GOMP_parallel
    except (OSError, AttributeError):
        return None


def run_all(tasks: Sequence[Callable[[], object]]) -> None:
    """Run every task. Each thread takes the next one that is left, so a thread that starts late delays none.

    Within a task, torch's operations use only that thread. After an error or Ctrl-C, no further task starts.
    """
    remaining = iter(tasks)
    errors: list[BaseException] = []

    def work(_: object) -> None:
        try:
            for task in remaining:
                if errors:
                    break
                task()
        except BaseException as error:  # it cannot pass through the C code that calls this
            errors.append(error)

    threads = torch.get_num_threads()
    parallel = _openmp_parallel()
    if parallel is None or os.getpid() != _OWNER or min(threads, len(tasks)) < 2:
        work(None)
    else:
        parallel(_Work(work), None, threads, 0)
    if errors:
        raise errors[0]

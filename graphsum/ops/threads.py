"""Running kernels that release the GIL on as many threads as torch uses.

Numba's own `parallel=True` changes torch's thread count, and aborts after a fork or when two threads call it.
"""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import torch


@cache
def _pool(helpers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(helpers, thread_name_prefix="graphsum")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # a child has none of its parent's threads


def run_all(tasks: Sequence[Callable[[], object]]) -> None:
    """Run every task. Each thread takes the next one that is left, so a thread that starts late delays none."""
    remaining = iter(tasks)

    def work() -> None:
        for task in remaining:
            task()

    threads = torch.get_num_threads()
    helpers = [_pool(threads - 1).submit(work) for _ in range(min(threads, len(tasks)) - 1)]
    try:
        work()
    finally:
        for helper in helpers:
            if not helper.cancel():
                helper.result()

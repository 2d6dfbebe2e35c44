"""Parsing on every core."""

import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from multiprocessing.context import BaseContext
from pathlib import Path
from typing import TypeVar

import psutil

from graphsum.errors import GraphsumError
from graphsum.files.pipes import is_pipe

Item = TypeVar("Item")
Result = TypeVar("Result")

_PARTS_AHEAD = 8  # for each worker
_FILES_PER_PART = 4
# Up to so many parts are done before a worker would have started. One that is not forked imports the main script first.
_FEW_PARTS_IF_FORKED = 2
_FEW_PARTS_IF_SPAWNED = 16
_MAX_WINDOWS_WORKERS = 61


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None, chunk: int
) -> Iterator[Result]:
    """`map`, in order, on `workers` processes that take `chunk` items at a time.

    By default there is one for each core. The work stays in this process if it is little, or if the
    system cannot start others.
    """
    workers = workers or default_workers()
    if sys.platform == "win32":
        workers = min(workers, _MAX_WINDOWS_WORKERS)
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    few = chunk * (_FEW_PARTS_IF_FORKED if context.get_start_method() == "fork" else _FEW_PARTS_IF_SPAWNED)
    remaining = iter(items)
    first = list(itertools.islice(remaining, few + 1))
    remaining = itertools.chain(first, remaining)
    is_alone = workers == 1 or len(first) <= few or multiprocessing.current_process().daemon
    pool = None if is_alone else _started_pool(workers, context)
    if pool is None:
        yield from map(function, remaining)
        return
    try:
        running: deque[Future[list[Result]]] = deque()
        # Executor.map would read all items at once.
        while part := list(itertools.islice(remaining, chunk)):
            running.append(pool.submit(_map_part, function, part))
            if len(running) > _PARTS_AHEAD * workers:
                yield from _result(running.popleft(), pool)
        for future in running:
            yield from _result(future, pool)
    except BrokenProcessPool:
        cause = "a parsing process was killed, perhaps for lack of memory"
        raise GraphsumError(f"{cause}: try fewer, with --workers or data.workers") from None
    finally:
        pool.shutdown(cancel_futures=True)


def map_over_files(function: Callable[[Path], Result], paths: Sequence[Path], workers: int | None) -> Iterator[Result]:
    is_alone = any(map(is_pipe, paths))  # a worker does not have this process's pipes
    return parallel_map(function, paths, 1 if is_alone else workers, _FILES_PER_PART)


def default_workers() -> int:
    """`OMP_NUM_THREADS` is how `torchrun` and job schedulers say what a process may use."""
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(
        usable, int(allowed) if allowed.isdigit() and int(allowed) else psutil.cpu_count(logical=False) or usable
    )


def _started_pool(workers: int, context: BaseContext) -> ProcessPoolExecutor | None:
    """A pool that has answered once, or None where the system has no semaphores, processes or threads to give."""
    if getattr(multiprocessing.current_process(), "_inheriting", False):
        raise SystemExit(1)  # this is a spawned worker that runs an unguarded script again, which its parent reports
    earlier = set(multiprocessing.active_children())
    try:
        pool = ProcessPoolExecutor(workers, context, _start_worker)
        pool.submit(int).result()
    except (OSError, ImportError, RuntimeError) as error:
        for process in set(multiprocessing.active_children()) - earlier:
            process.kill()
            process.join()
        if isinstance(error, BrokenProcessPool) and context.get_start_method() != "fork":
            cause = "the parsing processes could not start, since on this system each imports the main script again"
            raise GraphsumError(f'{cause}: put its work under `if __name__ == "__main__":`, or set workers=1') from None
        return None
    return pool


def _result(future: Future[Result], pool: ProcessPoolExecutor) -> Result:
    """A pool notices a killed worker, unless that was sending a result: then it waits for the rest for ever."""
    while not wait([future], timeout=1).done:
        workers = list(pool._processes.values())
        if not all(worker.is_alive() for worker in workers):
            # With every writing end closed, the pool's reader comes to an end of file, and reports itself broken.
            for worker in workers:
                worker.kill()
            pool._result_queue._writer.close()  # type: ignore[attr-defined]
    return future.result()


def _map_part(function: Callable[[Item], Result], part: list[Item]) -> list[Result]:
    return [function(item) for item in part]


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent alone answers Ctrl-C
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked worker has its parent's handler
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed cannot stop its workers, which would hold its standard output open for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)

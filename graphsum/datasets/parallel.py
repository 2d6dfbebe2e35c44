"""Parsing on every core."""

import itertools
import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import TypeVar

import torch

from graphsum.files.pipes import STANDARD_INPUT

Item = TypeVar("Item")
Result = TypeVar("Result")

_PARTS_AHEAD = 8  # for each worker
_FILES_PER_PART = 4


def parallel_map(
    function: Callable[[Item], Result], items: Iterable[Item], workers: int | None, chunk: int
) -> Iterator[Result]:
    """`map`, in order, on `workers` processes. By default there are as many as torch has threads."""
    workers = workers or torch.get_num_threads()
    if workers == 1 or multiprocessing.current_process().daemon:
        yield from map(function, items)
        return
    # A forked worker need not import torch again, which takes seconds.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else None)
    with ProcessPoolExecutor(workers, context, _start_worker) as pool:
        remaining = iter(items)
        running: deque[Future[list[Result]]] = deque()
        # Executor.map would read all items at once.
        while part := list(itertools.islice(remaining, chunk)):
            running.append(pool.submit(_map_part, function, part))
            if len(running) > _PARTS_AHEAD * workers:
                yield from running.popleft().result()
        for future in running:
            yield from future.result()


def map_over_files(function: Callable[[Path], Result], paths: Sequence[Path], workers: int | None) -> Iterator[Result]:
    # A worker has no standard input, and a few files are read before a worker has started.
    is_alone = STANDARD_INPUT in paths or len(paths) <= _FILES_PER_PART
    return parallel_map(function, paths, 1 if is_alone else workers, _FILES_PER_PART)


def _map_part(function: Callable[[Item], Result], part: list[Item]) -> list[Result]:
    return [function(item) for item in part]


def _start_worker() -> None:
    torch.set_num_threads(1)  # the parent's thread pool does not survive a fork
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent alone answers Ctrl-C

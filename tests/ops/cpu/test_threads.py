import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
import torch
from torch.utils.data import DataLoader

from tests.ops.test_attention import problem, results


def same(first, second):
    return all(one.equal(other) for one, other in zip(first, second, strict=True))


def test_the_result_does_not_depend_on_threads_and_their_number_stays():
    arguments, before, found = problem(), torch.get_num_threads(), []
    try:
        for threads in (1, 2, 5, 2):
            torch.set_num_threads(threads)
            torch.manual_seed(0)
            found.append(results(arguments, dropout=0.2))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert all(same(found[0], other) for other in found[1:])


def test_two_threads_can_call_it_at_once(request):
    problems = [problem(seed=seed) for seed in range(8)]
    expected = [results(arguments) for arguments in problems]
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    with ThreadPoolExecutor(2, initializer=torch.set_num_threads, initargs=(2,)) as pool:
        assert all(map(same, pool.map(results, problems), expected))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_works_in_a_forked_worker(request):
    request.addfinalizer(partial(torch.set_num_threads, torch.get_num_threads()))
    torch.set_num_threads(2)
    expected = results(problem())  # so the parent's threads exist
    loader = DataLoader(
        [0, 0], num_workers=2, collate_fn=lambda _: results(problem()), multiprocessing_context="fork", timeout=120
    )
    assert [same(found, expected) for found in loader] == [True, True]


def test_a_new_process_compiles_nothing_and_one_thread_means_one():
    results(problem())
    program = (
        "import threading, torch; torch.set_num_threads(1)\n"
        "from tests.ops.test_attention import problem, results; from graphsum.ops.cpu import kernels as k\n"
        "results(problem())\n"
        "used = k.group_edges, k.forward, k.backward_targets, k.backward_sources\n"
        "print([len(kernel.stats.cache_misses) for kernel in used], threading.active_count())"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[0, 0, 0, 0] 1"

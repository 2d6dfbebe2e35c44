"""Nothing that only speeds things up stops a command."""

import ctypes
import mmap
import os
from unittest.mock import Mock

import psutil
import pytest
import torch
from numba.core import caching, config

from graphsum import hardware, tune_process
from graphsum.graph.compiling import compiled
from graphsum.ops.cpu import threads


@pytest.mark.parametrize(
    ("version", "is_tuned"), [(["glibc 2.17"], True), ([None], False), (ValueError, False), (AttributeError, False)]
)
def test_only_glibc_is_tuned_and_needs_no_constant_from_python(version, is_tuned, monkeypatch):
    libc = Mock(malloc=Mock(return_value=4096))
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.delattr(mmap, "MADV_HUGEPAGE", raising=False)
    monkeypatch.setattr(os, "confstr", Mock(side_effect=version))
    monkeypatch.setattr(ctypes, "CDLL", lambda _: libc)
    tune_process.__wrapped__()
    assert libc.madvise.called == libc.free.called == is_tuned


def test_without_openmp_every_task_runs(monkeypatch):
    monkeypatch.setattr(ctypes, "CDLL", Mock(side_effect=OSError))
    monkeypatch.setattr(threads, "_openmp_parallel", threads._openmp_parallel.__wrapped__)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 4)
    task = Mock()
    threads.run_all([task] * 3)
    assert task.call_count == 3


def test_a_machine_that_tells_nothing_trains_in_float32(monkeypatch):
    monkeypatch.delattr(torch.cpu, "_is_avx512_bf16_supported")
    monkeypatch.setattr(psutil, "Process", Mock(side_effect=psutil.AccessDenied))
    assert hardware.training_dtype("auto", torch.device("cpu")) == torch.float32
    assert hardware.peak_megabytes(torch.device("cpu")) == 0


def double(number):
    return 2 * number


def test_kernels_are_cached_and_run_when_the_cache_is_damaged_or_full(tmp_path, monkeypatch):
    def hits():
        kernel = compiled(double)
        assert kernel(2) == 4
        return kernel.stats.cache_hits.total()

    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))
    assert [hits(), hits()] == [0, 1]
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(bytes(100))
    assert [hits(), hits()] == [0, 1]
    index.unlink()
    monkeypatch.setattr(caching.IndexDataCacheFile, "save", Mock(side_effect=OSError(28, "No space left on device")))
    assert [hits(), hits()] == [0, 0]

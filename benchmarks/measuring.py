"""Timing, peak memory, and saving results with the machine that gave them."""

import ctypes
import gc
import json
import platform
import re
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import torch

RESULTS = Path(__file__).parent / "results"
DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")

Work = Callable[[], object]


def seconds(work: Work) -> float:
    torch.get_device_module(DEVICE).synchronize()
    start = time.perf_counter()
    work()
    torch.get_device_module(DEVICE).synchronize()
    return time.perf_counter() - start


def median_milliseconds(works: Mapping[str, Work], rounds: int = 5, round_seconds: float = 0.1) -> dict[str, float]:
    """The works take turns, so a change in the machine's speed touches all alike. Each turn starts with a warm-up."""
    times: dict[str, list[float]] = {name: [] for name in works}
    for _ in range(rounds):
        for name, work in works.items():
            work()
            spent = 0.0
            while spent < round_seconds:
                times[name].append(seconds(work))
                spent += times[name][-1]
    return {name: 1000 * statistics.median(values) for name, values in times.items()}


def process_megabytes(field: str) -> float:
    """A field of Linux's process status, such as VmRSS or its peak, VmHWM."""
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def peak_megabytes(work: Work) -> float:
    """The most memory that the work adds. On the CPU that is resident memory, which needs Linux."""
    gc.collect()
    if DEVICE.type == "cuda":
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        work()
        return (torch.cuda.max_memory_allocated() - before) / 2**20
    ctypes.CDLL(None).malloc_trim(0)
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = process_megabytes("VmRSS")
    work()
    return process_megabytes("VmHWM") - before


def machine() -> dict[str, Any]:
    info = Path("/proc/cpuinfo")
    names = re.findall(r"model name\s*: (.*)", info.read_text()) if info.exists() else []
    return {
        "device": torch.cuda.get_device_name() if DEVICE.type == "cuda" else (names or [platform.processor()])[0],
        "cpu_capability": torch.backends.cpu.get_cpu_capability(),
        "threads": torch.get_num_threads(),
        "torch": torch.__version__,
    }


def save(name: str, results: Mapping[str, Any], quiet: bool = False) -> None:
    """Keep the results, and print them unless `quiet`."""
    rounded = json.loads(json.dumps(results), parse_float=lambda text: float(f"{float(text):.4g}"))
    text = json.dumps({"machine": machine(), **rounded}, indent=1, ensure_ascii=False)
    result_path(f"{name}.json").write_text(text + "\n", "utf-8")
    if not quiet:
        print(text)


def result_path(name: str) -> Path:
    folder = RESULTS / "cuda" if DEVICE.type == "cuda" else RESULTS
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name

"""Settings that follow the machine."""

import psutil
import torch

from graphsum.errors import InputError


def resolve_device(name: str) -> torch.device:
    """The device of that name, once it is known to work. `auto` is a GPU if there is one."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        probe = torch.zeros(1, device=name)
        probe.item()
    except (RuntimeError, AssertionError, ImportError) as error:  # torch's back ends differ in what they raise
        present = ["cpu", *(f"cuda:{index}" for index in range(torch.cuda.device_count()))]
        raise InputError(f"the device {name!r} is not available: this machine has {', '.join(present)}") from error
    return probe.device


def training_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The dtype of `training.precision`. `auto` is bfloat16 only where the hardware multiplies it natively."""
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

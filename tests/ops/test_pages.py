import re
from pathlib import Path

import pytest
import torch

from graphsum.ops.pages import new_empty


def flags_at(address):
    maps = re.findall(r"^(\w+)-(\w+) .*?^VmFlags:([^\n]*)", Path("/proc/self/smaps").read_text(), re.M | re.S)
    return next(flags.split() for start, end, flags in maps if int(start, 16) <= address < int(end, 16))


@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="needs Linux's huge pages")
def test_a_large_result_asks_for_huge_pages():
    tensor = new_empty(torch.ones(1, dtype=torch.bfloat16), 3, 2**23)
    assert (tensor.shape, tensor.dtype) == ((3, 2**23), torch.bfloat16)
    assert "hg" in flags_at(tensor[1].data_ptr())

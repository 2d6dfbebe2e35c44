import tracemalloc

import pytest
import safetensors.torch
import torch

from graphsum import InputError
from graphsum.inference.tensor_files import load_tensors, save_tensors

WEIGHT = torch.arange(1.0, 601.0).view(20, 30)
TENSORS = {
    "weight": WEIGHT,
    "tied": WEIGHT,
    "transposed": WEIGHT.t(),
    "row": WEIGHT[1],
    "corner": WEIGHT[:1, 0],
    "half": WEIGHT.bfloat16(),
    "step": torch.tensor(3),
    "mask": torch.tensor([True, False]),
    "empty": torch.zeros(0, 2),
}


def test_tied_tensors_come_back_from_a_plain_safetensors_file(tmp_path):
    save_tensors(tmp_path / "a", TENSORS, {"step": "17"})
    loaded = load_tensors(tmp_path / "a")
    assert loaded.metadata == {"step": "17"}
    torch.testing.assert_close(loaded.tensors, TENSORS)
    torch.testing.assert_close(safetensors.torch.load_file(tmp_path / "a"), TENSORS)


def test_a_file_without_a_checksum_loads(tmp_path):
    safetensors.torch.save_file({"weight": WEIGHT}, tmp_path / "a")
    assert load_tensors(tmp_path / "a").tensors["weight"].equal(WEIGHT)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: content[:-3000] + bytes(3000),
        lambda content: content[:-1],
        lambda content: content.replace(b'"17"', b'"18"'),
        lambda content: content.replace(b"[20,30]", b"[30,20]"),
    ],
)
def test_damage_is_found(tmp_path, damage):
    path = tmp_path / "a"
    save_tensors(path, TENSORS, {"step": "17"})
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match="the checkpoint is damaged"):
        load_tensors(path, "checkpoint")


def test_saving_holds_no_copy_of_the_file_in_memory(tmp_path):
    large = torch.ones(2**20)
    tracemalloc.start()
    try:
        save_tensors(tmp_path / "a", {"large": large})
        assert tracemalloc.get_traced_memory()[1] < large.nbytes / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("dtype", [torch.float64, torch.float16, torch.complex64, torch.int8, torch.uint16])
def test_the_file_is_the_librarys_own_format(tmp_path, dtype):
    tensors = {"odd": torch.ones(3, dtype=torch.uint8), "é": WEIGHT.to(dtype)}
    save_tensors(tmp_path / "a", tensors)
    assert safetensors.torch.save(safetensors.torch.load_file(tmp_path / "a")) == safetensors.torch.save(tensors)

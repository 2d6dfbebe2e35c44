"""Matrix products of whole numbers on the CPU. They are exact, so every way of computing one gives the same bits."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from graphsum.ops.cpu.decoding import FEW_ROWS, dequantize, multiply_few_rounded_rows, quantize
from graphsum.ops.rounding import round_up

_WEIGHT_LEVELS = 63  # without VNNI, oneDNN adds pairs of products in 16 bits, which larger weights would overflow
_ZERO_POINT = 128  # oneDNN takes its rows unsigned
_EXACT_COLUMNS = 2**24 // (127 * _WEIGHT_LEVELS)  # float32 holds a sum of this many products exactly


class Int8Product:
    """`F.linear` with a fixed weight. Each row of the weight and of the input is rounded to a scale of its own."""

    def __init__(self, weight: Tensor, bias: Tensor | None = None) -> None:
        weight = weight.detach()
        units = weight.abs().amax(1).clamp_min(1e-30) / _WEIGHT_LEVELS
        levels = (weight / units.unsqueeze(1)).round_().to(torch.int8)
        self._units = units.numpy()
        self._levels = levels.numpy()
        self._bias = np.zeros_like(self._units) if bias is None else bias.detach().numpy().copy()
        packed = torch.ops.onednn.qlinear_prepack(levels, None)
        self._for_onednn = packed, torch.ones_like(units), torch.zeros_like(units, dtype=torch.int64)

    def __call__(self, x: Tensor) -> Tensor:
        """[..., in] to [..., out], in float32."""
        given = np.ascontiguousarray(x.numpy())
        rows = given.reshape(-1, self._levels.shape[1])
        if len(rows) <= FEW_ROWS and rows.shape[1] <= _EXACT_COLUMNS:
            out = multiply_few_rounded_rows(rows, self._levels, self._units, self._bias)
        else:
            levels = np.empty((round_up(len(rows)), rows.shape[1]), np.uint8)
            units = quantize(rows, levels, _ZERO_POINT)
            out = self._by_onednn(levels)[: len(rows)]
            dequantize(out, units, self._units, self._bias)
        return torch.from_numpy(out.reshape(*given.shape[:-1], len(self._units)))

    def _by_onednn(self, levels: np.ndarray) -> np.ndarray:
        inputs = torch.from_numpy(levels), 1.0, _ZERO_POINT
        plain_output: tuple[object, ...] = 1.0, 0, torch.float32, "none", [], ""
        return torch.ops.onednn.qlinear_pointwise.default(*inputs, *self._for_onednn, None, *plain_output).numpy()


@cache
def has_int8_products() -> bool:
    """Whether this build of torch has oneDNN's products, and they are exact on this processor."""
    weight = torch.tensor([[1.0], [-1.0]]).expand(2, 64)
    x = torch.ones(2 * FEW_ROWS, 64)
    try:
        return torch.allclose(Int8Product(weight)(x), x @ weight.T)
    except (AttributeError, RuntimeError):
        return False

"""Rows of numbers as vector values in Numba, so that kernels are SIMD code whatever LLVM's loop passes decide.

A shape is a pair of tuples whose lengths are its rows and its width. That makes it part of a kernel's signature,
so each shape is compiled, and cached on disk, on its own. Numba notices changes to a kernel's own file only: after
editing this one, delete the `__pycache__` beside it.
"""

import math
import operator
from collections.abc import Callable, Iterable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

Shape = tuple[tuple[int, ...], tuple[int, ...]]

_BFLOAT16 = types.int16  # NumPy has no such type, so its bits travel as integers
_FLAGS = ("contract",)  # fused multiply-add
_WORD = ir.IntType(32)
_CACHE_LINE = 64


def shape_of(rows: int, width: int) -> Shape:
    return (0,) * rows, (0,) * width


class Lanes(types.Type):
    def __init__(self, dtype: Any, rows: int, width: int) -> None:
        self.dtype = dtype
        self.rows = rows
        self.width = width
        super().__init__(f"Lanes({dtype}, {rows}, {width})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        row = ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.width)
        super().__init__(manager, lanes, ir.ArrayType(row, lanes.rows))


def _by_row(builder: Any, function: Callable[..., Any], *values: Any) -> Any:
    rows = zip(*(cgutils.unpack_tuple(builder, value) for value in values), strict=True)
    return cgutils.pack_array(builder, [function(*row) for row in rows])


def _addresses(context: Any, builder: Any, signature: Any, arguments: Any, lanes: Lanes) -> list[Any]:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    first = builder.gep(array.data, [context.cast(builder, arguments[1], signature.args[1], types.intp)])
    pointer = ir.VectorType(context.get_value_type(signature.args[0].dtype), lanes.width).as_pointer()
    return [builder.bitcast(builder.gep(first, [_WORD(row * lanes.width)]), pointer) for row in range(lanes.rows)]


def _pick(builder: Any, places: Iterable[int], vector: Any, then: Any = None) -> Any:
    mask = list(places)
    return builder.shuffle_vector(vector, then or vector.type(None), ir.VectorType(_WORD, len(mask))(mask))


def _as_vector(builder: Any, *scalars: Any) -> Any:
    vector = ir.VectorType(scalars[0].type, len(scalars))(None)
    for place, scalar in enumerate(scalars):
        vector = builder.insert_element(vector, scalar, _WORD(place))
    return vector


@intrinsic
def load(_: Any, array: Any, offset: Any, shape: Any) -> Any:
    """The numbers of a C-contiguous array from a flat offset on."""
    lanes = Lanes(types.float32 if array.dtype == _BFLOAT16 else array.dtype, *map(len, shape))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, lanes)
        rows = [builder.load(address, align=array.dtype.bitwidth // 8) for address in addresses]
        if array.dtype == _BFLOAT16:
            words = ir.VectorType(_WORD, lanes.width)
            reals = context.get_value_type(lanes).element
            rows = [builder.bitcast(builder.shl(builder.zext(row, words), words(16)), reals) for row in rows]
        return cgutils.pack_array(builder, rows)

    return lanes(array, offset, shape), generate


@intrinsic
def store(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """The inverse of `load`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, signature, arguments, lanes)
        for address, row in zip(addresses, cgutils.unpack_tuple(builder, arguments[2]), strict=True):
            stored = _to_bfloat16(builder, row) if array.dtype == _BFLOAT16 else row
            builder.store(stored, address, align=array.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.none(array, offset, lanes), generate


@intrinsic
def prefetch(_: Any, array: Any, offset: Any, shape: Any) -> Any:
    """Start to bring what `load` would read into the cache. The offset may lie past the array's end."""
    size = len(shape[0]) * len(shape[1]) * array.dtype.bitwidth // 8

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (address,) = _addresses(context, builder, signature, arguments, Lanes(array.dtype, 1, 1))
        first = builder.bitcast(address, cgutils.voidptr_t)
        function_type = ir.FunctionType(ir.VoidType(), [first.type, _WORD, _WORD, _WORD])
        function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
        for byte in range(0, size, _CACHE_LINE):
            builder.call(
                function, [builder.gep(first, [_WORD(byte)]), _WORD(0), _WORD(3), _WORD(1)]
            )  # read, keep, data
        return context.get_dummy_value()

    return types.none(array, offset, shape), generate


def _to_bfloat16(builder: Any, row: Any) -> Any:
    """To the nearest, and ties to even."""
    words = ir.VectorType(_WORD, row.type.count)
    bits = builder.bitcast(row, words)
    half = builder.add(builder.and_(builder.lshr(bits, words(16)), words(1)), words(0x7FFF))
    rounded = builder.lshr(builder.add(bits, half), words(16))
    rounded = builder.select(builder.fcmp_unordered("uno", row, row), words(0x7FC0), rounded)
    return builder.trunc(rounded, ir.VectorType(ir.IntType(16), row.type.count))


@intrinsic
def spread(_: Any, value: Any, shape: Any) -> Any:
    """A number in every lane, or each lane of a single row along a row of its own."""
    is_number = not isinstance(value, Lanes)
    lanes = Lanes(value if is_number else value.dtype, *map(len, shape))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source = _as_vector(builder, arguments[0]) if is_number else builder.extract_value(arguments[0], 0)
        places = [0] * lanes.rows if is_number else range(lanes.rows)
        return cgutils.pack_array(builder, [_pick(builder, [place] * lanes.width, source) for place in places])

    return lanes(value, shape), generate


@intrinsic
def totals(_: Any, lanes: Any) -> Any:
    """Each row's sum, in a single row."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Padded with zeros to a power of two, each run of lanes is halved until it is one. Halves of two vectors
        # share the next, so no step works on half-empty registers.
        run = 1 << (lanes.width - 1).bit_length()
        padding = [min(lane, lanes.width) for lane in range(run)]
        vectors = [_pick(builder, padding, row) for row in cgutils.unpack_tuple(builder, arguments[0])]
        vectors += [vectors[0].type(None)] * ((1 << (lanes.rows - 1).bit_length()) - lanes.rows)
        while run > 1 or len(vectors) > 1:
            pairs = [vectors[start : start + 2] for start in range(0, len(vectors), 2)]
            places = range(len(pairs[0]) * vectors[0].type.count)
            halves = [[place for place in places if (place % run < run / 2) == is_low] for is_low in (True, False)]
            parts = [[_pick(builder, half, *pair) for half in halves if half] for pair in pairs]
            vectors = [builder.fadd(*part, flags=_FLAGS) if run > 1 else part[0] for part in parts]
            run = max(1, run // 2)
        return cgutils.pack_array(builder, [_pick(builder, range(lanes.rows), vectors[0])])

    return Lanes(lanes.dtype, 1, lanes.rows)(lanes), generate


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    """A NaN in `left` stays."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _by_row(builder, lambda x, y: builder.select(builder.fcmp_ordered("<", x, y), y, x), *arguments)

    return left(left, right), generate


@intrinsic
def exp(_: Any, lanes: Any) -> Any:
    """For numbers up to 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        function = _exp_float32 if lanes.dtype == types.float32 else _exp_float64
        return _by_row(builder, lambda row: function(builder, row), arguments[0])

    return lanes(lanes), generate


def _exp_float64(builder: Any, x: Any) -> Any:
    function_type = ir.FunctionType(x.type, [x.type])
    name = f"llvm.exp.v{x.type.count}f64"
    return builder.call(cgutils.get_or_insert_function(builder.module, function_type, name), [x])


def _exp_float32(builder: Any, x: Any) -> Any:
    """Results below e^−70 are 0, since products with them would be subnormal, and slow."""
    real = x.type
    words = ir.VectorType(_WORD, x.type.count)

    def multiply_add(value: Any, factor: Any, addend: Any) -> Any:
        return builder.fadd(builder.fmul(value, factor, flags=_FLAGS), addend, flags=_FLAGS)

    # x = n · ln 2 + rest. Adding 1.5 · 2^23 rounds n and leaves it in the lowest bits.
    shifted = multiply_add(x, real(1 / math.log(2)), real(1.5 * 2**23))
    n = builder.fsub(shifted, real(1.5 * 2**23))
    rest = x
    for part in (355 / 512, math.log(2) - 355 / 512):  # the first has so few bits that its product is exact
        rest = multiply_add(n, real(-part), rest)
    series = real(1 / math.factorial(6))
    for power in range(5, -1, -1):
        series = multiply_add(series, rest, real(1 / math.factorial(power)))
    two_to_n = builder.bitcast(builder.shl(builder.add(builder.bitcast(shifted, words), words(127)), words(23)), real)
    return builder.select(builder.fcmp_ordered("<", x, real(-70.0)), real(0.0), builder.fmul(series, two_to_n))


@intrinsic
def negate_some(_: Any, lanes: Any, bits: Any, more_bits: Any, threshold: Any) -> Any:
    """Negate each of up to eight lanes whose own 16 of the 128 bits are below the threshold."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        draws = builder.bitcast(_as_vector(builder, *arguments[1:3]), ir.VectorType(ir.IntType(16), 8))
        limit = _pick(builder, [0] * lanes.width, _as_vector(builder, arguments[3]))
        is_below = builder.icmp_unsigned("<", _pick(builder, range(lanes.width), draws), limit)
        return _by_row(builder, lambda row: builder.select(is_below, builder.fneg(row), row), arguments[0])

    return lanes(lanes, types.uint64, types.uint64, types.uint16), generate


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @type_callable(operation)
    def infer(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, Lanes) and left == right else None

    @lower_builtin(operation, Lanes, Lanes)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _by_row(builder, lambda *rows: getattr(builder, instruction)(*rows, flags=_FLAGS), *arguments)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")

"""One head's row as a vector value in Numba, so that kernels are SIMD code whatever LLVM's loop passes decide.

A width is passed as a tuple of that length. That makes it part of a kernel's signature, so each width is
compiled, and cached on disk, on its own.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

_BFLOAT16 = types.int16  # NumPy has no such type, so its bits travel as integers
_FLAGS = ("contract", "reassoc")  # fused multiply-add, and sums in any fixed order


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        super().__init__(manager, lanes, ir.VectorType(manager.lookup(lanes.dtype).get_value_type(), lanes.count))


def _address(context: Any, builder: Any, signature: Any, arguments: Any, count: int) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    row, head = (context.cast(builder, arguments[n], signature.args[n], types.intp) for n in (1, 2))
    heads = cgutils.unpack_tuple(builder, array.shape)[1]
    offset = builder.mul(builder.add(builder.mul(row, heads), head), row.type(count))
    element = context.get_value_type(signature.args[0].dtype)
    return builder.bitcast(builder.gep(array.data, [offset]), ir.VectorType(element, count).as_pointer())


@intrinsic
def load(_: Any, array: Any, row: Any, head: Any, width: Any) -> Any:
    """`array[row, head, :]` of a C-contiguous array."""
    lanes = Lanes(types.float32 if array.dtype == _BFLOAT16 else array.dtype, len(width))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes.count)
        stored = builder.load(address, align=array.dtype.bitwidth // 8)
        if array.dtype != _BFLOAT16:
            return stored
        words = ir.VectorType(ir.IntType(32), lanes.count)
        return builder.bitcast(builder.shl(builder.zext(stored, words), words(16)), context.get_value_type(lanes))

    return lanes(array, row, head, width), generate


@intrinsic
def store(_: Any, array: Any, row: Any, head: Any, lanes: Any) -> Any:
    """`array[row, head, :] = lanes`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value = arguments[3]
        if array.dtype == _BFLOAT16:  # round to the nearest, and ties to even
            words = ir.VectorType(ir.IntType(32), lanes.count)
            bits = builder.bitcast(value, words)
            half = builder.add(builder.and_(builder.lshr(bits, words(16)), words(1)), words(0x7FFF))
            rounded = builder.lshr(builder.add(bits, half), words(16))
            rounded = builder.select(builder.fcmp_unordered("uno", value, value), words(0x7FC0), rounded)
            value = builder.trunc(rounded, ir.VectorType(ir.IntType(16), lanes.count))
        address = _address(context, builder, signature, arguments, lanes.count)
        builder.store(value, address, align=array.dtype.bitwidth // 8)
        return context.get_dummy_value()

    return types.none(array, row, head, lanes), generate


@intrinsic
def spread(_: Any, value: Any, width: Any) -> Any:
    """A number in every lane."""
    lanes = Lanes(value, len(width))

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = ir.Constant(context.get_value_type(lanes), ir.Undefined)
        first = builder.insert_element(empty, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(ir.IntType(32), lanes.count), None))

    return lanes(value, width), generate


@intrinsic
def total(_: Any, lanes: Any) -> Any:
    """The sum of the lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        scalar = context.get_value_type(lanes.dtype)
        name = f"llvm.vector.reduce.fadd.v{lanes.count}f{lanes.dtype.bitwidth}"
        function_type = ir.FunctionType(scalar, [scalar, arguments[0].type])
        reduce = cgutils.get_or_insert_function(builder.module, function_type, name)
        return builder.call(reduce, [scalar(-0.0), arguments[0]], fastmath=_FLAGS)

    return lanes.dtype(lanes), generate


def _define(operation: Callable[[Any, Any], Any], instruction: str) -> None:
    @type_callable(operation)
    def infer(_: Any) -> Any:
        return lambda left, right: left if isinstance(left, Lanes) and left == right else None

    @lower_builtin(operation, Lanes, Lanes)
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments, flags=_FLAGS)


_define(operator.add, "fadd")
_define(operator.mul, "fmul")

"""SIMD values for compiled code, as LLVM vectors.

numba's automatic vectoriser keeps a row of running values in memory; lanes keep it in registers.
They take ``+ - * / & | ^ << >>`` element by element, and LLVM maps them to whatever the CPU has.
"""

import ctypes
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

from structsim.compiled.jit import inline

_FEATURES = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
REGISTER_BYTES = 64 if "+avx512bw" in _FEATURES else 32


def lane_count(dtype: DTypeLike, registers: int) -> int:
    """How many values fit in that many registers."""
    return registers * REGISTER_BYTES // np.dtype(dtype).itemsize


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float64) -> NDArray[Any]:
    """Zeros that start on a cache line. A load that straddles two lines costs double."""
    spare = np.zeros(math.prod(shape) + 64, dtype)
    return np.ndarray(
        shape, dtype, spare, -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % 64
    )


class _Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"lanes({dtype} x {count})")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: _Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _primitive(define: Callable[..., Any]) -> Callable[..., Any]:
    """``define`` takes argument types, and returns the signature and a function that emits IR."""
    compiled: Callable[..., Any] = intrinsic(prefer_literal=True)(define)
    return compiled


def _address(context: Any, builder: Any, signature: Any, arguments: Any, lanes: _Lanes) -> Any:
    """The address of ``array[start]``, where those are the first two arguments."""
    if signature.args[0].layout != "C":
        raise TypeError("lanes need a C-contiguous array")
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    start = arguments[1]
    if config.BOUNDSCHECK:
        for index in (start, builder.add(start, start.type(lanes.count - 1))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    pointer = context.get_value_type(lanes).as_pointer()
    return builder.bitcast(builder.gep(array.data, [start]), pointer)


@_primitive
def load(_: Any, array: Any, start: Any, registers: Any) -> Any:
    """Read a constant number of registers from a flat position."""
    if not isinstance(registers, types.IntegerLiteral):
        return None
    lanes = _Lanes(array.dtype, lane_count(array.dtype.name, registers.literal_value))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments, lanes)
        return builder.load(address, align=1, typ=context.get_value_type(lanes))

    return lanes(array, types.intp, registers), emit


@_primitive
def gather(_: Any, array: Any, start: Any, step: Any, last: Any, like: Any) -> Any:
    """Lane i reads the flat position ``start + i * step``. Those beyond ``last`` repeat it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values, first, stride, most = arguments[:4]
        lanes, one = context.get_value_type(like)(ir.Undefined), _Lanes(array.dtype, 1)
        for lane in range(like.count):
            own = builder.select(
                builder.icmp_signed("<", most, most.type(lane)), most, most.type(lane)
            )
            place = builder.add(first, builder.mul(own, stride))
            address = _address(context, builder, signature, (values, place), one)
            value = builder.load(address, align=1, typ=context.get_value_type(one))
            lanes = builder.insert_element(
                lanes, builder.extract_element(value, most.type(0)), most.type(lane)
            )
        return lanes

    return like(array, types.intp, types.intp, types.intp, like), emit


@_primitive
def store(_: Any, array: Any, start: Any, lanes: Any) -> Any:
    """Write lanes, of the array's own type, at a flat position."""
    if lanes.dtype != array.dtype:
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments, lanes), 1)

    return types.void(array, types.intp, lanes), emit


@_primitive
def add_to(_: Any, array: Any, start: Any, lanes: Any, factor: Any) -> Any:
    """Add float or unsigned lanes, times a constant, to a float64 array at a flat position."""
    if array.dtype != types.float64 or not isinstance(factor, types.IntegerLiteral):
        return None
    wide = _Lanes(types.float64, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = context.get_value_type(wide)
        widen = builder.fpext if isinstance(lanes.dtype, types.Float) else builder.uitofp
        address = _address(context, builder, signature, arguments, wide)
        before = builder.load(address, align=1, typ=vector)
        added = builder.fmul(widen(arguments[2], vector), vector(float(factor.literal_value)))
        builder.store(builder.fadd(before, added), address, 1)

    return types.void(array, types.intp, lanes, factor), emit


@_primitive
def splat(_: Any, value: Any, like: Any) -> Any:
    """One value in every lane, with the type of ``like``."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        empty = context.get_value_type(like)(ir.Undefined)
        first = builder.insert_element(empty, arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, empty, ir.VectorType(ir.IntType(32), like.count)(None))

    return like(like.dtype, like), emit


@_primitive
def where_less(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    """``then`` in the lanes where ``left < right``, and ``otherwise`` in the rest."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments[:2]), *arguments[2:])

    return then(left, right, then, otherwise), emit


@_primitive
def where_equal(_: Any, left: Any, right: Any, then: Any, otherwise: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("==", *arguments[:2]), *arguments[2:])

    return then(left, right, then, otherwise), emit


@_primitive
def any_set(_: Any, lanes: Any) -> Any:
    """1 if any bit is set, and otherwise 0."""
    whole = ir.IntType(lanes.count * lanes.dtype.bitwidth)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        found = builder.icmp_unsigned("!=", builder.bitcast(arguments[0], whole), whole(0))
        return builder.zext(found, ir.IntType(64))

    return types.int64(lanes), emit


@_primitive
def repeated(_: Any, lanes: Any, like: Any) -> Any:
    """A tuple of the same lanes, as long as ``like``. It stays in registers."""
    result = types.UniTuple(lanes, len(like))

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_tuple(builder, result, [arguments[0]] * len(like))

    return result(lanes, like), emit


@_primitive
def minimum(_: Any, left: Any, right: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *arguments), *arguments)

    return left(left, right), emit


@_primitive
def maximum(_: Any, left: Any, right: Any) -> Any:
    """``right`` where either is NaN."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *arguments), *arguments)

    return left(left, right), emit


@_primitive
def reinterpreted(_: Any, lanes: Any) -> Any:
    """The bits of float64 lanes as uint64 lanes, or the reverse."""
    other = _Lanes(types.uint64 if lanes.dtype == types.float64 else types.float64, lanes.count)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(other))

    return other(lanes), emit


def _call(builder: Any, name: str, arguments: Any) -> Any:
    vector = arguments[0].type
    suffix = f"v{vector.count}{vector.element.intrinsic_name}"
    shape = ir.FunctionType(vector, [vector] * len(arguments))
    function = cgutils.get_or_insert_function(builder.module, shape, f"llvm.{name}.{suffix}")
    return builder.call(function, arguments)


@_primitive
def multiply_add(_: Any, left: Any, right: Any, addend: Any) -> Any:
    """``left * right + addend``, fused where the CPU can."""
    return left(left, right, addend), lambda _, builder, __, args: _call(builder, "fmuladd", args)


@_primitive
def square_root(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: _call(builder, "sqrt", args)


@_primitive
def absolute(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: _call(builder, "fabs", args)


@_primitive
def rounded(_: Any, lanes: Any) -> Any:
    return lanes(lanes), lambda _, builder, __, args: _call(builder, "rint", args)


@inline
def any_at_most(lanes: Any, most: float) -> Any:
    return any_set(where_less(splat(most, lanes), lanes, splat(0, lanes), splat(1, lanes)))


def _define_operator(function: Callable[..., Any], on_whole: str = "", on_floats: str = "") -> None:
    def result_type(left: Any, right: Any) -> Any:
        return left if isinstance(left, _Lanes) and left == right else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        is_float = isinstance(signature.return_type.dtype, types.Float)
        return getattr(builder, on_floats if is_float else on_whole)(*arguments)

    type_callable(function)(lambda _: result_type)
    lower_builtin(function, _Lanes, _Lanes)(emit)


_define_operator(operator.add, "add", "fadd")
_define_operator(operator.sub, on_floats="fsub")
_define_operator(operator.mul, on_floats="fmul")
_define_operator(operator.truediv, on_floats="fdiv")
_define_operator(operator.and_, "and_")
_define_operator(operator.or_, "or_")
_define_operator(operator.xor, "xor")
_define_operator(operator.lshift, "shl")
_define_operator(operator.rshift, "lshr")

"""Single instructions for compiled code: bit counts, and a hint to the cache."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic


def _count_ones(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


def _lowest_one(_: Any, word: Any) -> Any:
    never_zero = ir.IntType(1)(1)
    return types.int64(types.uint64), lambda _, builder, __, words: builder.cttz(
        words[0], never_zero
    )


def _prefetch(_: Any, array: Any, place: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        # For reading, into every level of the cache, as data.
        builder.call(hint, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return types.void(array, types.uint64), emit


prefetch = intrinsic(_prefetch)
count_ones = intrinsic(_count_ones)
lowest_one = intrinsic(_lowest_one)

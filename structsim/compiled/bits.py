"""Bit counts for compiled code."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


def _count_ones(_: Any, word: Any) -> Any:
    return types.int64(types.uint64), lambda _, builder, __, words: builder.ctpop(words[0])


def _lowest_one(_: Any, word: Any) -> Any:
    never_zero = ir.IntType(1)(1)
    return types.int64(types.uint64), lambda _, builder, __, words: builder.cttz(
        words[0], never_zero
    )


count_ones = intrinsic(_count_ones)
lowest_one = intrinsic(_lowest_one)

"""Positive numbers of any size in lanes, as a mantissa and a whole exponent of two.

Sums and products of them need no logarithms, and never overflow. 0 has the exponent -inf.
"""

import math
from typing import Any

import numpy as np

from structsim.compiled.jit import inline
from structsim.compiled.lanes import (
    maximum,
    multiply_add,
    reinterpreted,
    rounded,
    splat,
    where_less,
)

_BIAS = 1023
# Adding this leaves a whole number in a float's lowest bits.
_SHIFT = 2.0**52
# Highest first, as far as float64 can tell: Padé's terms of 2^f, and Taylor's of atanh(s) / s.
_TERMS = [math.log(2) ** n * math.comb(6, n) / math.perm(12, n) for n in range(6, -1, -1)]
_EVEN_TERMS, _ODD_TERMS = tuple(_TERMS[::2]), tuple(_TERMS[1::2])
_LOG_TERMS = tuple(2 / math.log(2) / n for n in range(21, 0, -2))


@inline
def _polynomial(terms: Any, x: Any) -> Any:
    value = splat(terms[0], x)
    for place in range(1, len(terms)):
        value = multiply_add(value, x, splat(terms[place], x))
    return value


@inline
def power_ratio(power: Any) -> Any:
    """2^power as a numerator, a denominator and an exponent. For 0, the first two are NaN."""
    whole = rounded(power)
    rest = power - whole
    square = rest * rest
    odd, even = _polynomial(_ODD_TERMS, square) * rest, _polynomial(_EVEN_TERMS, square)
    return even + odd, even - odd, whole


@inline
def power_of_two(power: Any) -> Any:
    """The mantissa, which is near 1 or else NaN for 0, and the exponent."""
    above, below, whole = power_ratio(power)
    return above / below, whole


@inline
def scale(exponent: Any) -> Any:
    """2 to a whole exponent up to 1023. It is 0 if that underflows, or is NaN."""
    biased = maximum(exponent, splat(-_BIAS, exponent)) + splat(_SHIFT + _BIAS, exponent)
    bits = reinterpreted(biased)
    return reinterpreted(bits << splat(52, bits))


@inline
def normal(mantissa: Any, exponent: Any) -> Any:
    """The same number with a mantissa from 1 to 2, even if that was NaN."""
    bits, one = reinterpreted(mantissa), reinterpreted(splat(1, mantissa))
    biased = reinterpreted((bits >> splat(52, bits)) | reinterpreted(splat(_SHIFT, mantissa)))
    fraction = bits & splat(np.uint64(2**52 - 1), bits)
    return reinterpreted(fraction | one), exponent + (biased - splat(_SHIFT + _BIAS, mantissa))


@inline
def logarithm(value: Any) -> Any:
    """To base 2, of plain numbers. Those below the normal range count as 0."""
    one = splat(1, value)
    mantissa, exponent = normal(value, splat(0, value))
    limit = splat(math.sqrt(2), value)
    exponent = where_less(mantissa, limit, exponent, exponent + one)
    mantissa = where_less(mantissa, limit, mantissa, mantissa * splat(0.5, value))
    ratio = (mantissa - one) / (mantissa + one)
    result = multiply_add(ratio, _polynomial(_LOG_TERMS, ratio * ratio), exponent)
    return where_less(value, splat(2.0**-1022, value), splat(-np.inf, value), result)

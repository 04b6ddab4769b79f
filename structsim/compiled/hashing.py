"""64-bit hashes that are the same in every process."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from structsim.compiled.jit import inline, jit

GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@inline
def mix(value: np.uint64) -> np.uint64:
    """SplitMix64's step: one-to-one, and every input bit reaches every output bit."""
    value += GOLDEN
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inline
def combine(first: np.uint64, second: np.uint64) -> np.uint64:
    """Hash an ordered pair, of which at least one is already mixed."""
    return mix(first * np.uint64(0xD6E8FEB86659FD93) + second)


def combined(first: NDArray[Any], second: Any) -> NDArray[Any]:
    """Hash whole arrays in pairs. ``second`` is an array like ``first``, or one whole number."""
    hashes = np.array(np.broadcast_to(second, first.shape), np.uint64, order="C")
    _combine_all(np.ascontiguousarray(first, np.uint64).ravel(), hashes.ravel())
    return hashes


@jit
def _combine_all(first: NDArray[Any], second: NDArray[Any]) -> None:
    for position in range(len(first)):
        second[position] = combine(mix(first[position]), second[position])


def uniform(hashes: NDArray[Any]) -> NDArray[Any]:
    """Random numbers between 0 and 1 that depend on nothing but the hashes."""
    return np.array(((hashes >> np.uint64(12)) + 0.5) / 2**52)

"""64-bit hashes that are the same in every process."""

import numpy as np

from structsim.compiled.jit import inline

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

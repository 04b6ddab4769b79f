"""Lay items of similar length side by side, so that each SIMD lane works on a different pair."""

from structsim.compiled.jit import inline
from structsim.data.ragged import Array


@inline
def group_size(offsets: Array, waiting: Array, lanes: int) -> int:
    """How many of the waiting items, shortest first, share a sweep. All pay for the longest."""
    limit = 2 * (offsets[waiting[0] + 1] - offsets[waiting[0]]) + 64
    size = min(len(waiting), lanes)
    while offsets[waiting[size - 1] + 1] - offsets[waiting[size - 1]] > limit:
        size -= 1
    return size


@inline
def interleave(values: Array, offsets: Array, members: Array, across: Array) -> int:
    """Fill ``across[point, channel, lane]`` with one member in each lane, and return its length.

    Shorter members are padded with zeros, and spare lanes repeat the last.
    """
    longest: int = offsets[members[-1] + 1] - offsets[members[-1]]
    for lane in range(across.shape[2]):
        member = members[min(lane, len(members) - 1)]
        own = values[offsets[member] : offsets[member + 1]]
        for point in range(longest):
            for channel in range(values.shape[1]):
                across[point, channel, lane] = own[point, channel] if point < len(own) else 0
    return longest

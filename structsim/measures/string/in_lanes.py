"""Compare each row's string with a group of columns at once, one in each lane."""

from typing import Any

import numpy as np

from structsim.compiled.jit import jit, method
from structsim.compiled.lanes import aligned_zeros, lane_count, load, store
from structsim.data.ragged import Array
from structsim.measures.interleaving import group_size, interleave
from structsim.measures.string.letters import Coded

REGISTERS = 4
LANES = lane_count(np.float64, REGISTERS)

_compare = method("compare")


def lane_pairs(rule: Any, x: Coded, y: Coded, tables: int = 0) -> Array:
    """The values of a symmetric ``rule.compare(codes, others, room, like)``, which gives lanes.

    ``others`` is ``[place, 0, lane]``. ``room`` has that many ``tables`` with one more place.
    """
    if len(y) < min(len(x), LANES):
        return lane_pairs(rule, y, x, tables).T
    values, longest = np.empty((len(x), len(y))), y.longest
    room = aligned_zeros((tables + 1, longest + 1, LANES))
    columns = (y.codes.reshape(-1, 1), y.offsets, y.sizes.argsort(kind="stable"))
    _fill(rule, x.codes, x.offsets, *columns, room[0].reshape(-1, 1, LANES), room[1:], values)
    return values


@jit
def _fill(
    rule: Any,
    x_codes: Array,
    x_offsets: Array,
    y_codes: Array,
    y_offsets: Array,
    order: Array,
    across: Array,
    room: Array,
    values: Array,
) -> None:
    first, results = 0, across[-1, 0]
    while first < len(order):
        members = order[first : first + group_size(y_offsets, order[first:], LANES)]
        first += len(members)
        others = across[: interleave(y_codes, y_offsets, members, across)]
        for row in range(len(values)):
            own = x_codes[x_offsets[row] : x_offsets[row + 1]]
            store(results, 0, _compare(rule, own, others, room, load(results, 0, REGISTERS)))
            for lane in range(len(members)):
                values[row, members[lane]] = results[lane]

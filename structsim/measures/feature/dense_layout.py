"""Frequent features: the columns' counts stand side by side, so one entry of a row meets many."""

import numpy as np

from structsim.compiled.jit import inline, jit
from structsim.compiled.lanes import (
    add_to,
    aligned_zeros,
    lane_count,
    load,
    minimum,
    multiply_add,
    splat,
)
from structsim.data.ragged import Array
from structsim.measures.feature.counts import Counts

_REGISTERS = 8
# One block of this many features stays in the second-level cache while a tile's rows use it.
MOST_FEATURES = 256


def block_width(dtype: type) -> int:
    return lane_count(dtype, _REGISTERS)


class DenseLayout:
    """``dtype`` is float32 only where every sum is a whole number that it holds exactly."""

    def __init__(self, x: Counts, y: Counts, take_minimum: bool, dtype: type) -> None:
        self._x, self._take_minimum = x, take_minimum
        width = block_width(dtype)
        self._blocks = aligned_zeros((-(-len(y) // width), len(y.ids), width), dtype)
        _fill_blocks(y.offsets, y.columns, y.values, self._blocks)

    def add(self, rows: slice, columns: slice, tile: Array) -> None:
        x, spill = self._x, np.zeros(self._blocks.shape[2])
        offsets = x.offsets[rows.start : rows.stop + 1]
        _add(
            offsets,
            x.columns,
            x.values,
            self._blocks,
            self._take_minimum,
            columns.start,
            tile,
            spill,
        )


@jit
def _fill_blocks(offsets: Array, features: Array, values: Array, blocks: Array) -> None:
    width = blocks.shape[2]
    for item in range(len(offsets) - 1):
        block, lane = divmod(item, width)
        for entry in range(offsets[item], offsets[item + 1]):
            blocks[block, features[entry], lane] = values[entry]


@inline
def unspill(spill: Array, cells: Array, first: int) -> None:
    """Move a block's sums to ``cells[first:]``, less those that overhang the tile."""
    sums, inside = spill[max(0, -first) :], cells[max(0, first) : first + len(spill)]
    for lane in range(len(inside)):
        inside[lane] += sums[lane]
    for lane in range(len(spill)):
        spill[lane] = 0


@jit
def _add(
    offsets: Array,
    features: Array,
    values: Array,
    blocks: Array,
    take_minimum: bool,
    left: int,
    tile: Array,
    spill: Array,
) -> None:
    width = blocks.shape[2]
    for index in range(left // width, (left + tile.shape[1] + width - 1) // width):
        block, first = blocks[index], index * width - left
        for row in range(len(tile)):
            row_features = features[offsets[row] : offsets[row + 1]]
            row_values = values[offsets[row] :]
            sums = splat(0, load(block, 0, _REGISTERS))
            if take_minimum:
                for entry in range(len(row_features)):
                    others = load(block, row_features[entry] * width, _REGISTERS)
                    sums = sums + minimum(splat(row_values[entry], sums), others)
            else:
                for entry in range(len(row_features)):
                    others = load(block, row_features[entry] * width, _REGISTERS)
                    sums = multiply_add(splat(row_values[entry], sums), others, sums)
            if first >= 0 and first + width <= tile.shape[1]:
                add_to(tile[row], first, sums, 1)
            else:
                add_to(spill, 0, sums, 1)
                unspill(spill, tile[row], first)

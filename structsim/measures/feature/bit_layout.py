"""Features that are only present or absent: one bit for each column item.

A row's entries each pick one register of bits to count, so an absent feature costs nothing.
"""

import numpy as np

from structsim.compiled.bit_counters import REGISTER_BITS, add_bit_counts, place_of
from structsim.compiled.jit import jit
from structsim.compiled.lanes import REGISTER_BYTES, aligned_zeros
from structsim.data.ragged import Array
from structsim.measures.feature.counts import Counts
from structsim.measures.feature.dense_layout import unspill

BLOCK_WIDTH = REGISTER_BITS


class BitLayout:
    def __init__(self, x: Counts, y: Counts) -> None:
        self._x = x
        # The last feature is always absent, and pads a row's entries to whole groups.
        shape = (-(-len(y) // BLOCK_WIDTH), len(y.ids) + 1, REGISTER_BYTES)
        self._blocks = aligned_zeros(shape, np.uint8)
        _fill_blocks(y.offsets, y.columns, self._blocks)

    def add(self, rows: slice, columns: slice, tile: Array) -> None:
        offsets = self._x.offsets[rows.start : rows.stop + 1]
        padded, spill = np.empty(16, np.uint32), np.zeros(BLOCK_WIDTH)
        _add(offsets, self._x.columns, self._blocks, columns.start, tile, padded, spill)


@jit
def _fill_blocks(offsets: Array, features: Array, blocks: Array) -> None:
    for item in range(len(offsets) - 1):
        block, lane = divmod(item, BLOCK_WIDTH)
        byte, mask = place_of(lane)
        own = blocks[block, :, byte]
        for feature in features[offsets[item] : offsets[item + 1]]:
            own[feature] |= mask


@jit
def _add(
    offsets: Array,
    features: Array,
    blocks: Array,
    left: int,
    tile: Array,
    padded: Array,
    spill: Array,
) -> None:
    for index in range(left // BLOCK_WIDTH, (left + tile.shape[1] - 1) // BLOCK_WIDTH + 1):
        first = index * BLOCK_WIDTH - left
        inside = first >= 0 and first + BLOCK_WIDTH <= tile.shape[1]
        for row in range(len(tile)):
            cells = tile[row, first:] if inside else spill
            add_bit_counts(blocks[index], features[offsets[row] : offsets[row + 1]], padded, cells)
            if not inside:
                unspill(spill, tile[row], first)

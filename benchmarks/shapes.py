"""Every measure on awkward shapes of input, beside its best peer, and beside its usual self."""

import sys
from functools import cache, partial

import numpy as np

from benchmarks import catalogue, harness
from benchmarks.inputs import random
from benchmarks.rivals import RIVALS

_SHAPES = ["usual", "uneven", "alike", "distinct", "dense"]
_MOST_ITEMS, _SECONDS, _PEER_SECONDS = 2048, 0.05, 0.15
_RUN = 16
_EQUALLY_LONG = ("WeightedDegree", "Hamming")


@cache
def _items(kind, shape):
    """Uneven items are as large as usual ones in all, but one in 16 holds half of that."""
    usual = kind.sizes[2]
    if shape == "uneven":
        sizes = random.integers(usual // 4, 5 * usual // 6, _MOST_ITEMS)
        sizes[::_RUN] = _RUN // 2 * usual
        return [kind.make(size) for size in sizes.tolist()]
    return [kind.shapes.get(shape, kind.make)(usual) for _ in range(_MOST_ITEMS)]


def _has(measure, kind, shape):
    if shape == "uneven":
        is_vector = kind in (catalogue.VECTORS, catalogue.NARROW)
        return not is_vector and catalogue.name_of(measure) not in _EQUALLY_LONG
    return shape == "usual" or shape in kind.shapes


def _row(measure, kind, _):
    def ours(items):
        return lambda: catalogue.matrix(measure, kind.collect(items))()

    rival, count = RIVALS.get(catalogue.name_of(measure)), _RUN
    while count < _MOST_ITEMS:
        items = _items(kind, "usual")[:count]
        if harness.best_seconds(ours(items)) > _SECONDS or (
            rival and harness.best_seconds(partial(rival.run, items)) > _PEER_SECONDS
        ):
            break
        count *= 2
    cells, usual = [f"{count:,}", rival.name if rival else ""], None
    for shape in _SHAPES:
        if not _has(measure, kind, shape):
            cells.append("")
            continue
        items = _items(kind, shape)[:count]
        seconds = harness.best_seconds(ours(items))
        cell = f"{seconds / usual:.1f}" if usual else f"{seconds * 1e3:,.1f} ms"
        usual = usual or seconds
        cells.append(cell + (_beside(rival, items, ours(items)(), seconds) if rival else ""))
    return cells


def _beside(rival, items, values, seconds):
    theirs = harness.once(partial(rival.run, items))
    if theirs.seconds < _PEER_SECONDS:
        theirs.seconds = harness.best_seconds(partial(rival.run, items))
    ratio = theirs.seconds / seconds
    # strkernels compares bytes, so a letter beyond ASCII is several to it.
    is_comparable = rival.agrees and (rival.name != "strkernels" or items[0].isascii())
    differs = is_comparable and not rival.agrees(values, np.asarray(theirs.result))
    _differences.extend([rival.name] if differs else [])
    return f" ({ratio:{',.0f' if ratio >= 10 else '.1f'}}×{' DIFFER' if differs else ''})"


_differences = []

if __name__ == "__main__":
    catalogue.print_table(__spec__, ["items", "peer", *_SHAPES], _row)
    sys.exit(bool(_differences))

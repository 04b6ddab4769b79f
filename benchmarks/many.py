"""Every measure's square matrix of 20,000 items, and each item's nearest ten among them."""

from functools import cache, partial

import numpy as np

import structsim as ss
from benchmarks import harness
from benchmarks.catalogue import matrix, print_table
from benchmarks.survey import MANY, items_of

_MOST_SECONDS = 8


@cache
def _filling():
    return harness.best_seconds(lambda: np.ones((MANY, MANY)))


def _plan(measure, kind):
    """The largest size up to the usual at which the matrix is bearable, or else the tiniest."""
    for size in kind.sizes[2::-1]:
        items, count = items_of(kind, size, MANY), 125
        while harness.best_seconds(matrix(measure, items[:count])) < 0.03 and count < MANY // 10:
            count *= 2
        half, whole = (
            harness.best_seconds(matrix(measure, items[:n])) for n in (count // 2, count)
        )
        # The part that grows with the pairs, from two sizes.
        if 2 * (whole - 2 * half) * (MANY / count) ** 2 < _MOST_SECONDS:
            break
    return size, items


def _row(measure, kind, _):
    size, items = _plan(measure, kind)
    tenth = harness.best_seconds(matrix(measure, items[: MANY // 10]))
    square = harness.once(matrix(measure, items))
    search = harness.once(partial(ss.nearest, measure, items, k=10, threads=harness.THREADS))
    return [
        str(size),
        f"{square.seconds:.2f}",
        f"{square.seconds / _filling():,.1f}",
        f"{square.seconds / tenth:.0f}",
        f"{square.peak_bytes / 1e6 - 8e-6 * MANY**2:,.0f}",
        f"{search.seconds:.2f}",
        f"{search.peak_bytes / 1e6:,.0f}",
    ]


if __name__ == "__main__":
    titles = ["size", "matrix, s", "÷ filling", "÷ 2,000 items", "further MB", "nearest, s", "MB"]
    print_table(__spec__, titles, _row)

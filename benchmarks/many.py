"""Every measure's square matrix of 20,000 items, and each item's nearest ten among them."""

from functools import cache, partial

import numpy as np

import structsim as ss
from benchmarks import harness
from benchmarks.catalogue import matrix, print_table
from benchmarks.survey import MANY, items_of

_USUAL_SECONDS, _MOST_SECONDS = 5, 25


@cache
def _filling(count):
    return harness.best_seconds(lambda: np.ones((count, count)))


def _seconds_per_cell(measure, items):
    """The part of the time that grows with the pairs, from two sizes."""
    count = 125
    while (
        whole := harness.best_seconds(matrix(measure, items[:count]))
    ) < 0.06 and count < MANY // 5:
        count *= 2
    half = harness.best_seconds(matrix(measure, items[: count // 2]))
    return 2 * (whole - 2 * half) / count**2


def _plan(measure, kind):
    """Smaller items if usual ones would take long, and fewer if even the tiniest would."""
    for size in kind.sizes[2::-1]:
        items = items_of(kind, size, MANY)
        if (seconds := _seconds_per_cell(measure, items) * MANY**2) < _USUAL_SECONDS:
            return size, items
    return size, items if seconds < _MOST_SECONDS else items[: MANY // 20]


def _row(measure, kind, _):
    size, items = _plan(measure, kind)
    tenth = harness.best_seconds(matrix(measure, items[: len(items) // 10]))
    nearest = partial(ss.nearest, measure, k=10, threads=harness.THREADS)
    nearest(items[: len(items) // 10])  # compiles
    square, search = harness.once(matrix(measure, items)), harness.once(partial(nearest, items))
    return [
        f"{len(items):,} of {size}",
        f"{square.seconds:.2f}",
        f"{square.seconds / _filling(len(items)):,.1f}",
        f"{square.seconds / tenth:.0f}",
        f"{square.peak_bytes / 1e6 - 8e-6 * len(items) ** 2:,.0f}",
        f"{search.seconds:.2f}",
        f"{search.peak_bytes / 1e6:,.0f}",
    ]


if __name__ == "__main__":
    titles = ["items", "matrix, s", "÷ filling", "÷ a tenth", "further MB", "nearest, s", "MB"]
    print_table(__spec__, titles, _row)

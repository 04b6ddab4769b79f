"""Time every measure through every way in, on seeded items, beside the limit and beside itself."""

import tracemalloc
from functools import cache, partial

import numpy as np

import structsim as ss
from benchmarks.catalogue import matrix, print_table
from benchmarks.harness import THREADS, best_seconds

MANY = 20_000
_MOST_IN_MATRIX = 4000
_MATRIX_SECONDS = 0.3


@cache
def items_of(kind, size, count):
    return kind.collect([kind.make(size) for _ in range(count)])


def _peak_bytes(run):
    """Compiled code allocates nothing, so Python sees it all but for other libraries' own."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _growth(small, large):
    seconds = best_seconds(large) / best_seconds(small)
    return f"{seconds:.0f}; {_peak_bytes(large) / _peak_bytes(small):.0f}"


def square_of(measure, many):
    """As many of the items as make a matrix of a noticeable time, and that time."""
    count = 100
    while (seconds := best_seconds(matrix(measure, many[:count]))) < _MATRIX_SECONDS / 4:
        if count == _MOST_IN_MATRIX:
            break
        count = min(2 * count, _MOST_IN_MATRIX)
    return count, seconds


def _row(measure, kind, power):
    _, small, usual, large = kind.sizes
    ten, many = list(items_of(kind, small, 10)), items_of(kind, usual, MANY)
    pair, few = best_seconds(lambda: measure(*ten[:2])), best_seconds(matrix(measure, ten))
    count, square = square_of(measure, many)
    items, halves = many[:count], (many[: count // 2], many[count : 2 * count])
    sized = (matrix(measure, items_of(kind, size, 3)) for size in (large, 10 * large))
    search = partial(ss.nearest, measure, k=10, threads=THREADS)
    prepared = partial(search, many[:1], ss.Database(measure, many, threads=THREADS))
    for _ in range(2):  # the first search counts, and the second builds an index
        prepared()
    return [
        f"{pair * 1e6:,.0f}",
        f"{few * 1e6:,.0f}",
        f"{best_seconds(matrix(measure, many[:1], many)) * 1e3:,.1f}",
        f"{best_seconds(prepared) * 1e3:,.1f}",
        f"{count:,}",
        f"{square * 1e3:,.0f}",
        f"{square / best_seconds(lambda: np.ones((count, count))):,.1f}",
        f"{best_seconds(matrix(measure, *halves)) / square:.1f}",
        f"{best_seconds(partial(search, items)) / square:.1f}",
        f"{best_seconds(matrix(measure, items, threads=1)) / square:.2f}",
        _growth(*(matrix(measure, many[:1], many[:size]) for size in (MANY // 10, MANY))),
        f"{_growth(*sized)} ({10**power:,})",
    ]


if __name__ == "__main__":
    titles = ["pair, µs", "ten, µs", "query, ms", "prepared, ms", "items", "matrix, ms"]
    titles += ["÷ filling", "rectangle", "nearest", "threads", "10× items", "10× size"]
    print_table(__spec__, titles, _row)

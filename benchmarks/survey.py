"""Time every measure through every way in, on seeded items, beside the limit and beside itself."""

import argparse
import time
import tracemalloc
import warnings
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import structsim as ss
from benchmarks import inputs
from benchmarks.harness import THREADS

_MANY = 20_000
_MOST_IN_MATRIX = 4000
_MATRIX_SECONDS = 0.3


class Kind(NamedTuple):
    """``make(size)`` gives an item. Its sizes are those of a small item, a usual and a large."""

    make: Callable
    collect: Callable
    sizes: tuple[int, int, int]


def _attributed(nodes):
    graph = inputs.graph(nodes)
    for node in graph:
        graph.nodes[node]["attributes"] = inputs.random.normal(size=3)
    return graph


def _smiles(atoms):
    pieces = ["C", "CC", "N", "O", "C(=O)", "C(F)", "c1ccc(cc1)", "C1CCC(CC1)"]
    return "".join(inputs.random.choice(pieces, atoms // 2))


GRAPHS = Kind(_attributed, ss.Graphs, (10, 25, 200))
MOLECULES = Kind(_smiles, ss.Molecules, (10, 25, 100))
DNA = Kind(inputs.dna, lambda texts: ss.Strings(texts, "dna"), (30, 100, 3000))
SETS = Kind(inputs.numbers, ss.Sets, (30, 100, 20_000))
SERIES = Kind(inputs.walk, ss.Series, (30, 100, 500))
VECTORS = Kind(inputs.walk, ss.Vectors, (30, 100, 50_000))
NARROW = Kind(inputs.walk, ss.Vectors, (30, 100, 100))

# With each, the power of an item's size that the time of a pair grows by.
MEASURES = [
    (ss.WeisfeilerLehman(), GRAPHS, 1),
    (ss.VertexHistogram(), GRAPHS, 1),
    (ss.EdgeHistogram(), GRAPHS, 1),
    (ss.ShortestPath(), GRAPHS, 2),
    (ss.Graphlets(4), GRAPHS, 1),
    (ss.RandomWalk(0.01), GRAPHS, 2),
    (ss.NSPD(), GRAPHS, 1),
    (ss.Propagation(), GRAPHS, 1),
    (ss.PyramidMatch(), GRAPHS, 3),
    (ss.Wiener(), GRAPHS, 2),
    (ss.GraphHopper(scale=1), GRAPHS, 2),
    (ss.WassersteinWL(), GRAPHS, 1),
    (ss.HashedAttributes(ss.WeisfeilerLehman(2), scale=1), GRAPHS, 1),
    (ss.CoreFramework(ss.WeisfeilerLehman(2)), GRAPHS, 1),
    (ss.WLFramework(ss.ShortestPath()), GRAPHS, 2),
    (ss.GraphEditDistance("lower"), GRAPHS, 3),
    (ss.Morgan(), MOLECULES, 1),
    (ss.Spectrum(6), DNA, 1),
    (ss.Spectrum(6).normalized(), DNA, 1),
    (ss.GappyPair(), DNA, 1),
    (ss.Mismatch(), DNA, 1),
    (ss.GappedKmer(), DNA, 2),
    (ss.GappedKmer().normalized(), DNA, 2),
    (ss.Subsequence(), DNA, 1),
    (ss.AllSubstrings(), DNA, 1),
    (ss.WeightedDegree(), DNA, 1),
    (ss.KmerJaccard(), DNA, 1),
    (ss.Containment(), DNA, 1),
    (ss.Mash(), DNA, 1),
    (ss.Levenshtein(), DNA, 2),
    (ss.Hamming(), DNA, 1),
    (ss.Delta(), DNA, 1),
    (ss.Jaccard(), SETS, 1),
    (ss.Dice(), SETS, 1),
    (ss.Overlap(), SETS, 1),
    (ss.DTW(), SERIES, 2),
    (ss.DerivativeDTW(), SERIES, 2),
    (ss.WeightedDTW(), SERIES, 2),
    (ss.SoftDTW(), SERIES, 2),
    (ss.GlobalAlignment(10), SERIES, 2),
    (ss.RBF(ss.DTW(), 0.01), SERIES, 2),
    (ss.Hausdorff(), SERIES, 2),
    (ss.SingleLink(), SERIES, 2),
    (ss.CompleteLink(), SERIES, 2),
    (ss.AverageLink(), SERIES, 2),
    (ss.CentroidLink(), SERIES, 1),
    (ss.Convolution(ss.Gaussian(1)), SERIES, 2),
    (ss.Euclidean(), VECTORS, 1),
    (ss.Manhattan(), VECTORS, 1),
    (ss.Chebyshev(), VECTORS, 1),
    (ss.Minkowski(3), VECTORS, 1),
    (ss.Cosine(), VECTORS, 1),
    (ss.Mahalanobis(), NARROW, 3),
    (ss.Linear(), VECTORS, 1),
    (ss.Polynomial(), VECTORS, 1),
    (ss.Gaussian(0.001), VECTORS, 1),
]


@cache
def _items(kind, size, count):
    return kind.collect([kind.make(size) for _ in range(count)])


def _seconds(run):
    """The best of at least two runs, of which the first warms up."""
    times = []
    while len(times) < 2 or (sum(times[1:]) < 0.1 and len(times) < 300):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return min(times)


def _peak_bytes(run):
    """Compiled code allocates nothing, so Python sees it all but for other libraries' own."""
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _growth(small, large):
    return f"{_seconds(large) / _seconds(small):.0f}; {_peak_bytes(large) / _peak_bytes(small):.0f}"


def _name(measure):
    """Without the parameters, which are in MEASURES."""
    inner = [_name(own) for own in measure.inner_measures().values()]
    return type(measure).__name__ + (f"({inner[0]})" if inner and inner != ["Euclidean"] else "")


def _row(measure, kind, power):
    def matrix(*lists, threads=THREADS):
        verb = ss.distances if measure.is_distance else ss.gram
        return lambda: verb(measure, *lists, threads=threads)

    small, usual, large = kind.sizes
    ten, many = list(_items(kind, small, 10)), _items(kind, usual, _MANY)
    pair, few = _seconds(lambda: measure(*ten[:2])), _seconds(matrix(ten))
    count = 100
    while count < _MOST_IN_MATRIX and _seconds(matrix(many[:count])) < _MATRIX_SECONDS / 4:
        count = min(2 * count, _MOST_IN_MATRIX)
    items, halves = many[:count], (many[: count // 2], many[count : 2 * count])
    square = _seconds(matrix(items))
    sized = (matrix(_items(kind, size, 3)) for size in (large, 10 * large))
    return [
        _name(measure),
        f"{pair * 1e6:,.0f}",
        f"{few * 1e6:,.0f}",
        f"{count:,}",
        f"{square * 1e3:,.0f}",
        f"{square / _seconds(lambda: np.ones((count, count))):,.1f}",
        f"{_seconds(matrix(*halves)) / square:.1f}",
        f"{_seconds(lambda: ss.nearest(measure, items, k=10, threads=THREADS)) / square:.1f}",
        f"{_seconds(matrix(items, threads=1)) / square:.2f}",
        _growth(*(matrix(many[:1], many[:size]) for size in (_MANY // 10, _MANY))),
        f"{_growth(*sized)} ({10**power:,})",
    ]


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.survey", description=__doc__)
    parser.add_argument("names", nargs="*", help="classes of measures; by default all")
    names = parser.parse_args().names
    warnings.simplefilter("ignore")
    threadpool_limits(THREADS)
    titles = ["measure", "pair, µs", "ten, µs", "items", "matrix, ms", "÷ filling", "rectangle"]
    titles += ["nearest", "threads", "10× items", "10× size"]
    print(f"| {' | '.join(titles)} |\n|---|{'--:|' * (len(titles) - 1)}")
    for case in MEASURES:
        if not names or type(case[0]).__name__ in names:
            print(f"| {' | '.join(_row(*case))} |", flush=True)


if __name__ == "__main__":
    main()

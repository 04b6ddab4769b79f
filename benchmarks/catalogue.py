"""Every measure, with the kind of item that it is timed on, and each kind's awkward shapes."""

import argparse
import warnings
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np
from threadpoolctl import threadpool_limits

import structsim as ss
from benchmarks.harness import THREADS
from benchmarks.inputs import dna, graph, numbers, random, smiles, walk


@dataclass(eq=False)
class Kind:
    """``make(size)`` gives an item, and so does each of the ``shapes``, in its own way.

    The ``sizes`` are those of a tiny item, a small, a usual and a large.
    """

    make: Callable
    collect: Callable
    sizes: tuple[int, int, int, int]
    shapes: dict[str, Callable]


def _attributed(nodes, edges=None, labels=5):
    drawn = graph(nodes, edges, labels)
    for node in drawn:
        drawn.nodes[node]["attributes"] = random.normal(size=3)
    return drawn


def _repeated(unit, size):
    return (unit * size)[:size]


GRAPHS = Kind(
    _attributed,
    ss.Graphs,
    (4, 10, 25, 200),
    {
        "alike": partial(_attributed, labels=1),
        "distinct": partial(_attributed, labels=10**12),
        "dense": lambda nodes: _attributed(nodes, nodes * nodes // 3),
    },
)
MOLECULES = Kind(
    smiles,
    ss.Molecules,
    (4, 10, 25, 100),
    {"alike": lambda atoms: "C" * 2 * atoms, "dense": lambda atoms: "C1C2CC3CC1CC(C2)C3" * 5},
)
DNA = Kind(
    dna,
    partial(ss.Strings, alphabet="dna"),
    (22, 30, 100, 3000),
    {
        "alike": partial(_repeated, "A"),
        "dense": lambda length: _repeated(dna(random.integers(2, 7)), length),
    },
)
TEXT = Kind(
    dna,
    ss.Strings,
    DNA.sizes,
    {
        **DNA.shapes,
        "distinct": lambda size: "".join(map(chr, random.integers(20_000, 40_000, size))),
    },
)
SETS = Kind(
    numbers,
    ss.Sets,
    (4, 30, 100, 20_000),
    {
        "alike": lambda size: set(range(size)),
        "distinct": partial(numbers, among=10**15),
        "dense": lambda size: numbers(size, size),
    },
)
SERIES = Kind(
    walk,
    ss.Series,
    (4, 30, 100, 500),
    {
        "alike": np.ones,
        "distinct": lambda size: walk(size) + random.normal(0, 1000),
        "dense": lambda size: np.resize(walk(5), size),
    },
)
VECTORS = Kind(walk, ss.Vectors, (4, 30, 100, 50_000), SERIES.shapes)
NARROW = Kind(walk, ss.Vectors, (4, 30, 100, 100), {})
RECORDS = Kind(
    lambda size: (dna(size), numbers(size)),
    ss.Objects,
    DNA.sizes,
    {
        name: lambda size, name=name: (TEXT.shapes[name](size), SETS.shapes[name](size))
        for name in TEXT.shapes
    },
)


def _pairs_of_letters(text):
    return Counter(pairwise(text))


def _same_ends(first, second):
    return first[-1] == second[-1]


def _is_g_rich(text):
    return 4 * text.count("G") > len(text)


# With each, the power of an item's size that the time of a pair grows by.
MEASURES = [
    (ss.WeisfeilerLehman(), GRAPHS, 1),
    (ss.VertexHistogram(), GRAPHS, 1),
    (ss.EdgeHistogram(), GRAPHS, 1),
    (ss.ShortestPath(), GRAPHS, 2),
    (ss.Graphlets(4), GRAPHS, 1),
    (ss.RandomWalk(0.001), GRAPHS, 2),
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
    (ss.Spectrum(6), TEXT, 1),
    (ss.Spectrum(6).normalized(), DNA, 1),
    (ss.GappyPair(), DNA, 1),
    (ss.Mismatch(), DNA, 1),
    (ss.GappedKmer(), DNA, 2),
    (ss.GappedKmer().normalized(), DNA, 2),
    (ss.Subsequence(), TEXT, 1),
    (ss.AllSubstrings(), TEXT, 1),
    (ss.WeightedDegree(), TEXT, 1),
    (ss.KmerJaccard(), DNA, 1),
    (ss.Containment(), DNA, 1),
    (ss.Mash(), DNA, 1),
    (ss.Levenshtein(), TEXT, 2),
    (ss.Hamming(), TEXT, 1),
    (ss.Delta(), TEXT, 1),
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
    (ss.Spectrum(3) + ss.Spectrum(6), DNA, 1),
    (ss.Spectrum(3) * ss.Spectrum(6), DNA, 1),
    (2 * ss.Spectrum(6), DNA, 1),
    (ss.Spectrum(6) ** 3, DNA, 1),
    (ss.RBF(ss.Jaccard(), 1), SETS, 1),
    (ss.DistanceKernel(ss.Jaccard()), SETS, 1),
    (ss.Part(0, ss.Spectrum(6)) * ss.Part(1, ss.Jaccard()), RECORDS, 1),
    (ss.ZeroExtension(ss.Spectrum(6), _is_g_rich), DNA, 1),
    (ss.Constant(), DNA, 0),
    (ss.Function(_same_ends), TEXT, 0),
    (ss.FeatureFunction(_pairs_of_letters), TEXT, 1),
]


def name_of(measure):
    """Without the parameters, which are in MEASURES."""
    inner = [name_of(own) for own in measure.inner_measures().values()]
    return type(measure).__name__ + (
        f"({', '.join(inner)})" if inner and inner != ["Euclidean"] else ""
    )


def matrix(measure, *lists, threads=THREADS, **options):
    verb = ss.distances if measure.is_distance else ss.gram
    return partial(verb, measure, *lists, threads=threads, **options)


def print_table(module, titles, row):
    """The command line of a table with ``row(measure, kind, power)`` for each measure."""
    parser = argparse.ArgumentParser(f"python -m {module.name}")
    parser.add_argument("names", nargs="*", help="classes of measures; by default all")
    names = parser.parse_args().names
    warnings.simplefilter("ignore")
    threadpool_limits(THREADS)
    print(f"| measure | {' | '.join(titles)} |\n|---|{'--:|' * len(titles)}")
    for measure, kind, power in MEASURES:
        if not names or type(measure).__name__ in names:
            print(f"| {name_of(measure)} | {' | '.join(row(measure, kind, power))} |", flush=True)

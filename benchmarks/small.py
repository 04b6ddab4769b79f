"""One pair, and ten items, from plain Python objects. Fixed costs decide these."""

from collections import Counter
from functools import partial

import numpy as np
from scipy.spatial import distance

import structsim as ss
from benchmarks import inputs, peers
from benchmarks.harness import Peer, Work, real_data


def _counter_spectrum(first, second):
    a, b = (Counter(text[n : n + 3] for n in range(len(text) - 2)) for text in (first, second))
    return sum(count * b[word] for word, count in a.items())


def _pair(name, measure, pair, peer, function):
    return Work(
        f"one pair: {name}", partial(measure, *pair), [Peer(peer, partial(function, *pair), 1)]
    )


def _through(matrix):
    return lambda first, second: matrix([first, second])[0, 1]


def _ten(name, measure, items, peer, function):
    verb = ss.distances if measure.is_distance else ss.gram
    ours = partial(verb, measure, items)
    return Work(f"ten items: {name}", ours, [Peer(peer, partial(function, items), 1)])


def works():
    from dtaidistance import dtw
    from rapidfuzz.distance import Levenshtein

    texts, series = [inputs.dna(50) for _ in range(10)], [inputs.walk(50) for _ in range(10)]
    sets, graphs = (
        [inputs.numbers(30, 100) for _ in range(10)],
        [inputs.graph(20) for _ in range(10)],
    )
    molecules, vectors = list(real_data("molecules/BBBP.csv")[:10]), np.array(series)
    wl = partial(peers.grakel, "WeisfeilerLehman", n_iter=5)

    yield _pair("spectrum, 50 letters", ss.Spectrum(), texts[:2], "Counter", _counter_spectrum)
    yield _pair(
        "Levenshtein, 50 letters", ss.Levenshtein(), texts[:2], "RapidFuzz", Levenshtein.distance
    )
    yield _pair(
        "Jaccard, 30 numbers", ss.Jaccard(), sets[:2], "set", lambda a, b: len(a & b) / len(a | b)
    )
    yield _pair("DTW, 50 points", ss.DTW(), series[:2], "dtaidistance", dtw.distance_fast)
    yield _pair("Euclidean, 50 numbers", ss.Euclidean(), series[:2], "SciPy", distance.euclidean)
    yield _pair("WL, networkx", ss.WeisfeilerLehman(), graphs[:2], "GraKeL", _through(wl))
    yield _pair("Morgan, RDKit", ss.Morgan(), molecules[:2], "RDKit", _through(peers.rdkit_morgan))

    yield _ten(
        "spectrum", ss.Spectrum(), texts, "CountVectorizer", partial(peers.count_vectorizer, 3)
    )
    yield _ten(
        "Levenshtein", ss.Levenshtein(), texts, "RapidFuzz", partial(peers.rapidfuzz, "Levenshtein")
    )
    yield _ten("Jaccard", ss.Jaccard(), sets, "set", peers.python_jaccard)
    yield _ten("DTW", ss.DTW(), series, "dtaidistance", peers.dtaidistance)
    yield _ten("Euclidean", ss.Euclidean(), vectors, "SciPy", lambda x: distance.cdist(x, x))
    yield _ten("WL, networkx", ss.WeisfeilerLehman(), graphs, "GraKeL", wl)
    yield _ten(
        "vertex histogram, networkx",
        ss.VertexHistogram(),
        graphs,
        "GraKeL",
        partial(peers.grakel, "VertexHistogram"),
    )
    yield _ten("Morgan, RDKit", ss.Morgan(), molecules, "RDKit", peers.rdkit_morgan)

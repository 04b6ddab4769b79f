"""Shapes that nothing was designed for, from plain Python objects, conversion included."""

from functools import partial

from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise

import structsim as ss
from benchmarks import peers
from benchmarks.harness import THREADS, Peer, Work, real_data, same_values
from benchmarks.inputs import dna, graph, numbers, random, walk, words


def _work(name, measure, lists, *contestants, agrees=same_values):
    verb = ss.distances if measure.is_distance else ss.gram
    ours = partial(verb, measure, *lists, threads=THREADS)
    return Work(
        name, ours, [Peer(peer, partial(run, *lists), 1, agrees) for peer, run in contestants]
    )


def _many(count, make, *arguments):
    return [make(*arguments) for _ in range(count)]


def _graphs():
    wl = ("GraKeL", partial(peers.grakel, "WeisfeilerLehman", n_iter=5))
    for name, lists in (
        ("one against 5,000", (_many(1, graph, 20), _many(5000, graph, 20))),
        ("2 of 20,000 nodes", (_many(2, graph, 20_000),)),
        ("50 dense of 100 nodes", (_many(50, graph, 100, 4000),)),
        ("500, every label distinct", (_many(500, graph, 20, 5, 10**12),)),
        ("500, one label", (_many(500, graph, 20, 5, 1),)),
    ):
        yield _work(f"WL, {name}", ss.WeisfeilerLehman(), lists, wl)
    histogram = ("GraKeL", partial(peers.grakel, "VertexHistogram"))
    yield _work(
        "vertex histogram, 2,000", ss.VertexHistogram(), (_many(2000, graph, 20),), histogram
    )
    pyramid = ("GraKeL", partial(peers.grakel, "PyramidMatch"))
    large = (_many(2, graph, 2000),)
    yield _work("pyramid match, 2 of 2,000 nodes", ss.PyramidMatch(), large, pyramid, agrees=None)


def _strings():
    shapes = {
        "one against 20,000": (_many(1, dna, 100), _many(20_000, dna, 100)),
        "4,000 of 12 letters": (_many(4000, dna, 12),),
        "3 of 50,000 letters": (_many(3, dna, 50_000),),
        "one of 50,000 among 500 of 100": ([dna(50_000), *_many(500, dna, 100)],),
        "500 long repeats": ([dna(n % 4 + 1) * (300 // (n % 4 + 1)) for n in range(500)],),
    }
    counter = ("CountVectorizer", partial(peers.count_vectorizer, 6))
    edits = ("RapidFuzz", partial(peers.rapidfuzz, "Levenshtein"))
    for name, lists in shapes.items():
        yield _work(f"spectrum, {name}", ss.Spectrum(6), lists, counter)
    for name, lists in shapes.items():
        yield _work(f"Levenshtein, {name}", ss.Levenshtein(), lists, edits)
    hamming = ("RapidFuzz", partial(peers.rapidfuzz, "Hamming"))
    yield _work("Hamming, 2,000 of 300 letters", ss.Hamming(), (_many(2000, dna, 300),), hamming)


def _sets():
    plain, binarizer = ("set", peers.python_jaccard), ("SciPy, sparse", peers.sparse_jaccard)
    for name, lists, peer in (
        ("one against 20,000", (_many(1, numbers, 50), _many(20_000, numbers, 50)), plain),
        ("one against 20,000, of words", (_many(1, words, 50), _many(20_000, words, 50)), plain),
        ("3 of 500,000 numbers", (_many(3, numbers, 500_000, 10**6),), plain),
        ("3,000 of words", (_many(3000, words, 50),), binarizer),
        ("3,000, every element distinct", (_many(3000, numbers, 50, 10**15),), binarizer),
    ):
        yield _work(f"Jaccard, {name}", ss.Jaccard(), lists, peer)


def _molecules():
    from rdkit import Chem, RDLogger
    from rdkit.Chem import rdFingerprintGenerator

    RDLogger.DisableLog("rdApp.*")
    molecules = list(real_data("molecules/BBBP.csv"))
    smiles, rdkit = list(map(Chem.MolToSmiles, molecules)), ("RDKit", peers.rdkit_morgan)
    for name, items in (("RDKit molecules", molecules), ("SMILES", smiles)):
        yield _work(f"Morgan, one against 2,039 {name}", ss.Morgan(), (items[:1], items), rdkit)
    yield _work("Morgan, 300 RDKit molecules", ss.Morgan(), (molecules[:300],), rdkit)
    prints = list(rdFingerprintGenerator.GetMorganGenerator(radius=2).GetFingerprints(molecules))
    bulk = ("RDKit", peers.bulk_tanimoto)
    yield _work(
        "Jaccard, one against 2,039 RDKit bit vectors", ss.Jaccard(), (prints[:1], prints), bulk
    )
    yield _work("Jaccard, 2,039 RDKit bit vectors", ss.Jaccard(), (prints,), bulk)


def _series():
    for name, lists in (
        ("one against 20,000", (_many(1, walk, 50), _many(20_000, walk, 50))),
        ("3,000 of 4 points", (_many(3000, walk, 4),)),
        ("3 of 8,000 points", (_many(3, walk, 8000),)),
        ("one of 8,000 among 200 of 50", ([walk(8000), *_many(200, walk, 50)],)),
    ):
        yield _work(f"DTW, {name}", ss.DTW(), lists, ("dtaidistance", peers.dtaidistance))
    cloud = random.random((20_000, 3))
    for name, clouds in (
        ("100 clouds of 100 points", random.normal(size=(100, 100, 3))),
        ("3 clouds of 50,000 points", random.normal(size=(3, 50_000, 3))),
        ("3 near copies of 20,000 points", cloud + random.normal(0, 1e-3, (3, *cloud.shape))),
    ):
        both = ("SciPy", peers.scipy_hausdorff), ("SciPy, k-d tree", peers.tree_hausdorff)
        yield _work(f"Hausdorff, {name}", ss.Hausdorff(), (list(clouds),), *both)


def _vectors():
    many, wide = random.normal(size=(100_000, 50)), random.normal(size=(1000, 2000))
    thin = random.normal(size=(5000, 2))
    learner = ("scikit-learn", pairwise.euclidean_distances)
    yield _work(
        "Euclidean, one against 100,000", ss.Euclidean(), (many[:1], many), ("SciPy", cdist)
    )
    yield _work("Euclidean, 5,000 × 2", ss.Euclidean(), (thin,), ("SciPy", lambda x: cdist(x, x)))
    yield _work("Euclidean, 1,000 × 2,000", ss.Euclidean(), (wide,), learner)
    yield _work("linear, 1,000 × 2,000", ss.Linear(), (wide,), ("NumPy", lambda x: x @ x.T))
    rbf = ("scikit-learn", partial(pairwise.rbf_kernel, gamma=0.01))
    yield _work("Gaussian, 5,000 × 50", ss.Gaussian(0.01), (many[:5000],), rbf)


def works():
    for group in (_graphs, _strings, _sets, _molecules, _series, _vectors):
        yield from group()

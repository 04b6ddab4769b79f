"""Each measure's best peer, where it has one, as a function from a plain list to the matrix."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import grakel
import igraph
import numpy as np
import strkernels
from aeon import distances as aeon
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise
from tslearn.metrics import cdist_gak, cdist_soft_dtw_normalized
from tslearn.utils import to_time_series_dataset

from benchmarks import peers
from benchmarks.graphs import for_grakel, grakel_gram
from benchmarks.harness import THREADS, same_squares, same_values
from benchmarks.kernels import fourfold, igraph_graphlets
from benchmarks.sequences import explicit_mismatch, sourmash_jaccard
from benchmarks.vectors import scipy_distances


class Rival(NamedTuple):
    """``agrees(ours, theirs)`` is None where the peer computes something else."""

    name: str
    run: Callable
    agrees: Callable | None = same_values


def _grakel(kernel, agrees=None, node_data="label", **params):
    return Rival(
        "GraKeL", lambda x: grakel_gram(kernel, for_grakel(x, node_data), **params), agrees
    )


def _igraph(graphs):
    return [igraph.Graph(len(graph), list(graph.edges)) for graph in graphs]


def _wiener(graphs):
    sums = [
        len(g) * (len(g) - 1) / 2 * own.average_path_length()
        for g, own in zip(graphs, _igraph(graphs), strict=True)
    ]
    return np.outer(sums, sums)


def _cosine(matrix):
    roots = np.sqrt(matrix.diagonal())
    return matrix / roots / roots[:, None]


def _strkernel(kernel):
    return Rival(
        "strkernels",
        lambda x: kernel(x, x),
        lambda ours, theirs: same_values(_cosine(ours), theirs),
    )


def _counted(formula):
    def run(texts):
        return formula(partial(peers.count_vectorizer, x=texts))

    return Rival("CountVectorizer", run)


def _aeon(function):
    return Rival("aeon", lambda x: function([own[None] for own in x], n_jobs=THREADS), same_squares)


def _tslearn(function, **options):
    return Rival("tslearn", lambda x: function(to_time_series_dataset(x), **options))


def _pooled(reduce):
    def run(series):
        points = [own[:, None] for own in series]
        upper = np.zeros((len(points), len(points)))
        for row, column in zip(*np.triu_indices(len(points), 1), strict=True):
            upper[row, column] = reduce(cdist(points[row], points[column]))
        return upper + upper.T

    return Rival("SciPy", run)


def _scipy(name, **options):
    return Rival("SciPy", lambda x: scipy_distances(np.array(x), name, **options))


def _learner(function, agrees=same_values, **options):
    return Rival("scikit-learn", lambda x: function(np.array(x), **options), agrees)


def _roughly(ours, theirs):
    """The expansion into dot products loses half of the digits."""
    return np.allclose(ours, theirs, atol=1e-3)


def _sets(formula=lambda jaccard: jaccard):
    return Rival("SciPy, sparse", lambda x: formula(peers.sparse_jaccard(x)))


def _mash(genomes):
    jaccard = sourmash_jaccard(genomes)
    return np.minimum(-np.log(2 * jaccard / (1 + jaccard)) / 21, 1)


# By the names of benchmarks.catalogue, whose parameters these repeat.
RIVALS = {
    "WeisfeilerLehman": Rival("GraKeL", partial(peers.grakel, "WeisfeilerLehman", n_iter=5)),
    "VertexHistogram": Rival("GraKeL", partial(peers.grakel, "VertexHistogram")),
    "EdgeHistogram": _grakel("EdgeHistogram", fourfold),
    "ShortestPath": _grakel("ShortestPath"),
    "Graphlets": Rival("igraph", lambda x: igraph_graphlets(_igraph(x), 4)),
    "RandomWalk": _grakel("RandomWalkLabeled", lamda=0.001),
    "NSPD": _grakel("NeighborhoodSubgraphPairwiseDistance"),
    "Propagation": _grakel("Propagation", random_state=0),
    "PyramidMatch": _grakel("PyramidMatch"),
    "Wiener": Rival("igraph", _wiener),
    "GraphHopper": _grakel("GraphHopper", node_data="attributes"),
    "CoreFramework(WeisfeilerLehman)": _grakel(
        "CoreFramework", base_graph_kernel=(grakel.WeisfeilerLehman, {"n_iter": 2})
    ),
    "WLFramework(ShortestPath)": _grakel(
        "WeisfeilerLehman", n_iter=3, base_graph_kernel=grakel.ShortestPath
    ),
    "Morgan": Rival("RDKit", peers.rdkit_morgan),
    "Spectrum": _counted(lambda gram: gram(6)),
    "Normalized(Spectrum)": _counted(lambda gram: _cosine(gram(6))),
    "Mismatch": Rival("explicit features", partial(explicit_mismatch, letters="ACGT")),
    "Subsequence": Rival(
        "strkernels", lambda x: strkernels.SubsequenceStringKernel(maxlen=3)(x, x), None
    ),
    "WeightedDegree": _strkernel(strkernels.WeightedDegreeStringKernel(degree=3)),
    "KmerJaccard": Rival("sourmash", sourmash_jaccard),
    "Mash": Rival("sourmash", _mash),
    "Levenshtein": Rival("RapidFuzz", partial(peers.rapidfuzz, "Levenshtein")),
    "Hamming": Rival("RapidFuzz", partial(peers.rapidfuzz, "Hamming")),
    "Jaccard": _sets(),
    "Dice": _sets(lambda jaccard: 2 * jaccard / (1 + jaccard)),
    "DTW": Rival("dtaidistance", peers.dtaidistance),
    "DerivativeDTW": _aeon(aeon.ddtw_pairwise_distance),
    "WeightedDTW": _aeon(aeon.wdtw_pairwise_distance),
    "SoftDTW": _tslearn(cdist_soft_dtw_normalized),
    "GlobalAlignment": _tslearn(cdist_gak, sigma=10, n_jobs=THREADS),
    "RBF(DTW)": Rival("dtaidistance", lambda x: np.exp(-0.01 * peers.dtaidistance(x) ** 2)),
    "Hausdorff": Rival("SciPy", lambda x: peers.scipy_hausdorff([own[:, None] for own in x])),
    "SingleLink": _pooled(np.min),
    "CompleteLink": _pooled(np.max),
    "AverageLink": _pooled(np.mean),
    "CentroidLink": Rival("SciPy", lambda x: cdist(*[[[own.mean()] for own in x]] * 2)),
    "Euclidean": _learner(pairwise.euclidean_distances, _roughly),
    "Manhattan": _scipy("cityblock"),
    "Chebyshev": _scipy("chebyshev"),
    "Minkowski": _scipy("minkowski", p=3),
    "Cosine": _learner(pairwise.cosine_distances),
    "Linear": _learner(pairwise.linear_kernel),
    "Polynomial": _learner(pairwise.polynomial_kernel, gamma=1),
    "Gaussian": _learner(pairwise.rbf_kernel, _roughly, gamma=0.001),
    "Sum(Spectrum, Spectrum)": _counted(lambda gram: gram(3) + gram(6)),
    "Product(Spectrum, Spectrum)": _counted(lambda gram: gram(3) * gram(6)),
    "Scaled(Spectrum)": _counted(lambda gram: 2 * gram(6)),
    "Power(Spectrum)": _counted(lambda gram: gram(6) ** 3),
    "RBF(Jaccard)": _sets(lambda jaccard: np.exp(-((1 - jaccard) ** 2))),
    "DistanceKernel(Jaccard)": _sets(lambda jaccard: -((1 - jaccard) ** 2) / 2),
}

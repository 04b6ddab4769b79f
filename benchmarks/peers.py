"""Peers that start from plain lists, as structsim does in the small and awkward rows.

Each takes one list or two, and returns the matrix.
"""

import networkx as nx
import numpy as np
from scipy import sparse

from benchmarks.harness import THREADS


def grakel(kernel, x, y=None, **params):
    import grakel

    def converted(graphs):
        return [[nx.to_dict_of_lists(graph), dict(graph.nodes(data="label"))] for graph in graphs]

    fitted = getattr(grakel, kernel)(**params)
    if y is None:
        return fitted.fit_transform(converted(x))
    return fitted.fit(converted(y)).transform(converted(x))


def _both(matrix, x, y):
    return (matrix, matrix) if y is None else (matrix[: len(x)], matrix[len(x) :])


def count_vectorizer(k, x, y=None):
    from sklearn.feature_extraction.text import CountVectorizer

    counter = CountVectorizer(analyzer="char", ngram_range=(k, k), dtype=np.float64)
    rows, columns = _both(counter.fit_transform(x + (y or [])), x, y)
    return (rows @ columns.T).toarray()


def rapidfuzz(name, x, y=None):
    from rapidfuzz import distance, process

    y, scorer = x if y is None else y, getattr(distance, name).distance
    threads = THREADS if sum(map(len, x)) * sum(map(len, y)) > 1e7 else 1
    return process.cdist(x, y, scorer=scorer, dtype=np.float64, workers=threads)


def python_jaccard(x, y=None):
    shared = [[len(a & b) for b in y or x] for a in x]
    return shared / (np.add.outer(list(map(len, x)), list(map(len, y or x))) - shared)


def sparse_jaccard(x, y=None):
    from sklearn.preprocessing import MultiLabelBinarizer

    ones = sparse.csr_array(MultiLabelBinarizer(sparse_output=True).fit_transform(x + (y or [])))
    rows, columns = _both(ones, x, y)
    shared = (rows @ columns.T).toarray()
    return shared / (np.add.outer(rows.sum(axis=1), columns.sum(axis=1)) - shared)


def bulk_tanimoto(x, y=None):
    from rdkit import DataStructs

    return np.array([DataStructs.BulkTanimotoSimilarity(own, y or x) for own in x])


def rdkit_morgan(x, y=None):
    from rdkit import Chem
    from rdkit.Chem import rdFingerprintGenerator

    def prints(items):
        molecules = [Chem.MolFromSmiles(own) if isinstance(own, str) else own for own in items]
        threads = THREADS if len(items) > 64 else 1
        return list(generator.GetSparseCountFingerprints(molecules, numThreads=threads))

    generator = rdFingerprintGenerator.GetMorganGenerator(radius=2)
    return bulk_tanimoto(prints(x), y and prints(y))


def dtaidistance(x, y=None):
    from dtaidistance import dtw

    if y is None:
        return dtw.distance_matrix_fast(x)
    block = ((0, len(x)), (len(x), len(x) + len(y)))
    return np.reshape(dtw.distance_matrix_fast(x + y, block=block, compact=True), (len(x), -1))


def _hausdorff(one_way, x):
    there = np.array([[0 if a is b else one_way(a, b) for b in x] for a in x])
    return np.maximum(there, there.T)


def scipy_hausdorff(x):
    from scipy.spatial.distance import directed_hausdorff

    return _hausdorff(lambda a, b: directed_hausdorff(a, b)[0], x)


def tree_hausdorff(x):
    from scipy.spatial import KDTree

    return _hausdorff(lambda a, b: b.query(a.data, workers=THREADS)[0].max(), list(map(KDTree, x)))

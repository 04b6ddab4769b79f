"""Nested cross-validation of an SVM on a precomputed matrix, against GridSearchCV."""

from functools import partial

import numpy as np
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.svm import SVC

import structsim as ss
from benchmarks.harness import THREADS, Peer, Work, real_data
from structsim import learn

_COSTS = [10.0**power for power in range(-3, 4)]


def _ours(gram, target):
    options = {"C": _COSTS, "inner_folds": 5, "scoring": "accuracy", "bootstrap": 0}
    return learn.evaluate("precomputed", gram, target, threads=THREADS, **options).scores[
        "accuracy"
    ][:2]


def _grid_search(gram, target, jobs):
    outer, inner = (StratifiedKFold(folds, shuffle=True, random_state=0) for folds in (10, 5))
    search = GridSearchCV(SVC(kernel="precomputed"), {"C": _COSTS}, cv=inner)
    # Processes over the outer folds beat those inside each search.
    scores = cross_val_score(search, gram, target, cv=outer, n_jobs=jobs)
    return scores.mean(), scores.std()


def works():
    for name, size, target in (("MUTAG", 188, 5), ("NCI1", 4000, 1.4)):
        graphs = real_data(f"graphs/{name}")[:size]
        gram = ss.gram(ss.WeisfeilerLehman().normalized(), graphs)
        search = partial(_grid_search, gram, graphs.target, THREADS)
        yield Work(
            f"nested 10 × 5 cross-validation over 7 values of C, {size:,} of {name}",
            partial(_ours, gram, graphs.target),
            [Peer("GridSearchCV", search, target, np.allclose, warm_up=size < 1000)],
        )

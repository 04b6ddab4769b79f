"""Groups of items that cross-validation keeps in one fold, as a number for each item."""

from typing import Any

import numpy as np

from structsim.data.molecules import Molecules
from structsim.data.ragged import Array
from structsim.learn import models, targets
from structsim.learn.estimator import is_precomputed
from structsim.measures.lookup import Lookup
from structsim.messages import silenced

# Five for each of the usual ten folds, which leaves room to even them out.
_CLUSTERS = 50


def by_value(values: Array) -> Array:
    """An item with no value is a group of its own."""
    numbers = np.unique(values.astype(str), return_inverse=True)[1]
    return np.where(targets.blanks(values), len(values) + np.arange(len(values)), numbers)


def by_scaffold(items: Any) -> Array:
    if not isinstance(items, Molecules):
        raise ValueError("only molecules have scaffolds: split by cluster instead")
    return np.unique(items.scaffolds(), return_inverse=True)[1]


def by_cluster(measure: Any, X: Any, threads: int | None) -> Array:
    with silenced():
        if is_precomputed(measure):
            measure = Lookup.of(X)
            X = measure.positions()
        items = measure.collect(X)
        params = {"random_state": 0, "threads": threads}
        model = models.clusterer("kmeans", measure, items, params)
        models.set_cluster_count(model, min(_CLUSTERS, len(items) // 4 + 1))
        return np.asarray(model.fit(items).labels_)

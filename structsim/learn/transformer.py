"""Items as rows of a Gram matrix, repaired and centred on request."""

from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.preprocessing import KernelCenterer

from structsim.data.ragged import Array
from structsim.learn.estimator import MeasureEstimator
from structsim.learn.repair import REPAIRS, Repair, centred, repaired
from structsim.learn.threads import limit_library_threads
from structsim.measures.base import Measure
from structsim.messages import check_choice, check_flag


class GramTransformer(TransformerMixin, MeasureEstimator):  # type: ignore[misc]
    """Turn items into their similarities to the training items.

    In a pipeline, put it before any scikit-learn estimator that takes ``kernel="precomputed"``.
    ``center`` moves the training items' mean in feature space to the origin. After that, ``repair``
    makes a true kernel: ``"clip"`` sets negative eigenvalues to 0, ``"flip"`` changes their sign,
    and ``"shift"`` adds to the training diagonal until there are none. New items' rows get the same
    change.

    >>> from structsim import Jaccard
    >>> GramTransformer(Jaccard()).fit([{1}, {1, 2}]).transform([{2}])
    array([[0. , 0.5]])
    """

    def __init__(
        self,
        measure: Measure | str,
        *,
        center: bool = False,
        repair: str | None = None,
        threads: int | None = None,
    ) -> None:
        self._take(locals())

    def fit(self, X: Any, y: Any = None) -> Self:
        if self.center or self.repair is not None:
            self.fit_transform(X)
        else:
            self._remember(X)
            self.means_: Array | None = None
            self.repair_: Repair | None = None
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Array:
        check_flag("center", self.center)
        if self.repair is not None:
            check_choice("repair", self.repair, REPAIRS)
        self._remember(X)
        gram, repair = self._training_matrix(X), None
        self.means_ = None
        if self.center:
            self.means_ = gram.mean(axis=0)
            if self.repair is None:
                gram = centred(gram, self.means_, self._owns_matrix)
            else:
                # Rounding decides which eigenvalues of 0 are repaired, also in saved models.
                gram = KernelCenterer().set_output(transform="default").fit_transform(gram)
                gram = (gram + gram.T) / 2
        if self.repair is not None:
            with limit_library_threads(self.threads):
                gram, repair = repaired(gram, self.repair)
        self.repair_ = repair
        return gram

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        """The training items' ids, which name the columns."""
        self._check_fitted("repair_")
        if self.items_ is None:
            return np.arange(self.n_items_).astype(str)
        return np.array(self.items_.ids)

    def transform(self, X: Any) -> Array:
        self._check_fitted("repair_")
        rows = self._new_rows(X)
        if self.means_ is not None:
            rows = np.subtract(rows, self.means_, out=None if self.items_ is None else rows)
            rows -= rows.mean(axis=1, keepdims=True)
        return rows if self.repair_ is None else self.repair_(rows)

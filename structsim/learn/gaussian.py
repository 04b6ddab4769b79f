"""Any of our kernels, inside scikit-learn's Gaussian processes."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.gaussian_process.kernels import GenericKernelMixin, Kernel

from structsim.data.collection import Collection
from structsim.data.ragged import Array
from structsim.engine.verbs import check_similarity, gram
from structsim.engine.workers import Workers
from structsim.learn.reference import own_values
from structsim.measures.base import Measure


@dataclass(eq=False)
class _Wrapped:
    items: Collection
    # The optimiser asks for the training matrix at every step.
    last: tuple[Any, Array] | None = None


@dataclass(frozen=True, eq=False)
class _Item:
    source: _Wrapped
    position: int


class GaussianProcessKernel(GenericKernelMixin, Kernel):  # type: ignore[misc]
    """A kernel for ``sklearn.gaussian_process``, to add to and multiply with its own.

    scikit-learn takes only arrays, so pass it ``kernel.wrap(items)``. Text and vectors also do as
    they are.

    >>> from sklearn.gaussian_process import GaussianProcessRegressor
    >>> from structsim import Jaccard
    >>> kernel = GaussianProcessKernel(Jaccard())
    >>> model = GaussianProcessRegressor(kernel).fit(kernel.wrap([{1}, {2}]), [2, 4])
    >>> model.predict(kernel.wrap([{1, 2}])).round(3)
    array([3.])
    """

    def __init__(self, measure: Measure) -> None:
        self.measure = measure

    def wrap(self, items: Any) -> Array:
        source = _Wrapped(self.measure.collect(items))
        return np.array([_Item(source, position) for position in range(len(source.items))], object)

    def __call__(self, X: Any, Y: Any = None, eval_gradient: bool = False) -> Any:
        self._check()
        if Y is None and (source := _source_of(X)) is not None:
            key = (repr(self.measure), [item.position for item in X])
            if source.last is None or source.last[0] != key:
                source.last = key, gram(self.measure, _unwrapped(X))
            matrix = source.last[1].copy()
        else:
            matrix = gram(self.measure, _unwrapped(X), None if Y is None else _unwrapped(Y))
        return (matrix, np.empty((*matrix.shape, 0))) if eval_gradient else matrix

    def diag(self, X: Any) -> Array:
        self._check()
        return np.array(own_values(self.measure, self.measure.collect(_unwrapped(X)), Workers()))

    def is_stationary(self) -> bool:
        return False

    def _check(self) -> None:
        check_similarity(self.measure)
        if any(
            isinstance(value, str) and value == "auto"
            for value in self.measure.get_params().values()
        ):
            raise ValueError(
                f"{self.measure!r} would change from call to call: pass measure.resolved(items)"
            )

    def __repr__(self) -> str:
        return repr(self.measure)


def _source_of(X: Any) -> _Wrapped | None:
    sources = {item.source if isinstance(item, _Item) else None for item in X}
    return sources.pop() if len(sources) == 1 else None


def _unwrapped(X: Any) -> Any:
    if (source := _source_of(X)) is not None:
        return source.items[[item.position for item in X]]
    if isinstance(X, np.ndarray) and X.dtype.kind in "OU" and X.ndim == 1:
        return [i.source.items[i.position] if isinstance(i, _Item) else i for i in X.tolist()]
    return X

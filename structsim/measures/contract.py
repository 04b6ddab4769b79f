"""What must hold for every measure, ours and users' own."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from structsim.engine.search import nearest
from structsim.engine.verbs import check_measure, distances, fill_matrix
from structsim.engine.workers import Workers
from structsim.measures.base import Measure

_FEWEST_ITEMS, _MOST_ITEMS = 2, 200


def check_contract(
    measure: Measure, items: Any, definition: Callable[[Any, Any], float] | None = None
) -> None:
    """Raise AssertionError unless the measure keeps its promises on these items.

    A pair must have one value however it is reached, and that of ``definition(a, b)`` if you give
    one. The properties that the measure claims, such as ``is_psd``, must hold.

    >>> from structsim import Jaccard
    >>> check_contract(Jaccard(), [{1, 2}, {2}], lambda a, b: len(a & b) / len(a | b))
    """
    check_measure(measure)
    items = list(items) if isinstance(items, Iterator) else items
    x = measure.collect(items)
    if not _FEWEST_ITEMS <= len(x) <= _MOST_ITEMS:
        raise ValueError(f"give from {_FEWEST_ITEMS} to {_MOST_ITEMS} items, and not {len(x):,}")
    measure, one, cut = measure.resolved(x), Workers(1, False), len(x) // 2
    matrix = fill_matrix(measure, x, None, one)
    # A distance is 0 on the diagonal by rule, whatever its formula says.
    counted = ~np.eye(len(x), dtype=bool) | (not measure.is_distance)

    def same(found: Any, how: str, rows: slice = np.s_[:], columns: slice = np.s_[:]) -> None:
        found, expected = np.asarray(found, float), matrix[rows, columns]
        wrong = ~np.isclose(found, expected, 1e-12, 1e-13) & counted[rows, columns]
        for row, column in np.argwhere(wrong):
            raise AssertionError(
                f"{measure!r} gives {expected[row, column]} for the items {x.ids[rows][row]} and "
                f"{x.ids[columns][column]}, but {found[row, column]} {how}"
            )

    if definition is not None:
        same([[definition(a, b) for b in items] for a in items], "by the definition")
    same(fill_matrix(measure, x, x, one), "as two collections")
    same(fill_matrix(measure, x[:cut], x[cut:], one), "among fewer", np.s_[:cut], np.s_[cut:])
    same(fill_matrix(measure, x[::-1], None, one)[::-1, ::-1], "in reverse order")
    same(fill_matrix(measure, x[:1], x[-1:], one), "on their own", np.s_[:1], np.s_[-1:])
    same(fill_matrix(copy.deepcopy(measure), x, None, Workers(2, False)), "as a copy")
    _check_properties(measure, x, matrix)


def _check_properties(measure: Measure, x: Any, matrix: Any) -> None:
    def require(holds: Any, broken: str) -> None:
        if not holds:
            raise AssertionError(f"{measure!r} {broken}")

    if measure.is_psd:
        least = np.linalg.eigvalsh(matrix)[0]
        require(least >= -1e-12 * matrix.trace(), f"says is_psd, but has the eigenvalue {least}")
    if measure.is_normalized:
        require(0 <= matrix.min() <= matrix.max() <= 1, "says is_normalized, but leaves 0 to 1")
    if measure.is_metric:
        apart = distances(measure, x)
        obeys = (apart[:, None] <= apart[:, :, None] + apart + 1e-7).all()
        require(obeys, "says is_metric, but breaks the triangle inequality: see check_metric")
    bounded = fill_matrix(measure.bounded(), x, None, Workers(1, False))
    np.fill_diagonal(bounded, np.inf if measure.is_distance else -np.inf)
    best = bounded.min(axis=1) if measure.is_distance else bounded.max(axis=1)
    require(np.array_equal(nearest(measure, x)[1][:, 0], best), "is searched with other values")

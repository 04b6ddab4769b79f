"""Intersect a few pairs of sets as the user holds them, which is quicker than reading them all."""

from typing import Any

import numpy as np

from structsim.data.ragged import Array

# In steps of an intersection, which takes one for each element of the smaller set.
_PAIR_STEPS = 4
_READING_STEPS = 3  # for each element
# RDKit compares so many bit vectors in the time that it takes to hand one over.
_COMPARISONS_PER_VECTOR = 24


def shared_counts(x: list[Any], y: list[Any]) -> tuple[Array, Array, Array] | None:
    """The sizes of the intersections, of x's items and of y's; or None if reading them pays."""
    are_sets = [isinstance(items[0], set | frozenset) for items in (x, y)]
    pairs, most = len(x) * len(y), max(len(x), len(y))
    if y is x or are_sets[0] != are_sets[1] or pairs > _COMPARISONS_PER_VECTOR * most:
        return None
    sizes = [
        np.fromiter(map(len if are_sets[0] else type(own[0]).GetNumOnBits, own), float, len(own))
        for own in (x, y)
    ]
    flipped = len(y) < len(x)
    few, many = (y, x) if flipped else (x, y)
    if are_sets[0]:
        totals = [float(own.sum()) for own in sizes]
        steps = pairs * _PAIR_STEPS + min(totals[0] * len(y), totals[1] * len(x))
        if steps > _READING_STEPS * totals[not flipped]:
            return None
        rows = [np.fromiter(map(len, map(own.intersection, many)), float, len(many)) for own in few]
        shared = np.array(rows)
    elif (shared := _shared_bits(few, many, *sizes[:: -1 if flipped else 1])) is None:
        return None
    return shared.T if flipped else shared, sizes[0], sizes[1]


def _shared_bits(x: list[Any], y: list[Any], x_sizes: Array, y_sizes: Array) -> Any:
    from rdkit.DataStructs import BulkTanimotoSimilarity

    try:
        ratios = np.array([np.fromiter(BulkTanimotoSimilarity(own, y), float, len(y)) for own in x])
    except ValueError:  # their lengths differ, and reading them says so
        return None
    return np.rint(ratios * np.add.outer(x_sizes, y_sizes) / (1 + ratios))

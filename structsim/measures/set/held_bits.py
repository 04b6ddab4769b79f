"""Intersect a few pairs of RDKit's bit vectors in RDKit, which is quicker than reading them all."""

from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.contract import Stored

# RDKit compares so many pairs in the time that it takes to hand one vector over.
_MOST_QUERIES = 24


def intersections(x: list[Any], y: list[Any]) -> Stored | None:
    """How many bits each pair shares; or None, if the vectors had better be read."""
    if min(len(x), len(y)) > _MOST_QUERIES:
        return None
    try:
        ratios = _tanimoto(x, y) if len(x) <= len(y) else _tanimoto(y, x).T
    except ValueError:  # their lengths differ, and reading them says so
        return None
    sizes = _sizes(x), _sizes(y)
    return Stored(np.rint(ratios * np.add.outer(*sizes) / (1 + ratios)), sizes)


def _tanimoto(few: list[Any], many: list[Any]) -> Array:
    from rdkit.DataStructs import BulkTanimotoSimilarity

    rows = [np.fromiter(BulkTanimotoSimilarity(own, many), float, len(many)) for own in few]
    return np.array(rows)


def _sizes(vectors: list[Any]) -> Array:
    return np.fromiter(map(type(vectors[0]).GetNumOnBits, vectors), float, len(vectors))

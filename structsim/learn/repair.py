"""Centre a matrix, or make a true kernel of it, in a way that carries over to new items."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.engine.matrices import block
from structsim.engine.workers import interruptible
from structsim.learn.factoring import cholesky, eigenpairs, greatest_eigenpairs, product
from structsim.messages import notify

REPAIRS = ("clip", "flip", "shift")
_SAMPLE_SIZE = 512
# Up to this size a learner finds every eigenvector. Beyond it, that would take minutes.
_MOST_ITEMS_IN_FULL = 2000
_DIRECTIONS = 400
_POWER_STEPS = 4
_STRIP = 64


@dataclass(frozen=True)
class Repair:
    """A row r becomes ``own * r + (r @ directions.T * factors) @ directions``."""

    own: float
    directions: Array
    factors: Array | float

    def __call__(self, rows: Array) -> Array:
        changed: Array = (rows @ self.directions.T * self.factors) @ self.directions
        changed += self.own * rows
        return changed


def centred(gram: Array, means: Array, in_place: bool) -> Array:
    """With the items' mean at the origin of feature space, and as symmetric as it was."""
    result, shifts = gram if in_place else np.empty_like(gram), means - means.mean() / 2
    for top in range(0, len(gram), _STRIP):
        rows = slice(top, top + _STRIP)
        np.subtract(gram[rows], shifts[rows, None] + shifts, out=result[rows])
    return result


def repaired(gram: Array, method: str) -> tuple[Array, Repair]:
    """Negative eigenvalues become 0 (clip) or positive (flip), or all rise alike (shift).

    A shift changes only each item's value with itself, and so no new item's row.
    """
    require_memory(24 * gram.size, f"repairing a matrix of {len(gram):,} items", "use fewer")
    if method == "shift":
        lowest = -greatest_eigenpairs(-gram, 1)[0][0]
        return gram - min(lowest, 0) * np.eye(len(gram)), Repair(1, np.empty((0, len(gram))), 0)
    values, vectors = eigenpairs(gram)
    negative, times = values < 0, 1 if method == "clip" else 2
    points = vectors[:, negative] * np.sqrt(-times * values[negative])
    return gram + product(points, points.T), Repair(1, vectors.T[negative], -times)


def evenly_sampled(gram: Array, most: int) -> tuple[Array, Array]:
    """The positions of at most so many items, and a copy of their matrix."""
    if len(gram) <= most:
        return np.arange(len(gram)), gram.copy()
    sample = np.arange(most) * len(gram) // most
    return sample, block(gram, sample, sample)


def _looks_indefinite(gram: Array) -> bool:
    """Whether an eigenvalue is negative beyond rounding; in a large matrix, one of a sample's."""
    most = _MOST_ITEMS_IN_FULL if len(gram) <= _MOST_ITEMS_IN_FULL else _SAMPLE_SIZE
    # Wide enough for a matrix that was computed in float32. A true kernel peaks on its diagonal.
    rounding = 1e-5 * np.abs(gram.diagonal()).max() + 1e-300
    return cholesky(evenly_sampled(gram, most)[1], rounding, in_place=True) is None


def true_kernel(gram: Array, measure: Any, in_place: bool) -> tuple[Array, Repair | None]:
    """The matrix; or if it is indefinite its positive part, of which the user is told."""
    if getattr(measure, "is_psd", False) or not _looks_indefinite(gram):
        return gram, None
    message = "the kernel is indefinite, and this learner needs a true one: using"
    if len(gram) <= _MOST_ITEMS_IN_FULL:
        notify(f"{message} its positive part")
        return repaired(gram, "clip")
    notify(f"{message} the positive part of about its {_DIRECTIONS} strongest directions")
    basis = np.random.default_rng(0).standard_normal((len(gram), _DIRECTIONS))
    for _ in range(_POWER_STEPS):
        basis = interruptible(np.inf, np.linalg.qr, product(gram, basis))[0]
    values, mixtures = np.linalg.eigh(basis.T @ product(gram, basis))
    directions = (basis @ mixtures).T[values > 0]
    points = directions.T * np.sqrt(values[values > 0])
    return product(points, points.T, gram if in_place else None), Repair(0, directions, 1)

"""Make a true kernel of an indefinite matrix, in a way that carries over to new items."""

from dataclasses import dataclass

import numpy as np

from structsim.data.ragged import Array
from structsim.engine.machine import require_memory
from structsim.messages import notify

REPAIRS = ("clip", "flip", "shift")
_SAMPLE_SIZE = 512
# Up to this size a learner finds every eigenvector. Beyond it, that would take minutes.
_MOST_ITEMS_IN_FULL = 2000
_DIRECTIONS = 400
_POWER_STEPS = 4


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


def repaired(gram: Array, method: str) -> tuple[Array, Repair]:
    """Negative eigenvalues become 0 (clip) or positive (flip), or all rise alike (shift).

    A shift changes only each item's value with itself, and so no new item's row.
    """
    from scipy.linalg import eigh

    require_memory(24 * gram.size, f"repairing a matrix of {len(gram):,} items", "use fewer")
    if method == "shift":
        lowest = eigh(gram, eigvals_only=True, subset_by_index=(0, 0))[0]
        return gram - min(lowest, 0) * np.eye(len(gram)), Repair(1, np.empty((0, len(gram))), 0)
    values, vectors = np.linalg.eigh(gram)
    negative, times = values < 0, 1 if method == "clip" else 2
    points = vectors[:, negative] * np.sqrt(-times * values[negative])
    return gram + points @ points.T, Repair(1, vectors.T[negative], -times)


def looks_indefinite(gram: Array) -> bool:
    """Whether an eigenvalue is negative beyond rounding; in a large matrix, one of a sample's."""
    size = len(gram) if len(gram) <= _MOST_ITEMS_IN_FULL else min(len(gram), _SAMPLE_SIZE)
    sample = np.arange(size) * len(gram) // size
    block = gram[np.ix_(sample, sample)]
    # Wide enough for a matrix that was computed in float32.
    block[np.diag_indices_from(block)] += 1e-5 * np.abs(block).max() + 1e-300
    try:
        np.linalg.cholesky(block)
    except np.linalg.LinAlgError:
        return True
    return False


def positive_part(gram: Array, in_place: bool) -> tuple[Array, Repair]:
    """The clip that a learner makes by itself, and tells the user of."""
    message = "the kernel is indefinite, and this learner needs a true one: using"
    if len(gram) <= _MOST_ITEMS_IN_FULL:
        notify(f"{message} its positive part")
        return repaired(gram, "clip")
    notify(f"{message} the positive part of about its {_DIRECTIONS} strongest directions")
    basis = np.random.default_rng(0).standard_normal((len(gram), _DIRECTIONS))
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(gram @ basis)[0]
    values, mixtures = np.linalg.eigh(basis.T @ (gram @ basis))
    directions = (basis @ mixtures).T[values > 0]
    points = directions.T * np.sqrt(values[values > 0])
    return np.matmul(points, points.T, out=gram if in_place else None), Repair(0, directions, 1)

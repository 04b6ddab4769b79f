"""Make a true kernel of an indefinite matrix, in a way that carries over to new items."""

import numpy as np

from structsim.data.ragged import Array
from structsim.messages import notify

_SAMPLE_SIZE = 512
# Up to this size every eigenvector is found. Beyond it, that would take minutes.
_MOST_ITEMS_IN_FULL = 2000
_DIRECTIONS = 400
_POWER_STEPS = 4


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


def positive_part(gram: Array, in_place: bool) -> tuple[Array, Array]:
    """The matrix without its negative eigenvalues, and the directions kept, as rows.

    New items' rows are repaired by projecting them on those directions.
    """
    if len(gram) <= _MOST_ITEMS_IN_FULL:
        values, vectors = np.linalg.eigh(gram)
        kept = "its positive part"
    else:
        basis = np.random.default_rng(0).standard_normal((len(gram), _DIRECTIONS))
        for _ in range(_POWER_STEPS):
            basis = np.linalg.qr(gram @ basis)[0]
        values, mixtures = np.linalg.eigh(basis.T @ (gram @ basis))
        vectors = basis @ mixtures
        kept = f"the positive part of about its {_DIRECTIONS} strongest directions"
    notify(f"the kernel is indefinite, and this learner needs a true one: using {kept}")
    directions = vectors.T[values > 0]
    points = directions.T * np.sqrt(values[values > 0])
    return np.matmul(points, points.T, out=gram if in_place else None), directions

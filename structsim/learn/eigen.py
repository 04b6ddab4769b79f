"""The leading eigenvectors of a symmetric matrix that is only ever multiplied."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack
from sklearn.exceptions import ConvergenceWarning

from structsim.data.ragged import Array
from structsim.learn.factoring import greatest_eigenpairs

_Random = np.random.RandomState | np.random.Generator
_STEPS_PER_CHECK = 3
# With fewer rows, a check for convergence costs more than a step.
_FEWEST_TO_CHECK_ALWAYS = 3000
_STEPS_PER_RESTART = 25
_MOST_RESTARTS = 60


def leading_eigenpairs(
    multiply: Callable[[Array], Array],
    size: int,
    count: int,
    tolerance: float,
    random: _Random,
    spare: int = 3,
) -> tuple[Array, Array]:
    """The ``count`` largest eigenvalues, largest first, and their vectors as rows.

    ``multiply(rows)`` is ``rows @ matrix``. This is block Lanczos: a block costs little more than
    one vector, since both read the matrix once, and it finds every copy of a repeated eigenvalue,
    as a disconnected graph has and one vector at a time can miss. The ``spare`` vectors
    help where the next eigenvalues lie close.
    """
    width = count + spare
    steps = min(_STEPS_PER_RESTART, size // (2 * width))
    if steps < 4:
        return greatest_eigenpairs(multiply(np.eye(size)), min(count, size))
    basis, images = np.empty((2, steps * width, size))
    projected = np.zeros((steps * width, steps * width))
    block = random.standard_normal((width, size))
    for _ in range(_MOST_RESTARTS):
        for used in range(width, steps * width + 1, width):
            new = slice(used - width, used)
            basis[new] = _orthonormal(block, basis[: new.start], random)
            images[new] = multiply(basis[new])
            projected[new, :used] = images[new] @ basis[:used].T
            if (steps - used // width) % _STEPS_PER_CHECK and size < _FEWEST_TO_CHECK_ALWAYS:
                block = images[new]
                continue
            values, mixtures = greatest_eigenpairs(projected[:used, :used].T, width)
            vectors = mixtures @ basis[:used]
            block = mixtures @ images[:used] - values[:, None] * vectors
            if np.linalg.norm(block[:count], axis=1).max() <= tolerance * abs(values[0]):
                return values[:count], vectors[:count]
        block = vectors
    message = "the leading eigenvalues are too close to tell apart: ask for more or fewer"
    warnings.warn(message, ConvergenceWarning, stacklevel=2)
    return values[:count], vectors[:count]


def _orthonormal(block: Array, basis: Array, random: _Random) -> Array:
    """Orthonormal rows that span what ``block`` adds to ``basis``."""
    for _ in range(2):
        block = block - (block @ basis.T) @ basis
        squares, rotation, _ = lapack.dsyevd(block @ block.T)
        block = rotation.T @ block
        # A direction that has converged leaves only rounding behind.
        spent = squares <= 1e-14 * squares[-1]
        if spent.any():
            block[spent] = random.standard_normal((spent.sum(), block.shape[1]))
            return _orthonormal(block / np.linalg.norm(block, axis=1, keepdims=True), basis, random)
        block /= np.sqrt(squares)[:, None]
    return block

"""The numerical linear algebra behind the default solver. NumPy alone, as the student side has no SciPy."""

from collections.abc import Callable

import numpy as np

from mclib._inputs import Floats

_EPSILON = np.finfo(float).eps


def solve(matrix: Floats, target: Floats) -> Floats:
    """Solve a positive semidefinite system, whatever the scales of its unknowns, and even if singular."""
    scale = np.sqrt(_nonzero(np.diag(matrix)))
    scaled = matrix / scale / scale[:, None]
    return np.linalg.lstsq(scaled, target / scale, rcond=16 * _EPSILON)[0] / scale


def conjugate_gradients(times: Callable[[Floats], Floats], diagonal: Floats, target: Floats) -> Floats:
    """Solve `times(x) = target` roughly, but more exactly as the target shrinks: all that Newton needs."""
    diagonal = _nonzero(diagonal)
    x, residual = np.zeros_like(target), target.copy()
    direction = residual / diagonal
    size = np.vdot(residual, direction)
    small_enough = size * min(0.1, max(np.sqrt(size), 1e-6))
    for _ in range(2 * target.size):
        product = times(direction)
        curvature = np.vdot(direction, product)
        if curvature <= 0:
            break
        x += size / curvature * direction
        residual -= size / curvature * product
        previous, size = size, np.vdot(residual, residual / diagonal)
        if size <= small_enough:
            break
        direction = residual / diagonal + size / previous * direction
    return x


def uncorrelated(X: Floats, rounding: Floats, keep_norms: bool) -> tuple[Floats, Floats]:
    """A centre and a basis such that the columns of `(X - centre) @ basis` are orthogonal.

    With `keep_norms` the basis is a rotation, which leaves a penalty as it is. Without, it also
    rescales, and leaves out the directions in which the features repeat each other up to `rounding`, the
    relative precision of each.
    """
    constant = (X[0] == X).all(axis=0)
    centre = np.where(constant, X[0], X.mean(axis=0))
    centred = X - centre
    scale = np.ones(X.shape[1]) if keep_norms else _nonzero(abs(centred).max(axis=0))
    _, spreads, rotation = np.linalg.svd(np.linalg.qr(centred / scale, mode="r"), full_matrices=False)
    if not keep_norms:
        # Rounding errors are relative to the features as they were given, before centring.
        # We allow for several, but not in half precision, where that would be a real difference.
        errors = np.minimum(8 * rounding, 1e-3) * np.linalg.norm(np.where(constant, 0, X) / scale, axis=0)
        noise = abs(rotation) @ errors
        rotation = rotation[spreads > np.maximum(noise, _EPSILON * max(X.shape) * spreads.max(initial=0))]
    return centre, rotation.T / scale[:, None]


def _nonzero(values: Floats) -> Floats:
    return np.where(values > 0, values, 1.0)

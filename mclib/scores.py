"""From scores to probabilities, without overflow: `exp` is only ever applied to numbers <= 0."""

import numpy as np
from numpy.typing import ArrayLike

from mclib import _inputs
from mclib._inputs import Floats


def sigmoid(scores: ArrayLike) -> Floats:
    r"""The sigmoid :math:`\sigma(z) = 1 / (1 + e^{-z})` of each entry.

    For negative z the same function is computed as :math:`e^z / (1 + e^z)`.

    >>> sigmoid([-1000, 0, 1000])
    array([0. , 0.5, 1. ])
    """
    z = _inputs.numbers(scores, "scores", infinite=True)
    small = _exp(-abs(z))
    return np.where(z >= 0, 1, small) / (1 + small)


def softmax(scores: ArrayLike) -> Floats:
    r"""The probabilities :math:`\pi_k = e^{z_k} / \sum_l e^{z_l}` for each row z of `scores`.

    `scores` has shape (n, g), or (g,) for one observation. The result has the same shape.

    >>> softmax([1000, 1000, -1000])
    array([0.5, 0.5, 0. ])
    """
    weights = _exp(_below_maximum(_inputs.score_rows(scores)))
    return weights / weights.sum(axis=-1, keepdims=True)


def log_sum_exp(scores: ArrayLike) -> Floats:
    r"""The number :math:`\log \sum_k e^{z_k}` for each row z of `scores`, so shape (n, g) gives (n,).

    It is computed as :math:`m + \log \sum_k e^{z_k - m}`, where m is the largest score.

    >>> log_sum_exp([[1000, 0], [-1000, -2000]])
    array([ 1000., -1000.])
    """
    z = _inputs.score_rows(scores)
    return z.max(axis=-1) + _log_of_total(_below_maximum(z))


def log_softmax(scores: ArrayLike) -> Floats:
    r"""The log-probabilities :math:`z_k - \log \sum_l e^{z_l}`, finite even where softmax rounds to 0.

    >>> log_softmax([1000, -1000])
    array([    0., -2000.])
    """
    shifted = _below_maximum(_inputs.score_rows(scores))
    return shifted - _log_of_total(shifted)[..., None]


def _below_maximum(z: Floats) -> Floats:
    with np.errstate(over="ignore"):  # a gap too wide for a float is -inf, and exp makes that 0
        return z - z.max(axis=-1, keepdims=True)


def _exp(z: Floats) -> Floats:
    with np.errstate(under="ignore"):  # rounding to 0 is the right answer
        return np.exp(z)


def _log_of_total(shifted: Floats) -> Floats:
    """log(sum(exp(shifted))). One term is exp(0) = 1; log1p adds it without rounding the others away."""
    terms = _exp(shifted)
    np.put_along_axis(terms, shifted.argmax(axis=-1, keepdims=True), 0, axis=-1)
    return np.log1p(terms.sum(axis=-1))

"""The three losses. Each takes labels `y` of shape (n,) and returns one loss per observation."""

import numpy as np
from numpy.typing import ArrayLike

from mclib import _inputs
from mclib._inputs import Floats, Labels
from mclib.encoding import one_hot


def zero_one_loss(y: ArrayLike, prediction: ArrayLike) -> Floats:
    r"""The 0-1 loss :math:`[y \ne h]`.

    `prediction` holds hard labels h, with shape (n,). Probabilities of shape (n, g) stand for
    their most probable class, the first one in a tie.

    >>> zero_one_loss([0, 1, 2], [0, 2, 2])
    array([0., 1., 0.])
    """
    if np.ndim(prediction) == 2 and np.shape(prediction)[1] > 1:
        y, probabilities = _checked(y, prediction)
        h = probabilities.argmax(axis=1)
    else:
        y, h = _inputs.labels(y), _inputs.labels(prediction, name="prediction")
        _inputs.same_length(y=y, prediction=h)
    return (y != h).astype(float)


def brier_score(y: ArrayLike, prediction: ArrayLike) -> Floats:
    r"""The Brier score :math:`\sum_k ([y = k] - \pi_k)^2`.

    `prediction` has shape (n, g), and each row is a probability distribution.

    >>> brier_score([0], [[0.5, 0.5, 0.0]])
    array([0.5])
    """
    y, probabilities = _checked(y, prediction)
    Y = one_hot(y, g=probabilities.shape[1])
    return ((Y - probabilities) ** 2).sum(axis=1)


def log_loss(y: ArrayLike, prediction: ArrayLike) -> Floats:
    r"""The log-loss :math:`-\log \pi_y`, with the natural logarithm.

    `prediction` has shape (n, g), and each row is a probability distribution. Nothing is clipped:
    probability 0 costs nothing on a wrong class, and infinity on the true one.

    >>> log_loss([0, 2], [[1.0, 0.0, 0.0], [0.5, 0.5, 0.0]])
    array([ 0., inf])
    """
    y, probabilities = _checked(y, prediction)
    of_true_class = probabilities[np.arange(len(y)), y]
    with np.errstate(divide="ignore"):
        return 0.0 - np.log(of_true_class)  # a bare minus would print a perfect prediction as -0.0


def _checked(y: ArrayLike, prediction: ArrayLike) -> tuple[Labels, Floats]:
    probabilities = _inputs.distributions(prediction, "prediction")
    y = _inputs.labels(y, g=probabilities.shape[1])
    _inputs.same_length(y=y, prediction=probabilities)
    return y, probabilities

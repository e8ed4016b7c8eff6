"""Risk is average loss: over a sample, or over the classes that one observation may have."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from mclib import _inputs
from mclib._inputs import Floats
from mclib.encoding import class_frequencies
from mclib.losses import brier_score, log_loss, zero_one_loss

Loss = Callable[[ArrayLike, ArrayLike], Floats]


def empirical_risk(loss: Loss, y: ArrayLike, prediction: ArrayLike) -> float:
    r"""The mean loss, :math:`\frac1n \sum_i L(y_i, \text{prediction}_i)`.

    >>> empirical_risk(zero_one_loss, [0, 1, 2, 2], [0, 1, 2, 0])
    0.25
    """
    losses = np.asarray(loss(y, prediction))
    _inputs.not_empty(losses, "y")
    return float(losses.mean())


def conditional_risk(loss: Loss, p: ArrayLike, prediction: ArrayLike) -> Floats:
    r"""The expected loss :math:`\sum_k p_k \, L(k, \text{prediction})` of each of n predictions.

    `p` is the true distribution of the class: shape (g,) if the predictions share it, else (n, g).
    A class that cannot occur adds nothing, even if its loss is infinite.

    >>> conditional_risk(zero_one_loss, [0.5, 0.25, 0.25], [0, 1, 2])
    array([0.5 , 0.75, 0.75])
    """
    _inputs.classes_in_order(p, "p", series=True)
    _inputs.classes_in_order(prediction, "prediction")
    prediction = _inputs.as_rounded(prediction, "prediction")
    p = _inputs.distributions(np.atleast_2d(_inputs.as_rounded(p, "p")), "p")
    g = p.shape[1]
    if prediction.ndim != 2:
        prediction = _inputs.labels(prediction, g, "prediction").astype(float)
    elif prediction.shape[1] != g:
        raise ValueError(f"p has {g} classes, but prediction has shape {prediction.shape}")
    if len(p) > 1:
        _inputs.same_length(p=p, prediction=prediction)
    losses = np.column_stack([loss(np.full(len(prediction), k), prediction) for k in range(g)])
    return (p * np.where(p > 0, losses, 0)).sum(axis=1)


def best_constant(loss: Loss, y: ArrayLike, g: int) -> int | Floats:
    """The prediction with the least empirical risk among those that ignore the features.

    Under `zero_one_loss` it is the most frequent label, the first one in a tie. Under `brier_score`
    and `log_loss` it is the vector of class frequencies.

    >>> best_constant(zero_one_loss, [0, 2, 2, 2], g=3)
    2
    >>> best_constant(log_loss, [0, 2, 2, 2], g=3)
    array([0.25, 0.  , 0.75])
    """
    if loss is zero_one_loss:
        return int(class_frequencies(y, g).argmax())
    if loss is brier_score or loss is log_loss:
        return class_frequencies(y, g)
    raise ValueError(f"loss must be the function zero_one_loss, brier_score or log_loss, not {loss!r}")

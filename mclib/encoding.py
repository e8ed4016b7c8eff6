"""From class names to labels 0, ..., g-1, and from labels to one-hot rows."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mclib import _inputs
from mclib._inputs import Floats, Labels


def encode_labels(names: ArrayLike) -> tuple[Labels, NDArray]:
    """Number the distinct values of `names` in sorted order.

    Returns `(y, classes)`, such that `classes[y]` gives the names back.

    >>> y, classes = encode_labels(["dog", "cat", "dog"])
    >>> y.tolist(), classes.tolist()
    ([1, 0, 1], ['cat', 'dog'])
    """
    # As objects, since NumPy would turn a NaN among strings into the class "nan".
    entries = _inputs.entries(names, "labels", dtype=object)
    if entries.ndim != 1:
        raise ValueError(f"labels must have shape (n,), one per observation, but have shape {entries.shape}")
    try:
        distinct = set(entries)
        if any(map(_inputs.is_missing, distinct)):
            raise ValueError("a label is missing (None or NaN), but every observation needs a class")
        if distinct & {np.inf, -np.inf}:
            raise ValueError("a label is infinite, which is no class; look for a division by 0")
        sorted(distinct)
    except TypeError:
        raise ValueError("labels must be all numbers or all text, with none missing") from None
    classes, y = np.unique(np.asarray(names), return_inverse=True)
    return y, classes


def one_hot(y: ArrayLike, g: int) -> Floats:
    r"""The (n, g) matrix of indicators :math:`Y_{ik} = [y_i = k]`, for labels `y` in 0, ..., g-1.

    >>> one_hot([2, 0], g=3)
    array([[0., 0., 1.],
           [1., 0., 0.]])
    """
    y = _inputs.labels(y, _inputs.count(g, "g"))
    return (y[:, None] == np.arange(g)).astype(float)


def class_frequencies(y: ArrayLike, g: int) -> Floats:
    r"""The share of each class, :math:`\frac1n \sum_i [y_i = k]`, with shape (g,).

    >>> class_frequencies([0, 0, 0, 2], g=3)
    array([0.75, 0.  , 0.25])
    """
    Y = one_hot(y, g)
    _inputs.not_empty(Y, "y")
    return Y.mean(axis=0)

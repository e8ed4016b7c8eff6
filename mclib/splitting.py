"""Dividing the observations for cross-validation."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mclib import _inputs
from mclib.encoding import encode_labels

Rows = NDArray[np.intp]


def stratified_folds(y: ArrayLike, folds: int = 5, seed: int = 0) -> list[tuple[Rows, Rows]]:
    """For each fold, the row numbers to train on and those to hold out. Every row is held out once.

    The rows are shuffled, sorted by class and dealt out like cards, so each fold gets its share of every
    class, to within one row. The list can also be given to scikit-learn, as `cv`.

    >>> for train, held_out in stratified_folds([0, 0, 0, 0, 1, 1], folds=2):
    ...     print(train, held_out)
    [0 1 4] [2 3 5]
    [2 3 5] [0 1 4]
    """
    y, folds = encode_labels(y)[0], _inputs.count(folds, "folds", least=2)
    if folds > len(y):
        raise ValueError(f"{folds} folds need at least {folds} observations, but y has {len(y)}")
    # RandomState, unlike the newer generators, promises the same numbers in every NumPy release.
    shuffled = np.random.RandomState(seed).permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    fold = np.empty(len(y), dtype=int)
    fold[by_class] = np.arange(len(y)) % folds
    return [(np.flatnonzero(fold != number), np.flatnonzero(fold == number)) for number in range(folds)]

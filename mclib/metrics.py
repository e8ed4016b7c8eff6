"""Ways to judge a classifier beyond its mean loss: by class, by threshold, and with a margin of error."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mclib import _inputs
from mclib._inputs import Floats

Average = Literal["macro", "micro"] | None


def confusion_matrix(y: ArrayLike, h: ArrayLike, g: int) -> NDArray[np.intp]:
    """The (g, g) counts of each true class `y` (row) and hard label `h` (column).

    >>> confusion_matrix([0, 0, 0, 1], [0, 1, 1, 1], g=2).tolist()
    [[1, 2], [0, 1]]
    """
    g = _inputs.count(g, "g")
    y, h = _inputs.labels(y, g), _inputs.labels(h, g, "h")
    _inputs.same_length(y=y, h=h)
    _inputs.not_empty(y, "y")
    counts = np.zeros((g, g), dtype=np.intp)
    np.add.at(counts, (y, h), 1)
    return counts


def precision(y: ArrayLike, h: ArrayLike, g: int, average: Average = None) -> Floats | float:
    """For each class, the share of right labels among the observations that were given that label.

    The result has shape (g,), and a share of nothing counts as 0. With `average="macro"` it is the mean
    over the classes. With `average="micro"` the counts of all the classes are added before dividing.

    >>> precision([0, 0, 1, 1], [0, 1, 1, 1], g=2).round(2)
    array([1.  , 0.67])
    """
    counts = confusion_matrix(y, h, g)
    return _share(counts.diagonal(), counts.sum(axis=0), average)


def recall(y: ArrayLike, h: ArrayLike, g: int, average: Average = None) -> Floats | float:
    """For each class, the share of its observations that were found. `average` is as in `precision`.

    >>> recall([0, 0, 1, 1], [0, 1, 1, 1], g=2)
    array([0.5, 1. ])
    """
    counts = confusion_matrix(y, h, g)
    return _share(counts.diagonal(), counts.sum(axis=1), average)


def f1_score(y: ArrayLike, h: ArrayLike, g: int, average: Average = None) -> Floats | float:
    """For each class, the harmonic mean of precision and recall. `average` is as in `precision`.

    >>> f1_score([0, 0, 1, 1], [0, 1, 1, 1], g=2).round(2)
    array([0.67, 0.8 ])
    """
    counts = confusion_matrix(y, h, g)
    return _share(2 * counts.diagonal(), counts.sum(axis=0) + counts.sum(axis=1), average)


def roc_curve(y: ArrayLike, scores: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """The false and the true positive rate of the rule `scores >= threshold`, and the thresholds.

    `y` holds 0 and 1, and `scores` has shape (n,): higher means that class 1 is more likely. The
    thresholds are infinity and then each distinct score, falling, so the curve runs from (0, 0) to (1, 1).

    >>> roc_curve([0, 1, 0, 1], [0.1, 0.3, 0.3, 0.8])
    (array([0. , 0. , 0.5, 1. ]), array([0. , 0.5, 1. , 1. ]), array([inf, 0.8, 0.3, 0.1]))
    """
    y, scores = _inputs.labels(y, g=2), _inputs.positive_scores(scores)
    _inputs.same_length(y=y, scores=scores)
    if len(np.unique(y)) < 2:
        raise ValueError("y must hold both classes, 0 and 1, since each rate is a share of one of them")
    thresholds = np.r_[np.inf, np.unique(scores)[::-1]]

    def share_flagged(own: Floats) -> Floats:
        below = np.searchsorted(np.sort(own), thresholds)
        return np.divide(len(own) - below, len(own))

    return share_flagged(scores[y == 0]), share_flagged(scores[y == 1]), thresholds


def roc_auc(y: ArrayLike, scores: ArrayLike) -> float:
    """The area under the ROC curve: the share of pairs of a 1 and a 0 in which the 1 has the higher score.

    A tie counts half.

    >>> roc_auc([0, 1, 0, 1], [0.1, 0.3, 0.3, 0.8])
    0.875
    """
    across, up, _ = roc_curve(y, scores)
    return float(np.diff(across) @ (up[:-1] + up[1:]) / 2)


def standard_error(values: ArrayLike) -> float:
    r"""The standard error :math:`s / \sqrt n` of the mean of n independent `values`.

    The variance :math:`s^2` is their sum of squared deviations over n - 1. To compare two models on one
    test set, pass the differences of their losses.

    >>> standard_error([0, 0, 0, 1])
    0.25
    """
    values = _inputs.vector(values, "values")
    if len(values) < 2:
        raise ValueError(f"a standard error needs at least two values, not {len(values)}")
    return float(values.std(ddof=1) / np.sqrt(len(values)))


def _share(part: NDArray, whole: NDArray, average: Average) -> Floats | float:
    shares = part / np.maximum(whole, 1)
    match average:
        case None:
            return shares
        case "macro":
            return float(shares.mean())
        case "micro":
            return float(part.sum() / whole.sum())
    raise ValueError(f'average must be None, "macro" or "micro", not {average!r}')

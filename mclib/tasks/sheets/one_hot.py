"""The tasks of sheet 2, one-hot encoding."""

import numpy as np

from mclib.tasks import Attempt, Case, CodeTask, Mistake, ProofTask

from ._common import (
    EVERYTHING,
    INTEGER_OUTPUT,
    LIBRARIES,
    TRANSPOSED,
    g_from_labels,
    lost_column,
    one_based,
    rows_picked,
    sum_for_mean,
    times,
    wrong_axis,
)


def _too_few_columns(a: Attempt) -> bool:
    """A class is absent, and the result is too narrow for it or an index has run past its end."""
    absent = len(set(a.y)) < a.g
    if a.error:
        return absent and a.error.startswith(("IndexError", "ValueError"))
    return absent and a.got.ndim == a.expected.ndim and a.got.shape[-1] < a.expected.shape[-1]


def _shifted_left(a: Attempt) -> bool:
    """Label k went to place k - 1. Label 0 wrapped round to the end, or was lost."""
    moved = np.roll(a.expected, -1, axis=-1)
    if a.error:  # or to place k + 1, and past the end
        return (
            a.y.max() == a.g - 1 and f"index {a.g} is out of bounds" in a.error and f"size {a.g}" in a.error
        )
    return a.gives(moved) or a.gives(moved * (np.arange(a.g) < a.g - 1))


def _same_columns(a: Attempt) -> bool:
    return a.got.shape == a.expected.shape and sorted(a.got.T.tolist()) == sorted(a.expected.T.tolist())


_ABSENT = g_from_labels(_too_few_columns)
_ONE_BASED = one_based(_shifted_left)
_SORTED_CLASSES = (
    "Column k belongs to `classes[k]`, in the order in which `classes` is given. "
    "`np.unique` and `sorted` put the names in alphabetical order instead."
)

encode = CodeTask(
    "encode(y, g)",
    [
        Case([2, 0, 1, 2], 3, expect=[[0, 0, 1], [1, 0, 0], [0, 1, 0], [0, 0, 1]]),
        Case([0, 1, 1], 4, expect=[[1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0]]),
        Case([3, 0], 4, expect=[[0, 0, 0, 1], [1, 0, 0, 0]]),
        Case([1], 2, expect=[[0, 1]]),
    ],
    mistakes=[
        TRANSPOSED,
        _ONE_BASED,
        _ABSENT,
        rows_picked(lambda a: a.got.any() and any(not np.ptp(a.got * 1, axis).any() for axis in (0, 1))),
    ],
    forbidden=EVERYTHING,
)

encode_names = CodeTask(
    "encode_names(names, classes)",
    [
        Case(
            ["Dog", "Bus", "Cat", "Car", "Dog"],
            ["Cat", "Dog", "Car", "Bus"],
            expect=[[0, 1, 0, 0], [0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]],
        ),
        Case(
            ["Gentoo", "Adelie", "Gentoo"],
            ["Gentoo", "Chinstrap", "Adelie", "Emperor"],
            expect=[[1, 0, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]],
        ),
        Case(["Cart"], ["Car", "Cart"], expect=[[0, 1]]),
    ],
    mistakes=[
        TRANSPOSED,
        Mistake("column order", _SORTED_CLASSES, _same_columns),
        g_from_labels(lambda a: a.got.shape == (len(a.names), len(set(a.names))) != a.expected.shape),
    ],
    forbidden=LIBRARIES,
)

decode = CodeTask(
    "decode(Y, classes)",
    [
        Case(
            [[0, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 0]],
            ["Dog", "Cat", "Bus"],
            expect=["Cat", "Bus", "Dog", "Cat"],
        ),
        Case(
            [[0.2, 0.1, 0.7], [0.25, 0.4, 0.35]],
            ["Gentoo", "Adelie", "Chinstrap"],
            expect=["Chinstrap", "Adelie"],
        ),
    ],
    mistakes=[
        wrong_axis(
            "You choose once for each column, but each **row** is one observation.",
            lambda a: (
                len(a.Y) != len(a.classes) and ("out of bounds" in a.error or len(a.got) == len(a.classes))
            ),
        ),
        Mistake(
            "labels for names",
            "These are the right column numbers. One step is left: look each one up in `classes`.",
            lambda a: a.gives([list(a.classes).index(name) for name in a.expected]),
        ),
        Mistake(
            "column order",
            _SORTED_CLASSES,
            lambda a: a.gives([sorted(a.classes)[list(a.classes).index(name)] for name in a.expected]),
        ),
        Mistake(
            "soft rows taken for codes",
            "This works for rows of zeros and ones. In a row of probabilities, look for the largest entry.",
            lambda a: a.Y.max() < 1,
        ),
        one_based(lambda a: a.gives([a.classes[list(a.classes).index(name) - 1] for name in a.expected])),
    ],
    forbidden=LIBRARIES,
)

frequencies = CodeTask(
    "frequencies(y, g)",
    [
        Case([0, 2, 2, 1, 2, 0, 2, 2], 3, expect=[0.25, 0.125, 0.625]),
        Case([1, 0, 1, 1, 1], 4, expect=[0.2, 0.8, 0.0, 0.0]),
    ],
    mistakes=[
        sum_for_mean(times(lambda a: len(a.y))),
        wrong_axis(
            "You average along each row, which gives one number an observation. A class is a **column**.",
            lambda a: a.got.shape == a.y.shape,
        ),
        _ONE_BASED,
        _ABSENT,
        INTEGER_OUTPUT,
    ],
    forbidden=EVERYTHING,
    allowed=["mclib.one_hot"],
)

confusion = CodeTask(
    "confusion(y, h, g)",
    [
        Case([0, 0, 1, 2, 2, 2, 2], [0, 1, 1, 2, 0, 2, 2], 3, expect=[[1, 1, 0], [0, 1, 0], [1, 0, 3]]),
        Case([0, 1, 1], [1, 1, 1], 4, expect=[[0, 1, 0, 0], [0, 2, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]]),
    ],
    mistakes=[
        TRANSPOSED,
        one_based(lambda a: a.gives(np.roll(a.expected, (-1, -1), axis=(0, 1)))),
        Mistake(
            "repeated pairs counted once",
            "No count is above 1. A product of two **boolean** matrices is boolean, so convert them to "
            "numbers first. And `M[y, h] += 1` adds to an entry only once, however often the pair occurs.",
            lambda a: a.gives(np.minimum(a.expected, 1)),
        ),
        Mistake(
            "product over the classes",
            "Your matrix has a row and a column for each **observation**. A matrix product sums over "
            "its inner dimension, and here that should be n. Which factor needs transposing?",
            lambda a: a.got.shape == (len(a.y), len(a.y)),
        ),
        Mistake(
            "shares for counts",
            "The task asks for counts: do not divide by n.",
            times(lambda a: 1 / len(a.y)),
        ),
        _ABSENT,
    ],
    forbidden=["mclib.confusion_matrix", *LIBRARIES],
)


def _counts(a: Attempt) -> np.ndarray:
    return np.bincount(a.y)[:, None]


class_means = CodeTask(
    "class_means(X, y, g)",
    [
        Case(
            [[1.0, 10.0], [2.0, 30.0], [4.0, 20.0], [7.0, 60.0]], [0, 1, 0, 0], 2, expect=[[4, 30], [2, 30]]
        ),
        Case(
            [[1, 2], [2, 5], [7, 1], [4, 4], [8, 2]],
            [2, 2, 0, 1, 0],
            3,
            expect=[[7.5, 1.5], [4.0, 4.0], [1.5, 3.5]],
        ),
    ],
    mistakes=[
        Mistake(
            "lost keepdims",
            "An array of shape (g,) broadcasts along the **rows**, so you divide column k by the size of "
            "class k. That is an error unless d = g, and silently wrong if so. Make the sizes a column.",
            lambda a: lost_column(a) or a.gives(a.expected * _counts(a) / _counts(a).T),
        ),
        sum_for_mean(times(_counts)),
        Mistake(
            "divided by n",
            "Each class's sum should be divided by the size of that class, not of the whole sample.",
            times(lambda a: _counts(a) / len(a.y)),
        ),
        TRANSPOSED,
        INTEGER_OUTPUT,
    ],
    forbidden=LIBRARIES,
)

merge_classes = CodeTask(
    "merge_classes(Pi, groups, m)",
    [
        Case(
            [[0.5, 0.1, 0.3, 0.1], [0.05, 0.2, 0.15, 0.6]],
            [1, 0, 1, 2],
            3,
            expect=[[0.1, 0.8, 0.1], [0.2, 0.2, 0.6]],
        ),
        Case([[0.3, 0.3, 0.4]], [0, 0, 1], 3, expect=[[0.6, 0.4, 0.0]]),
    ],
    mistakes=[
        TRANSPOSED,
        g_from_labels(lambda a: a.m - 1 not in a.groups and a.got.shape[1] < a.m),
        Mistake(
            "mean for sum",
            "A group is as probable as its classes **together**, so that each row still sums to 1.",
            times(lambda a: 1 / np.bincount(a.groups)),
        ),
        Mistake(
            "repeated groups counted once",
            "A group with several classes got the probability of only one of them. An assignment "
            "such as `M[:, groups] += ...` writes to a repeated column only once.",
            lambda a: a.got.shape == a.expected.shape and np.isin(a.got, a.Pi).all(),
        ),
    ],
    forbidden=LIBRARIES,
)

_UNIFORM = Mistake("prior ignored", "You spread the doubt evenly. Spread it in proportion to `prior`.")
_ACROSS = Mistake(
    "lost keepdims",
    "`eps` has one entry an observation, but shape (n,) broadcasts along the rows, one entry a class. "
    "That is an error unless n = g, and silently wrong if so. Make it a column.",
    lambda a: "broadcast" in a.error and f"({len(a.y)},)" in a.error,
)

smooth_labels = CodeTask(
    "smooth_labels(y, eps, prior)",
    [
        Case(
            [0, 2, 1],
            [0.1, 0.5, 0.0],
            [0.5, 0.3, 0.2],
            expect=[[0.95, 0.03, 0.02], [0.25, 0.15, 0.6], [0.0, 1.0, 0.0]],
            wrong={
                _UNIFORM: [
                    [0.9333333, 0.0333333, 0.0333333],
                    [0.1666667, 0.1666667, 0.6666667],
                    [0.0, 1.0, 0.0],
                ],
                _ACROSS: [[0.95, 0.15, 0.0], [0.05, 0.15, 1.0], [0.05, 0.65, 0.0]],
            },
        ),
        Case(
            [1, 0], [0.2, 1.0], [0.1, 0.2, 0.3, 0.4], expect=[[0.02, 0.84, 0.06, 0.08], [0.1, 0.2, 0.3, 0.4]]
        ),
    ],
    mistakes=[
        _ACROSS,
        INTEGER_OUTPUT,
        TRANSPOSED,
        g_from_labels(lambda a: a.y.max() + 1 < len(a.prior) and "broadcast" in a.error),
        Mistake(
            "rows do not sum to 1",
            "A soft label is a distribution. What the classes gain must add up to what was given away.",
            lambda a: a.got.shape == a.expected.shape and not np.allclose(a.got.sum(axis=1), 1),
        ),
    ],
    forbidden=LIBRARIES,
)

dummy_code = CodeTask(
    "dummy_code(y, g, reference)",
    [
        Case([0, 1, 2, 1, 1], 3, 1, expect=[[1, 1, 0], [1, 0, 0], [1, 0, 1], [1, 0, 0], [1, 0, 0]]),
        Case(
            [3, 0, 1, 2, 3],
            4,
            0,
            expect=[[1, 0, 0, 1], [1, 0, 0, 0], [1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]],
        ),
        Case([0, 1, 0], 4, 3, expect=[[1, 1, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]]),
    ],
    mistakes=[
        Mistake(
            "dummy trap",
            "Beside the intercept you still have all g indicators. They add up to the intercept's column, "
            "so the matrix has dependent columns. The reference class must lose its own.",
            lambda a: a.got.shape == (len(a.y), a.g + 1),
        ),
        Mistake(
            "intercept left out", "The first column should be all ones.", lambda a: a.gives(a.expected[:, 1:])
        ),
        Mistake(
            "column order",
            "The ones come first, and then the remaining classes in rising order.",
            _same_columns,
        ),
        _ABSENT,
        Mistake(
            "wrong reference class",
            "The rows with no indicator set should be those of the class `reference`.",
            lambda a: (
                a.got.shape == a.expected.shape
                and (a.got[:, 0] == 1).all()
                and ((a.got.sum(axis=1) == 1) != (a.y == a.reference)).any()
            ),
        ),
    ],
    forbidden=LIBRARIES,
)

code_distance = ProofTask(
    "code_distance",
    """
index k in 1..g
var y in 1..g
var h in 1..g
find: sum_k(([y = k] - [h = k])^2) using y, h
""",
)

code_covariance = ProofTask(
    "code_covariance",
    """
index j, k, l in 1..g
var P[k]
given simplex: sum_l(P[l]) = 1
find: sum_l(P[l]*([l = j] - P[j])*([l = k] - P[k])) using P
""",
)

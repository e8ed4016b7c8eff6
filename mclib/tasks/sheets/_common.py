"""Mistakes that turn up on more than one sheet, and ways to describe further ones."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from mclib.tasks import Attempt, Mistake

LIBRARIES = ("scipy", "sklearn")
EVERYTHING = ("mclib", *LIBRARIES)
SOLVERS = (
    "mclib.gradient_descent",
    "mclib.stochastic_descent",
    "mclib.newton",
    "mclib.LogisticRegression",
    "mclib.OneVsAll",
    "mclib.SoftmaxRegression",
)


def times(factor: Callable[[Attempt], Any]) -> Callable[[Attempt], bool]:
    """Recognises the right result multiplied by `factor(attempt)`."""
    return lambda a: a.gives(a.expected * factor(a))


def not_finite(a: Attempt) -> bool:
    """The result holds NaN or an infinity where a number belongs."""
    return not a.error and bool(np.any(~np.isfinite(a.got) & np.isfinite(a.expected)))


def lost_column(a: Attempt) -> bool:
    """NumPy could not broadcast one number a row against the matrix that it came from."""
    return bool(re.search(r"broadcast together with shapes \((\d+),\d+\) \(\1,\)", a.error))


def rows_picked(when: Callable[[Attempt], Any]) -> Mistake:
    return Mistake(
        "rows picked for the true-class entry",
        "Indexing a matrix with one array picks whole rows or columns. To pick one **entry** for each "
        "observation, put two arrays of the same length in one pair of brackets: the rows and the columns.",
        when,
    )


def wrong_axis(advice: str, when: Callable[[Attempt], Any] | None = None) -> Mistake:
    return Mistake("wrong axis", f"{advice} Check `axis`.", when)


def one_based(when: Callable[[Attempt], Any] | None = None) -> Mistake:
    return Mistake(
        "one-based labels",
        "The formulas count classes from 1, but in code the labels are 0, ..., g-1 and index an array "
        "as they are. Look for a `+ 1` or `- 1`.",
        when,
    )


def g_from_labels(when: Callable[[Attempt], Any]) -> Mistake:
    return Mistake(
        "g taken from the labels present",
        "A sample need not contain every class, so the labels do not tell you how many classes there "
        "are. An absent class keeps its place in the result.",
        when,
    )


def sum_for_mean(when: Callable[[Attempt], Any] | None = None) -> Mistake:
    return Mistake(
        "sum for mean",
        "You add over the observations where the task averages over them, so your value grows with n.",
        when,
    )


SUM_FOR_MEAN = sum_for_mean(times(lambda a: len(a.y)))
MEAN_FOR_EACH = Mistake(
    "one number for all observations",
    "The task asks for one loss an observation. Do not add or average over the rows.",
    lambda a: a.gives(a.expected.mean()) or a.gives(a.expected.sum()),
)
TRANSPOSED = Mistake(
    "rows and columns swapped",
    "Your result is the transpose of the right one. Read again what a row stands for.",
    lambda a: a.expected.ndim == 2 and a.gives(a.expected.T),
)
INTEGER_OUTPUT = Mistake(
    "integer output",
    "An array of integers cannot hold fractions, and `copy` and `np.zeros_like` keep the type of "
    "their argument. Start from floats.",
    lambda a: "Cannot cast ufunc" in a.error or a.gives(np.trunc(a.expected)),
)
SIGN = Mistake("wrong sign", "Your result is the negative of the right one.", times(lambda a: -1))
BASE_2 = Mistake(
    "log base 2",
    "Your result is in bits. The course uses the natural logarithm, which NumPy calls `np.log`.",
    times(lambda a: 1 / np.log(2)),
)
BASE_10 = Mistake(
    "log base 10",
    "The course uses the natural logarithm, which NumPy calls `np.log`.",
    times(lambda a: 1 / np.log(10)),
)
OVERFLOW = Mistake(
    "overflow",
    "`exp` overflows beyond about 709, and `inf / inf` is `nan`. Rewrite the formula so that `exp` "
    "only ever meets numbers that are at most 0.",
    lambda a: a.error.startswith("OverflowError") or (_has_large_scores(a) and not_finite(a)),
)
POSITION = Mistake(
    "position for value", "You return the position of the best candidate. Return the candidate."
)
WORST = Mistake("maximum for minimum", "You choose the option with the **highest** risk. Check your signs.")
HALF_PENALTY = Mistake(
    "half penalty", "The penalty acts at half its strength. Differentiate `(l2/2) * w**2` once more."
)
DOUBLE_PENALTY = Mistake(
    "double penalty", "The penalty acts at twice its strength. It is `(l2/2) * w**2`: mind the half."
)
PENALISED_INTERCEPT = Mistake(
    "penalised intercept",
    "The penalty also pulls on your intercept, the weight at index 0. It should act on the others only.",
)
SHARED_PENALTY = Mistake(
    "penalty divided by n", "Only the loss is a mean over the observations. The penalty is added to it whole."
)
SCALAR_CODE = Mistake(
    "one number for an array",
    "`if` and the `math` module take one number at a time, and you were given an array. "
    "Use `np.where` and NumPy's own functions, or loop over the entries.",
    lambda a: "truth value of an array" in a.error or "converted to Python scalars" in a.error,
)
NO_PENALTY = Mistake("penalty left out", "Your result is the one for `l2 = 0`.")


def _has_large_scores(a: Attempt) -> bool:
    return any(np.abs(argument).max() > 700 for argument in a.arguments.values())

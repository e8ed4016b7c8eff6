"""Diagnoses that serve every task. They compare an answer's results with the expected ones."""

import contextlib
import math
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from ._case import MISFITS, Attempt, Mistake
from ._formula import variable_names

ONE_PASS = Mistake(
    "only the first pass of a loop",
    "A loop of yours ends in its first pass. Is a `return` or a `break` indented one level too far?",
)


def _slip(name: str, advice: str, result: Callable[[Any], Any]) -> Mistake:
    """A mistake that turns the expected array into `result(expected)`."""
    return Mistake(name, advice, lambda a: a.gives(result(np.asarray(a.expected, dtype=float))))


def _only_row(expected: np.ndarray, place: int) -> np.ndarray:
    kept = np.zeros_like(expected)
    kept[place] = expected[place]
    return kept


_SWAPPED = "Your result is the transpose of the right one. Read again what a row stands for."
_REDUCED = "You add or average over an axis that the result should keep."
_REDUCTIONS = [partial(over, axis=axis) for over in (np.sum, np.mean) for axis in (None, 0, 1)]
_LAST_PASS = (
    "only the last pass of a loop",
    "Only the last row counts. Does each pass overwrite the one before, or is a line not indented?",
)
_ROUNDED = "You round the result. Return all its digits."
_SLIPS = [
    _slip("wrong sign", "Your result is the negative of the right one.", np.negative),
    _slip("rows and columns swapped", _SWAPPED, np.transpose),
    Mistake(
        "an axis too many",
        "The numbers are right, but the result has an extra axis of length 1. Look for `keepdims` or `None`.",
        lambda a: np.ndim(a.got) > np.ndim(a.expected) and a.gives(np.reshape(a.expected, np.shape(a.got))),
    ),
    Mistake(
        "an axis lost",
        "The numbers are right, but an axis is gone. It should stay, even where its length is 1.",
        lambda a: np.ndim(a.got) < np.ndim(a.expected) and a.gives(np.reshape(a.expected, np.shape(a.got))),
    ),
    *(_slip("reduced too far", _REDUCED, reduction) for reduction in _REDUCTIONS),
    Mistake(
        "sum left out",
        "Your result still holds the separate terms. They have to be added up or averaged.",
        lambda a: any(
            np.ndim(a.got) > np.ndim(a.expected) and replace(a, got=over(a.got, axis=axis)).gives(a.expected)
            for over in (np.sum, np.mean)
            for axis in (None, 0, -1)
        ),
    ),
    _slip(ONE_PASS.name, "You return only the result for the first row.", lambda e: e[0]),
    _slip(ONE_PASS.name, "You return only the result for the first row.", lambda e: e[:1]),
    _slip(ONE_PASS.name, "Only the first row of your result is filled in.", lambda e: _only_row(e, 0)),
    *(_slip(*_LAST_PASS, last) for last in (lambda e: e[-1], lambda e: e[-1:], lambda e: _only_row(e, -1))),
    _slip("first entry missing", "The result lacks its first row or entry.", lambda e: e[1:]),
    _slip("last entry missing", "The result lacks its last row or entry. Check the range.", lambda e: e[:-1]),
    _slip("first column missing", "The result lacks its first column.", lambda e: e[:, 1:]),
    _slip("last column missing", "The result lacks its last column. Check the range.", lambda e: e[:, :-1]),
    _slip("complement", "Your result is 1 minus the right one.", lambda e: 1 - e),
    _slip("square left out", "Your result is the square root of the right one.", np.sqrt),
    _slip("squared", "Your result is the square of the right one.", np.square),
    _slip("logarithm left out", "Your result is the exponential of the right one.", np.exp),
    _slip("logarithm left out", "Minus the logarithm of your result is the right one.", lambda e: np.exp(-e)),
    _slip(
        "integer output",
        "Your result has lost its fractions. An array of integers cannot hold any, and `copy` and "
        "`np.zeros_like` keep the type of their argument. Start from floats, and divide with `/`.",
        np.trunc,
    ),
    *(_slip("rounded", _ROUNDED, partial(np.round, decimals=digits)) for digits in range(6)),
    Mistake(
        "text cut short",
        "An array of strings has a fixed width, and `dtype=str` makes that one letter. Use a list.",
        lambda a: (
            np.asarray(a.got).dtype.kind == np.asarray(a.expected).dtype.kind == "U"
            and a.gives(np.asarray(a.expected).astype(np.asarray(a.got).dtype))
        ),
    ),
    Mistake(
        "unknown left in the result",
        "Your result holds a symbol of your own. Is there an unknown that you do not solve for?",
        lambda a: variable_names(a.got) - variable_names([*a.arguments.values()]),
    ),
    _slip("reversed order", "The entries are right, but in reverse order.", lambda e: e[::-1]),
    Mistake(
        "wrong order",
        "The entries are right, but they stand in another order.",
        lambda a: (
            len(np.unique(a.expected)) > 2
            and np.asarray(a.expected).dtype.kind == "f"
            and np.shape(a.got) == np.shape(a.expected)
            and replace(a, got=np.sort(a.got, axis=None)).gives(np.sort(a.expected, axis=None))
        ),
    ),
]

_NATURAL = "The natural logarithm is `np.log`."
_FIXED_FACTORS = [
    _slip("halved", "Your result is half the right one.", lambda e: e / 2),
    _slip("doubled", "Your result is twice the right one.", lambda e: e * 2),
    _slip("log base 2", f"Your result is in bits. {_NATURAL}", lambda e: e / math.log(2)),
    _slip("log base 10", _NATURAL, lambda e: e / math.log(10)),
]

_OVERFLOW = Mistake("overflow", "`exp` overflows beyond about 709. Rewrite the formula to avoid that.")
_DIVERGED = Mistake(
    "steps do not settle",
    "Your result is far too large, or not a number. In a descent, the steps are then too long, or go uphill.",
    # Only a task that is solved step by step has so wide a tolerance.
    lambda a: a.tolerance >= 1e-3 and not np.abs(a.got).max() < 20 * max(1, np.abs(a.expected).max()),
)

# Python's and NumPy's messages, in the words of several versions.
_ERRORS = {
    r"truth value of an array|converted to Python scalars": Mistake(
        "one number for an array",
        "`if`, `and`, `max` and the `math` module take one number at a time, and you gave one of them an "
        "array. Use `np.where` and NumPy's own functions, or loop over the entries.",
    ),
    r"Cannot cast ufunc": Mistake(
        "integer output",
        "You write fractions into an array of integers. `copy` and `np.zeros_like` keep the type of their "
        "argument, so start from floats.",
    ),
    r"broadcast together with shapes \((\d+),\d+\) \(\1,\)|shapes \((\d+),\) \(\2,\d+\)": Mistake(
        "lost keepdims",
        "You combine a matrix with one number for each of its rows. Broadcasting lines shapes up from the "
        "right, so those numbers must be a column: use `keepdims=True` or `[:, None]`.",
    ),
    r"used as indices must be of integer|only integers, slices": Mistake(
        "index is not an integer", "You index an array with something other than whole numbers."
    ),
    r"mismatch in its core dimension|not aligned": Mistake(
        "shapes do not fit a product",
        "In `A @ B`, `A` needs as many columns as `B` has rows. Print both shapes: a factor may need "
        "transposing, or lack a column.",
    ),
    r"^OverflowError: math range": _OVERFLOW,
    r"cannot convert float (infinity|NaN) to integer": Mistake(
        "integer output", "An array of integers cannot hold `inf` or `nan`. Convert it to floats first."
    ),
    r"'numpy.ndarray' object has no attribute '(index|count|append)'": Mistake(
        "array taken for a list",
        "The arguments are NumPy arrays. For a list's methods, convert with `list(...)`.",
    ),
    r"axis 1 is out of bounds for array of dimension 1": Mistake(
        "vector taken for a matrix", "A vector has only axis 0. `v[None]` makes it a matrix with one row."
    ),
    r"^NameError": Mistake(
        "unknown name", "Your function uses a name that is not defined. Check its spelling, and your imports."
    ),
    r"positional arguments? but|required positional argument(?!.*\n  in )": Mistake(
        "wrong number of arguments", "A function is called with more or fewer arguments than it takes."
    ),
}
_ZERO = "a number that is 0, or has rounded to 0"
# These count only if the result is not finite where it should be.
_WARNINGS = {
    "overflow encountered in exp": _OVERFLOW,
    "divide by zero encountered in log": Mistake("log of zero", f"You take the logarithm of {_ZERO}."),
    "encountered in (scalar )?divide": Mistake("division by zero", f"You divide by {_ZERO}."),
}


def general_slip(attempts: Sequence[Attempt], first: Attempt) -> Mistake | None:
    """A simple relation to the right result that holds for the `first` failure, and for most `attempts`."""
    if first.error or callable(first.expected):
        return None
    attempts = [a for a in attempts if not a.error and not callable(a.expected)]
    if isinstance(first.expected, tuple):
        return _slip_in_a_part(attempts, first)
    for mistake in (*_SLIPS, *_FIXED_FACTORS, *_scalings(first), *_shifts(first)):
        if mistake.shows_in(first):
            fitting = [a for a in attempts if mistake.shows_in(a)]
            # Any one number is some multiple of any other.
            evidence = {x for a in fitting if not a.gives(a.expected) for x in np.ravel(a.expected).tolist()}
            if len(fitting) >= 0.7 * len(attempts) and (len(evidence) > 2 or mistake in _SLIPS):
                return mistake
    return None


def plain_cause(attempt: Attempt) -> Mistake | None:
    """What an error message or a warning gives away."""
    causes = [mistake for pattern, mistake in _ERRORS.items() if re.search(pattern, attempt.error)]
    if _DIVERGED.shows_in(attempt):
        causes.append(_DIVERGED)
    with contextlib.suppress(*MISFITS):
        if np.any(~np.isfinite(attempt.got) & np.isfinite(attempt.expected)):
            causes += [each for pattern, each in _WARNINGS.items() if re.search(pattern, attempt.warnings)]
    return causes[0] if causes else None


def _slip_in_a_part(attempts: Sequence[Attempt], first: Attempt) -> Mistake | None:
    size = len(first.expected)
    whole = [a for a in attempts if isinstance(a.got, tuple) and len(a.got) == size == len(a.expected)]
    if first not in whole:
        return None
    if all(a.gives(a.expected[::-1]) for a in whole):
        return Mistake("results swapped", "The values are right, but the task wants them in the other order.")
    for place in range(size):
        parts = [replace(a, got=a.got[place], expected=a.expected[place]) for a in whole]
        part = parts[whole.index(first)]
        if not part.gives(part.expected) and (slip := general_slip(parts, part)):
            where = f"Look at value {place + 1} of the {size} that you return."
            return Mistake(slip.name, f"{where} {slip.advice}")
    return None


def _sizes(attempt: Attempt) -> dict[str, float]:
    """The numbers that a result may wrongly be multiplied or divided by."""
    sizes = {}
    for name, value in attempt.arguments.items():
        if isinstance(value, int | float):
            sizes[f"`{name}`"] = value
        elif isinstance(value, np.ndarray | list | tuple):
            sizes[f"`len({name})`"] = len(value)
            if isinstance(value, np.ndarray) and value.ndim == 2:
                sizes[f"`{name}.shape[1]`"] = value.shape[1]
    return sizes


def _scaled_by(size: str, power: int) -> Callable[[Attempt], bool]:
    return lambda a: a.gives(a.expected * _sizes(a)[size] ** power)


def _scalings(first: Attempt) -> Iterator[Mistake]:
    for size in _sizes(first):
        too_large = f"Your result is too large by the factor {size}. Is it a sum where a mean belongs?"
        too_small = f"Your result is too small by the factor {size}. Do you divide once too often?"
        yield Mistake("wrong factor", too_large, _scaled_by(size, 1))
        yield Mistake("wrong factor", too_small, _scaled_by(size, -1))
    if (factor := _typical(first)) and abs(factor - 1) > 0.01:
        yield _slip("wrong factor", f"Your result is {factor:.4g} times the right one.", lambda e: e * factor)
    yield Mistake(
        "wrong factor",
        "All entries of your result are off by one factor, which differs from case to case. What do you "
        "divide by?",
        lambda a: np.count_nonzero(a.expected) > 1 and (c := _typical(a)) and a.gives(a.expected * c),
    )


def _shifts(first: Attempt) -> Iterator[Mistake]:
    if shift := _typical(first, np.subtract):
        advice = f"Your result is too {'large' if shift > 0 else 'small'} by {abs(shift):.4g} throughout."
        if abs(shift) == 1 and np.asarray(first.expected).dtype.kind == "i":
            advice += " In code, labels and positions count from 0."
        yield _slip("shifted", advice, lambda e: e + shift)
    yield Mistake(
        "shifted",
        "All entries of your result are off by the same amount. A term is missing, or one is too many.",
        lambda a: len(np.unique(a.expected)) > 1 and a.gives(a.expected + _typical(a, np.subtract)),
    )


def _typical(attempt: Attempt, compare: np.ufunc = np.divide) -> float:
    """The ratio or the difference at the largest expected entry; 0 if there is none."""
    try:
        got, expected = np.asarray(attempt.got, dtype=float), np.asarray(attempt.expected, dtype=float)
        place = np.argmax(np.where(np.isfinite(expected), np.abs(expected), 0))
        value = float(compare(got.flat[place], expected.flat[place]))
    except MISFITS:
        return 0
    return value if math.isfinite(value) and got.shape == expected.shape else 0

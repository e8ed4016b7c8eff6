"""Turn arguments into arrays, or say what is wrong with them, so that the formulas elsewhere stay bare."""

from numbers import Integral, Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

# Loose enough for probabilities that were computed in single precision.
SUM_TOLERANCE = 1e-6


def _first(name: str, array: NDArray, wrong: NDArray) -> str:
    """The first offending entry, as in `y[3] is 7`."""
    place = tuple(np.argwhere(wrong)[0]) if array.ndim else ()
    subscript = f"[{', '.join(map(str, place))}]" if place else ""
    value = array[place]
    return f"{name}{subscript} is {'NaN' if np.isnan(value) else format(value, '.10g')}"


def numbers(values: ArrayLike, name: str, *, infinite: bool = False) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype.kind in "USc":
            raise TypeError("it holds complex numbers" if array.dtype.kind == "c" else "it holds text")
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    wrong = np.isnan(array) if infinite else ~np.isfinite(array)
    if wrong.any():
        raise ValueError(f"{_first(name, array, wrong)}, but must be a {'' if infinite else 'finite '}number")
    return array


def vector(values: ArrayLike, name: str) -> Floats:
    array = numbers(values, name)
    if array.ndim != 1:
        raise ValueError(
            f"{name} must have shape (n,), one entry an observation, but has shape {array.shape}"
        )
    return array


def features(X: ArrayLike) -> Floats:
    array = numbers(X, "X")
    if array.ndim != 2:
        hint = "; for a single feature use X.reshape(-1, 1)" if array.ndim == 1 else ""
        raise ValueError(
            f"X must have shape (n, d), one row an observation, but has shape {array.shape}{hint}"
        )
    return array


def labels(y: ArrayLike, g: int | None = None, name: str = "y") -> Labels:
    if np.asarray(y).dtype.kind in "US":
        raise ValueError(
            f"{name} must hold integer labels 0, ..., g-1, not text; encode_labels converts names"
        )
    array = vector(y, name)
    if (fractional := array != np.round(array)).any():
        raise ValueError(f"{_first(name, array, fractional)}, but labels must be whole numbers")
    if (outside := (array < 0) | (array >= (g or np.iinfo(np.intp).max))).any():
        allowed = f"with g = {g} classes the labels are 0, ..., {g - 1}" if g else "labels are 0, ..., g-1"
        hint = " (do yours start at 1?)" if array.min() >= 1 and array.max() == g else ""
        raise ValueError(f"{_first(name, array, outside)}, which is out of range: {allowed}{hint}")
    return array.astype(np.intp)


def distributions(values: ArrayLike, name: str) -> Floats:
    array = numbers(values, name)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(
            f"{name} must have shape (n, g), one row an observation, but has shape {array.shape}"
        )
    if (negative := array < 0).any():
        raise ValueError(
            f"{_first(name, array, negative)}, but a probability cannot be negative; "
            "softmax turns scores into a distribution"
        )
    sums = array.sum(axis=1)
    if (wrong := abs(sums - 1) > SUM_TOLERANCE).any():
        row = wrong.argmax()
        hint = " (its columns do: is it transposed?)" if np.allclose(array.sum(axis=0), 1) else ""
        raise ValueError(
            f"row {row} of {name} sums to {sums[row]:.10g}, but a probability distribution sums to 1{hint}"
        )
    return array


def score_rows(values: ArrayLike) -> Floats:
    """Scores may be -inf, which rules a class out, as long as each row keeps one class."""
    array = numbers(values, "scores", infinite=True)
    if array.ndim not in (1, 2) or array.shape[-1] == 0:
        raise ValueError(f"scores must have shape (g,) or (n, g) with g >= 1, but have shape {array.shape}")
    if np.isinf(array.max(axis=-1)).any():
        raise ValueError("the largest score of each row must be finite, but one is inf or -inf")
    return array


def same_length(**arrays: NDArray) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        shapes = " and ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"{shapes}, but they must have the same length, one row an observation")


def not_empty(array: NDArray, name: str) -> None:
    if len(array) == 0:
        raise ValueError(f"{name} is empty, but at least one observation is needed")


def count(value: int, name: str, least: int = 1) -> int:
    if not isinstance(value, Integral) or value < least:
        raise ValueError(f"{name} must be an integer >= {least}, not {value!r}")
    return int(value)


def amount(value: float, name: str, *, zero: bool = False) -> float:
    if not isinstance(value, Real) or not 0 <= value < np.inf or (value == 0 and not zero):
        raise ValueError(f"{name} must be a finite number {'>=' if zero else '>'} 0, not {value!r}")
    return float(value)

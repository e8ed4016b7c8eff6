"""Turn arguments into arrays, or say what is wrong with them, so that the formulas elsewhere stay bare."""

import warnings
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Labels = NDArray[np.intp]

# How far from 1 a row of probabilities may sum in any precision: enough for numbers typed to seven digits.
SUM_TOLERANCE = 1e-6
_PLAIN_NUMBERS = (int, float, np.floating, np.bool_)


class _NotNumbers(ValueError, TypeError):
    """Every bad input is a ValueError here. For this kind, NumPy and scikit-learn raise a TypeError."""


def _entry(name: str, wrong: NDArray) -> str:
    """The first offending entry, as in `y[3]`."""
    return f"{name}[{', '.join(map(str, np.argwhere(wrong)[0]))}]" if wrong.ndim else name


def _first(name: str, array: NDArray, wrong: NDArray) -> str:
    """The first offending entry and its value, as in `y[3] is 7`."""
    value = array[wrong][0]
    return f"{_entry(name, wrong)} is {'NaN' if np.isnan(value) else format(value, '.10g')}"


def entries(values: Any, name: str, dtype: type | None = None) -> NDArray:
    """A plain array, unless making one would lose something: a mask, or all of a sparse matrix."""
    if hasattr(type(values), "toarray"):
        raise ValueError(
            f"{name} is a sparse matrix, but mclib needs a dense array: pass {name}.toarray(), or, if "
            "scikit-learn's OneHotEncoder made it, set sparse_output=False there"
        )
    if np.ma.isMaskedArray(values):
        _refuse_missing(name, np.ma.getmaskarray(values), "masked")
    elif isinstance(values, list | tuple) and any(map(np.ma.isMaskedArray, values)):
        _refuse_missing(name, np.array([np.ma.getmaskarray(row) for row in values]), "masked")
    try:
        return np.asarray(values, dtype)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be a rectangular array: {error}") from None


def is_missing(entry: Any) -> bool:
    """None, or what does not equal itself: NaN, NaT, a masked entry and pandas' NA."""
    same = entry == entry
    return entry is None or not (same is True or same is np.True_)


def _refuse_missing(name: str, missing: NDArray, what: str) -> None:
    if missing.any():
        raise ValueError(f"{_entry(name, missing)} is {what}: fill in a value, or leave that observation out")


def numbers(values: ArrayLike, name: str, *, infinite: bool = False) -> Floats:
    array = entries(values, name)
    refusal = f"{name} must be a rectangular array of real numbers"
    match array.dtype.kind:
        case "U" | "S" | "T":
            raise ValueError(f"{refusal}: it holds text")
        case "c":
            raise ValueError(f"{refusal}: it holds complex numbers. Complex data not supported")
        case "M" | "m":  # NumPy would turn a missing time into -9.2e18
            _refuse_missing(name, np.isnat(array), "missing (NaT)")
        case "O" if not all(issubclass(kind, _PLAIN_NUMBERS) for kind in set(map(type, array.flat))):
            missing = np.vectorize(lambda entry: np.ndim(entry) == 0 and is_missing(entry), otypes=[bool])
            _refuse_missing(name, missing(array), "missing (None, NaN, NaT or NA)")
    try:
        array = array.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise _NotNumbers(f"{refusal}: {error}") from None
    wrong = np.isnan(array) if infinite else ~np.isfinite(array)
    if wrong.any():
        raise ValueError(f"{_first(name, array, wrong)}, but must be a {'' if infinite else 'finite '}number")
    return array


def _float_types(values: Any) -> list[type[np.floating]]:
    """The precision in which numbers came: one for an array, and one for each column of a table."""
    parts = [values[name] for name in column_names(values) or []] or [values]
    types = [np.asarray(part).dtype.type for part in parts]
    return [kind if kind in (np.float16, np.float32) else np.float64 for kind in types]


def rounding(values: ArrayLike) -> Floats:
    """The relative size of a rounding error in `values`, or in each of their columns."""
    return np.array([np.finfo(kind).eps for kind in _float_types(values)], dtype=float)


def as_rounded(values: ArrayLike, name: str) -> NDArray:
    """As `numbers`, but still in their own precision, for a later check that allows for it."""
    return numbers(values, name).astype(_float_types(values)[rounding(values).argmax()])


def column_names(table: Any) -> list[Any] | None:
    """The names in a table of pandas, Polars or Arrow; None for an array."""
    for attribute in ("column_names", "columns"):
        if hasattr(type(table), attribute):
            return list(getattr(table, attribute))
    return None


def time_type(values: ArrayLike) -> np.dtype | None:
    """The type of dates or durations. It holds the unit in which they count as numbers."""
    dtype = np.asarray(values).dtype
    return dtype if dtype.kind in "Mm" else None


def vector(values: ArrayLike, name: str) -> Floats:
    array = numbers(values, name)
    if array.ndim != 1:
        raise ValueError(
            f"{name} must have shape (n,), one entry per observation, but has shape {array.shape}"
        )
    return array


def features(X: ArrayLike) -> Floats:
    array = numbers(X, "X")
    if array.ndim != 2:
        advice = ". Reshape your data: X.reshape(-1, 1) is one feature, and X.reshape(1, -1) one observation"
        hint = advice if array.ndim == 1 else ""
        raise ValueError(
            f"X must have shape (n, d), one row per observation, but has shape {array.shape}{hint}"
        )
    return array


def labels(y: ArrayLike, g: int | None = None, name: str = "y") -> Labels:
    array = entries(y, name)
    if array.dtype.kind in "UST" or (array.dtype == object and any(isinstance(v, str) for v in array.flat)):
        raise ValueError(
            f"{name} must hold integer labels 0, ..., g-1, not text; encode_labels converts names"
        )
    array = vector(array, name)
    if (fractional := array != np.round(array)).any():
        raise ValueError(f"{_first(name, array, fractional)}, but labels must be whole numbers")
    if (outside := (array < 0) | (array >= (g or np.iinfo(np.intp).max))).any():
        allowed = f"with g = {g} classes the labels are 0, ..., {g - 1}" if g else "labels are 0, ..., g-1"
        hint = " (do yours start at 1?)" if array.min() >= 1 and array.max() == g else ""
        raise ValueError(f"{_first(name, array, outside)}, which is out of range: {allowed}{hint}")
    return array.astype(np.intp)


def classes_in_order(values: Any, name: str, *, series: bool = False) -> None:
    """Warn if a table's columns, or the entries of a `series`, are named 0, ..., g-1 in another order."""
    names = column_names(values)
    if names is None and series and hasattr(values, "iloc"):
        names = list(values.index)
    if names and names != list(range(len(names))) and set(names) == set(range(len(names))):
        warnings.warn(
            f"{name} lists the classes in the order {', '.join(map(str, names))}, but they are taken by "
            "position. Sort them first, as with sort_index.",
            stacklevel=3,
        )


def distributions(values: ArrayLike, name: str) -> Floats:
    array = numbers(values, name)
    classes_in_order(values, name)
    if array.ndim != 2 or array.shape[1] == 0:
        raise ValueError(
            f"{name} must have shape (n, g), one row per observation, but has shape {array.shape}"
        )
    if (negative := array < 0).any():
        raise ValueError(
            f"{_first(name, array, negative)}, but a probability cannot be negative; "
            "softmax turns scores into a distribution"
        )
    sums = array.sum(axis=1)
    # The exponential of a large score keeps only about half of its digits.
    tolerance = max(SUM_TOLERANCE, np.sqrt(rounding(values).max()))
    if (wrong := abs(sums - 1) > tolerance).any():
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


def positive_scores(values: ArrayLike) -> Floats:
    if numbers(values, "scores").shape[1:] == (2,):
        raise ValueError("scores must have shape (n,), but has two columns: pass that of class 1, [:, 1]")
    return vector(values, "scores")


def same_length(**arrays: NDArray) -> None:
    if len({len(array) for array in arrays.values()}) > 1:
        shapes = " and ".join(f"{name} has shape {array.shape}" for name, array in arrays.items())
        raise ValueError(f"{shapes}, but they must have the same length, one row per observation")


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

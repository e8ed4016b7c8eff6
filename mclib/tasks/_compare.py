"""When two pieces of plain data count as the same answer."""

import math
import random
from functools import partial
from typing import Any

import numpy as np

from ._formula import Formula, Variable, evaluate

_POINTS = 4  # at which two formulas must agree


def matches(got: Any, expected: Any, tolerance: float) -> bool:
    """Lists, tuples and arrays are alike, as are True, 1 and 1.0, and any two forms of a formula."""
    got, expected = _unwrapped(got), _unwrapped(expected)
    if isinstance(expected, list):
        return (
            isinstance(got, list)
            and len(got) == len(expected)
            and all(matches(part, wanted, tolerance) for part, wanted in zip(got, expected, strict=True))
        )
    if isinstance(expected, dict):
        return (
            isinstance(got, dict)
            and got.keys() == expected.keys()
            and all(matches(got[key], expected[key], tolerance) for key in expected)
        )
    if isinstance(got, int | float) and isinstance(expected, int | float):
        return _close(got, expected, tolerance)
    if isinstance(got, int | float | Formula | Variable) and isinstance(
        expected, int | float | Formula | Variable
    ):
        points = (partial(_coordinate, point) for point in range(_POINTS))
        pairs = ((evaluate(got, point), evaluate(expected, point)) for point in points)
        return all(not math.isnan(a) and _close(a, b, tolerance) for a, b in pairs)
    return type(got) is type(expected) and got == expected


def number_for(value: Any) -> float | None:
    """A number as it is, and a formula's value at one fixed point."""
    is_term = isinstance(value, int | float | Formula | Variable)
    return evaluate(value, partial(_coordinate, 0)) if is_term else None


def identical(after: Any, before: Any) -> bool:
    """Whether an argument came through a call unchanged."""
    if isinstance(before, np.ndarray) and isinstance(after, np.ndarray):
        return after.shape == before.shape and after.tobytes() == before.tobytes()
    return matches(after, before, tolerance=1e-12)


def as_array(value: Any) -> Any:
    """Nested lists of numbers as an array; anything else as it is."""
    if isinstance(value, list) and _holds_only(value, int | float | np.number | np.bool_):
        try:
            return np.array(value)
        except ValueError:  # rows of different lengths
            return value
    return value


def as_argument(value: Any) -> Any:
    """As `as_array`, and a list of strings becomes an array too."""
    if isinstance(value, list) and value and all(isinstance(item, str) for item in value):
        return np.array(value)
    return as_array(value)


def _holds_only(value: Any, kinds: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "bif"
    if isinstance(value, list | tuple):
        return all(_holds_only(item, kinds) for item in value)
    return isinstance(value, kinds)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _close(got: float, expected: float, tolerance: float) -> bool:
    if not math.isfinite(expected):
        return got == expected or (math.isnan(got) and math.isnan(expected))
    # A count or a label has no digits to spare, however large it is.
    scale = 1 if isinstance(expected, int) else max(1, abs(expected))
    return abs(got - expected) <= tolerance * scale


def _coordinate(point: int, name: str) -> float:
    # Positive, so that logarithms and roots are defined; seeded, so that a verdict repeats.
    return random.Random(f"{point} {name}").uniform(0.2, 1.8)

"""When two pieces of plain data count as the same answer."""

import math
import random
from functools import lru_cache, partial
from typing import Any

import numpy as np

from ._formula import Formula, Term, Variable, evaluate, parts_of

_NEAR_POINTS, _FAR_POINTS = 4, 24  # at which two formulas must agree


def matches(got: Any, expected: Any, tolerance: float) -> bool:
    """Lists, tuples and arrays are alike, as are True, 1 and 1.0, and any two forms of a formula."""
    got, expected = unwrapped(got), unwrapped(expected)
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
    if isinstance(got, Term) and isinstance(expected, Term):
        return _same_formula(got, expected, tolerance)
    return type(got) is type(expected) and got == expected


def number_for(value: Any) -> float | None:
    """A number as it is, and a formula's value at one fixed point."""
    return evaluate(value, partial(_near_one, 0)) if isinstance(value, Term) else None


def identical(after: Any, before: Any) -> bool:
    """Whether an argument came through a call unchanged."""
    if isinstance(before, np.ndarray) and isinstance(after, np.ndarray):
        return after.shape == before.shape and after.tobytes() == before.tobytes()
    return matches(after, before, tolerance=1e-12)


def unwrapped(value: Any) -> Any:
    """Return an array or a tuple as a list, and a number of NumPy's as one of Python's."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return list(value) if isinstance(value, tuple) else value


def _close(got: float, expected: float, tolerance: float) -> bool:
    if not math.isfinite(expected):
        return got == expected or (math.isnan(got) and math.isnan(expected))
    # A count or a label has no digits to spare, however large it is.
    scale = 1 if isinstance(expected, int) else max(1, abs(expected))
    return abs(got - expected) <= tolerance * scale


def _same_formula(got: Term, expected: Term, tolerance: float) -> bool:
    """Compare two formulas near 1, where logarithms and roots are defined, and then at both signs."""
    compared = 0
    for point in range(_NEAR_POINTS):
        a, b = (evaluate(term, partial(_near_one, point)) for term in (got, expected))
        if not math.isnan(b) and not _close(a, b, tolerance):
            return False
        compared += not math.isnan(b)
    positive = {part.name for part in parts_of(expected) if isinstance(part, Variable) and part.positive}
    # log(x) + log(y) may stand for log(x*y), though it is defined in fewer places. log(x) is not log(|x|).
    minds_signs = any(isinstance(part, Formula) and part.head == "Abs" for part in parts_of(expected))
    for point in range(_FAR_POINTS):
        a, b = (evaluate(term, partial(_anywhere, point, positive)) for term in (got, expected))
        is_comparable = math.isfinite(b) and (math.isfinite(a) or minds_signs)
        if is_comparable and not _close(a, b, tolerance):
            return False
        compared += is_comparable
    return compared >= _NEAR_POINTS


@lru_cache(maxsize=4096)
def _near_one(point: int, name: str) -> float:
    return random.Random(f"{point} {name}").uniform(0.2, 1.8)  # seeded, so that a verdict repeats


def _anywhere(point: int, positive: set[str], name: str) -> float:
    """Return a value up to 5.8 in size, and of either sign unless the variable is `positive`."""
    size = _near_one(-point, f"size {name}") ** (2 + point % 2)
    is_negative = name not in positive and (point == 0 or _near_one(-point, f"sign {name}") < 1)
    return -size if is_negative else size

"""Plain data: the only values that pass between an answer and its check.

They are None, booleans, numbers, strings, NumPy arrays of those, formulas, and lists, tuples and
dicts of plain data. Anything else becomes an `Opaque`, which equals no expected value. No method
of a student's object survives the copy, so an `__eq__` that always agrees gains nothing.
"""

import base64
import math
import numbers
import sys
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np

from ._formula import Formula, Variable, from_sympy, to_sympy

MAX_DEPTH = 40
MAX_ITEMS = 200_000  # numbers, characters and containers in one value
MAX_AXES = 8

_STORED_AS = {"b": "u1", "i": "<i8", "f": "<f8"}
_NATIVE = {"b": bool, "i": int, "f": float}


@dataclass(frozen=True)
class Opaque:
    """Stands for a value that is not plain data."""

    kind: str


class _Budget:
    left = MAX_ITEMS

    def spend(self, items: int, depth: int) -> None:
        self.left -= items
        if self.left < 0 or depth > MAX_DEPTH:
            raise ValueError(f"a value may hold {MAX_ITEMS:,} items, nested at most {MAX_DEPTH} deep")


def plain(value: Any) -> Any:
    """A copy of `value` as plain data. Raises ValueError if it is too large."""
    return decode(encode(value))


def live(value: Any) -> Any:
    """Plain data as an answer expects it: formulas become SymPy expressions."""
    return map_leaves(lambda leaf: to_sympy(leaf) if isinstance(leaf, Formula | Variable) else leaf, value)


def map_leaves(change: Callable[[Any], Any], value: Any) -> Any:
    """Apply `change` to all that stands in nested lists, tuples and dicts."""
    if isinstance(value, list | tuple):
        return type(value)(map_leaves(change, item) for item in value)
    if isinstance(value, dict):
        return dict(map_leaves(change, [*value.items()]))
    return change(value)


def encode(value: Any) -> Any:
    """Any value as strict JSON data: an atom, or a list that starts with a tag."""
    return _encode(value, _Budget(), 0)


def decode(data: Any) -> Any:
    """The inverse of `encode`, for data from anywhere. Raises ValueError for anything else."""
    try:
        return _decode(data, _Budget(), 0)
    except (TypeError, OverflowError) as error:
        raise ValueError(f"not plain data: {error}") from None


def _encode(value: Any, budget: _Budget, depth: int) -> Any:
    budget.spend(1, depth)
    inner = partial(_encode, budget=budget, depth=depth + 1)
    value = _without_sympy(value)
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if isinstance(value, numbers.Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        number = float(value)
        return number if math.isfinite(number) else ["float", repr(number)]
    if isinstance(value, str):
        budget.spend(len(value), depth)
        return "".join(value)
    if isinstance(value, list | tuple | range):
        return ["tuple" if isinstance(value, tuple) else "list", *map(inner, value)]
    if isinstance(value, dict):
        return ["dict", list(map(inner, value.keys())), list(map(inner, value.values()))]
    if isinstance(value, Variable):
        return ["symbol", value.name[:100], value.positive]
    if isinstance(value, Formula):
        return ["formula", value.head, *map(inner, value.args)]
    if isinstance(value, Opaque):
        return ["opaque", value.kind[:100]]
    if hasattr(type(value), "__array__"):
        return _encode_array(np.asarray(value), budget, depth)
    return ["opaque", type(value).__name__[:100]]


def _without_sympy(value: Any) -> Any:
    sympy = sys.modules.get("sympy")  # if it was never imported, this is none of its objects
    if sympy is None:
        return value
    if isinstance(value, sympy.MatrixBase):
        return list(value) if 1 in value.shape else value.tolist()
    if isinstance(value, sympy.NDimArray):
        return value.tolist()
    if isinstance(value, sympy.Tuple):
        return tuple(value)
    if isinstance(value, sympy.Basic):
        try:
            return from_sympy(value.doit())
        except ValueError:
            return Opaque(f"SymPy {type(value).__name__}")
    return value


def _encode_array(array: np.ndarray, budget: _Budget, depth: int) -> Any:
    kind = array.dtype.kind.replace("u", "i")
    if kind not in "bifUTO" or array.ndim > MAX_AXES:
        return ["opaque", f"{array.ndim}-dimensional array of {array.dtype}"[:100]]
    budget.spend(_cells(array.shape), depth)
    if kind == "O":
        return _encode(array.tolist(), budget, depth + 1)
    if kind in "UT":
        words = array.ravel().tolist()
        budget.spend(_padded_length(words), depth)
        return ["strings", list(array.shape), words]
    raw = array.astype(_STORED_AS[kind]).tobytes()
    return ["array", kind, list(array.shape), base64.b64encode(raw).decode("ascii")]


def _decode(data: Any, budget: _Budget, depth: int) -> Any:
    budget.spend(1, depth)
    inner = partial(_decode, budget=budget, depth=depth + 1)
    match data:
        case None | bool() | float():
            return data
        case int() if abs(data) < 2**63:
            return data
        case str():
            budget.spend(len(data), depth)
            return data
        case ["float", "nan" | "inf" | "-inf" as word]:
            return float(word)
        case ["list", *items]:
            return [*map(inner, items)]
        case ["tuple", *items]:
            return tuple(map(inner, items))
        case ["dict", list(keys), list(items)]:
            return dict(zip(map(inner, keys), map(inner, items), strict=True))
        case ["symbol", str(name), bool(positive)]:
            return Variable(name[:100], positive)
        case ["formula", str(head), *args]:
            return Formula(head, tuple(map(inner, args)))
        case ["opaque", str(kind)]:
            return Opaque(kind[:100])
        case ["strings", list(shape), list(words)] if all(isinstance(word, str) for word in words):
            budget.spend(_cells(shape) + _padded_length(words), depth)
            return np.array(words, dtype=str).reshape(shape)
        case ["array", "b" | "i" | "f" as kind, list(shape), str(raw)]:
            budget.spend(_cells(shape), depth)
            flat = np.frombuffer(base64.b64decode(raw, validate=True), dtype=_STORED_AS[kind])
            return flat.astype(_NATIVE[kind]).reshape(shape)
    raise ValueError("not plain data")


def _cells(shape: Any) -> int:
    """The size of an array, with an empty axis counted as one: `tolist` still walks the others."""
    if len(shape) > MAX_AXES or not all(type(size) is int and size >= 0 for size in shape):
        raise ValueError("not the shape of an array")
    return math.prod(max(size, 1) for size in shape)


def _padded_length(words: list[str]) -> int:
    # NumPy gives every string the room of the longest.
    return len(words) * max(map(len, words), default=0)

"""Cases, attempts at them, and the mistakes that an attempt can show."""

import contextlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._compare import matches
from ._plain import Opaque, map_leaves, plain

# What a function of the attempt raises when the result is not of the kind that it looks for.
MISFITS = (TypeError, ValueError, LookupError, ArithmeticError, AttributeError)


@dataclass(frozen=True, eq=False)
class Attempt:
    """What an answer did on one case. Each argument is also an attribute, under its own name.

    Lists of numbers have become arrays. `got` is None if the answer raised `error`.
    """

    arguments: Mapping[str, Any]
    expected: Any
    got: Any
    error: str
    warnings: str
    tolerance: float

    def gives(self, value: Any) -> bool:
        """Whether the answer returned `value`, up to rounding."""
        return not self.error and matches(self.got, value, self.tolerance)

    def __getattr__(self, name: str) -> Any:
        try:
            return vars(self)["arguments"][name]
        except KeyError:
            raise AttributeError(f"the task has no argument {name!r}") from None


@dataclass(frozen=True)
class Mistake:
    """A known way to go wrong.

    `name` is a short phrase, which the class report counts. `advice` is Markdown: it points to the
    likely cause and does not give the answer. `when` says whether a failed attempt shows the mistake;
    leave it out for a mistake that only a case's `wrong` values identify.
    """

    name: str
    advice: str
    when: Callable[[Attempt], Any] | None = None

    def shows_in(self, attempt: Attempt) -> bool:
        try:
            return bool(self.when and self.when(attempt))
        except MISFITS:
            return False


@dataclass(frozen=True, eq=False, init=False)
class Case:
    """Arguments, and the result to `expect`. A list of numbers or strings is passed as an array.

    `also` lists other right results. `wrong` maps a mistake to the result that it gives here.
    Where no list would do, `expect` is a function of the `Attempt` that returns None for a right
    result, and otherwise a sentence on what is wrong with it or a `Mistake`.
    """

    arguments: tuple[Any, ...]
    expect: Any
    also: tuple[Any, ...]
    wrong: Mapping[Mistake, Any]

    def __init__(
        self, *arguments: Any, expect: Any, also: Sequence = (), wrong: Mapping[Mistake, Any] | None = None
    ) -> None:
        is_rule = callable(expect) and not hasattr(expect, "free_symbols")  # a SymPy symbol can be callable
        vars(self).update(
            arguments=tuple(_as_array(_data(argument), words_too=True) for argument in arguments),
            expect=expect if is_rule else result(_data(expect)),
            also=tuple(map(_data, also)),
            wrong={mistake: _data(value) for mistake, value in (wrong or {}).items()},
        )


def result(value: Any) -> Any:
    """Return a result in the form that is easiest to compute with: arrays, or a tuple of them."""
    return tuple(map(_as_array, value)) if isinstance(value, tuple) else _as_array(value)


def _as_array(value: Any, words_too: bool = False) -> Any:
    """Make an array of nested lists of numbers, and perhaps of a list of strings. Leave anything else."""
    if isinstance(value, list) and (_is_numeric(value) or (words_too and {*map(type, value)} == {str})):
        with contextlib.suppress(ValueError):  # rows of different lengths
            return np.array(value)
    return value


def _is_numeric(value: Any) -> bool:
    if isinstance(value, list | tuple):
        return all(map(_is_numeric, value))
    return value.dtype.kind in "bif" if isinstance(value, np.ndarray) else isinstance(value, int | float)


def _data(value: Any) -> Any:
    return map_leaves(_unless_opaque, plain(value))


def _unless_opaque(leaf: Any) -> Any:
    if isinstance(leaf, Opaque):
        raise TypeError(
            f"A case cannot hold a {leaf.kind}: only numbers, strings, arrays, SymPy expressions, "
            "and lists, tuples and dicts of those."
        )
    return leaf

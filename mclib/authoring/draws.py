"""Random arguments for a task's generated cases. An author's `draw(r)` gets a `Draw` as `r`."""

import contextlib
import zlib
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

Item = TypeVar("Item")

# n, g and d of the first cases: small ones first, equal sizes that hide a wrong axis, and sizes of 1.
_SIZES = [(3, 2, 1), (3, 3, 3), (1, 4, 2), (2, 5, 3), (4, 4, 2), (5, 2, 2), (6, 3, 1), (7, 4, 3)]
_MAX_REJECTED = 1_000


class Unsuitable(Exception):
    """The arguments drawn so far will not do, and others are drawn."""


class Draw:
    """One case's sizes `n`, `g` and `d`, and seeded values with few digits. `rng` is NumPy's generator."""

    def __init__(self, seed: Sequence[int], sizes: tuple[int, int, int] | None) -> None:
        self.rng = np.random.default_rng([*seed])
        self.n, self.g, self.d = sizes or (self.integer(2, 12), self.integer(2, 6), self.integer(1, 4))

    def integer(self, low: int, high: int) -> int:
        """From `low` to `high`, both included."""
        return int(self.rng.integers(low, high + 1))

    def choice(self, *options: Item) -> Item:
        return options[self.integer(0, len(options) - 1)]

    def number(self, low: float, high: float) -> float:
        return round(float(self.rng.uniform(low, high)), 2)

    def numbers(self, *shape: int, scale: float = 3) -> np.ndarray:
        """Between -`scale` and `scale`. One time in four they are integers, which also brings ties."""
        values = self.rng.uniform(-scale, scale, shape)
        return values.round().astype(int) if scale >= 2 and self.rng.random() < 0.25 else values.round(2)

    def positive(self, *shape: int) -> np.ndarray:
        return self.rng.uniform(0.1, 5, shape).round(2)

    def labels(self, n: int | None = None, g: int | None = None, *, every: bool = False) -> np.ndarray:
        """Often a class is absent, unless `every` class must occur: then there are at least g labels."""
        n, g = n or self.n, g or self.g
        if every:
            return self.rng.permutation(np.r_[np.arange(g), self.rng.integers(g, size=max(0, n - g))])
        present = self.rng.permutation(g)[: self.choice(g, g, max(1, g - 1))]
        return self.rng.choice(present, n)

    def probabilities(self, *shape: int, zeros: bool = True) -> np.ndarray:
        """Rows that sum to 1. Some are in steps of 0.1, with ties and, if `zeros` are wanted, zeros."""
        *rows, g = shape
        steps, least = self.choice(10, 100, 100) if g < 10 else 100, 0 if zeros else 1
        shares = self.rng.dirichlet(np.full(g, 1.5), rows or None)
        return (least + self.rng.multinomial(steps - least * g, shares)) / steps

    def require(self, condition: Any) -> None:
        """Start again unless the condition holds."""
        if not condition:
            raise Unsuitable

    def untied(self, values: Any) -> None:
        """Start again unless one value of each row is clearly the least, so that one result is right."""
        least = np.sort(values, axis=-1)[..., :2]
        self.require(np.all(np.diff(least) > 1e-6))


def drawn(draw: Callable[[Draw], Any], seed: str, number: int) -> list[tuple[Any, ...]]:
    """The arguments of `number` cases. The same `seed` gives the same ones."""
    return [_arguments(draw, zlib.crc32(seed.encode()), place) for place in range(number)]


def _arguments(draw: Callable[[Draw], Any], seed: int, place: int) -> tuple[Any, ...]:
    for attempt in range(_MAX_REJECTED):
        sizes = _SIZES[place] if place < len(_SIZES) and attempt < 50 else None
        with contextlib.suppress(Unsuitable):
            arguments = draw(Draw([seed, place, attempt], sizes))
            return arguments if isinstance(arguments, tuple) else (arguments,)
    raise ValueError(f"`draw` rejected {_MAX_REJECTED} tries in a row")

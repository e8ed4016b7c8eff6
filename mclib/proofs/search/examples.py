"""What a few examples of the givens show to be hopeless, so that no work is spent on it.

Most of what a search tries is false. This only ever ends a search, so a fault here cannot give a proof.
"""

import math
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product
from operator import eq, gt, le, lt
from zlib import crc32

from mclib.proofs.kernel.indices import Index, Indices
from mclib.proofs.kernel.terms import Atom, Poly
from mclib.proofs.limits import Budget

_MAX_EXAMPLES = 8
_MAX_TERMS = 100  # of one sum
_CLEAR = 1e-4  # a value of this size, beside the terms that make it up, is surely not 0
_ROUNDING = 1e-13
_FAILS = {">=": lt, ">": le, "=": gt, "!=": eq}
Values = dict[Index, int]
Entry = tuple[tuple[str, tuple[int, ...]], float]  # a variable's name and subscripts, and its value there


class Examples:
    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.points: list[Sample] = []

    def add(self, sizes: dict[str, int], entries: Iterable[Entry]) -> None:
        if len(self.points) < _MAX_EXAMPLES:  # the later ones are the larger ones, and tell more
            self.points.insert(0, Sample(sizes, entries, len(self.points), self.budget))

    def rule_out(self, poly: Poly, relation: str) -> bool:
        """Whether `poly relation 0` is false, beyond what rounding could explain."""
        for point in self.points:
            value = point.value(poly, {})
            if _FAILS[relation](abs(value) if relation == "=" else value, 0):
                return True
        return False

    def tight(self, poly: Poly) -> list["Sample"]:
        """Where `poly` is 0. If it is a sum of things that are not negative, each of them is 0 there too."""
        if any(coefficient.denominator * _CLEAR > 1 for coefficient in poly.values()):
            return []
        return [point for point in self.points if _cancel(point.terms(poly, {}))]


class Sample:
    """An example, with a value for every free index too. Whatever is in doubt is NaN, so a 0 is exact."""

    def __init__(self, sizes: dict[str, int], entries: Iterable[Entry], seed: int, budget: Budget) -> None:
        self.sizes, self.values, self.seed, self.budget = sizes, dict(entries), seed, budget
        self._known: dict[object, float] = {}

    def is_apart(self, summed: Indices, *factors: Poly) -> bool:
        """Whether this product is far from 0, for some values of the `summed` indices."""
        cases = self._cases(summed, {})
        return any(abs(math.prod([self.value(each, at) for each in factors])) > _CLEAR for at in cases)

    def value(self, poly: Poly, bound: Values) -> float:
        return _total(self.terms(poly, bound))

    def terms(self, poly: Poly, bound: Values) -> list[float]:
        terms = []
        try:
            for monomial, coefficient in poly.items():
                term, is_zero = float(coefficient), False
                for atom, exponent in monomial:
                    key = (atom, *map(bound.get, _ordered_parts(atom))) if bound else atom
                    if (factor := self._known.get(key)) is None:
                        factor = self._known[key] = self._atom(atom, bound)
                    term *= factor if exponent == 1 else math.pow(factor, exponent)
                    is_zero = is_zero or not factor
                terms.append(term if is_zero or 1e-200 < abs(term) < 1e200 else math.nan)
        except (ArithmeticError, ValueError, KeyError):
            return [math.nan]
        return terms

    def _members(self, index: Index) -> range:
        low, high = index.values
        return range(low, 1 + (self.sizes[high] if isinstance(high, str) else high))

    def _cases(self, indices: Indices, bound: Values) -> Iterator[Values]:
        """Nothing, if there are too many."""
        ranges = [*map(self._members, indices)]
        if math.prod([each.stop - each.start for each in ranges]) <= _MAX_TERMS:
            yield from (bound | dict(zip(indices, each, strict=True)) for each in product(*ranges))

    def _integer(self, index: Index, bound: Values) -> int:
        if index in bound:
            return bound[index]
        if index.kind == "app":
            return int(self.values[index.name, tuple([self._integer(arg, bound) for arg in index.args])])
        members = self._members(index)
        if index.kind != "var":
            return members[-1]
        # In every other example all indices agree, or a product of indicators would seldom be 1.
        return members[crc32(index.encode() * (self.seed % 2), self.seed // 2) % len(members)]

    def _atom(self, atom: Atom, bound: Values) -> float:
        self.budget.spend()
        if atom.bound:
            terms = [self.value(atom.inner, each) for each in self._cases(atom.bound, bound)] or [math.nan]
            if atom.kind == "max" and not any(map(math.isnan, terms)):
                return max(terms)
            return _total(terms) if atom.kind == "sum" else math.nan
        indices = tuple([self._integer(index, bound) for index in atom.indices])
        match atom.kind, [self.value(poly, bound) for poly in atom.polys]:
            case "entry", []:
                return self.values[atom.name, indices]
            case "number", []:
                return indices[0]
            case "delta", []:
                return indices[0] == indices[1]
            case "exp", [x]:
                return math.exp(x) or math.nan
            case "log", [x] if abs(abs(x) - 1) > _CLEAR or atom.inner.is_whole:
                return math.log(abs(x))
            case "abs", [x]:
                return abs(x)
            case "base", [x]:
                return x
        return math.nan


@lru_cache(maxsize=1024)
def _ordered_parts(atom: Atom) -> list[Index]:
    return sorted(atom.parts)


def _total(terms: list[float]) -> float:
    total = sum(terms)
    return total if len(terms) == 1 or abs(total) >= _CLEAR * sum(map(abs, terms)) else math.nan


def _cancel(terms: list[float]) -> bool:
    """Not if one is so small that the rounding of the others could hide it."""
    sizes = [abs(term) for term in terms if term]
    return all(_CLEAR < size < 1 / _CLEAR for size in sizes) and abs(sum(terms)) <= _ROUNDING * sum(sizes)

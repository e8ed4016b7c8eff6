"""Integer terms: what stands as a subscript, or is summed over."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import product

from mclib.proofs.syntax import Range

_SMALL_RANGE = 12  # a literal range up to this length is written out
_RANKS = {"const": 0, "size": 1, "var": 2, "app": 3}

Indices = tuple["Index", ...]
Renaming = dict["Index", "Index"]


class Index(str):
    """An integer: a `const`, a `size`, an index `var`, or the `app` of an integer variable, as y[i]."""

    kind: str
    name: str
    values: Range
    args: Indices
    rank: int  # above that of its arguments, so replacing greater terms by smaller ones ends
    parts: frozenset[Index]

    def __new__(cls, kind: str, name: str, values: Range, args: Indices = ()) -> Index:
        return _index(kind, name, values, args)

    def replaced(self, mapping: Renaming) -> Index:
        if self in mapping:
            return mapping[self]
        if self.parts.isdisjoint(mapping):
            return self
        return Index(self.kind, self.name, self.values, tuple(arg.replaced(mapping) for arg in self.args))


@lru_cache(maxsize=4096)
def _index(kind: str, name: str, values: Range, args: Indices) -> Index:
    rank = max([_RANKS[kind], *(arg.rank + 1 for arg in args)])
    index = str.__new__(Index, f"{rank:02}{name}@{values}({','.join(args)})")
    index.kind, index.name, index.values, index.args, index.rank = kind, name, values, args, rank
    index.parts = frozenset([index]).union(*(arg.parts for arg in args))
    return index


def literal(value: int) -> Index:
    return Index("const", "", Range(value, value))


def written_out(values: Range) -> list[Index]:
    """The members of a short literal range; nothing for any other range."""
    if isinstance(values.high, str) or values.high - values.low >= _SMALL_RANGE:
        return []
    return [literal(value) for value in range(values.low, values.high + 1)]


def unused(values: Range, taken: Iterable[Index]) -> Index:
    """The first index variable over `values` that is not among `taken`."""
    names = {index.name for index in taken if index.values == values}
    return Index("var", next(f"#{n}" for n in range(len(names) + 1) if f"#{n}" not in names), values)


def subscripts(shape: tuple[Range, ...], scope: Indices) -> Iterator[Indices]:
    """Subscripts that between them stand for every entry of an array of this shape."""
    options = []
    for values in shape:
        scope = (*scope, unused(values, scope))
        options.append(written_out(values) or [scope[-1]])
    return product(*options)


def assignments(free: list[Index], terms: Iterable[Index]) -> Iterator[Renaming]:
    """Each way to give the variables `free` values among `terms` that lie in their ranges."""
    return (dict(zip(free, choice, strict=True)) for choice in choices(free, frozenset(terms)))


def choices(free: list[Index], terms: frozenset[Index]) -> Iterator[Indices]:
    """The values of each of those `assignments`."""
    return product(*[_inside(index.values, terms) for index in free])


@lru_cache(maxsize=1024)
def _inside(values: Range, terms: frozenset[Index]) -> list[Index]:
    return sorted(term for term in terms if term.values.within(values))

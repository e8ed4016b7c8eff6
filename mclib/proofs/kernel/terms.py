"""The data of the normal form: index terms, atoms, and polynomials in atoms.

Index terms and atoms are strings that spell out their structure with bound indices numbered. So
equality is equality up to renaming, and every order is the same in every process.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from fractions import Fraction
from functools import lru_cache
from itertools import permutations, product
from math import gcd, lcm

from mclib.proofs.limits import MAX_BITS, OutOfWork
from mclib.proofs.syntax import Range

SMALL_RANGE = 12  # a literal range up to this length is written out
_MAX_SPELLING = 60_000
_MAX_BOUND = 6
_RANKS = {"const": 0, "size": 1, "var": 2, "app": 3}


class Index(str):
    """An integer: a `const`, a `size`, an index `var`, or the `app` of an integer variable, as y[i]."""

    kind: str
    name: str
    values: Range
    args: tuple[Index, ...]
    rank: int  # above that of its arguments, so replacing greater terms by smaller ones ends
    parts: frozenset[Index]

    def __new__(cls, kind: str, name: str, values: Range, args: tuple[Index, ...] = ()) -> Index:
        return _index(kind, name, values, args)

    def replaced(self, mapping: Mapping[Index, Index]) -> Index:
        if self in mapping:
            return mapping[self]
        if self.parts.isdisjoint(mapping):
            return self
        return Index(self.kind, self.name, self.values, tuple(arg.replaced(mapping) for arg in self.args))


@lru_cache(maxsize=4096)
def _index(kind: str, name: str, values: Range, args: tuple[Index, ...]) -> Index:
    rank = max([_RANKS[kind], *(arg.rank + 1 for arg in args)])
    index = str.__new__(Index, f"{rank:02}{name}@{values}({','.join(args)})")
    index.kind, index.name, index.values, index.args, index.rank = kind, name, values, args, rank
    index.parts = frozenset([index]).union(*(arg.parts for arg in args))
    return index


def literal(value: int) -> Index:
    return Index("const", "", Range(value, value))


def written_out(values: Range) -> list[Index]:
    """The members of a short literal range; nothing for any other range."""
    if isinstance(values.high, str) or values.high - values.low >= SMALL_RANGE:
        return []
    return [literal(value) for value in range(values.low, values.high + 1)]


def unused(values: Range, taken: Iterable[Index]) -> Index:
    """The first index variable over `values` that is not among `taken`."""
    names = {index.name for index in taken if index.values == values}
    return Index("var", next(f"#{n}" for n in range(len(names) + 1) if f"#{n}" not in names), values)


Rational = int | Fraction
Monomial = tuple[tuple["Atom", Rational], ...]  # sorted, with no zero exponent
Poly = dict[Monomial, Rational]  # with no zero coefficient; never changed once made


class Atom(str):
    """A factor that the normal form does not take apart.

    entry   a variable `name` at the subscripts `indices`
    number  an integer term used as a number
    delta   the indicator that two integer terms are equal
    sum     of a monomial over `bound`;  prod, likewise, of a polynomial
    max     of a polynomial over `bound`
    log0    the logarithm of a polynomial where that is positive, and 0 elsewhere
    exp     of a monomial;  log, of the absolute value of a polynomial
    base    a polynomial, kept whole as a denominator or under a huge exponent
    abs     the absolute value of a polynomial; only this and exp take fractional exponents
    power   one polynomial to the power of another, where the base may not be positive
    """

    kind: str
    name: str
    indices: tuple[Index, ...]
    polys: tuple[Poly, ...]
    bound: tuple[Index, ...]
    parts: frozenset[Index]  # the integer terms in it that involve no bound index
    height: int

    def __new__(
        cls,
        kind: str,
        polys: tuple[Poly, ...] = (),
        indices: tuple[Index, ...] = (),
        bound: tuple[Index, ...] = (),
        name: str = "",
    ) -> Atom:
        return (
            _atom(kind, polys, indices, bound, name) if polys else _plain_atom(kind, (), indices, bound, name)
        )

    @property
    def inner(self) -> Poly:
        return self.polys[0]

    def renamed(self, mapping: Mapping[Index, Index]) -> str:
        """The spelling of this atom with its free terms replaced."""
        if self.parts.isdisjoint(mapping):
            return self
        return _renamed(self, *[pair for pair in mapping.items() if pair[0] in self.parts])


def _atom(
    kind: str, polys: tuple[Poly, ...], indices: tuple[Index, ...], bound: tuple[Index, ...], name: str
) -> Atom:
    if len(bound) > _MAX_BOUND:
        raise OutOfWork
    inner = {atom for poly in polys for monomial in poly for atom, _ in monomial}
    height = bool(bound) + max([0, *[atom.height for atom in inner]])
    if bound:
        spelling, bound = min(
            (_spell(kind, name, indices, polys, _numbered(order, height, {}), order), order)
            for order in permutations(bound)
        )
    else:
        spelling = _spell(kind, name, indices, polys, {}, ())
    if len(spelling) > _MAX_SPELLING:
        raise OutOfWork
    atom = str.__new__(Atom, spelling)
    atom.kind, atom.name, atom.indices, atom.polys = kind, name, indices, polys
    atom.bound, atom.height = bound, height
    found = frozenset[Index]().union(*[i.parts for i in indices], *[each.parts for each in inner])
    atom.parts = frozenset([part for part in found if part.parts.isdisjoint(bound)]) if bound else found
    return atom


_plain_atom = lru_cache(maxsize=4096)(_atom)


@lru_cache(maxsize=4096)
def _renamed(atom: Atom, *pairs: tuple[Index, Index]) -> str:
    names = _numbered(atom.bound, atom.height, dict(pairs))
    return _spell(atom.kind, atom.name, atom.indices, atom.polys, names, atom.bound)


def _numbered(bound: tuple[Index, ...], height: int, free: dict[Index, Index]) -> dict[Index, Index]:
    # Sums inside have a smaller height, so these names capture nothing.
    return free | {index: Index("var", f"${height}.{n}", index.values) for n, index in enumerate(bound)}


def _spell(
    kind: str,
    name: str,
    indices: tuple[Index, ...],
    polys: tuple[Poly, ...],
    mapping: Mapping[Index, Index],
    bound: tuple[Index, ...],
) -> str:
    subscripts: list[str] = [index.replaced(mapping) for index in (*bound, *indices)]
    if kind == "delta":
        subscripts.sort()
    return f"{kind} {name} [{','.join(subscripts)}]{{{';'.join([spelling(p, mapping) for p in polys])}}}"


def spelling(poly: Poly, mapping: Mapping[Index, Index]) -> str:
    terms = []
    for monomial, c in poly.items():
        factors = [f"{atom.renamed(mapping) if mapping else atom}^{_number(e)}" for atom, e in monomial]
        terms.append(f"{'*'.join(sorted(factors))}:{_number(c)}")
    return "+".join(sorted(terms))


def _number(value: Rational) -> str:
    return "1/1" if value == 1 else f"{value.numerator:x}/{value.denominator:x}"


ONE: Poly = {(): 1}


def exact(value: Rational) -> Rational:
    """`value`, as an int where it is whole: arithmetic on those is much faster."""
    if type(value) is int and value.bit_length() <= MAX_BITS:
        return value
    top, bottom = value.as_integer_ratio()
    if top.bit_length() > MAX_BITS or bottom.bit_length() > MAX_BITS:
        raise OutOfWork
    return top if bottom == 1 else value


def magnitude(value: Rational) -> Rational:
    return value if value >= 0 else -value


def content_of(coefficients: Collection[Rational], first: Rational) -> Rational:
    """The divisor that leaves whole coefficients with no common factor, and the `first` of them positive."""
    size = ratio(gcd(*(c.numerator for c in coefficients)), lcm(*(c.denominator for c in coefficients)))
    return size if first > 0 else -size


def ratio(a: Rational, b: Rational) -> Rational:
    return exact(a * b if b in (1, -1) else Fraction(a, b))


def constant(value: Rational) -> Poly:
    return {(): exact(value)} if value else {}


def single(atom: Atom, exponent: Rational = 1) -> Poly:
    return {((atom, exponent),): 1}


def as_constant(poly: Poly) -> Rational | None:
    return None if any(poly) else poly.get((), 0)


def is_whole(poly: Poly) -> bool:
    return all(
        isinstance(c, int)
        and all(
            e > 0 and (a.kind in ("number", "delta") or (a.kind == "sum" and is_whole(a.inner))) for a, e in m
        )
        for m, c in poly.items()
    )


def linear(terms: Iterable[tuple[Rational, Poly]]) -> Poly:
    total: Poly = {}
    for weight, poly in terms:
        for monomial, coefficient in poly.items():
            term = weight if coefficient == 1 else coefficient if weight == 1 else weight * coefficient
            total[monomial] = total[monomial] + term if monomial in total else term
    return {monomial: exact(coefficient) for monomial, coefficient in total.items() if coefficient}


def plus(*polys: Poly) -> Poly:
    return linear([(1, poly) for poly in polys])


def minus(a: Poly, b: Poly) -> Poly:
    return linear([(1, a), (-1, b)])


def scaled(poly: Poly, weight: Rational) -> Poly:
    if weight == 1:
        return poly
    return {monomial: exact(weight * c) for monomial, c in poly.items()} if weight else {}


def merged(a: Monomial, b: Monomial, times: Rational = 1) -> Monomial:
    """The exponents of `a` plus `times` those of `b`, with no rule applied."""
    exponents = dict(a)
    for atom, exponent in b:
        if total := exponents.get(atom, 0) + times * exponent:
            exponents[atom] = exact(total)
        else:
            exponents.pop(atom, None)
    return tuple(sorted(exponents.items()))


def leading(poly: Poly) -> Monomial:
    return max(poly, key=lambda monomial: monomial[::-1])


def atoms(poly: Poly) -> list[Atom]:
    return list({atom: None for monomial in poly for atom, _ in monomial})


def deep_atoms(poly: Poly) -> Iterator[Atom]:
    for atom in atoms(poly):
        yield atom
        for inner in atom.polys:
            yield from deep_atoms(inner)


def parts(poly: Poly) -> list[Index]:
    return sorted({part for monomial in poly for atom, _ in monomial for part in atom.parts})


def variables(poly: Poly) -> list[Index]:
    return [part for part in parts(poly) if part.kind == "var"]


def assignments(free: list[Index], terms: Iterable[Index]) -> Iterator[dict[Index, Index]]:
    """Each way to give the variables `free` values among `terms` that lie in their ranges."""
    return (dict(zip(free, choice, strict=True)) for choice in choices(free, frozenset(terms)))


def choices(free: list[Index], terms: frozenset[Index]) -> Iterator[tuple[Index, ...]]:
    """The values of each of those `assignments`."""
    return product(*[_inside(index.values, terms) for index in free])


@lru_cache(maxsize=1024)
def _inside(values: Range, terms: frozenset[Index]) -> list[Index]:
    return sorted(term for term in terms if term.values.within(values))

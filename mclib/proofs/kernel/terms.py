"""The data of the normal form: atoms, and polynomials in atoms.

Atoms, like indices, are strings that spell out their structure with bound indices numbered. So
equality is equality up to renaming, and every order is the same in every process.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import permutations
from typing import Any

from mclib.proofs.kernel.indices import Index, Indices, Renaming, assignments, unused
from mclib.proofs.limits import MAX_BITS, OutOfWork

_MAX_SPELLING = 60_000
_MAX_BOUND = 6
_NO_PARTS = frozenset[Index]()

Rational = int | Fraction
Monomial = tuple[tuple["Atom", Rational], ...]  # sorted, with no zero exponent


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
    indices: Indices
    polys: tuple[Poly, ...]
    bound: Indices
    parts: frozenset[Index]  # the integer terms in it that involve no bound index
    height: int

    def __new__(cls, kind: str, *polys: Poly, at: Indices = (), bound: Indices = (), name: str = "") -> Atom:
        return (_atom if polys else _plain_atom)(kind, name, at, polys, bound)

    @property
    def inner(self) -> Poly:
        return self.polys[0]

    @property
    def poly(self) -> Poly:
        return Poly({((self, 1),): 1})

    @property
    def contents(self) -> Poly:
        """A polynomial with the absolute value of this atom."""
        return self.inner if self.kind in ("base", "abs") else self.poly

    def names(self, taken: Iterable[Index] = ()) -> Indices:
        """Standard names for its bound indices, which occur neither in it nor among `taken`."""
        names: Indices = ()
        for index in self.bound:
            names += (unused(index.values, [*self.parts, *taken, *names]),)
        return names

    def match(self, other: Atom) -> Renaming | None:
        """The values of its index variables at which it is the `other` atom."""
        if other.kind != self.kind or other.name != self.name or other.height != self.height:
            return None
        choices = assignments(sorted(part for part in self.parts if part.kind == "var"), other.parts)
        return next((choice for choice in choices if self.renamed(choice) == other), None)

    def renamed(self, mapping: Renaming) -> str:
        """The spelling of this atom with its free terms replaced."""
        if self.parts.isdisjoint(mapping):
            return self
        return _renamed(self, *[pair for pair in mapping.items() if pair[0] in self.parts])


def _atom(kind: str, name: str, indices: Indices, polys: tuple[Poly, ...], bound: Indices) -> Atom:
    if len(bound) > _MAX_BOUND:
        raise OutOfWork
    inner = {atom for poly in polys for monomial in poly for atom, _ in monomial}
    height = bool(bound) + max([0, *[atom.height for atom in inner]])
    orders = permutations(bound)
    spelling, bound = min([(_spell(kind, name, o + indices, polys, _numbered(o, height)), o) for o in orders])
    if len(spelling) > _MAX_SPELLING:
        raise OutOfWork
    atom = str.__new__(Atom, spelling)
    atom.kind, atom.name, atom.indices, atom.polys = kind, name, indices, polys
    atom.bound, atom.height = bound, height
    found = _NO_PARTS.union(*[i.parts for i in indices], *[each.parts for each in inner])
    atom.parts = frozenset([part for part in found if part.parts.isdisjoint(bound)]) if bound else found
    return atom


_plain_atom = lru_cache(maxsize=4096)(_atom)


@lru_cache(maxsize=4096)
def _renamed(atom: Atom, *pairs: tuple[Index, Index]) -> str:
    names = dict(pairs) | _numbered(atom.bound, atom.height)
    return _spell(atom.kind, atom.name, atom.bound + atom.indices, atom.polys, names)


def _numbered(bound: Indices, height: int) -> Renaming:
    # Sums inside have a smaller height, so these names capture nothing.
    return {index: Index("var", f"${height}.{n}", index.values) for n, index in enumerate(bound)}


def _spell(kind: str, name: str, indices: Indices, polys: tuple[Poly, ...], mapping: Renaming) -> str:
    subscripts: list[str] = [index.replaced(mapping) for index in indices]
    if kind == "delta":
        subscripts.sort()
    return f"{kind} {name} [{','.join(subscripts)}]{{{';'.join([p.spelling(mapping) for p in polys])}}}"


class Poly(dict[Monomial, Rational]):
    """A polynomial: the coefficient of each monomial, which is never 0. It is not changed once made."""

    _hash = 0

    @staticmethod
    def constant(value: Rational) -> Poly:
        return Poly({(): exact(value)}) if value else ZERO

    @staticmethod
    def linear(terms: Iterable[tuple[Rational, Poly]]) -> Poly:
        total: dict[Monomial, Rational] = {}
        for weight, poly in terms:
            for monomial, coefficient in poly.items():
                term = weight if coefficient == 1 else coefficient if weight == 1 else weight * coefficient
                total[monomial] = total[monomial] + term if monomial in total else term
        return Poly({monomial: exact(coefficient) for monomial, coefficient in total.items() if coefficient})

    def __hash__(self) -> int:  # type: ignore[override]
        self._hash = self._hash or hash(frozenset(self))
        return self._hash

    def __add__(self, other: Poly) -> Poly:
        return Poly.linear([(1, self), (1, other)])

    def __sub__(self, other: Poly) -> Poly:
        return Poly.linear([(1, self), (-1, other)])

    def __neg__(self) -> Poly:
        return Poly({monomial: -c for monomial, c in self.items()})

    def scaled(self, weight: Rational) -> Poly:
        return self if weight == 1 else Poly({m: exact(weight * c) for m, c in self.items() if weight})

    def split(self, atom: Atom) -> tuple[Poly, Poly]:
        """The a and b of a*atom + b, where the terms of b do not have the atom as a plain factor."""
        slope = Poly({without(m, atom): c for m, c in self.items() if (atom, 1) in m})
        return slope, Poly({m: c for m, c in self.items() if (atom, 1) not in m})

    @property
    def as_constant(self) -> Rational | None:
        return None if any(self) else self.get((), 0)

    @property
    def leading(self) -> Monomial:
        return max(self, key=lambda monomial: monomial[::-1])

    @property
    def positive_terms(self) -> Poly:
        return Poly({monomial: c for monomial, c in self.items() if c > 0})

    @property
    def atoms(self) -> list[Atom]:
        return list({atom: None for monomial in self for atom, _ in monomial})

    @cached_property
    def kinds(self) -> set[tuple[str, str]]:
        return {(atom.kind, atom.name) for monomial in self for atom, _ in monomial}

    def of_kind(self, *kinds: str) -> list[Atom]:
        return list({atom: None for monomial in self for atom, _ in monomial if atom.kind in kinds})

    @cached_property
    def deep_atoms(self) -> list[Atom]:
        """Its atoms, and all that stand inside those."""
        return [each for atom in self.atoms for each in sum([p.deep_atoms for p in atom.polys], [atom])]

    @cached_property
    def parts(self) -> frozenset[Index]:
        return _NO_PARTS.union(*[atom.parts for monomial in self for atom, _ in monomial])

    @cached_property
    def variables(self) -> list[Index]:
        return sorted([part for part in self.parts if part.kind == "var"])

    @property
    def is_whole(self) -> bool:
        """Whether its value is surely an integer."""
        has_whole_atoms = all(
            atom.kind in ("number", "delta") or (atom.kind == "sum" and atom.inner.is_whole)
            for atom in self.atoms
        )
        return has_whole_atoms and all(type(c) is int and all(e > 0 for _, e in m) for m, c in self.items())

    def spelling(self, mapping: Renaming) -> str:
        terms = []
        for monomial, c in self.items():
            factors = [f"{atom.renamed(mapping) if mapping else atom}^{spelled(e)}" for atom, e in monomial]
            terms.append(f"{'*'.join(sorted(factors))}:{spelled(c)}")
        return "+".join(sorted(terms))


ZERO, ONE = Poly(), Poly({(): 1})


def multiple_of(a: Mapping[Any, Rational], b: Mapping[Any, Rational]) -> Rational:
    """The number c with a = c*b, for two sums given by their coefficients; or 0 if there is none."""
    ratios = {Fraction(a[key], b[key]) for key in a} if a.keys() == b.keys() else set()
    return ratios.pop() if len(ratios) == 1 else 0


def merged(a: Monomial, b: Monomial, times: Rational = 1) -> Monomial:
    """The exponents of `a` plus `times` those of `b`, with no rule applied."""
    exponents = dict(a)
    for atom, exponent in b:
        if total := exponents.get(atom, 0) + times * exponent:
            exponents[atom] = exact(total)
        else:
            exponents.pop(atom, None)
    return tuple(sorted(exponents.items()))


def without(monomial: Monomial, atom: Atom) -> Monomial:
    return merged(monomial, ((atom, -1),))


def exact(value: Rational) -> Rational:
    """`value`, as an int where it is whole: arithmetic on those is much faster."""
    if type(value) is int and value.bit_length() <= MAX_BITS:
        return value
    top, bottom = value.as_integer_ratio()
    if top.bit_length() > MAX_BITS or bottom.bit_length() > MAX_BITS:
        raise OutOfWork
    return top if bottom == 1 else value


def spelled(value: Rational) -> str:
    return "1/1" if value == 1 else f"{value.numerator:x}/{value.denominator:x}"


def ratio(a: Rational, b: Rational) -> Rational:
    return exact(a * b if b in (1, -1) else Fraction(a, b))

"""Products, powers and denominators in the normal form.

One invariant makes cancelling safe: whatever stands in a denominator or a logarithm has been proved
nonzero for all values of its indices. `Kernel` asks for that proof before it calls `power` with a
negative exponent or `log`, and substituting for an index variable preserves it. Any other substitution
is checked with `defined`.
"""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache, reduce
from math import comb, floor, prod

from mclib.proofs.factoring import content_of, propose_factors, propose_primes
from mclib.proofs.kernel.indices import Renaming
from mclib.proofs.kernel.terms import ONE, ZERO, Atom, Monomial, Poly, Rational, exact, merged, ratio
from mclib.proofs.limits import MAX_BITS, Budget, OutOfWork

Holds = Callable[[Poly, str], bool]  # whether `poly relation 0` has been proved


class DivisionByZero(Exception):
    """A denominator is identically zero."""


class Ring:
    def __init__(self, budget: Budget, holds: Holds) -> None:
        self.budget, self.holds = budget, holds
        self.tidy, self._factored = cache(self._tidy), cache(self._factors)
        self._rules = {"delta": self._under_indicator, "abs": self._whole_part, "base": self._opened_base}
        self._vouched: set[tuple[Atom, bool]] = set()

    def substitute(self, poly: Poly, mapping: Renaming) -> Poly:
        raise NotImplementedError

    def times(self, a: Poly, b: Poly) -> Poly:
        self.budget.spend(2 * len(a) * len(b))
        if ONE in (a, b):
            return a if b == ONE else b
        terms = [(c * d, self.tidy(merged(m, n))) for m, c in a.items() for n, d in b.items()]
        return terms[0][1].scaled(terms[0][0]) if len(terms) == 1 else Poly.linear(terms)

    def product(self, polys: Iterable[Poly]) -> Poly:
        return reduce(self.times, polys, ONE)

    def power(self, poly: Poly, exponent: int) -> Poly:
        if exponent == 1:
            return poly
        if exponent >= 0 and (not poly or (len(poly) > 1 and _expandable(poly, exponent))):
            return self.product([poly] * (exponent if poly else min(exponent, 1)))
        coefficient, monomial = self.factor(poly)
        if not coefficient and exponent < 0:
            raise DivisionByZero
        bits = max(coefficient.numerator.bit_length(), coefficient.denominator.bit_length()) - 1
        if bits * abs(exponent) > MAX_BITS:
            raise OutOfWork
        weight = 1 if coefficient == 1 else Fraction(coefficient) ** exponent
        return self.tidy(merged((), monomial, exponent)).scaled(weight)

    def _tidy(self, monomial: Monomial) -> Poly:
        """The normal form of a product of atoms."""
        self.budget.spend(1 + len(monomial))
        for position, (atom, exponent) in enumerate(monomial):
            if rule := self._rules.get(atom.kind):
                result = rule(atom, exponent, monomial[:position] + monomial[position + 1 :])
                if result is not None:
                    return result
        return Poly({monomial: 1})

    def _opened_base(self, base: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
        if exponent < 0:
            return self._divided(base, exponent, rest)
        if _expandable(base.inner, int(exponent)):
            return self.times(self.power(base.inner, int(exponent)), self.tidy(rest))
        return None

    def _under_indicator(self, delta: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
        """[a = b]^2 is [a = b], and beside it b may be replaced by a."""
        keep, drop = delta.indices
        for factor in (f for f in rest if drop in f[0].parts and keep.values.within(drop.values)):
            try:
                new = self.substitute(Poly({(factor,): 1}), {drop: keep})
            except DivisionByZero:
                continue
            if drop.kind == "var" or self.defined(new):  # 1/N[y[i]] is defined, but 1/N[k] may not be
                return self.times(self.tidy(merged(merged(rest, (factor,), -1), ((delta, 1),))), new)
        return None if exponent == 1 else self.tidy(merged(rest, ((delta, 1),)))

    def defined(self, poly: Poly) -> bool:
        """Whether all the denominators and logarithms in `poly` are known to be nonzero."""
        inner = [poly, *(p for atom in poly.deep_atoms for p in atom.polys)]
        return all(
            atom.kind != "power"
            and (atom.kind != "log" or self.holds(atom.inner, "!="))
            and (e > 0 or atom.kind == "exp" or self.holds(atom.contents, "!="))
            for p in inner
            for monomial in p
            for atom, e in monomial
        )

    def vouch(self, poly: Poly) -> None:
        """Note that the factors of `poly` have been proved to be defined, for all values of their indices."""
        self._vouched |= {(atom, e < 0) for monomial in poly for atom, e in monomial}

    def is_sound(self, poly: Poly) -> bool:
        """Whether `poly`, which may come from anywhere, is defined."""
        for atom, e in {factor for monomial in poly for factor in monomial}:
            if e.denominator > 1 and atom.kind not in ("exp", "abs"):
                return False
            is_vouched = (atom, e < 0) in self._vouched or (atom, True) in self._vouched
            if not (is_vouched or self.defined(Poly({((atom, e),): 1}))):
                return False
            self._vouched.add((atom, e < 0))
        return True

    def _whole_part(self, atom: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
        """|x|^(3/2) is x*|x|^(1/2) when x >= 0, and |x|^2 is x^2 always."""
        if 0 < exponent < 1:
            return None
        inner, whole = atom.inner, floor(exponent)
        if whole % 2 and not self.holds(inner, ">="):
            if self.holds(-inner, ">="):
                inner = -inner
            else:
                whole -= 1
        if not whole:
            return None
        return self.times(self.power(inner, whole), self.tidy(merged(rest, ((atom, exponent - whole),))))

    def _divided(self, base: Atom, exponent: Rational, rest: Monomial) -> Poly | None:
        """One step of long division, so that x/(1 + x) and 1 - 1/(1 + x) have one form."""
        divisor, held = base.inner, dict(rest)
        pivot = divisor.leading
        if not all(held.get(atom, 0) >= e for atom, e in pivot):
            if len(pivot) > 1 or held.get(pivot[0][0], 0) >= 0:
                return None
            # Likewise from below: 1/(x*(1 + x)) is 1/x - 1/(1 + x).
            others = [monomial for monomial in divisor if pivot[0][0] not in dict(monomial)]
            if len(others) > 1 or any(atom.kind != "exp" for atom, _ in others[0]):
                return None
            pivot = others[0]
        if divisor.of_kind("abs", "delta"):
            return None  # these have rules of their own, with which division need not end
        quotient = merged(rest, pivot, -1)
        terms: list[tuple[Rational, Monomial]] = [(1, merged(quotient, ((base, exponent + 1),)))]
        remainder = merged(quotient, ((base, exponent),))
        terms += [(-c, merged(remainder, monomial)) for monomial, c in divisor.items() if monomial != pivot]
        return Poly.linear((ratio(c, divisor[pivot]), self.tidy(monomial)) for c, monomial in terms)

    def over_denominator(self, poly: Poly) -> tuple[Monomial, Poly]:
        """`poly` as a common factor, which takes all denominators, times what is left."""
        tables = [dict(monomial) for monomial in poly]
        lowest = ((atom, min(table.get(atom, 0) for table in tables)) for atom in sorted(poly.atoms))
        common = tuple((atom, exponent) for atom, exponent in lowest if exponent)
        if not common:
            return (), poly
        left = Poly.linear((c, self.tidy(merged(monomial, common, -1))) for monomial, c in poly.items())
        more, left = self.over_denominator(left)
        return merged(common, more), left

    def expanded(self, poly: Poly) -> Poly:
        """With even the huge powers multiplied out, if the budget allows."""
        terms = []
        for monomial, coefficient in poly.items():
            huge = [(atom, int(e)) for atom, e in monomial if atom.kind == "base" and e > 0]
            self.budget.spend(sum(e * e for _, e in huge))
            rest = Poly({merged(monomial, tuple(huge), -1): 1})
            terms.append((coefficient, self.product([rest, *(a.inner for a, e in huge for _ in range(e))])))
        return Poly.linear(terms)

    def factor(self, poly: Poly) -> tuple[Rational, Monomial]:
        """`poly` as a number times a product of atoms, each factor with several terms being a `base`."""
        if len(poly) <= 1:
            return next(((c, monomial) for monomial, c in poly.items()), (0, ()))
        return self._factored(poly)

    def _factors(self, poly: Poly) -> tuple[Rational, Monomial]:
        common, left = self.over_denominator(poly)
        if len(left) <= 1:
            coefficient, monomial = self.factor(left)
            return coefficient, merged(common, monomial)
        factors = propose_factors(left, self.budget)
        if factors != [left] and self.product(factors) != left:
            factors = [left]
        coefficient, monomial = 1, common
        for factor in factors:
            content = content_of(factor.values(), factor[factor.leading])
            coefficient *= content
            primitive = factor.scaled(ratio(1, content))
            alone = next(iter(primitive)) if len(primitive) == 1 else ((Atom("base", primitive), 1),)
            monomial = merged(monomial, alone)
        return exact(coefficient), monomial

    def absolute_power(self, poly: Poly, exponent: Rational) -> Poly:
        """|poly| to a rational power."""
        coefficient, monomial = self.factor(poly)
        if not coefficient:
            if exponent <= 0:
                raise DivisionByZero
            return ZERO
        result: Monomial = ()
        for atom, e in (*prime_factors(coefficient), *monomial):
            outside = atom if atom.kind in ("exp", "delta") else Atom("abs", atom.contents)
            result = merged(result, ((outside, e),), exponent)
        return self.tidy(result)


def prime_factors(value: Rational) -> Monomial:
    """|value| as powers of whole numbers, which are prime unless they are very large."""
    found: dict[int, int] = {}
    for number, sign in ((abs(value.numerator), 1), (value.denominator, -1)):
        factors = propose_primes(number)
        for prime, exponent in factors if prod(p**e for p, e in factors) == number else [(number, 1)]:
            found[prime] = found.get(prime, 0) + sign * exponent
    return tuple((Atom("abs", Poly.constant(prime)), exponent) for prime, exponent in found.items())


def _expandable(poly: Poly, exponent: int) -> bool:
    return exponent <= 2 or (exponent <= 24 and comb(exponent + len(poly) - 1, exponent) <= 500)

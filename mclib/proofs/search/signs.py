"""Signs that can be read off a polynomial: from its terms, its factors, its cases, or one known bound.

A repeated factor of unknown sign is taken for a square only while `completes_squares` is set, so that the
caller can tell a step that needs this from one that does not.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, NamedTuple, TypeVar

from mclib.proofs.kernel.indices import Index, Indices, choices, unused, written_out
from mclib.proofs.kernel.numeric import is_positive_constant
from mclib.proofs.kernel.rules import Fact, Kernel
from mclib.proofs.kernel.terms import ONE, Atom, Monomial, Poly, Rational, merged, multiple_of, ratio
from mclib.proofs.limits import Budget
from mclib.proofs.search.examples import Examples

T = TypeVar("T")
Search = Callable[[Poly], Fact | None]
_MAX_DEPTH = 9


class Signed(NamedTuple):
    """1 or -1, and that this multiple of something is not negative."""

    sign: int
    fact: Fact


def _stronger(a: Fact | None, b: Fact | None) -> Fact | None:
    return b if a is None or (b is not None and b.relation == ">" and a.relation != ">") else a


class Signs:
    def __init__(self, budget: Budget) -> None:
        self.budget, self.examples = budget, Examples(budget)
        self.kernel = Kernel(budget, self.holds)
        self.algebra = self.kernel.algebra
        self.completes_squares = True
        self.facts: list[Fact] = []
        self.one = self.kernel.numeric(ONE)
        self._found: dict[Poly, Fact | None] = {}
        self._failed: dict[Poly, int] = {}  # how much chaining was already used up when it failed
        self._recalled: dict[tuple, Any] = {}
        self._bounds: dict[Atom, list[Fact]] = {}
        self._instance, self.summed = cache(self._instantiated), cache(self.kernel.total)
        self._depth = self._chained = 0

    def forget(self) -> None:
        self._instance.cache_clear()
        self.summed.cache_clear()
        self._look_again({})

    def _look_again(self, found: dict[Poly, Fact | None]) -> None:
        self._found, self._failed, self._recalled, self._bounds = found, {}, {}, {}

    def add(self, fact: Fact) -> None:
        is_known = any(known.poly == fact.poly and known.gives(fact.relation) for known in self.facts)
        if fact.poly.as_constant is None and not is_known:
            self.facts.append(fact)
            self._look_again({poly: f for poly, f in self._found.items() if f and f.relation != ">="})

    def recalled(self, work: Callable[..., T], *arguments: Any) -> T:
        """The result of `work`, kept until more is known. Inside another search it could be a poorer one."""
        if (key := (work.__name__, arguments)) in self._recalled:
            return self._recalled[key]
        result = work(*arguments)
        if not self._depth:
            self._recalled[key] = result
        return result

    def instances(self, fact: Fact, terms: frozenset[Index]) -> Iterator[Fact]:
        for choice in choices(fact.poly.variables, terms):
            self.budget.spend()
            yield self._instance(fact, choice)

    def _instantiated(self, fact: Fact, choice: Indices) -> Fact:
        return self.kernel.instance(fact, dict(zip(fact.poly.variables, choice, strict=True)))

    def holds(self, poly: Poly, relation: str) -> Fact | None:
        if relation == "=":
            return self.kernel.zero(poly) if self.algebra.is_zero(poly) else None
        fact = self.nonzero(poly) if relation == "!=" else self.nonnegative(poly)
        return fact if fact and fact.gives(relation) else None

    def signed(self, poly: Poly) -> Signed | None:
        for sign in (1, -1):
            if fact := self.nonnegative(poly.scaled(sign)):
                return Signed(sign, fact)
        return None

    def nonnegative(self, poly: Poly) -> Fact | None:
        """That `poly` is positive, or else that it is not negative."""
        if (value := poly.as_constant) is not None:
            return self.kernel.scaled(self.one, value) if value >= 0 else None
        if poly in self._found:
            return self._found[poly]
        if self._depth >= _MAX_DEPTH or self._chained >= self._failed.get(poly, _MAX_DEPTH):
            return None
        if self.examples.rule_out(poly, ">="):
            self._failed[poly] = 0
            return None
        self._found[poly] = None  # against going in a circle
        self._depth += 1
        try:
            best = self._best(poly)
        finally:
            self._depth -= 1
            self._found.pop(poly, None)
        if best:
            self._found[poly] = best
        else:
            self._failed[poly] = self._chained
        return best

    def _best(self, poly: Poly) -> Fact | None:
        self.budget.spend(10)
        best = None
        ways = (self._termwise, self._known, self._numeric, self.by_cases, self._factored, self._under_sum)
        for way in (*ways, self._collected, self._quadratic, self._radical, self.by_each_term):
            best = _stronger(best, way(poly))
            if best and (best.relation != ">=" or self.examples.rule_out(poly, ">")):
                break
        if best and best.relation == ">=" and (apart := self._known_nonzero(poly)):
            best = self.kernel.strictly(best, apart)
        return best and self.kernel.restate(best, poly)

    def as_square(self, poly: Poly) -> Fact | None:
        """Like `nonnegative`, with squares completed for this once."""
        kept = self.completes_squares, self._found, self._failed, self._recalled, self._bounds
        self.completes_squares = True
        self._look_again({})
        try:
            return self.nonnegative(poly)
        finally:
            self.completes_squares, self._found, self._failed, self._recalled, self._bounds = kept

    def nonzero(self, poly: Poly) -> Fact | None:
        kernel = self.kernel
        signed = self.signed(poly)
        if signed and signed.fact.relation == ">":
            return signed.fact if signed.sign > 0 else kernel.nonzero(signed.fact, -1)
        if known := self._known_nonzero(poly):
            return known
        if poly.of_kind("delta"):
            fact = self.by_cases(poly, self.nonzero)
            return fact and kernel.restate(fact, poly)
        coefficient, monomial = self.algebra.factor(poly)
        if not coefficient:
            return None
        result = kernel.nonzero(self.one, coefficient)
        for atom, exponent in monomial:
            inner = atom.inner if atom.kind in ("base", "abs", "power", "prod") else atom.poly
            if atom.kind == "exp":
                factor = kernel.evident(atom, exponent)
            elif inner == poly or not (fact := self.nonzero(inner)):
                return None
            elif atom.kind == "abs":
                factor = kernel.magnitude(fact, exponent)
            else:
                fact = kernel.unsigned_power(atom, fact) if atom.kind in ("power", "prod") else fact
                factor = kernel.power(fact, exponent)
            result = kernel.times(result, factor)
        return kernel.restate(result, poly)

    def _known_nonzero(self, poly: Poly) -> Fact | None:
        for fact in self.facts:
            if fact.gives("!=") and len(fact.poly) == len(poly):
                for instance in self.instances(fact, poly.parts):
                    if weight := multiple_of(poly, instance.poly):
                        return self.kernel.nonzero(instance, weight)
        return None

    def product(self, factors: Iterable[Signed | None]) -> Signed | None:
        sign, result = 1, self.one
        for factor in factors:
            if factor is None:
                return None
            sign, result = sign * factor.sign, self.kernel.times(result, factor.fact)
        return Signed(sign, result)

    def power(self, base: Poly, signed: Signed | None, exponent: Rational, nonzero: Search) -> Signed | None:
        """The sign of a power: from that of its base, if that is `signed`, or else from an even exponent."""
        is_defined = signed and (exponent > 0 or signed.fact.relation == ">")
        if signed and is_defined and (signed.sign > 0 or exponent.denominator == 1):
            return Signed(signed.sign ** (int(exponent) % 2), self.kernel.power(signed.fact, exponent))
        if exponent % 2:
            return None
        if apart := nonzero(base):
            return Signed(1, self.kernel.power(apart, exponent))
        return Signed(1, self.kernel.square(base, int(exponent))) if exponent > 0 else None

    def monomial(self, monomial: Monomial) -> Signed | None:
        """The sign of a product of atoms, from the sign of each."""
        return self.product(self.recalled(self._factor, *factor) for factor in monomial)

    def _factor(self, atom: Atom, exponent: Rational) -> Signed | None:
        if atom.kind == "abs" and (apart := self.nonzero(atom.inner)):
            return Signed(1, self.kernel.magnitude(apart, exponent))
        if atom.kind in ("exp", "abs", "delta"):
            is_evident = atom.kind == "exp" or exponent > 0
            return Signed(1, self.kernel.evident(atom, exponent)) if is_evident else None
        signed = self.signed(atom.contents)
        if not (signed or self.completes_squares) and atom.kind == "base" and 0 < exponent <= 24:
            return None
        return self.power(atom.contents, signed, exponent, self.nonzero)

    def _term(self, coefficient: Rational, monomial: Monomial) -> Fact | None:
        if (signed := self.monomial(monomial)) and signed.sign * coefficient > 0:
            return self.kernel.scaled(signed.fact, coefficient)
        return None

    def _termwise(self, poly: Poly) -> Fact | None:
        if len(poly) == 1:
            ((monomial, coefficient),) = poly.items()
            match monomial:
                case [(atom, 1)] if atom.kind not in ("exp", "abs", "delta", "base"):
                    fact = self._atom(atom, 1 if coefficient > 0 else -1)
                    return fact and self.kernel.scaled(fact, coefficient)
            return self._term(coefficient, monomial)
        terms = []
        for monomial, coefficient in poly.items():
            sign = 1 if coefficient > 0 else -1
            if not (fact := self.nonnegative(Poly({monomial: sign}))):
                return None
            terms.append((sign * coefficient, fact))
        return self.kernel.combine(terms)

    def _atom(self, atom: Atom, sign: int) -> Fact | None:
        """That `sign * atom` is not negative, from what the atom is."""
        kernel = self.kernel
        if atom.kind == "number" and sign > 0 and (low := atom.indices[0].values.low) >= 0:
            return kernel.combine([(1, kernel.in_range(atom.indices[0])[0]), (low, self.one)])
        if atom.kind in ("power", "prod") and sign > 0:
            base = self.nonnegative(atom.inner)
            return base and kernel.unsigned_power(atom, base)
        if atom.kind == "log" and (signed := self.signed(atom.inner)) and signed.fact.relation == ">":
            sides = (signed.fact, self.one)[::sign]
            gap = self.nonnegative(sides[0].poly - sides[1].poly)
            return gap and kernel.through_log(gap, *sides)
        if atom.kind == "sum":
            names = atom.names()
            fact = self.nonnegative(self.algebra.opened(atom, names).scaled(sign))
            return fact and (self._some_weight(names, fact) or kernel.total(names, fact))
        return None

    def _some_weight(self, names: Indices, summand: Fact) -> Fact | None:
        """A sum is positive if its factors that may vanish have a positive sum."""
        if summand.relation == ">" or len(summand.poly) != 1:
            return None
        ((monomial, coefficient),) = summand.poly.items()
        positive = tuple(f for f in monomial if self.holds(Poly({(f,): 1}), ">"))
        weight = self.nonnegative(Poly({merged(monomial, positive, -1): coefficient})) if positive else None
        mass = weight and self.holds(self.algebra.total(names, weight.poly), ">")
        value = self.holds(Poly({positive: 1}), ">")
        return weight and mass and value and self.kernel.weighted_total(names, weight, mass, value)

    def _known(self, poly: Poly) -> Fact | None:
        """`poly` as a multiple of one known fact, plus terms that are not negative."""
        best = None
        for fact in [*self.facts, *self.bounds(poly)]:
            if fact.relation == "!=" or poly.kinds.isdisjoint(fact.poly.kinds):
                continue
            for instance in self.instances(fact, poly.parts):
                weights = [ratio(poly[m], c) for m, c in instance.poly.items() if m and m in poly]
                for weight in dict.fromkeys(w for w in weights if w > 0 or instance.relation == "="):
                    if rest := self._remainder(poly - instance.poly.scaled(weight), len(poly)):
                        best = _stronger(best, self.kernel.combine([(weight, instance), (1, rest)]))
                        if best and best.relation == ">":
                            return best
        return best

    def _remainder(self, rest: Poly, size: int) -> Fact | None:
        if rest.as_constant is not None:
            return self.nonnegative(rest)
        if self._chained >= 2 or len(rest) > size + 1:
            return None
        with self._chaining():
            return self._termwise(rest) if len(rest) >= max(size, 2) else self.nonnegative(rest)

    def _numeric(self, poly: Poly) -> Fact | None:
        return self.kernel.numeric(poly) if is_positive_constant(poly, self.budget) else None

    def by_cases(self, poly: Poly, search: Search | None = None) -> Fact | None:
        """A fact about `poly` from one about each case of its first indicator."""
        if not (deltas := poly.of_kind("delta")):
            return None
        search, cases = search or self.nonnegative, self.algebra.branches(poly, deltas[0])
        if_true = search(cases[0])
        if_false = if_true and search(cases[1])
        return if_true and if_false and self.kernel.cases(deltas[0], if_true, if_false)

    def by_each_term(self, poly: Poly, search: Search | None = None) -> Fact | None:
        """A fact about `poly` from the same one about each term of a maximum in it."""
        maxima = [(c, atom) for m, c in poly.items() for atom, e in m if atom.kind == "max" and e == 1]
        for _, atom in sorted(maxima)[:2]:
            (index,) = atom.names(poly.parts)
            if each := (search or self.nonnegative)(self.kernel.with_term(poly, atom, index)):
                return self.kernel.attained(poly, atom, index, each)
        return None

    def _factored(self, poly: Poly) -> Fact | None:
        if len(poly) < 2:
            return None
        coefficient, monomial = self.algebra.factor(poly)
        if not coefficient:
            return self.kernel.zero(poly)
        if [(a.kind, e) for a, e in monomial] == [("base", 1)] and monomial[0][0].inner.keys() == poly.keys():
            return None
        return self._term(coefficient, monomial)

    def _under_sum(self, poly: Poly) -> Fact | None:
        """Several sums over one range, as one sum with a summand that is not negative."""
        sums = [atom for atom in poly.of_kind("sum") if len(atom.bound) == 1]
        for values in dict.fromkeys(atom.bound[0].values for atom in sums) if len(poly) > 1 else ():
            index = unused(values, poly.parts)
            summand = self.algebra.as_one_sum(poly, index)
            if summand != poly and (fact := self.nonnegative(summand)):
                return self.kernel.total((index,), fact)
        return None

    def _collected(self, poly: Poly) -> Fact | None:
        """a*x + b, from the signs of a and b, or for 0 <= x <= 1 from its values at both ends."""
        if not 2 < len(poly) <= 6 or self._chained >= 2:
            return None
        kernel = self.kernel
        with self._chaining():
            for atom in poly.atoms:
                slope, rest = poly.split(atom)
                x = self.nonnegative(atom.poly) if len(slope) > 1 else None
                if not (x and (at_zero := self.nonnegative(rest))):
                    continue
                if rising := self.nonnegative(slope):
                    return kernel.combine([(1, kernel.times(x, rising)), (1, at_zero)])
                room = self.nonnegative(ONE - x.poly)
                if room and (at_one := self.nonnegative(slope + rest)):
                    return kernel.combine([(1, kernel.times(x, at_one)), (1, kernel.times(room, at_zero))])
        return None

    @contextmanager
    def _chaining(self) -> Iterator[None]:
        """Rules that can branch widely may call one another only twice."""
        self._chained += 1
        try:
            yield
        finally:
            self._chained -= 1

    def _quadratic(self, poly: Poly) -> Fact | None:
        """a*x^2 + b*x + c with no real root."""
        if len(poly) != 3 or () not in poly or len(poly.atoms) != 1:
            return None
        _, x, x_squared = sorted(poly, key=lambda monomial: sum(e * e for _, e in monomial))
        a, b = poly[x_squared], poly[x]
        least = poly[()] - ratio(b * b, 4 * a)
        if merged(x, x) != x_squared or a < 0 or least <= 0:
            return None
        square = self.kernel.square(Poly({x: 1, (): ratio(b, 2 * a)}))
        return self.kernel.combine([(a, square), (least, self.one)])

    def _radical(self, poly: Poly) -> Fact | None:
        """A square root that outweighs the other terms, as in sqrt(x^2 + 1) - x."""
        roots = [monomial for monomial in poly if any(atom.kind == "abs" for atom, _ in monomial)]
        if len(roots) != 1 or not 1 < len(poly) <= 4:
            return None
        root = self.nonnegative(Poly({roots[0]: poly[roots[0]]}))
        if root is None or any(e.denominator > 2 for atom, e in roots[0] if atom.kind == "abs"):
            return None
        rest = root.poly - poly
        gap = self.nonnegative(self.algebra.power(root.poly, 2) - self.algebra.power(rest, 2))
        return gap and self.kernel.dominates(gap, root, rest)

    # What a sum, a maximum or an integer is known to lie above or below, with no fact about it given.

    def bounds(self, poly: Poly) -> Iterator[Fact]:
        for atom in poly.of_kind("number", "sum", "max"):
            bounds = self._bounds[atom] = self._bounds.get(atom) or list(self._bounds_of(atom))
            yield from bounds
            if atom.kind == "sum" and bounds:
                for delta in poly.of_kind("delta"):
                    yield from self.two_terms(atom, *delta.indices)

    def two_terms(self, atom: Atom, a: Index, b: Index) -> Iterator[Fact]:
        """A sum of terms >= 0 is at least its terms at `a` and `b` together, where those differ."""
        name, *others = atom.names(a.parts | b.parts)
        if not others and a.values.within(name.values) and b.values.within(name.values):
            term = self.nonnegative(self.algebra.opened(atom, (name,)))
            apart = self.nonnegative(ONE - self.algebra.delta(name, a))
            if term and apart:
                rest = self.kernel.term_of_sum(name, self.kernel.times(apart, term))
                yield self.kernel.instance(rest, {name: b})

    def _bounds_of(self, atom: Atom) -> Iterator[Fact]:
        names = atom.names()
        if atom.kind == "number":
            yield from self.kernel.in_range(*atom.indices)
        elif atom.kind == "max":
            yield from (self.kernel.below_maximum(atom, i) for i in written_out(names[0].values) or names)
        elif term := self.nonnegative(self.algebra.opened(atom, names)):
            yield from self._bounds_of_sum(atom, names, term)

    def _bounds_of_sum(self, atom: Atom, names: Indices, term: Fact) -> Iterator[Fact]:
        """A sum of terms >= 0 is at least each term, and grows when an indicator is left out."""
        kernel, gaps, inner = self.kernel, [], term
        for index in names:
            gaps.append((1, kernel.term_of_sum(index, inner)))
            inner = kernel.total((index,), inner)
        yield self._strictly_above(atom, names, term) or kernel.combine(gaps)
        for delta in term.poly.of_kind("delta") if len(term.poly) == 1 else ():
            apart, rest = self.nonnegative(ONE - delta.poly), self.nonnegative(term.poly.split(delta)[0])
            if apart and rest:
                yield kernel.total(names, kernel.times(apart, rest))

    def _strictly_above(self, atom: Atom, names: Indices, term: Fact) -> Fact | None:
        """With two or more positive terms, the sum is strictly above each."""
        if len(names) > 1 or term.relation != ">":
            return None
        several = self.nonnegative(self.algebra.length(names[0].values) - ONE)
        if not (several and several.relation == ">"):
            return None
        weight = self.nonnegative(ONE - self.algebra.delta(*atom.names(names), *names))
        return weight and self.kernel.weighted_total(names, weight, several, term)

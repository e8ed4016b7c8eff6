"""Signs that can be read off a polynomial: from its terms, its factors, its cases, or one known fact.

A repeated factor of unknown sign is taken for a square only while `completes_squares` is set, so that the
caller can tell a step that needs this from one that does not.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from mclib.proofs.kernel.numeric import constant_sign
from mclib.proofs.kernel.ring import contents
from mclib.proofs.kernel.rules import Fact, Kernel
from mclib.proofs.kernel.terms import (
    ONE,
    Atom,
    Index,
    Monomial,
    Poly,
    Rational,
    as_constant,
    atoms,
    choices,
    deep_atoms,
    leading,
    linear,
    magnitude,
    merged,
    minus,
    parts,
    plus,
    ratio,
    scaled,
    single,
    unused,
    variables,
)
from mclib.proofs.limits import Budget
from mclib.proofs.search.bounds import Bounds, names_for
from mclib.proofs.search.examples import Example, Examples

Signed = tuple[int, Fact]  # 1 or -1, and a fact about that multiple of something
T = TypeVar("T")
_MAX_DEPTH = 9


def stronger(a: Fact | None, b: Fact | None) -> Fact | None:
    return b if a is None or (b is not None and b.relation == ">" and a.relation != ">") else a


class Signs:
    def __init__(self, budget: Budget, examples: Sequence[Example] = ()) -> None:
        self.budget, self.examples = budget, Examples(examples, budget)
        self.kernel = Kernel(budget, self.holds)
        self.algebra = self.kernel.algebra
        self.completes_squares = True
        self.facts: list[Fact] = []
        self.bounds = Bounds(self)
        self.one = self.kernel.numeric(ONE)
        self._found: dict[frozenset, Fact | None] = {}
        self._failed: dict[frozenset, int] = {}  # how much chaining was already used up when it failed
        self._instances: dict[tuple, Fact] = {}
        self._free: dict[Fact, list[Index]] = {}
        self._kinds_in: dict[Fact, set[tuple[str, str]]] = {}
        self._recalled: dict[tuple, Any] = {}
        self._depth = 0
        self._chained = 0

    def forget(self) -> None:
        self._found.clear()
        self._failed.clear()
        self._instances.clear()
        self._recalled.clear()
        self.bounds.forget()

    def add(self, fact: Fact) -> None:
        if as_constant(fact.poly) is None and not any(
            known.poly == fact.poly and known.gives(fact.relation) for known in self.facts
        ):
            self.facts.append(fact)
            self.bounds.forget()
            self._failed.clear()
            self._recalled.clear()
            self._found = {key: f for key, f in self._found.items() if f and f.relation != ">="}

    def recalled(self, key: tuple, work: Callable[..., T], *arguments: Any) -> T:
        """The result of `work`, kept until more is known. Inside another search it could be a poorer one."""
        if (key := (work.__name__, key)) in self._recalled:
            return self._recalled[key]
        result = work(*arguments)
        if not self._depth:
            self._recalled[key] = result
        return result

    def instances(self, fact: Fact, terms: Iterable[Index]) -> Iterator[Fact]:
        if (free := self._free.get(fact)) is None:
            free = self._free[fact] = variables(fact.poly)
        for choice in choices(free, frozenset(terms)):
            self.budget.spend()
            if (instance := self._instances.get((fact, choice))) is None:
                instance = self.kernel.instance(fact, dict(zip(free, choice, strict=True)))
                self._instances[fact, choice] = instance
            yield instance

    def summed(self, bound: tuple[Index, ...], fact: Fact) -> Fact:
        key = ("summed", fact, bound)
        if key not in self._instances:
            self._instances[key] = self.kernel.total(bound, fact)
        return self._instances[key]

    def is_invertible(self, atom: Atom) -> bool:
        """Whether it is worth dividing by this atom, and allowed."""
        return atom.kind == "exp" or (atom.kind != "log" and self.nonzero(contents(atom)) is not None)

    def holds(self, poly: Poly, relation: str) -> Fact | None:
        if relation == "=":
            return self.kernel.zero(poly) if self.algebra.is_zero(poly) else None
        fact = self.nonzero(poly) if relation == "!=" else self.nonnegative(poly)
        return fact if fact and fact.gives(relation) else None

    def signed(self, poly: Poly) -> Signed | None:
        for sign in (1, -1):
            if fact := self.nonnegative(scaled(poly, sign)):
                return sign, fact
        return None

    def nonnegative(self, poly: Poly) -> Fact | None:
        """That `poly` is positive, or else that it is not negative."""
        if (value := as_constant(poly)) is not None:
            return self.kernel.combine([(value, self.one)]) if value >= 0 else None
        key = frozenset(poly.items())
        if key in self._found:
            return self._found[key]
        if self._depth >= _MAX_DEPTH or self._chained >= self._failed.get(key, _MAX_DEPTH):
            return None
        if self.examples.rule_out(poly, ">="):
            self._failed[key] = 0
            return None
        self._found[key] = best = None
        self._depth += 1
        try:
            self.budget.spend(10)
            ways = (
                self._termwise,
                self._known,
                self._numeric,
                self._cases,
                self._factored,
                self._under_sum,
                self._collected,
                self._quadratic,
                self._radical,
                lambda poly: self.bounds.by_each_term(poly, self.nonnegative),
            )
            for way in ways:
                best = stronger(best, way(poly))
                if best and (best.relation != ">=" or self.examples.rule_out(poly, ">")):
                    break
            if best and best.relation == ">=" and (apart := self._known_nonzero(poly)):
                best = self.kernel.strictly(best, apart)
            best = best and self.kernel.restate(best, poly)
        finally:
            self._depth -= 1
            self._found.pop(key, None)
        if best:
            self._found[key] = best
        else:
            self._failed[key] = self._chained
        return best

    def as_square(self, poly: Poly) -> Fact | None:
        """Like `nonnegative`, with squares completed for this once."""
        kept = self.completes_squares, self._found, self._failed, self._recalled, self.bounds
        self.completes_squares, self._found, self._failed, self._recalled = True, {}, {}, {}
        self.bounds = Bounds(self)
        try:
            return self.nonnegative(poly)
        finally:
            self.completes_squares, self._found, self._failed, self._recalled, self.bounds = kept

    def nonzero(self, poly: Poly) -> Fact | None:
        kernel = self.kernel
        signed = self.signed(poly)
        if signed and signed[1].relation == ">":
            return signed[1] if signed[0] > 0 else kernel.nonzero(signed[1], -1)
        if not poly:
            return None
        if known := self._known_nonzero(poly):
            return known
        for delta in (atom for atom in atoms(poly) if atom.kind == "delta"):
            if_true, if_false = map(self.nonzero, self.algebra.branches(poly, delta))
            return if_true and if_false and kernel.restate(kernel.cases(delta, if_true, if_false), poly)
        coefficient, monomial = self.algebra.factor(poly)
        if not coefficient:
            return None
        result = kernel.nonzero(self.one, coefficient)
        for atom, exponent in monomial:
            inner = atom.inner if atom.kind in ("base", "abs", "power", "prod") else single(atom)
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
        pivot = leading(poly)
        for fact in self.facts:
            if fact.gives("!=") and len(fact.poly) == len(poly):
                for instance in self.instances(fact, parts(poly)):
                    if pivot in instance.poly:
                        multiple = self.kernel.nonzero(instance, ratio(poly[pivot], instance.poly[pivot]))
                        if multiple.poly == poly:
                            return multiple
        return None

    def monomial(self, monomial: Monomial) -> Signed | None:
        """The sign of a product of atoms, from the sign of each."""
        sign, result = 1, self.one
        for atom, exponent in monomial:
            factor = self.recalled((atom, exponent), self._factor, atom, exponent)
            if factor is None:
                return None
            sign, result = sign * factor[0], self.kernel.times(result, factor[1])
        return sign, result

    def _factor(self, atom: Atom, exponent: Rational) -> Signed | None:
        kernel = self.kernel
        if atom.kind in ("exp", "delta"):
            return (1, kernel.evident(atom, exponent)) if atom.kind == "exp" or exponent > 0 else None
        inner = atom.inner if atom.kind in ("base", "abs") else single(atom)
        if atom.kind == "abs":
            if apart := self.nonzero(inner):
                return 1, kernel.magnitude(apart, exponent)
            return (1, kernel.evident(atom, exponent)) if exponent > 0 else None
        signed = self.signed(inner)
        if signed and (exponent > 0 or signed[1].relation == ">"):
            return signed[0] ** (int(exponent) % 2), kernel.power(signed[1], exponent)
        if exponent % 2 or (atom.kind == "base" and 0 < exponent <= 24 and not self.completes_squares):
            return None
        if apart := self.nonzero(inner):
            return 1, kernel.power(apart, exponent)
        return (1, kernel.square(inner, int(exponent))) if exponent > 0 else None

    def _termwise(self, poly: Poly) -> Fact | None:
        if len(poly) == 1:
            ((monomial, coefficient),) = poly.items()
            if (
                len(monomial) == 1
                and monomial[0][1] == 1
                and monomial[0][0].kind not in ("exp", "abs", "delta", "base")
            ):
                fact = self._atom(monomial[0][0], 1 if coefficient > 0 else -1)
                return fact and self.kernel.combine([(magnitude(coefficient), fact)])
            signed = self.monomial(monomial)
            if signed is None or signed[0] * coefficient < 0:
                return None
            return self.kernel.combine([(magnitude(coefficient), signed[1])])
        terms = []
        for monomial, coefficient in poly.items():
            if not (fact := self.nonnegative({monomial: 1 if coefficient > 0 else -1})):
                return None
            terms.append((magnitude(coefficient), fact))
        return self.kernel.combine(terms)

    def _atom(self, atom: Atom, sign: int) -> Fact | None:
        """That `sign * atom` is not negative, from what the atom is."""
        kernel = self.kernel
        if atom.kind == "number" and sign > 0 and (low := atom.indices[0].values.low) >= 0:
            return kernel.combine([(1, kernel.in_range(atom.indices[0])[0]), (low, self.one)])
        if atom.kind in ("power", "prod") and sign > 0:
            base = self.nonnegative(atom.inner)
            return base and kernel.unsigned_power(atom, base)
        if atom.kind == "log" and (signed := self.signed(atom.inner)) and signed[1].relation == ">":
            sides = (signed[1], self.one)[::sign]
            gap = self.nonnegative(minus(sides[0].poly, sides[1].poly))
            return gap and kernel.through_log(gap, *sides)
        if atom.kind == "sum":
            names = names_for(atom, sorted(atom.parts))
            summand = scaled(self.algebra.opened(atom, names), sign)
            fact = self.nonnegative(summand)
            return fact and (self._some_weight(names, fact) or kernel.total(names, fact))
        return None

    def _some_weight(self, names: tuple[Index, ...], summand: Fact) -> Fact | None:
        """A sum is positive if its factors that may vanish have a positive sum."""
        if summand.relation == ">" or len(summand.poly) != 1:
            return None
        ((monomial, coefficient),) = summand.poly.items()
        positive = tuple(f for f in monomial if self.holds({(f,): 1}, ">"))
        weight = self.nonnegative({merged(monomial, positive, -1): coefficient}) if positive else None
        mass = weight and self.holds(self.algebra.total(names, weight.poly), ">")
        value = self.holds({positive: 1}, ">")
        return weight and mass and value and self.kernel.weighted_total(names, weight, mass, value)

    def _known(self, poly: Poly) -> Fact | None:
        """`poly` as a multiple of one known fact, plus terms that are not negative."""
        best, terms = None, frozenset(parts(poly))
        kinds = {(atom.kind, atom.name) for atom in atoms(poly)}
        for fact in [*self.facts, *self.bounds.of(poly)]:
            if fact.relation == "!=" or kinds.isdisjoint(self._kinds(fact)):
                continue
            for instance in self.instances(fact, terms):
                weights = [ratio(poly[m], c) for m, c in instance.poly.items() if m and m in poly]
                for weight in dict.fromkeys(w for w in weights if w > 0 or instance.relation == "="):
                    if rest := self._remainder(linear([(1, poly), (-weight, instance.poly)]), len(poly)):
                        best = stronger(best, self.kernel.combine([(weight, instance), (1, rest)]))
                        if best and best.relation == ">":
                            return best
        return best

    def _kinds(self, fact: Fact) -> set[tuple[str, str]]:
        if fact not in self._kinds_in:
            self._kinds_in[fact] = {(atom.kind, atom.name) for atom in atoms(fact.poly)}
        return self._kinds_in[fact]

    def _remainder(self, rest: Poly, size: int) -> Fact | None:
        if as_constant(rest) is not None:
            return self.nonnegative(rest)
        if self._chained >= 2 or len(rest) > size + 1:
            return None
        with self._chaining():
            return self._termwise(rest) if len(rest) >= max(size, 2) else self.nonnegative(rest)

    def _numeric(self, poly: Poly) -> Fact | None:
        if any(atom.kind not in ("exp", "log", "abs", "base") for atom in deep_atoms(poly)):
            return None
        return self.kernel.numeric(poly) if constant_sign(poly, self.budget) > 0 else None

    def _cases(self, poly: Poly) -> Fact | None:
        for delta in (atom for atom in atoms(poly) if atom.kind == "delta"):
            cases = self.algebra.branches(poly, delta)
            if_true = self.nonnegative(cases[0])
            if_false = if_true and self.nonnegative(cases[1])
            return if_true and if_false and self.kernel.cases(delta, if_true, if_false)
        return None

    def _factored(self, poly: Poly) -> Fact | None:
        if len(poly) < 2:
            return None
        coefficient, monomial = self.algebra.factor(poly)
        if not coefficient:
            return self.kernel.zero(poly)
        if [(a.kind, e) for a, e in monomial] == [("base", 1)] and monomial[0][0].inner.keys() == poly.keys():
            return None
        signed = self.monomial(monomial)
        if signed is None or signed[0] * coefficient < 0:
            return None
        return self.kernel.combine([(magnitude(coefficient), signed[1])])

    def _under_sum(self, poly: Poly) -> Fact | None:
        """Several sums over one range, as one sum with a summand that is not negative."""
        sums = [atom for atom in atoms(poly) if atom.kind == "sum" and len(atom.bound) == 1]
        for values in dict.fromkeys(atom.bound[0].values for atom in sums) if len(poly) > 1 else ():
            index = unused(values, parts(poly))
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
            for atom in atoms(poly):
                slope = {merged(m, ((atom, -1),)): c for m, c in poly.items() if (atom, 1) in m}
                rest = {m: c for m, c in poly.items() if (atom, 1) not in m}
                if (
                    len(slope) < 2
                    or not (x := self.nonnegative(single(atom)))
                    or not (at_zero := self.nonnegative(rest))
                ):
                    continue
                if rising := self.nonnegative(slope):
                    return kernel.combine([(1, kernel.times(x, rising)), (1, at_zero)])
                room = self.nonnegative(minus(ONE, x.poly))
                if room and (at_one := self.nonnegative(plus(slope, rest))):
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
        if len(poly) != 3 or () not in poly or len(atoms(poly)) != 1:
            return None
        _, x, x_squared = sorted(poly, key=lambda monomial: sum(magnitude(e) for _, e in monomial))
        a, b = poly[x_squared], poly[x]
        least = poly[()] - ratio(b * b, 4 * a)
        if merged(x, x) != x_squared or a < 0 or least <= 0:
            return None
        return self.kernel.combine([(a, self.kernel.square({x: 1, (): ratio(b, 2 * a)})), (least, self.one)])

    def _radical(self, poly: Poly) -> Fact | None:
        """A square root that outweighs the other terms, as in sqrt(x^2 + 1) - x."""
        roots = [monomial for monomial in poly if any(atom.kind == "abs" for atom, _ in monomial)]
        if len(roots) != 1 or not 1 < len(poly) <= 4:
            return None
        root = self.nonnegative({roots[0]: poly[roots[0]]})
        if root is None or any(e.denominator > 2 for atom, e in roots[0] if atom.kind == "abs"):
            return None
        rest = minus(root.poly, poly)
        gap = self.nonnegative(minus(self.algebra.power(root.poly, 2), self.algebra.power(rest, 2)))
        return gap and self.kernel.dominates(gap, root, rest)

"""Goals equivalent to a given one: its cases, its factors, and both its sides under a function."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import lcm

from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import Poly
from mclib.proofs.search.signs import Signs

_MAX_POWER = 12


@dataclass(frozen=True)
class Rearranging:
    """`search` tries another goal, at some effort. `left` is a step's greater side, as it was written."""

    signs: Signs
    search: Callable[[Poly, int], Fact | None]
    goal: Poly
    relation: str
    extra: list[Fact]
    effort: int
    left: Poly | None

    def attempt(self) -> Fact | None:
        return (
            self.signs.by_cases(self.goal, lambda case: self.search(case, self.effort + 1))
            or self._factors()
            or self._isolated_logs()
            or self._exponentiated()
            or self._positive_sides()
            or self.signs.by_each_term(self.goal, lambda each: self.search(each, self.effort))
        )

    def _in_facts(self, kind: str) -> bool:
        return any(fact.poly.of_kind(kind) for fact in (*self.extra, *self.signs.facts))

    def _factors(self) -> Fact | None:
        """Set aside the factors of known sign, and search for the sign of the rest."""
        signs = self.signs
        coefficient, monomial = signs.algebra.factor(self.goal)
        known, rest = signs.one, []
        for factor in monomial:
            signed = signs.monomial((factor,))
            if signed and (
                signed.fact.relation == ">" or (self.relation == ">=" and factor[0].kind != "base")
            ):
                coefficient, known = coefficient * signed.sign, signs.kernel.times(known, signed.fact)
            else:
                rest.append(factor)
        if len(rest) in (0, len(monomial)):
            return None
        fact = self.search(signs.algebra.tidy(tuple(rest)).scaled(coefficient), self.effort)
        return fact and signs.kernel.times(known, fact)

    def _isolated_logs(self) -> Fact | None:
        """T*log(s) >= z as log(s) >= z/T, to which exp can be applied."""
        signs = self.signs
        with_logs = [monomial for monomial in self.goal if any(atom.kind == "log" for atom, _ in monomial)]
        weights = {tuple(f for f in monomial if f[0].kind != "log") for monomial in with_logs}
        signed = signs.monomial(*weights) if len(weights) == 1 and () not in weights else None
        if signed is None or signed.fact.relation != ">":
            return None
        divided = signs.algebra.times(self.goal, signs.kernel.power(signed.fact, -1).poly)
        fact = self.search(divided, self.effort + 1)
        return fact and signs.kernel.times(signed.fact, fact)

    def _exponentiated(self) -> Fact | None:
        if not self.goal.of_kind("log") and (self.goal.of_kind("exp") or not self._in_facts("exp")):
            return None
        a, exp = self.goal.positive_terms, self.signs.algebra.exp
        fact = self.search(exp(a) - exp(a - self.goal), self.effort)
        return fact and self.signs.kernel.through_exp(fact, a, a - self.goal, back=True)

    def _splits(self) -> Iterator[tuple[Fact, Fact]]:
        """Ways to write the goal as a - b, with neither negative."""
        goal, nonnegative = self.goal, self.signs.nonnegative
        with_roots = (
            Poly({m: c for m, c in goal.items() if root in dict(m)}) for root in goal.of_kind("abs")[:3]
        )
        parts = filter(None, [self.left, goal.positive_terms, *with_roots])
        for a in dict.fromkeys(a for part in parts for a in (part, goal - part)):
            if a and a != goal and (first := nonnegative(a)) and (second := nonnegative(a - goal)):
                yield first, second

    def _positive_sides(self) -> Fact | None:
        """Compare the logarithms of the sides, or a power of them that removes the roots."""
        kernel, power = self.signs.kernel, self.signs.algebra.power
        takes_logs = self.goal.of_kind("exp") or self._in_facts("log")
        n = max(2, lcm(*(e.denominator for monomial in self.goal for a, e in monomial if a.kind == "abs")))
        takes_powers = n <= _MAX_POWER and (self.goal.of_kind("abs") or self.left is not None)
        for a, b in self._splits():
            has_logs = takes_logs and a.relation == b.relation == ">"
            if has_logs and (fact := self.search(kernel.log(a) - kernel.log(b), 0)):
                return kernel.through_log(fact, a, b, back=True)
            if takes_powers and (fact := self.search(power(a.poly, n) - power(b.poly, n), self.effort)):
                return kernel.through_power(fact, a, b, n, back=True)
        return None

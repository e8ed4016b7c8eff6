"""Goals equivalent to a given one: its cases, its factors, and both its sides under a function."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import lcm

from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import Poly, atoms, minus, scaled
from mclib.proofs.search.searcher import Searcher

_MAX_POWER = 12


@dataclass(frozen=True)
class Rearranging:
    """`left` is the greater side as it was written, where the goal is a whole step."""

    prover: Searcher
    goal: Poly
    relation: str
    extra: list[Fact]
    effort: int
    left: Poly | None

    def attempt(self) -> Fact | None:
        ways = (self._cases, self._factors, self._isolated_logs, self._exponentiated, self._positive_sides)
        found = next(filter(None, (way() for way in ways)), None)
        return found or self.prover.signs.bounds.by_each_term(self.goal, self._search)

    def _search(self, goal: Poly, more_effort: int = 0) -> Fact | None:
        return self.prover.search(goal, self.relation, self.extra, self.effort + more_effort)

    def _in_goal(self, kind: str) -> bool:
        return any(atom.kind == kind for atom in atoms(self.goal))

    def _in_facts(self, kind: str) -> bool:
        return any(
            a.kind == kind for fact in (*self.extra, *self.prover.signs.facts) for a in atoms(fact.poly)
        )

    def _positive_terms(self) -> Poly:
        return {monomial: c for monomial, c in self.goal.items() if c > 0}

    def _cases(self) -> Fact | None:
        delta = next((atom for atom in atoms(self.goal) if atom.kind == "delta"), None)
        if delta is None:
            return None
        cases = self.prover.algebra.branches(self.goal, delta)
        if_true = self._search(cases[0], 1)
        if_false = if_true and self._search(cases[1], 1)
        return if_true and if_false and self.prover.kernel.cases(delta, if_true, if_false)

    def _factors(self) -> Fact | None:
        """Set aside the factors of known sign, and search for the sign of the rest."""
        signs = self.prover.signs
        coefficient, monomial = signs.algebra.factor(self.goal)
        known, rest = signs.one, []
        for factor in monomial:
            signed = signs.monomial((factor,))
            if signed and (signed[1].relation == ">" or (self.relation == ">=" and factor[0].kind != "base")):
                coefficient, known = coefficient * signed[0], signs.kernel.times(known, signed[1])
            else:
                rest.append(factor)
        if len(rest) in (0, len(monomial)):
            return None
        fact = self._search(scaled(signs.algebra.tidy(tuple(rest)), coefficient))
        return fact and signs.kernel.times(known, fact)

    def _isolated_logs(self) -> Fact | None:
        """T*log(s) >= z as log(s) >= z/T, to which exp can be applied."""
        signs = self.prover.signs
        with_logs = [monomial for monomial in self.goal if any(atom.kind == "log" for atom, _ in monomial)]
        weights = {tuple(f for f in monomial if f[0].kind != "log") for monomial in with_logs}
        signed = signs.monomial(*weights) if len(weights) == 1 and () not in weights else None
        if signed is None or signed[1].relation != ">":
            return None
        fact = self._search(signs.algebra.times(self.goal, signs.kernel.power(signed[1], -1).poly), 1)
        return fact and signs.kernel.times(signed[1], fact)

    def _exponentiated(self) -> Fact | None:
        if not self._in_goal("log") and (self._in_goal("exp") or not self._in_facts("exp")):
            return None
        sides = self._positive_terms(), minus(self._positive_terms(), self.goal)
        fact = self._search(minus(*map(self.prover.algebra.exp, sides)))
        return fact and self.prover.kernel.from_exp(fact, *sides)

    def _splits(self) -> Iterator[tuple[Fact, Fact]]:
        """Ways to write the goal as a - b, with neither negative."""
        roots = [atom for atom in atoms(self.goal) if atom.kind == "abs"][:3]
        with_roots = ({m: c for m, c in self.goal.items() if root in dict(m)} for root in roots)
        seen: list[Poly] = []
        for part in filter(None, [self.left, self._positive_terms(), *with_roots]):
            for a in (part, minus(self.goal, part)):
                b = minus(a, self.goal)
                if a and b and a not in seen:
                    seen.append(a)
                    if (first := self.prover.signs.nonnegative(a)) and (
                        second := self.prover.signs.nonnegative(b)
                    ):
                        yield first, second

    def _positive_sides(self) -> Fact | None:
        """Compare the logarithms of the sides, or a power of them that removes the roots."""
        kernel, algebra = self.prover.kernel, self.prover.algebra
        takes_logs = self._in_goal("exp") or self._in_facts("log")
        n = max(2, lcm(*(e.denominator for monomial in self.goal for a, e in monomial if a.kind == "abs")))
        takes_powers = n <= _MAX_POWER and (self._in_goal("abs") or self.left is not None)
        for a, b in self._splits():
            if takes_logs and a.relation == b.relation == ">":
                logs = minus(kernel.log(a), kernel.log(b))
                if fact := self.prover.search(logs, self.relation, self.extra, 0):
                    return kernel.from_log(fact, a, b)
            if takes_powers and (
                fact := self._search(minus(algebra.power(a.poly, n), algebra.power(b.poly, n)))
            ):
                return kernel.from_power(fact, a, b, n)
        return None

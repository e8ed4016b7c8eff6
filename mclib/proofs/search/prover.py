"""The strategies for one step, cheapest first."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations
from math import lcm

from mclib.proofs.kernel.indices import Indices
from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import ZERO, Poly, Rational
from mclib.proofs.kernel.unfolding import Term, Unfolder, number, times
from mclib.proofs.limits import STEP_WORK, Budget
from mclib.proofs.search.combining import combine
from mclib.proofs.search.knowledge import Knowledge
from mclib.proofs.search.signs import Signs
from mclib.proofs.search.simplex import combination
from mclib.proofs.search.structure import Place, core, subterms, summands
from mclib.proofs.search.written import WrittenSigns

Monotone = str | Rational  # "log", "exp", or the exponent of a power
# Products are compared through the logarithms of their factors.
_MONOTONE = dict[str, Monotone](log="log", prod="log", exp="exp", sqrt=Fraction(1, 2), div=-1)
_MAX_PAIRS = 16
_MAX_POWER = 12


class Prover:
    """Each search is for `goal relation 0`, with the relation =, >=, > or !=, and may use `extra` facts."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self.signs = Signs(budget)
        self.kernel, self.algebra = self.signs.kernel, self.signs.algebra
        self.unfolder = Unfolder(budget)
        self.meaning = Meaning(self.kernel, self.side_condition)
        self.written = WrittenSigns(self.signs, self.meaning)
        self.knowledge = Knowledge(self.written)

    def side_condition(self, term: Term, relation: str) -> Fact | None:
        """A search of moderate effort, for what must be nonzero or positive."""
        poly = self.meaning.of(term)
        if relation == "=":
            return self.direct(poly, "=", [], 2)
        if fact := self.signs.holds(poly, relation):
            return fact
        if fact := self.written.holds(term, relation) or self.search(poly, relation, [], 1):
            self.signs.add(fact)
            if relation == "!=" and (signed := self.written.of(term)):
                self.signs.add(signed.fact)
        return fact

    def step(self, gap: Term, relation: str, lemmas: list[Fact]) -> Fact | None:
        """The full search, for a `gap` that is the difference of the two sides of a step."""
        goal = self.meaning.of(gap)
        if relation in ("=", ">=") and self.algebra.is_zero(goal):
            return self.kernel.zero(goal)
        left = self.meaning.of(gap.args[0])

        def first(*strategies: Callable[[], Fact | None]) -> Fact | None:
            for strategy in strategies:
                with self.budget.portion(STEP_WORK // 5, Refused):
                    if fact := strategy():
                        return self.kernel.restate(fact, goal, relation)
            return None

        if relation == "=":
            equations = [fact for fact in lemmas if fact.relation == "="]
            return first(
                lambda: self.as_stated(goal, "=", equations),
                lambda: self.direct(goal, "=", equations, 3),
                lambda: _Rearranging(self, goal, "=", [], 1, left).attempt(),
                lambda: self._termwise(gap, "=", []),
            ) or first(lambda: self._squeezed(goal, [*lemmas, *self.knowledge.hints()]))
        if evident := first(
            lambda: self.as_stated(goal, relation, lemmas),
            lambda: self.signs.holds(goal, relation),
            lambda: self.written.holds(gap, relation),
        ):
            return evident
        extra = [*lemmas, *self.knowledge.hints()]
        if relation == "!=":
            return first(lambda: self.search(goal, "!=", extra, 1))
        return first(
            lambda: self.direct(goal, relation, extra, 1),
            lambda: self._termwise(gap, relation, extra),
            lambda: self.direct(goal, relation, extra, 3),
            lambda: self._inside_functions(gap, relation, extra),
            lambda: _Rearranging(self, goal, relation, extra, 1, left).attempt(),
        )

    def as_stated(self, goal: Poly, relation: str, lemmas: list[Fact]) -> Fact | None:
        """The goal as a sum of lemma instances, each weighted just as it stands."""
        if relation != "!=" and (weights := combination(goal, lemmas, relation == ">", self.budget)):
            return self.kernel.combine(weights)
        return next((f for f in lemmas if f.gives(relation) and self.algebra.is_zero(goal - f.poly)), None)

    def direct(self, goal: Poly, relation: str, extra: list[Fact], rounds: int) -> Fact | None:
        facts = [*extra, *self.signs.facts]
        return self.signs.holds(goal, relation) or combine(self.signs, goal, relation, facts, rounds)

    def search(self, goal: Poly, relation: str, extra: list[Fact], effort: int) -> Fact | None:
        """`effort` is how many times over the goal may be rearranged."""
        if relation == "!=":
            for sign in (1, -1):
                if fact := self.search(goal.scaled(sign), ">", extra, effort):
                    return fact if sign > 0 else self.kernel.nonzero(fact, sign)
            return None
        if self.signs.examples.rule_out(goal, relation):
            return None
        fact = self.direct(goal, relation, extra, 2)
        if fact is None and effort:
            fact = _Rearranging(self, goal, relation, extra, effort - 1, None).attempt()
        return fact and self.kernel.restate(fact, goal, relation)

    def _inside_functions(self, gap: Term, relation: str, extra: list[Fact]) -> Fact | None:
        """Carry known inequalities inside the logarithms, exponentials, powers and denominators of a step."""
        found: list[Fact] = []
        for function, a, b in self._pairs(gap)[:_MAX_PAIRS]:
            with suppress(Refused):
                found += filter(None, [self._through(function, a, b, [*extra, *found])])
        if not found:
            return None
        extra += found  # for the strategy after this one too
        return self.direct(self.meaning.of(gap), relation, extra, 2) or self._termwise(gap, relation, extra)

    def _pairs(self, gap: Term) -> list[tuple[Monotone, Term, Term]]:
        """Two arguments of one function. Inner functions come first, so that outer ones can build on them."""
        of = self.meaning.of
        arguments: dict[Monotone, dict[Poly, Term]] = {"exp": {ZERO: number(0)}}
        for term in subterms(gap):
            if function := of(term.args[1]).as_constant if term.op == "pow" else _MONOTONE.get(term.op):
                argument = core(term.args[term.op == "div"])
                arguments.setdefault(function, {}).setdefault(of(argument), argument)
        pairs = [
            (function, a, b)
            for function, terms in arguments.items()
            for a, b in permutations(terms.values(), 2)
            if of(a).as_constant is None or of(b).as_constant is None
        ]
        return sorted(pairs, key=lambda pair: max(len(subterms(term)) for term in pair[1:]))

    def _through(self, function: Monotone, a: Term, b: Term, extra: list[Fact]) -> Fact | None:
        """Compare f(a) with f(b), if a is not below b."""
        kernel, x, y = self.kernel, self.meaning.of(a), self.meaning.of(b)
        needs_sign = () if function == "exp" else (a, b)
        signs = (self.side_condition(term, ">") or self.side_condition(term, ">=") for term in needs_sign)
        sides = [fact for fact in signs if fact]
        if len(sides) < len(needs_sign) or not (gap := self.direct(x - y, ">=", extra, 2)):
            return None
        if gap.relation == ">=":
            gap = self.direct(x - y, ">", extra, 1) or gap
        if isinstance(function, str):
            return kernel.through_log(gap, sides[0], sides[1]) if sides else kernel.through_exp(gap, x, y)
        fact = kernel.through_power(gap, sides[0], sides[1], max(function, -function))
        return fact if function > 0 else kernel.times(fact, kernel.power(kernel.times(*sides), function))

    def parts_of_sums(self, extra: list[Fact]) -> list[Fact]:
        """For each known inequality with one free index, that its sum is at least any one term."""
        known = (fact for fact in (*extra, *self.signs.facts) if fact.gives(">=") and len(fact.poly) > 1)
        return [self.kernel.term_of_sum(f.poly.variables[0], f) for f in known if len(f.poly.variables) == 1]

    def _squeezed(self, goal: Poly, extra: list[Fact]) -> Fact | None:
        """An equation from two inequalities, or from a square that is not positive."""
        for sign in (1, -1):
            if above := self.direct(goal.scaled(sign), ">=", extra, 2):
                rest = goal.scaled(-sign)
                below = self.direct(rest, ">=", extra, 2)
                if below := below or self.direct(rest, ">=", self.parts_of_sums([above, *extra]), 2):
                    return self.kernel.combine([(sign, self.kernel.squeeze(above, below))])
        square = len(goal) <= 4 and self.direct(-self.algebra.power(goal, 2), ">=", extra, 2)
        return self.kernel.root_of_zero(goal, square) if square else None

    def _termwise(self, gap: Term, relation: str, extra: list[Fact]) -> Fact | None:
        """Compare sums over the same indices summand by summand."""
        groups: dict[Indices, Poly] = {}
        for place in summands(Place(gap)):
            self.budget.spend(5)
            summand = self.meaning.of(times(place.weight(), place.term))
            bound = tuple(sorted(place.bound))
            groups[bound] = groups.get(bound, ZERO) + summand
        if not any(groups):
            return None
        facts = []
        for bound, summand in groups.items():
            if not (fact := self.search(summand, relation if bound or relation == "=" else ">=", extra, 1)):
                return None
            facts.append((1, self.kernel.total(bound, fact)))
        return self.kernel.combine(facts)


@dataclass(frozen=True)
class _Rearranging:
    """Goals equivalent to a given one: its cases, its factors, and both its sides under a function."""

    prover: Prover
    goal: Poly
    relation: str
    extra: list[Fact]
    effort: int
    left: Poly | None  # the greater side as it was written, where the goal is a whole step

    def attempt(self) -> Fact | None:
        ways = (self._factors, self._isolated_logs, self._exponentiated, self._positive_sides)
        found = self.prover.signs.by_cases(self.goal, lambda case: self._search(case, 1))
        found = found or next(filter(None, (way() for way in ways)), None)
        return found or self.prover.signs.by_each_term(self.goal, self._search)

    def _search(self, goal: Poly, more_effort: int = 0) -> Fact | None:
        return self.prover.search(goal, self.relation, self.extra, self.effort + more_effort)

    def _in_facts(self, kind: str) -> bool:
        return any(fact.poly.of_kind(kind) for fact in (*self.extra, *self.prover.signs.facts))

    def _factors(self) -> Fact | None:
        """Set aside the factors of known sign, and search for the sign of the rest."""
        signs = self.prover.signs
        coefficient, monomial = signs.algebra.factor(self.goal)
        known, rest = signs.one, []
        for factor in monomial:
            signed = signs.monomial((factor,))
            may_vanish = self.relation == ">=" and factor[0].kind != "base"
            if signed and (signed.fact.relation == ">" or may_vanish):
                coefficient, known = coefficient * signed.sign, signs.kernel.times(known, signed.fact)
            else:
                rest.append(factor)
        if len(rest) in (0, len(monomial)):
            return None
        fact = self._search(signs.algebra.tidy(tuple(rest)).scaled(coefficient))
        return fact and signs.kernel.times(known, fact)

    def _isolated_logs(self) -> Fact | None:
        """T*log(s) >= z as log(s) >= z/T, to which exp can be applied."""
        signs = self.prover.signs
        with_logs = [monomial for monomial in self.goal if any(atom.kind == "log" for atom, _ in monomial)]
        weights = {tuple(f for f in monomial if f[0].kind != "log") for monomial in with_logs}
        signed = signs.monomial(*weights) if len(weights) == 1 and () not in weights else None
        if signed is None or signed.fact.relation != ">":
            return None
        fact = self._search(signs.algebra.times(self.goal, signs.kernel.power(signed.fact, -1).poly), 1)
        return fact and signs.kernel.times(signed.fact, fact)

    def _exponentiated(self) -> Fact | None:
        if not self.goal.of_kind("log") and (self.goal.of_kind("exp") or not self._in_facts("exp")):
            return None
        a, exp = self.goal.positive_terms, self.prover.algebra.exp
        fact = self._search(exp(a) - exp(a - self.goal))
        return fact and self.prover.kernel.through_exp(fact, a, a - self.goal, back=True)

    def _splits(self) -> Iterator[tuple[Fact, Fact]]:
        """Ways to write the goal as a - b, with neither negative."""
        goal, nonnegative = self.goal, self.prover.signs.nonnegative
        roots = goal.of_kind("abs")[:3]
        with_roots = (Poly({m: c for m, c in goal.items() if root in dict(m)}) for root in roots)
        parts = filter(None, [self.left, goal.positive_terms, *with_roots])
        for a in dict.fromkeys(a for part in parts for a in (part, goal - part)):
            if a and a != goal and (first := nonnegative(a)) and (second := nonnegative(a - goal)):
                yield first, second

    def _positive_sides(self) -> Fact | None:
        """Compare the logarithms of the sides, or a power of them that removes the roots."""
        kernel, power = self.prover.kernel, self.prover.algebra.power
        takes_logs = self.goal.of_kind("exp") or self._in_facts("log")
        n = max(2, lcm(*(e.denominator for monomial in self.goal for a, e in monomial if a.kind == "abs")))
        takes_powers = n <= _MAX_POWER and (self.goal.of_kind("abs") or self.left is not None)
        for a, b in self._splits():
            has_logs = takes_logs and a.relation == b.relation == ">"
            if has_logs and (fact := self._search(kernel.log(a) - kernel.log(b), -self.effort)):
                return kernel.through_log(fact, a, b, back=True)
            if takes_powers and (fact := self._search(power(a.poly, n) - power(b.poly, n))):
                return kernel.through_power(fact, a, b, n, back=True)
        return None

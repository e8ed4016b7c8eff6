"""The strategies for one step, cheapest first."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import Index, Poly, minus, plus, scaled, variables
from mclib.proofs.kernel.unfolding import Term, Unfolder
from mclib.proofs.limits import STEP_WORK, Budget
from mclib.proofs.search.combining import combine
from mclib.proofs.search.examples import Example
from mclib.proofs.search.knowledge import Knowledge
from mclib.proofs.search.monotone import carried
from mclib.proofs.search.rearranging import Rearranging
from mclib.proofs.search.signs import Signs
from mclib.proofs.search.simplex import combination
from mclib.proofs.search.structure import Place, summands
from mclib.proofs.search.written import WrittenSigns


class Prover:
    """Each search is for `goal relation 0`, with the relation =, >=, > or !=, and may use `extra` facts."""

    def __init__(self, budget: Budget, examples: Sequence[Example] = ()) -> None:
        self.budget = budget
        self.signs = Signs(budget, examples)
        self.kernel, self.algebra = self.signs.kernel, self.signs.algebra
        self.unfolder = Unfolder(budget)
        self.meaning = Meaning(self.kernel, self.side_condition)
        self.written = WrittenSigns(self.signs, self.meaning)
        self.knowledge = Knowledge(self.signs, self.meaning, self.written)

    def side_condition(self, term: Term, relation: str) -> Fact | None:
        """A search of moderate effort, for what must be nonzero or positive."""
        poly = self.meaning.of(term)
        if relation == "=":
            return self.direct(poly, "=", [], 2)
        fact = self.signs.holds(poly, relation)
        if fact is None and (
            fact := self.written.holds(term, relation) or self.search(poly, relation, [], 1)
        ):
            self.signs.add(fact)
            if relation == "!=" and (signed := self.written.of(term)):
                self.signs.add(signed[1])
        return fact

    def step(self, gap: Term, relation: str, lemmas: list[Fact]) -> Fact | None:
        """The full search, for a `gap` that is the difference of the two sides of a step."""
        goal = self.meaning.of(gap)
        if relation in ("=", ">=") and self.algebra.is_zero(goal):
            return self.kernel.zero(goal)
        left = self.meaning.of(gap.args[0])

        def first(*strategies: Callable[[], Fact | None]) -> Fact | None:
            for strategy in strategies:
                with self.budget.portion(STEP_WORK // 5), suppress(Refused):
                    if fact := strategy():
                        return self.kernel.restate(fact, goal, relation)
            return None

        if relation == "=":
            equations = [fact for fact in lemmas if fact.relation == "="]
            return first(
                lambda: self.as_stated(goal, "=", equations),
                lambda: self.direct(goal, "=", equations, 3),
                lambda: Rearranging(self, goal, "=", [], 1, left).attempt(),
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
            lambda: Rearranging(self, goal, relation, extra, 1, left).attempt(),
        )

    def as_stated(self, goal: Poly, relation: str, lemmas: list[Fact]) -> Fact | None:
        """The goal as a sum of lemma instances, each weighted just as it stands."""
        if relation != "!=" and (weights := combination(goal, lemmas, relation == ">", self.budget)):
            return self.kernel.combine(weights)
        return next(
            (f for f in lemmas if f.gives(relation) and self.algebra.is_zero(minus(goal, f.poly))), None
        )

    def direct(self, goal: Poly, relation: str, extra: list[Fact], rounds: int) -> Fact | None:
        facts = [*extra, *self.signs.facts]
        return self.signs.holds(goal, relation) or combine(self.signs, goal, relation, facts, rounds)

    def search(self, goal: Poly, relation: str, extra: list[Fact], effort: int) -> Fact | None:
        """`effort` is how many times over the goal may be rearranged."""
        if relation == "!=":
            for sign in (1, -1):
                if fact := self.search(scaled(goal, sign), ">", extra, effort):
                    return fact if sign > 0 else self.kernel.nonzero(fact, sign)
            return None
        if self.signs.examples.rule_out(goal, relation):
            return None
        fact = self.direct(goal, relation, extra, 2)
        if fact is None and effort:
            fact = Rearranging(self, goal, relation, extra, effort - 1, None).attempt()
        return fact and self.kernel.restate(fact, goal, relation)

    def _inside_functions(self, gap: Term, relation: str, extra: list[Fact]) -> Fact | None:
        found = carried(self, gap, extra)
        if not found:
            return None
        extra += found  # for the strategy after this one too
        return self.direct(self.meaning.of(gap), relation, extra, 2) or self._termwise(gap, relation, extra)

    def parts_of_sums(self, extra: list[Fact]) -> list[Fact]:
        """For each known inequality with one free index, that its sum is at least any one term."""
        found = []
        for fact in (*extra, *self.signs.facts):
            if fact.gives(">=") and len(fact.poly) > 1 and len(free := variables(fact.poly)) == 1:
                found.append(self.kernel.term_of_sum(free[0], fact))
        return found

    def _squeezed(self, goal: Poly, extra: list[Fact]) -> Fact | None:
        """An equation from two inequalities, or from a square that is not positive."""
        for sign in (1, -1):
            if above := self.direct(scaled(goal, sign), ">=", extra, 2):
                rest = scaled(goal, -sign)
                below = self.direct(rest, ">=", extra, 2)
                if below := below or self.direct(rest, ">=", self.parts_of_sums([above, *extra]), 2):
                    return self.kernel.combine([(sign, self.kernel.squeeze(above, below))])
        square = len(goal) <= 4 and self.direct(scaled(self.algebra.power(goal, 2), -1), ">=", extra, 2)
        return self.kernel.root_of_zero(goal, square) if square else None

    def _termwise(self, gap: Term, relation: str, extra: list[Fact]) -> Fact | None:
        """Compare sums over the same indices summand by summand."""
        groups: dict[tuple[Index, ...], Poly] = {}
        for place in summands(Place(gap)):
            self.budget.spend(5)
            summand = self.meaning.of(Term("mul", (place.weight(), place.term)))
            bound = tuple(sorted(place.bound))
            groups[bound] = plus(groups.get(bound, {}), summand)
        if not any(groups):
            return None
        facts = []
        for bound, summand in groups.items():
            if not (fact := self.search(summand, relation if bound or relation == "=" else ">=", extra, 1)):
                return None
            facts.append((1, self.kernel.total(bound, fact)))
        return self.kernel.combine(facts)

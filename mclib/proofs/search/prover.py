"""The prover: what is known so far, and the strategies for one step, cheapest first."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import permutations
from math import lcm

from mclib.proofs.kernel.meaning import MaybeUndefined, Meaning
from mclib.proofs.kernel.ring import contents
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import (
    Index,
    Poly,
    as_constant,
    atoms,
    merged,
    minus,
    plus,
    scaled,
    single,
)
from mclib.proofs.kernel.unfolding import Term, Unfolder
from mclib.proofs.limits import STEP_WORK, Budget
from mclib.proofs.search.combining import combine
from mclib.proofs.search.signs import Signs
from mclib.proofs.search.simplex import combination
from mclib.proofs.search.structure import Place, core, subterms, summands
from mclib.proofs.search.written import WrittenSigns

_MAX_PAIRS = 16
_MAY_HAVE_SIGN = ("pow", "mul", "log", "sum", "sqrt")


class Prover:
    def __init__(self, budget: Budget, finds_squares: bool = False) -> None:
        self.budget = budget
        self.signs = Signs(budget, finds_squares)
        self.kernel, self.algebra = self.signs.kernel, self.signs.algebra
        self.unfolder = Unfolder(budget)
        self.meaning = Meaning(self.kernel, self.side_condition)
        self.written = WrittenSigns(self.signs, self.meaning)
        self._hints: list[Fact] = []
        self._unread: list[Term] = []

    # What is known.

    def learn(self, fact: Fact) -> None:
        """Keep a proved fact for the steps below."""
        self.written.forget()
        if (
            len(integers := [a.indices[0] for a in atoms(fact.poly) if a.kind == "number"])
            == len(fact.poly)
            == 2
        ):
            for pair in permutations(integers):
                with suppress(Refused):
                    self.learn(self.kernel.indicator(fact, *pair))
        if fact.relation == "=" and (self.algebra.is_zero(fact.poly) or self._as_rewrite(fact)):
            return
        for consequence in (fact, self._cancelled(fact), *self._consequences(fact)):
            self.signs.add(consequence)
        if fact.gives(">=") and len(fact.poly) > 1:
            self._learn_signs(fact.poly)
        self.meaning.forget()

    def _as_rewrite(self, equation: Fact) -> bool:
        order = {"entry": 0, "sum": 1, "log": 2, "prod": 2, "delta": 3}
        solvable = [atom for atom in reversed(atoms(equation.poly)) if atom.kind in order]
        for atom in sorted(
            solvable, key=lambda a: (order[a.kind], ((a, 1),) not in equation.poly, len(a.bound))
        ):
            bound = self.signs.term_bound(atom) if atom.kind == "sum" else None
            try:
                displaced = self.kernel.rewrite_with(equation, atom)
            except Refused:
                continue
            self.signs.forget()
            known = [self.kernel.refreshed(fact) for fact in (*self.signs.facts, bound) if fact]
            self._hints = [self.kernel.refreshed(hint) for hint in self._hints]
            self.signs.facts = []
            for fact in known:
                if fact.relation != "=":
                    self.signs.add(fact)
                    self.signs.add(self._cancelled(fact))
            self.signs.forget()
            self.meaning.forget()
            for fact in (*displaced, *(fact for fact in known if fact.relation == "=")):
                self.learn(self.kernel.refreshed(fact))
            return True
        return False

    def _cancelled(self, fact: Fact) -> Fact:
        """`fact` without its denominators and its factors of known sign."""
        if len(fact.poly) > 30:
            return fact
        known = [self.signs.monomial((factor,)) for factor in self.algebra.factor(fact.poly)[1]]
        for signed in known:
            if signed and signed[1].relation == ">":
                fact = self.kernel.times(fact, self.kernel.power(signed[1], -1))
        return fact

    def _consequences(self, fact: Fact) -> Iterator[Fact]:
        """That the factors of a nonzero product are nonzero, and a bound on an exponential in logarithms."""
        if fact.gives("!=") and len(fact.poly) <= 30:
            for atom, exponent in self.algebra.factor(fact.poly)[1]:
                if exponent > 0 and atom.kind != "exp" and not self.signs.nonzero(contents(atom)):
                    yield self.kernel.factor_of(fact, atom)
        if len(fact.poly) == 2 and any(atom.kind == "exp" for atom in atoms(fact.poly)):
            above = {m: c for m, c in fact.poly.items() if c > 0}
            a, b = (self.signs.holds(side, ">") for side in (above, minus(above, fact.poly)))
            if a and b:
                yield self.kernel.through_log(fact, a, b)

    def _learn_signs(self, poly: Poly) -> None:
        """The sign of a variable is needed often, so work it out once from the facts together."""
        for atom in atoms(poly):
            if atom.kind == "entry" and not self.signs.signed(single(atom)):
                for sign, relation in ((1, ">"), (1, ">="), (-1, ">"), (-1, ">=")):
                    if fact := combine(self.signs, scaled(single(atom), sign), relation, self.signs.facts, 2):
                        self.signs.add(fact)
                        break

    def notice(self, *terms: Term) -> None:
        """Let later steps use the squares, and other terms of known sign, that are written in `terms`."""
        self._unread.extend(terms)

    def _written_facts(self) -> list[Fact]:
        terms = [term for term in subterms(*self._unread, derivatives=False) if term.op in _MAY_HAVE_SIGN]
        self._unread.clear()
        with self.budget.portion(STEP_WORK // 4):
            for term in sorted(reversed(terms), key=lambda term: term.op != "pow"):
                with self.budget.portion(STEP_WORK // 20), suppress(Refused, MaybeUndefined):
                    signed = self.written.of(term) if len(self.meaning.of(term)) > 1 else None
                    is_new = signed and all(hint.poly != signed[1].poly for hint in self._hints)
                    if signed and is_new and not self.signs.holds(signed[1].poly, signed[1].relation):
                        self._hints.append(signed[1])
        return self._hints[::-1]

    # Searching.

    def side_condition(self, term: Term, relation: str) -> Fact | None:
        """A search of moderate effort, for what must be nonzero or positive."""
        poly = self.meaning.of(term)
        if relation == "=":
            return self._direct(poly, "=", [], 2)
        fact = self.signs.holds(poly, relation)
        if fact is None:
            fact = self.written.holds(term, relation) or self._search(poly, relation, [], 1)
            if fact:
                self.signs.add(fact)
        return fact

    def step(self, gap: Term, relation: str, lemmas: list[Fact]) -> Fact | None:
        """That `gap relation 0`, where `gap` is a difference and the relation is =, >=, > or !=."""
        goal = self.meaning.of(gap)
        if relation in ("=", ">=") and self.algebra.is_zero(goal):
            return self.kernel.zero(goal)
        fact = None
        if relation != "=":
            fact = self._first(
                goal,
                relation,
                lambda: self.as_stated(goal, relation, lemmas),
                lambda: self.signs.holds(goal, relation),
                lambda: self.written.holds(gap, relation),
            )
        return fact or self._hard_step(gap, goal, relation, lemmas)

    def _first(self, goal: Poly, relation: str, *strategies: Callable[[], Fact | None]) -> Fact | None:
        for strategy in strategies:
            with self.budget.portion(STEP_WORK // 5), suppress(Refused):
                if fact := strategy():
                    return self.kernel.restate(fact, goal, relation)
        return None

    def _hard_step(self, gap: Term, goal: Poly, relation: str, lemmas: list[Fact]) -> Fact | None:
        extra = [*lemmas, *self._written_facts()]
        strategies: list[Callable[[], Fact | None]] = [
            lambda: self._direct(goal, relation, extra, 1),
            lambda: self._termwise(gap, relation, extra),
            lambda: self._direct(goal, relation, extra, 3),
            lambda: self._inside_functions(gap, goal, relation, extra),
            lambda: self._rearranged(goal, relation, extra, 1, gap),
        ]
        if relation == "=":
            strategies = [
                lambda: self._search(goal, "=", [], 2, gap),
                lambda: self._termwise(gap, "=", []),
                lambda: self._squeezed(goal, extra),
            ]
        elif relation == "!=":
            strategies = [lambda: self._search(goal, "!=", extra, 1)]
        return self._first(goal, relation, *strategies)

    def as_stated(self, goal: Poly, relation: str, lemmas: list[Fact]) -> Fact | None:
        """The step as a sum of lemma instances, each weighted just as it stands."""
        if weights := combination(goal, lemmas, relation == ">", self.budget):
            return self.kernel.combine(weights)
        same = (
            fact for fact in lemmas if fact.gives(relation) and self.algebra.is_zero(minus(goal, fact.poly))
        )
        return next(same, None)

    def _inside_functions(self, gap: Term, goal: Poly, relation: str, extra: list[Fact]) -> Fact | None:
        carried = self._monotone(gap, extra)
        extra += carried  # for the strategies after this one too
        return (
            (self._direct(goal, relation, extra, 2) or self._termwise(gap, relation, extra))
            if carried
            else None
        )

    def _rearranged(
        self, goal: Poly, relation: str, extra: list[Fact], effort: int, gap: Term | None
    ) -> Fact | None:
        return next(filter(None, self._transformed(goal, relation, extra, effort, gap)), None)

    def _direct(self, goal: Poly, relation: str, extra: list[Fact], rounds: int) -> Fact | None:
        return self.signs.holds(goal, relation) or combine(
            self.signs, goal, relation, [*extra, *self.signs.facts], rounds
        )

    def _search(
        self, goal: Poly, relation: str, extra: list[Fact], effort: int, gap: Term | None = None
    ) -> Fact | None:
        if relation == "!=":
            for sign in (1, -1):
                if fact := self._search(scaled(goal, sign), ">", extra, effort):
                    return self.kernel.nonzero(fact, sign)
            return None
        fact = self._direct(goal, relation, extra, effort + 1 if gap else 2)
        if fact is None and effort:
            fact = self._rearranged(goal, relation, extra, effort - 1, gap)
        return fact and self.kernel.restate(fact, goal, relation)

    def _transformed(
        self, goal: Poly, relation: str, extra: list[Fact], effort: int, gap: Term | None
    ) -> Iterator[Fact | None]:
        """Attempts at equivalent goals: by cases, factor by factor, and with a function applied to both sides."""
        kernel, algebra, signs = self.kernel, self.algebra, self.signs

        def search(poly: Poly) -> Fact | None:
            return self._search(poly, relation, extra, effort)

        for delta in [atom for atom in atoms(goal) if atom.kind == "delta"][:1]:
            cases = algebra.branches(goal, delta)
            if_true = self._search(cases[0], relation, extra, effort + 1)
            if_false = if_true and self._search(cases[1], relation, extra, effort + 1)
            yield if_true and if_false and kernel.cases(delta, if_true, if_false)

        yield self._by_factors(goal, relation, extra, effort)

        # T*log(s) >= z is log(s) >= z/T, to which exp can be applied.
        weights = {
            tuple(f for f in m if f[0].kind != "log") for m in goal if any(a.kind == "log" for a, _ in m)
        }
        if (
            len(weights) == 1
            and () not in weights
            and (signed := signs.monomial(*weights))
            and signed[1].relation == ">"
        ):
            inner = self._search(
                algebra.times(goal, kernel.power(signed[1], -1).poly), relation, extra, effort + 1
            )
            yield inner and kernel.times(signed[1], inner)

        kinds = {atom.kind for atom in atoms(goal)}
        in_facts = {atom.kind for fact in (*extra, *signs.facts) for atom in atoms(fact.poly)}
        above = {m: c for m, c in goal.items() if c > 0}
        splits = [(above, minus(above, goal))]
        if gap is not None and (left := self.meaning.of(gap.args[0])) != above:
            splits.insert(0, (left, minus(left, goal)))
        if "log" in kinds or ("exp" in in_facts and "exp" not in kinds):
            if fact := search(minus(*map(algebra.exp, splits[-1]))):
                yield kernel.from_exp(fact, *splits[-1])
        for root in [atom for atom in atoms(goal) if atom.kind == "abs"][:3]:
            with_root = {m: c for m, c in goal.items() if root in dict(m)}
            splits.append((with_root, minus(with_root, goal)))
        for sides in splits:
            for first, second in (sides, (scaled(sides[1], -1), scaled(sides[0], -1))):
                a_fact, b_fact = signs.nonnegative(first), signs.nonnegative(second)
                if not (a_fact and b_fact and first and second):
                    continue
                if ("exp" in kinds or "log" in in_facts) and a_fact.relation == b_fact.relation == ">":
                    logs = kernel.log(a_fact), kernel.log(b_fact)
                    if fact := self._search(minus(*logs), relation, extra, 0):
                        yield kernel.from_log(fact, a_fact, b_fact)
                n = lcm(*(e.denominator for m in goal for atom, e in m if atom.kind == "abs"))
                if (n > 1 or "abs" in kinds or gap is not None) and (n := max(n, 2)) <= 12:
                    fact = search(minus(algebra.power(first, n), algebra.power(second, n)))
                    yield fact and kernel.from_power(fact, a_fact, b_fact, n)

    def _by_factors(self, goal: Poly, relation: str, extra: list[Fact], effort: int) -> Fact | None:
        """Set aside the factors of known sign, and search for the sign of the rest."""
        coefficient, monomial = self.algebra.factor(goal)
        known, rest = self.signs.one, []
        for factor in monomial:
            signed = self.signs.monomial((factor,))
            if signed and (signed[1].relation == ">" or (relation == ">=" and factor[0].kind != "base")):
                coefficient, known = coefficient * signed[0], self.kernel.times(known, signed[1])
            else:
                rest.append(factor)
        if len(rest) == len(monomial) or not rest:
            return None
        fact = self._search(
            scaled(self.algebra.tidy(merged((), tuple(rest))), coefficient), relation, extra, effort
        )
        return fact and self.kernel.times(known, fact)

    def _squeezed(self, goal: Poly, extra: list[Fact]) -> Fact | None:
        """An equation from two inequalities, or from a square that is not positive."""
        above = self._direct(goal, ">=", extra, 2)
        below = above and self._direct(scaled(goal, -1), ">=", extra, 2)
        if above and below:
            return self.kernel.squeeze(above, below)
        square = len(goal) <= 4 and self._direct(scaled(self.algebra.power(goal, 2), -1), ">=", extra, 2)
        return self.kernel.root_of_zero(goal, square) if square else None

    def _termwise(self, gap: Term, relation: str, extra: list[Fact]) -> Fact | None:
        """Compare sums over the same indices summand by summand."""
        groups: dict[tuple[Index, ...], Poly] = {}
        for place in summands(Place(gap)):
            self.budget.spend(5)
            summand = self.meaning.of(Term("mul", (place.weight(), place.term)))
            bound = tuple(sorted(place.bound))
            groups[bound] = plus(groups.get(bound, {}), summand)
        if relation == "!=" or not any(groups):
            return None
        facts = []
        for bound, summand in groups.items():
            if not (fact := self._search(summand, relation if bound or relation == "=" else ">=", extra, 1)):
                return None
            facts.append((1, self.kernel.total(bound, fact)))
        return self.kernel.combine(facts)

    def _monotone(self, gap: Term, extra: list[Fact]) -> list[Fact]:
        """Known inequalities, carried inside the logarithms, exponentials, roots and denominators of a step."""
        arguments: dict[tuple, dict[frozenset, Term]] = {}
        for term in subterms(gap):
            exponent = as_constant(self.meaning.of(term.args[1])) if term.op == "pow" else None
            kind = {"sqrt": Fraction(1, 2), "div": -1, "pow": exponent, "log": "log", "exp": "exp"}.get(
                term.op
            )
            if kind:
                argument = core(term.args[term.op == "div"])
                arguments.setdefault((kind,), {}).setdefault(
                    frozenset(self.meaning.of(argument).items()), argument
                )
        found: list[Fact] = []
        pairs = [
            (kind, pair) for (kind,), terms in arguments.items() for pair in permutations(terms.values(), 2)
        ]
        pairs += [(k, (t, z)[::s]) for (k,), ts in arguments.items() if k == "exp" for t in ts.values()
                  for z in [Term("num")] for s in (1, -1)]  # fmt: skip
        # Inner functions first, so that outer ones can build on them.
        pairs.sort(key=lambda pair: max(len(subterms(term)) for term in pair[1]))
        for kind, (a, b) in pairs[:_MAX_PAIRS]:
            with suppress(Refused):
                found.extend(self._carried(kind, a, b, [*extra, *found]))
        return found

    def _carried(self, kind: str | int | Fraction, a: Term, b: Term, extra: list[Fact]) -> Iterator[Fact]:
        kernel, polys = self.kernel, (self.meaning.of(a), self.meaning.of(b))
        difference = minus(*polys)
        if all(as_constant(poly) is not None for poly in polys):
            return
        sides = [self.side_condition(t, ">") or self.side_condition(t, ">=") for t in (a, b) if kind != "exp"]
        gap = all(sides) and self._direct(difference, ">=", extra, 2)
        if not gap:
            return
        if gap.relation == ">=":
            gap = self._direct(difference, ">", extra, 1) or gap
        known = [side for side in sides if side]
        if kind == "exp":
            yield kernel.through_exp(gap, *polys)
        elif isinstance(kind, str):
            yield kernel.through_log(gap, *known)
        else:
            fact = kernel.through_power(gap, known[0], known[1], abs(kind))
            yield fact if kind > 0 else kernel.times(fact, kernel.power(kernel.times(*known), kind))

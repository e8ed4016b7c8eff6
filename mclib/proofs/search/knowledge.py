"""Keeping proved facts in the forms in which later steps will look for them."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, permutations

from mclib.proofs.kernel.indices import Index
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import Atom, Poly
from mclib.proofs.kernel.unfolding import Term
from mclib.proofs.limits import STEP_WORK
from mclib.proofs.search.combining import combine
from mclib.proofs.search.structure import core, subterms
from mclib.proofs.search.written import WrittenSigns

_MAY_HAVE_SIGN = ("pow", "mul", "log", "sum", "sqrt")
_SOLVE_FOR = {"entry": 0, "sum": 1, "log": 2, "prod": 2, "max": 2, "delta": 3}  # the preferred kinds first
_MAX_FACTORED_TERMS = 30


class Knowledge:
    def __init__(self, written: WrittenSigns) -> None:
        self.written, self.signs, self.meaning = written, written.signs, written.meaning
        self.kernel, self.algebra, self.budget = self.signs.kernel, self.signs.algebra, self.signs.budget
        self.labels: list[Index] = []  # the problem's integer variables that have no subscript
        self._hints: list[Fact] = []
        self.noticed: list[Term] = []  # later steps may use the squares, and other known signs, in these

    def learn(self, fact: Fact) -> None:
        self.written.of.cache_clear()
        integers = [atom.indices[0] for atom in fact.poly.of_kind("number")]
        if len(integers) == len(fact.poly) == 2:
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
        """Solve an equation for one of its atoms if that can be done, and restate all that is known."""

        def preference(atom: Atom) -> tuple:
            return _SOLVE_FOR[atom.kind], ((atom, 1),) not in equation.poly, len(atom.bound)

        latest_first = equation.poly.of_kind(*_SOLVE_FOR)[::-1]
        for atom in sorted(latest_first, key=preference):
            bounds = self._bounds_of_sum(atom) if atom.kind == "sum" else []
            try:
                displaced = self.kernel.rewrite_with(equation, atom)
            except Refused:
                continue
            self.signs.forget()
            known = [self.kernel.refreshed(fact) for fact in (*self.signs.facts, *bounds)]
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

    def _bounds_of_sum(self, atom: Atom) -> list[Fact]:
        """What is known of a sum by its terms, which nothing would show once it is rewritten."""
        signs, pairs = self.signs, combinations(self.labels, 2)
        return [*signs.bounds(atom.poly), *(fact for a, b in pairs for fact in signs.two_terms(atom, a, b))]

    def _cancelled(self, fact: Fact) -> Fact:
        """`fact` without its denominators and its factors of known sign."""
        if len(fact.poly) > _MAX_FACTORED_TERMS:
            return fact
        for signed in [self.signs.monomial((factor,)) for factor in self.algebra.factor(fact.poly)[1]]:
            if signed and signed.fact.relation == ">":
                fact = self.kernel.times(fact, self.kernel.power(signed.fact, -1))
        return fact

    def _consequences(self, fact: Fact) -> Iterator[Fact]:
        """That the factors of a nonzero product are nonzero, and a bound on an exponential in logarithms."""
        if fact.gives("!=") and len(fact.poly) <= _MAX_FACTORED_TERMS:
            for atom, exponent in self.algebra.factor(fact.poly)[1]:
                if exponent > 0 and atom.kind != "exp" and not self.signs.nonzero(atom.contents):
                    yield self.kernel.factor_of(fact, atom)
        if len(fact.poly) == 2 and fact.poly.of_kind("exp"):
            above = fact.poly.positive_terms
            a, b = (self.signs.holds(side, ">") for side in (above, above - fact.poly))
            if a and b:
                yield self.kernel.through_log(fact, a, b)

    def _learn_signs(self, poly: Poly) -> None:
        """The sign of a variable is needed often, so work it out once from the facts together."""
        for atom in poly.of_kind("entry"):
            if not self.signs.signed(atom.poly):
                for sign, relation in ((1, ">"), (1, ">="), (-1, ">"), (-1, ">=")):
                    if fact := combine(self.signs, atom.poly.scaled(sign), relation, self.signs.facts, 2):
                        self.signs.add(fact)
                        break

    def hints(self) -> list[Fact]:
        """The signs of the terms noticed so far, where their normal form would hide them."""
        terms = [term for term in subterms(*self.noticed, derivatives=False) if term.op in _MAY_HAVE_SIGN]
        self.noticed.clear()
        # Whoever writes (a + b)^2 may go on to drop a^2 or b^2.
        powers = [(core(term.args[0]), term.args[1]) for term in terms if term.op == "pow"]
        squares = [(base, n) for base, n in powers if base.op == "add" and n.op == "num" and n.value == 2]
        terms = [*(Term("pow", (part, n)) for base, n in squares for part in base.args), *terms]
        with self.budget.portion(STEP_WORK // 4):
            for term in sorted(terms, key=lambda term: term.op == "pow")[::-1]:  # the latest powers first
                with self.budget.portion(STEP_WORK // 20, Refused, MaybeUndefined):
                    self._read(term)
        return self._hints[::-1]

    def _read(self, term: Term) -> None:
        signed = self.written.of(term) if len(self.meaning.of(term)) > 1 else None
        if signed is None or any(hint.poly == signed.fact.poly for hint in self._hints):
            return
        if not self.signs.holds(signed.fact.poly, signed.fact.relation):
            self._hints.append(signed.fact)
            if term.op == "sum" and (summand := self.written.of(term.args[0])):
                self._hints.append(self.kernel.term_of_sum(term.indices[0], summand.fact))

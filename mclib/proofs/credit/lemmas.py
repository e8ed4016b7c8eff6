"""How much of the use of a lemma a step shows: what it is applied to, and what it gives."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import assert_never

from mclib.proofs.credit.goal import Goal, outline
from mclib.proofs.credit.scale import Lack
from mclib.proofs.kernel.terms import ONE, Poly, minus, plus
from mclib.proofs.kernel.unfolding import Application, Bindings, Term
from mclib.proofs.likeness import shape
from mclib.proofs.search.citing import Bound, Citations, Divergence, Mean, Minimum, Point, Touching, Use
from mclib.proofs.search.structure import factors, subterms, summed
from mclib.proofs.search.written import multiple_of
from mclib.proofs.syntax import Step

Lacks = tuple[Lack, ...]


@dataclass(frozen=True)
class Derivative:
    """A derivative that a chain is about. It is `worked` if the chain equates it with a formula."""

    order: str  # grad or hess
    call: Application
    worked: bool
    at_definition: bool  # its point is one that the problem defines, so its value is not plain to see


class Shown:
    """The judgement of the lemmas in one step."""

    def __init__(
        self, goal: Goal, step: Step, bindings: Bindings, citations: Citations, derivatives: list[Derivative]
    ) -> None:
        self.goal, self.step, self.bindings = goal, step, bindings
        self.citations, self.derivatives = citations, derivatives
        self.of, self.plain = citations.of, goal.likeness.meaning.of

    def lacks(self, use: Use) -> Lacks | None:
        """What is not written of this use; None if the step does nothing but name the lemma.

        Only a step that amounts to the goal has to be spelt out. A smaller one may be as short as a person's.
        """
        if isinstance(use, Minimum):
            return self._minimum(use)
        if isinstance(use, Touching) or not self._is_equivalent:
            return ()
        if self._is_copied and not any(
            _is_named(x) for place in self.citations.places for x in place.term.args
        ):
            return None
        applied, gives = self.applies(use), self.gives(use)
        gives = gives or (applied and isinstance(use, Bound) and self._cancels_at_once(use))
        return () if gives else (Lack.RESULT,) if applied else None

    def applies(self, use: Use, either_way: bool = False) -> bool:
        """Whether the step holds the lemma's argument, and the goal does not.

        Unless `either_way`, it must stand as the lemma needs it, and not upside down.
        """
        match use:
            case Bound():
                stands = use.place is not None and use.argument in use.place.term.args
                upright = not use.inverted or _is_named(use.argument)
                return self._is_new(use.argument) and stands and (upright or either_way)
            case Mean():
                written = [arg for place in self.citations.places for arg in place.term.args]
                stands = all(point.value in written for point in use.points)
                if use.function == "xlogx" and not either_way:
                    stands = stands and all(_is_named(p.value) or self._has_as_factor(p) for p in use.points)
                return stands and self._is_new(*(point.value for point in use.points))
            case Divergence():
                return self._is_new(*(point.value for point in use.points))
            case Minimum() | Touching():
                return False
            case _:
                assert_never(use)

    def gives(self, use: Bound | Mean | Divergence) -> bool:
        if isinstance(use, Bound):
            return self._gives_line(use)
        if isinstance(use, Mean):
            return self._gives_mean(use)
        # What Gibbs' inequality gives is 0, or the same sum at the other distribution.
        return self.applies(use) or all(
            self._is_argument(self.of(b), "log")
            and (self._is_argument(self.of(a), "log") or self._is_new(Term("mul", (a, Term("log", (b,))))))
            for a, b in use.compared
        )

    def _gives_line(self, use: Bound) -> bool:
        if self._is_written(use.line) and self._is_argument(self.of(use.argument), use.function):
            return True
        if self._is_restated and not self._is_new(use.argument):
            return False
        weighted = Term("mul", (use.place.weight(), use.line)) if use.place else use.line
        if self._is_written(use.line) or self._is_written(weighted):
            return True
        # Once summed, the bound may be 0 by the givens, and look like any other padding. Its terms tell.
        step = self.plain(self.citations.gap)
        total = self.plain(summed(weighted, use.place.bound if use.place else ()))
        return any(monomial and c * step.get(monomial, 0) < 0 for monomial, c in total.items())

    def _cancels_at_once(self, use: Bound) -> bool:
        """Whether what the lemma gives is written, though in terms that cancel: (t - p) + (p - t)."""
        weighted = self.of(Term("mul", (use.place.weight(), use.line)) if use.place else use.line)
        written = subterms(self.goal.session.gap(self.step, self.bindings), written=True)
        return any(multiple_of(self.of(term), weighted) for term in written)

    def _gives_mean(self, use: Mean) -> bool:
        if use.inside is not None:
            argument = use.inside.args[-1 if use.inside.op == "xlogy" else 0]
            spelt_out = self._is_new(argument) or any(t.op == "sum" for t in subterms(argument, written=True))
            in_goal = [self._shape(term) for term in self._in_goal if self.citations.function(term)]
            return use.function != "xlogx" and spelt_out and self._shape(use.inside) not in in_goal
        if not self._is_argument(use.mean, "log" if use.function == "xlogx" else use.function):
            return False
        if self.applies(use):
            return True
        # The values are not written as such, so the mean has to show them. A log(1) alone is padding for 0.
        mass = plus(*(self.of(summed(point.weight, point.bound)) for point in use.points))
        if use.function == "xlogx" and mass != ONE:
            return False
        terms = [
            p.weight if use.function == "xlogx" else Term("mul", (p.weight, p.value)) for p in use.points
        ]
        total = plus(*(self.plain(summed(term, p.bound)) for term, p in zip(terms, use.points, strict=True)))
        return use.mean != ONE or any(multiple_of(self.plain(term), total) for term in self.citations.written)

    def _minimum(self, use: Minimum) -> Lacks | None:
        point, function = self.citations.point, use.at.symbol
        own = [derivative for derivative in self.derivatives if derivative.call.symbol is function]
        first = [d for d in own if d.order == "grad"]
        second = [d for d in own if d.order == "hess" and point(d.call) != point(use.at)]
        if not (first and second):
            return None
        slope, curvature = (any(derivative.worked for derivative in some) for some in (first, second))
        if not (slope or curvature):
            return (Lack.DERIVATIVES,)
        is_plain = slope or any(not derivative.at_definition for derivative in first)
        # Whoever thought of the function has done the larger part.
        return () if function.own or (is_plain and curvature) else (Lack.DERIVATIVE,)

    @cached_property
    def _is_equivalent(self) -> bool:
        return self.goal.is_equivalent(self.step, self.bindings)

    @cached_property
    def _is_restated(self) -> bool:
        return self.goal.is_restated(self.step, self.bindings)

    @cached_property
    def _is_copied(self) -> bool:
        return self.goal.is_copied(self.step, self.bindings)

    @cached_property
    def _in_goal(self) -> list[Term]:
        return subterms(*self.goal.terms(self.bindings))

    @cached_property
    def _outlines(self) -> set[str]:
        return {outline(self.of(term)) for term in self._in_goal}

    def _shape(self, term: Term) -> dict:
        return shape(term, self.goal.session.budget)

    def _is_new(self, *terms: Term) -> bool:
        return any(outline(self.of(term)) not in self._outlines for term in terms)

    def _is_written(self, term: Term) -> bool:
        return any(multiple_of(self.of(other), self.of(term)) for other in self.citations.written)

    def _is_argument(self, poly: Poly, function: str) -> bool:
        """Whether the step has `function` at this value."""
        alike = {"log": ("log", "xlogy")}.get(function, (function,))
        applied = (term for term in self.citations.written if self.citations.function(term) in alike)
        algebra = self.citations.prover.algebra
        return any(algebra.is_zero(minus(self.of(term.args[term.op == "xlogy"]), poly)) for term in applied)

    def _has_as_factor(self, point: Point) -> bool:
        """Whether x*log(x) was written as such, so that the weight is not the checker's own idea."""
        parts = [factor for factor in factors(point.weight) if factor.op != "num"][:8]
        products = (Term("mul", chosen) for size in (1, 2, 3, 4) for chosen in combinations(parts, size))
        return any(multiple_of(self.of(product), self.of(point.value)) for product in products)


def _is_named(term: Term) -> bool:
    """Whether the term is a definition of the student's own."""
    return term.call is not None and term.call.symbol.own

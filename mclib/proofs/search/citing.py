"""What a cited lemma is applied to.

The student must write that out. So in a step that only restates the goal, a lemma is tried only on an
argument that the goal does not already hold, or where both sides of the lemma stand in the step. In the
goal as it is written, even that counts only if the student has named the argument with a `let`.
An argument is taken as it stands: to use its reciprocal, the step must show the bound that this gives.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice, permutations

from mclib.proofs.kernel import lemmas
from mclib.proofs.kernel.lemmas import Weighted
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.ring import DivisionByZero
from mclib.proofs.kernel.rules import Fact, Refused, need
from mclib.proofs.kernel.terms import ONE, Index, Poly, as_constant, minus, parts, plus, spelling
from mclib.proofs.kernel.unfolding import Call, Term, difference, number
from mclib.proofs.likeness import shape
from mclib.proofs.limits import STEP_WORK
from mclib.proofs.search.prover import Prover
from mclib.proofs.search.structure import Place, core, places, reciprocal, subterms, summands
from mclib.proofs.search.written import multiple_of
from mclib.proofs.syntax import Range

_MAX_PLACES = 2000
_MAX_GUESSES = 24


@dataclass(frozen=True)
class Context:
    """What the rest of the proof tells about a step that cites a lemma."""

    goal: list[Term]
    equivalent: bool  # the step is the goal over again, once the givens are used
    restates_goal: bool  # and even without them
    is_goal: bool  # and even as it is written
    named: list[Term]  # the student's own definitions
    without_givens: Callable[[Term], Poly]
    derivatives: list[Term]  # those that `have` lines worked out


@dataclass(frozen=True)
class _Point:
    bound: tuple[Index, ...]
    weight: Term
    value: Term


class Citations:
    def __init__(self, prover: Prover, gap: Term, context: Context) -> None:
        self.prover, self.kernel, self.of = prover, prover.kernel, prover.meaning.of
        self.gap, self.context = gap, context
        self.written = subterms(gap, written=True)
        self.places = [p for p in islice(places(Place(gap)), _MAX_PLACES) if self._function(p.term)]
        self.in_goal = {self._outline(term) for term in subterms(*context.goal)}

    def facts(self, lemma: str) -> list[Fact]:
        searches = {
            "log_bound": self._log_bound,
            "jensen": self._jensen,
            "gibbs": self._gibbs,
            "convex_min": self._convex_min,
        }
        found: list[Fact] = []
        with self.prover.budget.portion(STEP_WORK // 2):
            for fact in searches[lemma]():
                found.append(fact)
        return list({frozenset(fact.poly.items()): fact for fact in found if fact.poly}.values())

    def _function(self, term: Term) -> str | None:
        if term.op == "pow" and as_constant(self.of(term.args[1])) == 2:
            return "square"
        return term.op if term.op in ("log", "exp") else None

    def _outline(self, term: Term) -> str:
        """The value of a term, whatever its subscripts."""
        poly = self.of(term)
        blank = Index("var", "_", Range(0, 0))
        return spelling(poly, dict.fromkeys(parts(poly), blank))

    def _is_new(self, *arguments: Term) -> bool:
        return any(self._outline(argument) not in self.in_goal for argument in arguments)

    def _is_written(self, poly: Poly, function: str | None = None) -> bool:
        if self.context.is_goal and not any(_is_named(place.term.args[0]) for place in self.places):
            return False
        if function:
            return any(self._function(t) == function and self.of(t.args[0]) == poly for t in self.written)
        return any(multiple_of(self.of(term), poly) for term in self.written)

    def _positive(self, term: Term) -> Fact:
        return self.kernel.restate(self.prover.side_condition(term, ">"), self.of(term))

    def _quotients(self) -> Iterator[tuple[Place, Term]]:
        """log(a) - log(b) may stand for log(a/b)."""
        logs = [place for place in self.places if place.term.op == "log" and place.term in self.written]
        for a, b in islice((pair for pair in permutations(logs, 2) if pair[0].bound == pair[1].bound), 200):
            if abs(weight := multiple_of(self.of(a.weight()), self.of(b.weight()))) == 1:
                yield a, Term("div" if weight < 0 else "mul", (a.term.args[0], b.term.args[0]))

    def _log_bound(self) -> Iterator[Fact]:
        says_more = not self.context.restates_goal
        candidates = [(p.term.op, p.term.args[0], p) for p in self.places if p.term.op in ("log", "exp")]
        nowhere = Place(self.gap)
        candidates += [
            (op, t, nowhere) for t in self.context.named if self._is_new(t) for op in ("log", "exp")
        ]
        if says_more:
            candidates += [("log", quotient, place) for place, quotient in self._quotients()]
            # The argument may show only in the bound, as x - 1 or 1 - x.
            for term in self.written:
                if term.op == "add" and abs(one := self.of(term).get((), 0)) == 1:
                    candidates.append(
                        ("log", difference(number(1), Term("mul", (number(one), term))), nowhere)
                    )
        distinct: dict[tuple, list[tuple[str, Term, Place]]] = {}
        for candidate in candidates:
            distinct.setdefault((candidate[0], frozenset(self.of(candidate[1]).items())), []).append(
                candidate
            )
        for uses in list(distinct.values())[:_MAX_GUESSES]:
            op, argument, _ = uses[0]
            x = Term("exp", (argument,)) if op == "exp" else argument
            for form in (x, reciprocal(x)):
                with self._attempt():
                    positive = self._positive(form)
                    bound = plus(ONE, self.of(argument)) if op == "exp" else minus(positive.poly, ONE)
                    verbatim = self._is_written(bound) and self._is_written(self.of(argument), op)
                    need(verbatim or any(self._brings_in(*use, inverted=form is not x) for use in uses))
                    fact = lemmas.log_bound(self.kernel, positive)
                    yield fact
                    for _, _, place in uses:
                        if weight := self.prover.written.of(place.weight()):
                            yield self.kernel.total(place.bound, self.kernel.times(weight[1], fact))

    def _brings_in(self, op: str, argument: Term, place: Place, inverted: bool) -> bool:
        """Whether the step says that the bound on the logarithm is meant at this argument."""
        is_new = self._is_new(argument)
        if self.context.restates_goal and not is_new:
            return False
        if not self.context.equivalent or op == "exp" or place.term.op != "log":
            return True
        if is_new and place.term.args[0] is argument and (not inverted or _is_named(argument)):
            return True
        bound = difference(number(1), reciprocal(argument)) if inverted else difference(argument, number(1))
        weighted = Term("mul", (place.weight(), bound))
        if any(self._is_written(self.of(term)) for term in (bound, weighted)):
            return True
        # Once summed, the bound may be 0 by the givens, and look like any other padding. Its terms tell.
        plain = self.context.without_givens
        step = plain(self.gap)
        return any(m and c * step.get(m, 0) < 0 for m, c in plain(_summed(weighted, place.bound)).items())

    @contextmanager
    def _attempt(self) -> Iterator[None]:
        """A guess whose side conditions fail, or that grows large, is dropped."""
        with self.prover.budget.portion(STEP_WORK // 8), suppress(Refused, MaybeUndefined, DivisionByZero):
            yield

    def _means(self, located: list[tuple[Place, Term]]) -> Iterator[list[_Point]]:
        """Ways to read weighted values as the terms of a mean: one under a sum, or several side by side."""
        side_by_side: dict[tuple, list[_Point]] = {}
        for place, value in located:
            depth = len(place.bound)
            for outer in range(depth):
                for inside in dict.fromkeys((outer + 1, 0)):
                    yield [_Point(place.bound[outer:], place.weight(inside), value)]
            if depth > 1:
                yield [_Point(place.bound[:1], place.weight(), value)]
            if signed := self.prover.written.of(place.weight()):
                key = (place.bound, place.frame, signed[0])
                side_by_side.setdefault(key, []).append(_Point((), place.weight(), value))
        for points in side_by_side.values():
            if len(points) > 1:
                yield points

    def _means_inside(self, argument: Term) -> Iterator[list[_Point]]:
        """Ways to read the argument of a function as a mean."""
        terms = list(islice(summands(Place(argument)), 13))
        if len(terms) == 1 and terms[0].bound:
            factors = [*(factor for _, factor in terms[0].factors), *_factors(terms[0].term)]
            for size in range(min(len(factors), 4)):
                for chosen in islice(combinations(range(len(factors)), size), 10):
                    weight = Term("mul", (number(1), *(factors[n] for n in chosen)))
                    mass = _summed(weight, terms[0].bound)
                    value = Term("mul", (mass, *(f for n, f in enumerate(factors) if n not in chosen)))
                    if not size or self.of(mass) == ONE:
                        yield [_Point(terms[0].bound, weight, value)]

    def _weighted(self, points: list[_Point], positive: bool) -> list[Weighted]:
        result = []
        for point in points:
            signed = self.prover.written.of(point.weight)
            weight = signed[1] if signed else self.prover.side_condition(point.weight, ">=")
            if weight is None:
                raise Refused
            value = self._positive(point.value) if positive else None
            result.append(Weighted(point.bound, weight, self.of(point.value), value))
        return result

    def _readings(self, function: str) -> Iterator[tuple[str, list[_Point], bool]]:
        """Means that Jensen's inequality might be about, and whether the student brought in their values."""
        here = [place for place in self.places if self._function(place.term) == function]
        located = [(place, place.term.args[0]) for place in here]
        implied = not self.context.equivalent
        for points in self._means(located):
            yield function, points, implied or self._is_new(*(point.value for point in points))
        if function == "log":
            for points in self._means([(place.moved(place.term, reciprocal(x)), x) for place, x in located]):
                is_new = self._is_new(*(point.value for point in points))
                shown = (_is_named(point.value) or self._has_value_as_factor(point) for point in points)
                yield "xlogx", points, is_new and (implied or all(shown))
            yield from ((function, points, implied) for points in self._means(list(self._quotients())))
        in_goal = [shape(t, self.prover.budget) for t in subterms(*self.context.goal) if self._function(t)]
        for place, x in located:
            if not self._is_new(x) and not any(term.op == "sum" for term in subterms(x, written=True)):
                continue  # a mean that only a definition of the problem spells out
            if implied or shape(place.term, self.prover.budget) not in in_goal:
                for points in self._means_inside(x):
                    yield function, points, True
                    if function == "log":
                        yield "xlogx", points, implied

    def _has_value_as_factor(self, point: _Point) -> bool:
        """Whether x*log(x) was written as such, so that the weight is not the checker's own idea."""
        factors = [factor for factor in _factors(point.weight) if factor.op != "num"][:8]
        products = (Term("mul", chosen) for size in (1, 2, 3, 4) for chosen in combinations(factors, size))
        return any(multiple_of(self.of(product), self.of(point.value)) for product in products)

    def _shows_sum(self, function: str, points: list[_Point]) -> bool:
        """Whether the step holds the sum that the lemma brings in. A log(1) alone is padding for 0."""
        plain = self.context.without_givens
        terms = [p.weight if function == "xlogx" else Term("mul", (p.weight, p.value)) for p in points]
        total = plus(*(plain(_summed(term, p.bound)) for term, p in zip(terms, points, strict=True)))
        return any(multiple_of(plain(term), total) for term in self.written)

    def _jensen(self) -> Iterator[Fact]:
        for written_as in ("log", "exp", "square"):
            for function, points, brought_in in islice(self._readings(written_as), _MAX_GUESSES):
                with self._attempt():
                    weighted = self._weighted(points, positive=written_as == "log")
                    mass = lemmas.mass(self.kernel, weighted)
                    total = self.kernel.restate(self.prover.signs.holds(mass, ">"), mass)
                    if not brought_in:
                        mean = lemmas.mean(self.kernel, weighted, total)
                        need(self._is_written(mean, written_as))
                        if self.context.equivalent:
                            need(function != "xlogx" or mass == ONE)
                            need(mean != ONE or self._shows_sum(function, points))
                    yield lemmas.jensen(self.kernel, function, weighted, total)

    def _gibbs(self) -> Iterator[Fact]:
        located = [(place, place.term.args[0]) for place in self.places if place.term.op == "log"]
        for points in islice(self._means(located), _MAX_GUESSES):
            for reading in ("b", "1/b", "a/b", "b/a"):
                with self._attempt():
                    yield self._gibbs_at(points, reading)
        for points in islice(self._means([(place, place.term) for place, _ in located]), _MAX_GUESSES):
            for named in self.context.named:
                with self._attempt():
                    yield self._gibbs_at([replace(point, value=named) for point in points], "b")

    def _gibbs_at(self, points: list[_Point], reading: str) -> Fact:
        """Gibbs' inequality, where the argument of the logarithm is read as `reading`."""
        sums = [_summed(point.weight, point.bound) for point in points]
        read = []
        for point in points:
            a, x = Term("div", (point.weight, Term("add", tuple(sums)))), point.value
            b = {"b": x, "1/b": reciprocal(x), "a/b": Term("div", (a, x)), "b/a": Term("mul", (a, x))}[
                reading
            ]
            both_written = all(self._is_written(self.of(term), "log") for term in (a, b))
            crossed = Term("mul", (a, Term("log", (x,))))
            need(
                both_written
                or not self.context.equivalent
                or self._is_new(x)
                or (reading == "b" and self._is_written(self.of(x), "log") and self._is_new(crossed))
            )
            read.append(Weighted(point.bound, self._positive(a), self.of(b), self._positive(b)))
        return lemmas.gibbs(self.kernel, read)

    def _convex_min(self) -> Iterator[Fact]:
        worked = [(term.name, term.call) for term in self.context.derivatives if term.call]
        in_step = [term.call for term in subterms(self.gap) if term.op == "ref" and term.call]
        tried = set()
        for at in (call for op, call in worked if op == "grad"):
            curved = [c for op, c in worked if op == "hess" and c.symbol is at.symbol and self._differ(c, at)]
            others = [
                call for call in (*in_step, *curved) if call.symbol is at.symbol and self._differ(call, at)
            ]
            for other in others if curved else ():
                key = (at.symbol, self._point(at), self._point(other))
                if key not in tried:
                    tried.add(key)
                    with suppress(Refused, MaybeUndefined, DivisionByZero):
                        start = replace(at, scope=tuple(dict.fromkeys((*at.scope, *other.scope))))
                        prover = self.prover
                        yield lemmas.convex_min(
                            prover.meaning, prover.unfolder, start, other.args[0], prover.knowledge.learn
                        )

    def _point(self, call: Call) -> object:
        point = call.args[0]
        return frozenset(self.of(point).items()) if isinstance(point, Term) else point

    def _differ(self, a: Call, b: Call) -> bool:
        return self._point(a) != self._point(b)


def _is_named(term: Term) -> bool:
    """Whether the term is a definition of the student's own."""
    return term.call is not None and term.call.symbol.own


def _summed(term: Term, bound: tuple[Index, ...]) -> Term:
    for index in bound:
        term = Term("sum", (term,), (index,))
    return term


def _factors(term: Term) -> list[Term]:
    term = core(term) if core(term).op in ("mul", "div") and not term.call else term
    if term.op == "mul":
        return [factor for arg in term.args for factor in _factors(arg)]
    return [*_factors(term.args[0]), reciprocal(term.args[1])] if term.op == "div" else [term]

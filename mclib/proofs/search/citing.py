"""The ways in which a lemma might apply to a step.

Each is a guess from the terms of the step, made a fact by the kernel.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from itertools import combinations, islice, permutations, product

from mclib.proofs.kernel import lemmas
from mclib.proofs.kernel.indices import Indices
from mclib.proofs.kernel.lemmas import Minimum, Tangent
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.ring import DivisionByZero
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import ONE, multiple_of
from mclib.proofs.kernel.unfolding import Application, Array, Term, Value, difference, number, times
from mclib.proofs.limits import STEP_WORK
from mclib.proofs.search.prover import Prover
from mclib.proofs.search.structure import Place, factors, places, reciprocal, subterms, summands, summed
from mclib.proofs.syntax import Node, Symbol

_MAX_PLACES = 2000
_MAX_GUESSES = 24
_MAX_MINIMA = 8
_FAILURES = (Refused, MaybeUndefined, DivisionByZero)
_Point = tuple[Indices, Term, Term]  # a weight and its value, summed over some indices


@dataclass
class Citations:
    """`derivatives` are those that earlier steps hold, and `variables` the real ones of the problem.

    `has_bound` says that an earlier inequality cited `log_bound`, so its case of equality may use it.
    """

    prover: Prover
    gap: Term
    relation: str
    derivatives: list[Term]
    variables: list[Symbol]
    has_bound: bool

    def __post_init__(self) -> None:
        self.kernel, self.meaning, self.of = self.prover.kernel, self.prover.meaning, self.prover.meaning.of
        self.written = subterms(self.gap, written=True)
        self.places = [p for p in islice(places(Place(self.gap)), _MAX_PLACES) if self._function(p.term)]

    def instances(self, lemma: str) -> list[Fact]:
        """What the method that is named after the lemma finds, as far as the work allows."""
        found = []
        with self.prover.budget.portion(STEP_WORK // 2):
            for fact in getattr(self, f"_{lemma}")():
                found.append(fact)
        return found

    def _guess(self) -> AbstractContextManager:
        """A guess whose side conditions fail, or that grows large, is dropped."""
        return self.prover.budget.portion(STEP_WORK // 8, *_FAILURES)

    def _function(self, term: Term) -> str | None:
        """The function that `term` applies, if a lemma is about it."""
        if term.op == "pow" and self.of(term.args[1]).as_constant == 2:
            return "square"
        return term.op if term.op in ("log", "exp", "xlogy") else None

    def _located(self, function: str) -> list[tuple[Place, Term]]:
        """Where `function` is applied, and to what. xlogy(a, b) is a logarithm with the weight a."""
        found = [(p, p.term.args[0]) for p in self.places if self._function(p.term) == function]
        weighted = [p for p in self.places if p.term.op == "xlogy" and function == "log"]
        return found + [(p.moved(p.term, p.term.args[0]), p.term.args[1]) for p in weighted]

    def _quotients(self) -> Iterator[tuple[Place, Term]]:
        """log(a) - log(b) may stand for log(a/b)."""
        logs = [(place, x) for place, x in self._located("log") if place.term in self.written]
        pairs = (pair for pair in permutations(logs, 2) if pair[0][0].bound == pair[1][0].bound)
        for (a, x), (b, y) in islice(pairs, 200):
            if abs(weight := multiple_of(self.of(a.weight()), self.of(b.weight()))) == 1:
                yield a, Term("div" if weight < 0 else "mul", (x, y))

    def _arguments(self) -> Iterator[tuple[str, Term, Place | None]]:
        """What the bound on `log` or on `exp` might be applied to, and where."""
        for function in ("log", "exp"):
            yield from ((function, x, place) for place, x in self._located(function))
        yield from (("log", quotient, place) for place, quotient in self._quotients())
        for term in self.written:
            if term.call and term.call.symbol.own and term.op == "ref":
                yield from (("log", term, None), ("exp", term, None))
            elif term.op == "add" and abs(one := self.of(term).get((), 0)) == 1:
                # The argument may show only in the bound, as x - 1 or 1 - x.
                yield "log", difference(number(1), times(number(one), term)), None

    def _log_bound(self) -> Iterator[Fact]:
        if self.relation == "=":
            yield from self._touching()
        distinct: dict[tuple, list[tuple[str, Term, Place | None]]] = {}
        for function, argument, place in self._arguments():
            with suppress(MaybeUndefined):  # a quotient that nobody wrote
                distinct.setdefault((function, self.of(argument)), []).append((function, argument, place))
        for alike, inverted in product(list(distinct.values())[:_MAX_GUESSES], (False, True)):
            function, argument, _ = alike[0]
            x = Term("exp", (argument,)) if function == "exp" else argument
            x = reciprocal(x) if inverted else x
            with self._guess():
                fact = lemmas.log_bound(self.kernel, self.meaning.proof_of(x, ">"))
                yield from self._summed(self._strict(number(1), x) or fact, [place for *_, place in alike])
        for place in [place for place in self.places if place.term.op == "xlogy"][:_MAX_GUESSES]:
            a, b = place.term.args
            with self._guess():
                yield from self._summed(self._strict(a, b) or Tangent(self.meaning, a, b).gap, [place])

    def _summed(self, fact: Fact, places: list[Place | None]) -> Iterator[Fact]:
        """The fact, and then weighted and summed as the function is at each place whose weight has a sign."""
        yield fact
        for place in filter(None, places):
            with self._guess():
                if weight := self.prover.written.of(place.weight()):
                    yield self.kernel.total(place.bound, self.kernel.times(weight.fact, fact))

    def _strict(self, a: Term, b: Term) -> Fact | None:
        differ = self.prover.signs.nonzero(self.of(difference(b, a))) if self.relation == ">" else None
        return differ and Tangent(self.meaning, a, b).strict(differ)

    def _touching(self) -> Iterator[Fact]:
        left, right = self.gap.args[0], self.gap.args[1].args[0]
        if right.op == "num" and not right.value and left.op == "add" and len(left.args) == 2:
            left, right = left.args[0], Term("neg", left.args[1:])
        pairs = [(left, right), (right, left)]
        pairs += [(side.args[1], side.args[0]) for side in (left, right) if side.op == "div"]
        for with_bound, (a, b) in product((False, True) if self.has_bound else (False,), pairs):
            with self._guess():
                tangent = Tangent(self.meaning, a, b)
                parts = self.prover.parts_of_sums([tangent.gap] if with_bound else [])
                if closed := self.prover.direct(-tangent.gap.poly, ">=", parts, 2):
                    yield tangent.touching(closed)
                    return

    def _means(self, located: list[tuple[Place, Term]]) -> Iterator[list[_Point]]:
        """Ways to read weighted values as the terms of a mean: one under a sum, or several side by side."""
        side_by_side: dict[tuple, list[_Point]] = {}
        for place, value in located:
            depth = len(place.bound)
            for outer in range(depth):
                for inside in dict.fromkeys((outer + 1, 0)):
                    yield [(place.bound[outer:], place.weight(inside), value)]
            if depth > 1:
                yield [(place.bound[:1], place.weight(), value)]
            if signed := self.prover.written.of(place.weight()):
                key = (place.bound, place.frame, signed.sign)
                side_by_side.setdefault(key, []).append(((), place.weight(), value))
        yield from (points for points in side_by_side.values() if len(points) > 1)

    def _means_inside(self, argument: Term) -> Iterator[list[_Point]]:
        """Ways to read the argument of a function as a mean."""
        terms = list(islice(summands(Place(argument)), 13))
        if len(terms) == 1 and terms[0].bound:
            parts = [*(factor for _, factor in terms[0].factors), *factors(terms[0].term)]
            for size in range(min(len(parts), 4)):
                for chosen in islice(combinations(range(len(parts)), size), 10):
                    weight = times(number(1), *(parts[n] for n in chosen))
                    mass = summed(weight, terms[0].bound)
                    value = times(mass, *(f for n, f in enumerate(parts) if n not in chosen))
                    if not size or self.of(mass) == ONE:
                        yield [(terms[0].bound, weight, value)]

    def _weight(self, term: Term) -> Fact:
        signed = self.prover.written.of(term)
        return signed.fact if signed else self.meaning.proof_of(term, ">=")

    def _readings(self, function: str) -> Iterator[tuple[str, list[_Point]]]:
        """Means that Jensen's inequality might be about."""
        located = self._located(function)
        yield from ((function, points) for points in self._means(located))
        if function == "log":
            per_value = [(place.moved(place.term, reciprocal(x)), x) for place, x in located]
            yield from (("xlogx", points) for points in self._means(per_value))
            yield from ((function, points) for points in self._means(list(self._quotients())))
        for _, x in sorted(located, key=lambda pair: pair[0].term not in self.written):
            for points in self._means_inside(x):
                for read_as in (function, "xlogx") if function == "log" else (function,):
                    yield read_as, points

    def _jensen(self) -> Iterator[Fact]:
        for written_as in ("log", "exp", "square"):
            for function, points in islice(self._readings(written_as), _MAX_GUESSES):
                with self._guess():
                    parts = ((bound, self._weight(weight), x) for bound, weight, x in points)
                    yield lemmas.jensen(self.meaning, function, parts)

    def _gibbs(self) -> Iterator[Fact]:
        for points in islice(self._means(self._located("log")), _MAX_GUESSES):
            total = Term("add", tuple(summed(weight, bound) for bound, weight, _ in points))
            shares = [(bound, Term("div", (weight, total)), x) for bound, weight, x in points]
            # The argument x of the logarithm may be b, 1/b, a/b or b/a.
            for b in (lambda a, x: x, lambda a, x: reciprocal(x), lambda a, x: Term("div", (a, x)), times):
                with self._guess():
                    parts = ((bound, self.meaning.proof_of(a, ">"), b(a, x)) for bound, a, x in shares)
                    yield lemmas.gibbs(self.meaning, parts)

    def _convex_min(self) -> Iterator[Fact]:
        in_step = [t.call for t in subterms(self.gap) if t.op == "ref" and t.call]
        derived = [(term.name, term.call) for term in self.derivatives if term.call]
        # The proof has to speak of both derivatives: a vanishing gradient alone is no argument.
        curved = [call for op, call in derived if op == "hess" and "grad" in dict(derived)]
        for function in dict.fromkeys(call.symbol for call in curved):
            assert function.body is not None
            upside_down = replace(function, body=Node("neg", (function.body,)))  # for a maximum
            own = [call for _, call in derived if call.symbol is function]
            calls = [*own, *(call for call in in_step if call.symbol is function)]
            # A point at which the step evaluates something else, such as the function without its multiplier.
            calls += [
                replace(own[0], args=(call.args[0], *own[0].args[1:]))
                for call in in_step
                if call.symbol.kind == "function" and call.symbol.params[0].shape == function.params[0].shape
                if not call.symbol.params[0].values
            ]
            points: dict[object, Application] = {}
            for call in calls:
                points.setdefault(self.of(x) if isinstance(x := call.args[0], Term) else x, call)
            pairs = permutations(points.values(), 2)
            for at, other in islice((pair for pair in pairs if self._is_flat(pair[0])), _MAX_MINIMA):
                scope = tuple(dict.fromkeys((*at.scope, *other.scope)))
                starts = (Application(symbol, at.args, scope) for symbol in (function, upside_down))
                facts = (self._minimum(start, other.args[0], curved) for start in starts)
                yield from islice(filter(None, facts), 1)

    def _is_flat(self, at: Application) -> bool:
        with suppress(*_FAILURES):
            return bool(Minimum(self.meaning, self.prover.unfolder, at).stationary())
        return False

    def _minimum(self, at: Application, other: Value, curved: list[Application]) -> Fact | None:
        lemma = Minimum(self.meaning, self.prover.unfolder, at)
        alike = (variable.name for variable in self.variables if variable.shape == lemma.shape)
        free = [name for name in alike if name not in self.kernel.constrained]
        for u in dict.fromkeys(call.args[0].name for call in curved if isinstance(call.args[0], Array)):
            for v in (name for name in free if name != u and u in free):
                with suppress(*_FAILURES):
                    return lemma.convex_everywhere(other, u, v)
        with suppress(*_FAILURES):
            return lemma.convex_on_box(other, self.prover.knowledge.learn)
        return None

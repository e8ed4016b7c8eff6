"""The lemmas that a proof may cite, as rules with their side conditions as premises."""

from collections.abc import Callable, Iterable
from itertools import product

from mclib.proofs.kernel.indices import Indices, subscripts, unused, written_out
from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact, Kernel, derived, entries, need
from mclib.proofs.kernel.terms import ONE, ZERO, Poly
from mclib.proofs.kernel.unfolding import Application, Array, Term, Unfolder, Value, difference, number, times
from mclib.proofs.syntax import Range

Parts = Iterable[tuple[Indices, Fact, Term]]
_DOMAIN_ENDS = (0, 1, -1)


def _cited(name: str, poly: Poly, *premises: Fact) -> Fact:
    return derived(poly, ">=", Fact(ZERO, "=", frozenset([name])), *premises)


def log_bound(kernel: Kernel, x: Fact) -> Fact:
    """log(x) <= x - 1. Its other forms are this at 1/x and at exp(x)."""
    return _cited("log_bound", x.poly - (ONE + kernel.log(x)), x)


class Tangent:
    """a log(b) - a log(a) <= b - a for a, b >= 0, with equality only where a = b.

    It is the bound at x = b/a, multiplied by a. At a = 0 it reads 0 <= b, so it holds there too.
    """

    def __init__(self, meaning: Meaning, a: Term, b: Term) -> None:
        signs = [meaning.proof_of(side, ">=") for side in (a, b)]
        logs = difference(Term("xlogy", (a, b)), Term("xlogy", (a, a)))
        self.gap = _cited("log_bound", meaning.of(difference(difference(b, a), logs)), *signs)
        self._kernel, self._apart = meaning.kernel, meaning.of(difference(b, a))

    def strict(self, differ: Fact) -> Fact:
        return derived(self.gap.poly, ">", self.gap, self._kernel.restate(differ, self._apart, "!="))

    def touching(self, closed: Fact) -> Fact:
        return derived(self._apart, "=", self.gap, self._kernel.restate(closed, -self.gap.poly, ">="))


class _Mean:
    """The parts of a mean. Each is a value with its weight, for every value of some indices."""

    def __init__(self, meaning: Meaning, parts: Parts, positive: bool) -> None:
        self.kernel, self.premises = meaning.kernel, list[Fact]()
        self.parts: list[tuple[Indices, Fact, Poly]] = []
        for bound, weight, value in parts:
            self.premises += [weight, meaning.proof_of(value, ">")] if positive else [weight]
            self.parts.append((bound, weight, meaning.of(value)))
        self.mass = sum((self.kernel.total(bound, weight).poly for bound, weight, _ in self.parts), ZERO)

    def sum(self, function: Callable[[Fact, Poly], Poly]) -> Poly:
        """The weighted sum of a function of each weight and value."""
        algebra = self.kernel.algebra
        terms = (algebra.total(bound, algebra.times(w.poly, function(w, x))) for bound, w, x in self.parts)
        return sum(terms, ZERO)


def jensen(meaning: Meaning, function: str, parts: Parts) -> Fact:
    """Jensen's inequality, multiplied through by the sum of the weights."""
    kernel, algebra = meaning.kernel, meaning.algebra
    convex: Callable[[Poly], Poly] = {
        "log": lambda x: -algebra.log(x),
        "xlogx": lambda x: algebra.times(x, algebra.log(x)),
        "exp": algebra.exp,
        "square": lambda x: algebra.times(x, x),
    }[function]
    mean = _Mean(meaning, parts, positive=function in ("log", "xlogx"))
    mass = kernel.restate(kernel.oracle(mean.mass, ">"), mean.mass, ">")
    middle = algebra.times(mean.sum(lambda _, x: x), kernel.power(mass, -1).poly)
    at_middle = algebra.times(mean.mass, convex(middle))
    return _cited("jensen", mean.sum(lambda _, x: convex(x)) - at_middle, mass, *mean.premises)


def gibbs(meaning: Meaning, parts: Parts) -> Fact:
    """Gibbs' inequality: the weights are the distribution a, and the values the distribution b."""
    kernel, algebra, mean = meaning.kernel, meaning.algebra, _Mean(meaning, parts, positive=True)
    kernel.zero(mean.mass - ONE)
    kernel.zero(sum((algebra.total(bound, b) for bound, _, b in mean.parts), ZERO) - ONE)
    return _cited("gibbs", mean.sum(lambda a, b: kernel.log(a) - algebra.log(b)), *mean.premises)


class Minimum:
    """Two ways to show F(other) >= F(a) for a convex function F, where `at` is the call F(a)."""

    def __init__(self, meaning: Meaning, unfolder: Unfolder, at: Application) -> None:
        self.meaning, self.unfolder, self.at = meaning, unfolder, at
        self.point, self.shape, self.scope = at.args[0], at.symbol.params[0].shape, at.scope

    def stationary(self) -> list[Fact]:
        """That the gradient of F vanishes at a."""
        gradient = (self._derivative("grad", self.point, j) for j in subscripts(self.shape, self.scope))
        return [self.meaning.proof_of(entry, "=") for entry in gradient]

    def convex_everywhere(self, other: Value, u: str, v: str) -> Fact:
        """From v'H(u)v >= 0 for the Hessian H of F.

        No given may be about the variables `u` and `v`, nor may F depend on them. Then what holds of them
        holds of every point and every direction.
        """
        shape, rank = self.shape, len(self.shape)
        in_function = entries(self.meaning.of(self._value(self._variable())))
        need(u != v and {u, v}.isdisjoint(self.meaning.kernel.constrained | in_function))
        need(not u.startswith("%") and not v.startswith("%"))  # such names stand for the points of a box
        result, premises = self._rise(other), self.stationary()

        def form(indices: Indices) -> Term:
            if len(indices) == 2 * rank:
                ends = (Term("entry", indices=j, name=v) for j in (indices[:rank], indices[rank:]))
                return times(*ends, self._derivative("hess", self._variable(u), indices))
            values = shape[len(indices) % rank]
            if cases := written_out(values):
                return Term("add", tuple(form((*indices, case)) for case in cases))
            index = unused(values, (*self.scope, *indices))
            return Term("sum", (form((*indices, index)),), (index,))

        return _cited("convex_min", result, *premises, self.meaning.proof_of(form(()), ">="))

    def convex_on_box(self, other: Value, learn: Callable[[Fact], None]) -> Fact:
        """From a Hessian that is defined, diagonal and not negative on a box that holds both points.

        A new variable stands for any point of that box.
        """
        meaning, anywhere = self.meaning, self._variable()
        result, premises = self._rise(other), self.stationary()
        for end, side in product(_DOMAIN_ENDS, (1, -1)):
            here, there, inside = (self._margins(p, end, side) for p in (self.point, other, anywhere))
            for relation in (">", ">="):
                if all(meaning.shown(margin, relation) for margin in here + there):
                    for margin in inside:
                        learn(Fact(meaning.of(margin), relation))
                    break
        for j in subscripts(self.shape, self.scope):
            premises.append(meaning.proof_of(self._derivative("hess", anywhere, j + j), ">="))
            for k in subscripts(self.shape, self._widened(j)):
                off_diagonal = difference(number(1), Term.all_equal(j, k))
                meaning.proof_of(times(off_diagonal, self._derivative("hess", anywhere, j + k)), "=")
        return _cited("convex_min", result, *premises)

    def _variable(self, name: str = "") -> Value:
        """A point that is a variable: by default, a new one."""
        name = name or f"%{self.meaning.algebra.fresh(Range(1, 1)).name}"
        array = Array(name, lambda indices, _: Term("entry", indices=indices, name=name))
        return array if self.shape else array.at((), ())

    def _widened(self, indices: Indices) -> Indices:
        return (*self.scope, *(index for index in dict.fromkeys(indices) if index.kind == "var"))

    def _call(self, point: Value, indices: Indices = ()) -> Application:
        return Application(self.at.symbol, (point, *self.at.args[1:]), self._widened(indices))

    def _value(self, point: Value) -> Term:
        return self.unfolder.apply(self._call(point))

    def _derivative(self, op: str, point: Value, indices: Indices) -> Term:
        return self.unfolder.derivative(op, self._call(point, indices), indices)

    def _rise(self, other: Value) -> Poly:
        """F(other) - F(a)."""
        result = self.meaning.of(difference(self._value(other), self._value(self.point)))
        for point in (other, self.point):
            need(not isinstance(point, Term) or set(self.meaning.of(point).variables) <= set(self.scope))
        return result

    def _margins(self, point: Value, end: int, side: int) -> list[Term]:
        """By how much each entry of a point lies above `end`, or for the other `side` below it."""
        margins = []
        for j in subscripts(self.shape, self.scope):
            entry = point.at(j, self._widened(j)) if isinstance(point, Array) else point
            assert isinstance(entry, Term)
            margins.append(difference(*(entry, number(end))[::side]))
        return margins

"""The lemmas that a proof may cite, as rules with their side conditions as premises."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact, Kernel, derived, entries, need
from mclib.proofs.kernel.terms import ONE, Index, Poly, minus, plus, scaled, unused, variables, written_out
from mclib.proofs.kernel.unfolding import (
    Application,
    Array,
    Scope,
    Term,
    Unfolder,
    Value,
    difference,
    number,
    subscripts,
)
from mclib.proofs.syntax import Range

_DOMAIN_ENDS = (0, 1, -1)


def _cited(name: str, poly: Poly, *premises: Fact) -> Fact:
    return derived(poly, ">=", Fact({}, "=", frozenset([name])), *premises)


def log_bound(kernel: Kernel, x: Fact) -> Fact:
    """log(x) <= x - 1. Its other forms are this at 1/x and at exp(x)."""
    return _cited("log_bound", minus(x.poly, plus(ONE, kernel.log(x))), x)


@dataclass(frozen=True)
class Tangent:
    """The bound at x = b/a, multiplied by a: `gap` is not negative, and is 0 only where `apart` is 0."""

    gap: Fact
    apart: Poly

    def strict(self, kernel: Kernel, differ: Fact) -> Fact:
        return derived(self.gap.poly, ">", self.gap, kernel.restate(differ, self.apart, "!="))

    def touching(self, kernel: Kernel, closed: Fact) -> Fact:
        return derived(self.apart, "=", self.gap, kernel.restate(closed, scaled(self.gap.poly, -1), ">="))


def tangent(meaning: Meaning, a: Term, b: Term) -> Tangent:
    """a log(b) - a log(a) <= b - a for a, b >= 0. At a = 0 it reads 0 <= b, so it holds there too."""
    signs = [meaning.kernel.restate(meaning.shown(side, ">="), meaning.of(side)) for side in (a, b)]
    logs = difference(Term("xlogy", (a, b)), Term("xlogy", (a, a)))
    gap = _cited("log_bound", meaning.of(difference(difference(b, a), logs)), *signs)
    return Tangent(gap, meaning.of(difference(b, a)))


@dataclass(frozen=True)
class Weighted:
    """A value with its weight, for every value of the indices `bound`. A mean may have several such parts."""

    bound: tuple[Index, ...]
    weight: Fact
    value: Poly
    positive: Fact | None = None  # that the value is, where the lemma needs it


def mass(kernel: Kernel, points: list[Weighted]) -> Poly:
    return plus(*(kernel.total(point.bound, point.weight).poly for point in points))


def _sum(kernel: Kernel, points: list[Weighted], function: Callable[[Poly], Poly]) -> Poly:
    algebra = kernel.algebra
    return plus(*(algebra.total(p.bound, algebra.times(p.weight.poly, function(p.value))) for p in points))


def mean(kernel: Kernel, points: list[Weighted], total_weight: Fact) -> Poly:
    total_weight = kernel.restate(total_weight, mass(kernel, points), ">")
    return kernel.algebra.times(_sum(kernel, points, lambda x: x), kernel.power(total_weight, -1).poly)


def _premises(kernel: Kernel, points: list[Weighted], positive: bool) -> list[Fact]:
    kernel.defined(*(point.value for point in points))
    values = [kernel.restate(point.positive, point.value, ">") for point in points if positive]
    return [*values, *(point.weight for point in points)]


def jensen(kernel: Kernel, function: str, points: list[Weighted], total_weight: Fact) -> Fact:
    """Jensen's inequality, multiplied through by the sum of the weights."""
    algebra = kernel.algebra
    convex: Callable[[Poly], Poly] = {
        "log": lambda x: scaled(algebra.log(x), -1),
        "xlogx": lambda x: algebra.times(x, algebra.log(x)),
        "exp": algebra.exp,
        "square": lambda x: algebra.times(x, x),
    }[function]
    premises = _premises(kernel, points, positive=function in ("log", "xlogx"))
    at_mean = algebra.times(total_weight.poly, convex(mean(kernel, points, total_weight)))
    return _cited("jensen", minus(_sum(kernel, points, convex), at_mean), total_weight, *premises)


def gibbs(kernel: Kernel, points: list[Weighted]) -> Fact:
    """Gibbs' inequality: the weights are the distribution a, and the values the distribution b."""
    algebra = kernel.algebra
    premises = _premises(kernel, points, positive=True)
    kernel.zero(minus(mass(kernel, points), ONE))
    kernel.zero(minus(plus(*(algebra.total(point.bound, point.value) for point in points)), ONE))
    gaps = [
        algebra.total(
            p.bound, algebra.times(p.weight.poly, minus(kernel.log(p.weight), algebra.log(p.value)))
        )
        for p in points
    ]
    return _cited("gibbs", plus(*gaps), *premises)


def _moved(at: Application, point: Value, *indices: Index) -> Application:
    return replace(at, args=(point, *at.args[1:]), scope=_widened(at.scope, indices))


def _shown(meaning: Meaning, term: Term, relation: str) -> Fact:
    return meaning.kernel.restate(meaning.shown(term, relation), meaning.of(term), relation)


def _variable(name: str, shape: tuple[Range, ...]) -> Value:
    if not shape:
        return Term("entry", name=name)
    return Array(name, lambda indices, _: Term("entry", indices=indices, name=name))


def stationary(meaning: Meaning, unfolder: Unfolder, at: Application) -> list[Fact]:
    """That the gradient of F vanishes at a, where `at` is the call F(a)."""
    directions = subscripts(at.symbol.params[0].shape, at.scope)
    return [
        _shown(meaning, unfolder.derivative("grad", _moved(at, at.args[0], *j), j), "=") for j in directions
    ]


def _rise(meaning: Meaning, unfolder: Unfolder, at: Application, other: Value) -> Poly:
    """F(other) - F(a)."""
    result = meaning.of(difference(*(unfolder.apply(_moved(at, point)) for point in (other, at.args[0]))))
    for point in (other, at.args[0]):
        need(not isinstance(point, Term) or set(variables(meaning.of(point))) <= set(at.scope))
    return result


def convex_everywhere(
    meaning: Meaning, unfolder: Unfolder, at: Application, other: Value, u: str, v: str
) -> Fact:
    """F(other) >= F(a), where `at` is the call F(a), from v'H(u)v >= 0 for the Hessian H of F.

    No given may be about the variables `u` and `v`, nor may F depend on them. Then what holds of them
    holds of every point and every direction.
    """
    shape = at.symbol.params[0].shape
    anywhere = _variable(f"%{meaning.algebra.fresh(Range(1, 1)).name}", shape)
    in_function = entries(meaning.of(unfolder.apply(_moved(at, anywhere))))
    need(u != v and {u, v}.isdisjoint(meaning.kernel.constrained | in_function))
    need(not u.startswith("%") and not v.startswith("%"))  # such names stand for the points of a box
    result, premises = _rise(meaning, unfolder, at, other), stationary(meaning, unfolder, at)

    def form(indices: tuple[Index, ...]) -> Term:
        if len(indices) == 2 * len(shape):
            ends = (Term("entry", indices=j, name=v) for j in (indices[: len(shape)], indices[len(shape) :]))
            hessian = unfolder.derivative("hess", _moved(at, _variable(u, shape), *indices), indices)
            return Term("mul", (*ends, hessian))
        values = shape[len(indices) % len(shape)]
        if cases := written_out(values):
            return Term("add", tuple(form((*indices, case)) for case in cases))
        index = unused(values, (*at.scope, *indices))
        return Term("sum", (form((*indices, index)),), (index,))

    return _cited("convex_min", result, *premises, _shown(meaning, form(()), ">="))


def convex_min(
    meaning: Meaning, unfolder: Unfolder, at: Application, other: Value, learn: Callable[[Fact], None]
) -> Fact:
    """F(other) >= F(a), where `at` is the call F(a).

    A new variable stands for any point of a box that holds both points. F must be defined there, with
    a Hessian that is diagonal and not negative.
    """
    shape = at.symbol.params[0].shape
    scope = at.scope
    anywhere = _variable(f"%{meaning.algebra.fresh(Range(1, 1)).name}", shape)
    result, premises = _rise(meaning, unfolder, at, other), stationary(meaning, unfolder, at)

    for end in _DOMAIN_ENDS:
        for side in (1, -1):
            margins = [
                [_margin(point, j, _widened(scope, j), end, side) for j in subscripts(shape, scope)]
                for point in (at.args[0], other, anywhere)
            ]
            for relation in (">", ">="):
                if all(meaning.shown(margin, relation) for margin in margins[0] + margins[1]):
                    for margin in margins[2]:
                        learn(Fact(meaning.of(margin), relation))
                    break

    for j in subscripts(shape, scope):
        premises.append(_shown(meaning, unfolder.derivative("hess", _moved(at, anywhere, *j), j + j), ">="))
        for k in subscripts(shape, _widened(scope, j)):
            diagonal = Term(
                "mul", (number(1), *(Term("delta", indices=pair) for pair in zip(j, k, strict=True)))
            )
            entry = unfolder.derivative("hess", _moved(at, anywhere, *j, *k), j + k)
            _shown(meaning, Term("mul", (difference(number(1), diagonal), entry)), "=")
    return _cited("convex_min", result, *premises)


def _widened(scope: Scope, indices: tuple[Index, ...]) -> Scope:
    return (*scope, *(index for index in indices if index.kind == "var"))


def _margin(point: Value, indices: tuple[Index, ...], scope: Scope, end: int, side: int) -> Term:
    entry = point.at(indices, scope) if isinstance(point, Array) else point
    assert isinstance(entry, Term)
    return difference(entry, number(end)) if side > 0 else difference(number(end), entry)

"""The lemmas that a proof may cite, as rules with their side conditions as premises."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact, Kernel, derived, need
from mclib.proofs.kernel.terms import ONE, Index, Poly, minus, plus, scaled, variables
from mclib.proofs.kernel.unfolding import (
    Array,
    Call,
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


def convex_min(
    meaning: Meaning, unfolder: Unfolder, at: Call, other: Value, learn: Callable[[Fact], None]
) -> Fact:
    """F(other) >= F(a), where `at` is the call F(a).

    A new variable stands for any point of a box that holds both points. F must be defined there, with
    a Hessian that is diagonal and not negative.
    """
    shape = at.symbol.params[0].shape
    scope = at.scope
    name = f"%{meaning.algebra.fresh(Range(1, 1)).name}"
    anywhere: Value = Term("entry", name=name)
    if shape:
        anywhere = Array(name, lambda indices, _: Term("entry", indices=indices, name=name))

    def moved(point: Value, *indices: Index) -> Call:
        return replace(at, args=(point, *at.args[1:]), scope=_widened(scope, indices))

    def shown(term: Term, relation: str) -> Fact:
        return meaning.kernel.restate(meaning.shown(term, relation), meaning.of(term), relation)

    ends = [unfolder.apply(moved(point)) for point in (other, at.args[0])]
    result = meaning.of(difference(*ends))
    for point in (other, at.args[0]):
        need(not isinstance(point, Term) or set(variables(meaning.of(point))) <= set(scope))
    premises = [
        shown(unfolder.derivative("grad", moved(at.args[0], *j), j), "=") for j in subscripts(shape, scope)
    ]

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
        premises.append(shown(unfolder.derivative("hess", moved(anywhere, *j), j + j), ">="))
        for k in subscripts(shape, _widened(scope, j)):
            diagonal = Term(
                "mul", (number(1), *(Term("delta", indices=pair) for pair in zip(j, k, strict=True)))
            )
            entry = unfolder.derivative("hess", moved(anywhere, *j, *k), j + k)
            shown(Term("mul", (difference(number(1), diagonal), entry)), "=")
    return _cited("convex_min", result, *premises)


def _widened(scope: Scope, indices: tuple[Index, ...]) -> Scope:
    return (*scope, *(index for index in indices if index.kind == "var"))


def _margin(point: Value, indices: tuple[Index, ...], scope: Scope, end: int, side: int) -> Term:
    entry = point.at(indices, scope) if isinstance(point, Array) else point
    assert isinstance(entry, Term)
    return difference(entry, number(end)) if side > 0 else difference(number(end), entry)

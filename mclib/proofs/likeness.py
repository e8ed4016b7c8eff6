"""Whether two statements say the same thing as written.

Once an identity is proved, its two sides have one normal form, and so has `0 = 0`. To tell whether a
chain arrives at the goal, the two are compared with less and less algebra.
"""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from math import prod

from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.ring import DivisionByZero, Ring
from mclib.proofs.kernel.rules import Kernel
from mclib.proofs.kernel.terms import Monomial, Poly, Rational, exact, merged, ratio, spelled
from mclib.proofs.kernel.unfolding import Array, Bindings, Term, Unfolder, Value, difference, number, times
from mclib.proofs.limits import Budget
from mclib.proofs.search.structure import subterms
from mclib.proofs.syntax import ARITY, Node

Shape = dict[str, Rational]  # a sum of products, none multiplied out; "" stands for 1
_Summands = list[tuple[int, Term]]  # each with its sign, which is 0 once it is left out


def shape(term: Term, budget: Budget) -> Shape:
    """A term up to the order of its terms and factors and the names of its bound indices."""
    if term.shape is None:
        term.shape = _shape(term, budget)
    return term.shape


def _shape(term: Term, budget: Budget) -> Shape:
    budget.spend(2)
    if term.op == "num":
        return {"": exact(term.value)} if term.value else {}
    if term.op == "ref":
        return shape(term.args[0], budget)
    if term.op == "guard" and term.call:
        args = [_argument(arg, budget) for arg in term.call.args]
        return {f"{term.name} {term.call.symbol.name}({','.join([*args, *term.indices])})": 1}
    parts = [shape(arg, budget) for arg in term.args]
    budget.spend(sum(len(key) for part in parts for key in part) // 50)
    if term.op in ("add", "neg"):
        return _sum((1 if term.op == "add" else -1, part) for part in parts)
    if term.op == "pow" and parts[1] in ({"": 2}, {"": 3}):
        return _product([parts[0]] * int(parts[1][""]))
    if term.op == "div" and parts[1]:
        key, value = _as_factor(parts[1])
        parts[1] = {f"1/({key})" if key else "": Fraction(1, value)}
    if term.op in ("mul", "div"):
        return _product(parts)
    indices = sorted(term.indices) if term.op == "delta" else term.indices
    return {f"{term.op} {term.name}({','.join([*indices, *map(_spelled, parts)])})": 1}


def _argument(value: Value, budget: Budget) -> str:
    if isinstance(value, Term):
        return _spelled(shape(value, budget))
    return value.name if isinstance(value, Array) else value


def _spelled(part: Shape) -> str:
    return "+".join(f"{spelled(value)}:{key}" for key, value in sorted(part.items())).replace("\0", "*")


def _sum(parts: Iterable[tuple[int, Shape]]) -> Shape:
    total: Shape = {}
    for sign, part in parts:
        total |= {key: total.get(key, 0) + sign * value for key, value in part.items()}
    return {key: value for key, value in total.items() if value}


def _as_factor(part: Shape) -> tuple[str, Rational]:
    return next(iter(part.items())) if len(part) == 1 else (f"({_spelled(part)})", 1)


def _product(parts: list[Shape]) -> Shape:
    if not all(parts):
        return {}
    others = [part for part in parts if list(part) != [""]]
    coefficient = prod(value for part in parts if len(part) == 1 for value in part.values())
    if len(others) == 1 and len(others[0]) > 1:
        return {key: coefficient * value for key, value in others[0].items()}
    return {"\0".join(sorted(key for part in others for key in _as_factor(part)[0].split("\0"))): coefficient}


def without_padding(gap: Term, budget: Budget) -> Term:
    """The difference of two sides, without the summands that are 0 as written or that cancel one another.

    What such a summand holds is no part of the argument, so the search takes no hint from it.
    """
    left, right = (_summands(side, 1) for side in gap.args)
    kept = _uncancelled(left + right, budget)
    if kept == left + right:
        return gap
    return difference(_total(kept[: len(left)]), _total([(-sign, term) for sign, term in kept[len(left) :]]))


def _summands(term: Term, sign: int) -> _Summands:
    if term.op not in ("add", "neg"):
        return [(sign, term)]
    return [each for arg in term.args for each in _summands(arg, sign if term.op == "add" else -sign)]


def _uncancelled(parts: _Summands, budget: Budget) -> _Summands:
    alike = defaultdict(list)  # the summands that are made of the same products
    for sign, term in parts:
        alike[frozenset(shape(term, budget))].append((sign, shape(term, budget)))
    stay = {products for products, some in alike.items() if products == {""} or _sum(some)}
    kept = {term for _, term in parts if term.op == "num" or frozenset(shape(term, budget)) in stay}
    return [(sign, _pruned(term, budget)) if term in kept else (0, term) for sign, term in parts]


def _pruned(term: Term, budget: Budget) -> Term:
    budget.spend()
    if term.op == "guard" or (term.call and not term.call.symbol.own):
        return term
    if term.op == "add":
        kept = _uncancelled(parts := _summands(term, 1), budget)
        return term if kept == parts else _total(kept)
    args = tuple(_pruned(arg, budget) for arg in term.args)
    return term if args == term.args else replace(term, args=args)


def _total(parts: _Summands) -> Term:
    terms = tuple(term if sign > 0 else Term("neg", (term,)) for sign, term in parts if sign)
    return terms[0] if len(terms) == 1 else Term("add", terms or (number(0),))


def quotient(ring: Ring, a: Poly, b: Poly) -> tuple[Rational, Monomial] | None:
    """`a / b` as a number times a product of factors, if what is left is simpler than both."""
    if not a or not b:
        return None
    if len(a) == len(b):
        coefficient, monomial = ratio(a[a.leading], b[b.leading]), merged(a.leading, b.leading, -1)
        if a == {merged(m, monomial): c * coefficient for m, c in b.items()}:
            return coefficient, monomial
    (c, top), (d, bottom) = ring.factor(a), ring.factor(b)
    shares_a_factor = any(factor in bottom and factor[1] > 0 and factor[0].kind == "base" for factor in top)
    return (ratio(c, d), merged(top, bottom, -1)) if c and d and shares_a_factor else None


class Likeness:
    """Readings of an expression that use none of the givens. Nothing here is taken as a proof."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        kernel = Kernel(budget, lambda poly, relation: None)
        self.meaning: Meaning = Meaning(kernel, lambda term, sign: kernel.assume(self.meaning.of(term), sign))
        self.unfolders = {True: Unfolder(budget, folded=True), False: Unfolder(budget)}

    def gap(self, left: Node, right: Node, bindings: Bindings, folded: bool) -> Term:
        return difference(*(self.unfolders[folded].unfold(side, bindings) for side in (left, right)))

    def shape(self, node: Node, bindings: Bindings, folded: bool) -> Shape:
        return shape(self.unfolders[folded].unfold(node, bindings), self.budget)

    def same_shape(self, a: Node, a_bindings: Bindings, b: Node, b_bindings: Bindings) -> bool:
        return any(self.shape(a, a_bindings, f) == self.shape(b, b_bindings, f) for f in (True, False))

    def multiplied_out(self, term: Term) -> Poly:
        """With sums and products multiplied out, but no long denominator cancelled."""
        return self.meaning.of(self._without_cancelling(term))

    def _without_cancelling(self, term: Term) -> Term:
        """`term` with functions, derivatives and long denominators as unknowns, so that nothing cancels."""
        self.budget.spend(2)
        if term.op == "guard":
            return Term("entry", name=_spelled(shape(term, self.budget)))
        args = tuple(map(self._without_cancelling, term.args))
        if term.op in (*ARITY, "test"):
            return Term("entry", args, name=term.op + term.name)
        if term.op == "div" and any(part.op in ("add", "sum") for part in subterms(args[1])):
            return times(args[0], Term("entry", args[1:], name="1/"))
        return replace(term, args=args)

    def multiple(self, a: Term, b: Term) -> bool:
        """Whether one is a multiple of the other by algebra, and neither is 0."""
        with suppress(DivisionByZero):
            polys = self.meaning.of(a), self.meaning.of(b)
            found = quotient(self.meaning.algebra, *polys)
            if found is None or len(polys[1]) > 1:
                return found is not None
            # Any two single terms have a quotient, so here `a` must hold `b` as a factor.
            return not found[1] or (() not in polys[1] and all(e > 0 for _, e in found[1]))
        return False

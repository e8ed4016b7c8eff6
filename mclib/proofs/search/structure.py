"""Reading a term as it was written: what stands where, and with what weight."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import get_args

from mclib.proofs.kernel.indices import Indices
from mclib.proofs.kernel.unfolding import Term, Wrapper, number, times

_WRAPPERS = get_args(Wrapper)


def core(term: Term) -> Term:
    return core(term.args[0]) if term.op in _WRAPPERS else term


def subterms(*terms: Term, written: bool = False, derivatives: bool = True) -> list[Term]:
    """Each distinct subterm, inner ones first. With `written`, the problem's definitions stay folded."""
    found: dict[Term, None] = {}

    def visit(term: Term) -> None:
        if term in found:
            return
        args = term.args
        if term.op == "guard":
            args = args[:1] if derivatives and not written else ()
        elif written and term.call and not term.call.symbol.own:
            args = args[1:]
        for arg in args:
            visit(arg)
        found[term] = None

    for term in terms:
        visit(term)
    return list(found)


@dataclass(frozen=True)
class Place:
    """`term` enters an expression multiplied by `factors` and summed over `bound`.

    Each factor comes with the number of sums that were open where it stands.
    """

    term: Term
    factors: tuple[tuple[int, Term], ...] = ()
    bound: Indices = ()
    frame: Term | None = None  # the nearest nonlinear operation around it

    def weight(self, inside: int = 0) -> Term:
        """The product of the factors within at least `inside` sums."""
        return times(number(1), *(factor for depth, factor in self.factors if depth >= inside))

    def moved(self, term: Term, *factors: Term) -> "Place":
        return Place(term, (*self.factors, *[(len(self.bound), f) for f in factors]), self.bound, self.frame)

    def inner(self) -> list["Place"]:
        """The places of the arguments in which the term is linear."""
        term = core(self.term)
        match term.op, term.args:
            case "add", args:
                return [self.moved(arg) for arg in args]
            case "neg", (arg,):
                return [self.moved(arg, number(-1))]
            case "mul", args:
                return [self.moved(arg, *args[:n], *args[n + 1 :]) for n, arg in enumerate(args)]
            case "div", (top, bottom):
                return [self.moved(top, reciprocal(bottom))]
            case "sum", (arg,):
                return [replace(self, term=arg, bound=self.bound + term.indices)]
        return []


def places(place: Place) -> Iterator[Place]:
    """The place of every subterm that is not a sum, a product, or a definition."""
    term, linear = core(place.term), place.inner()
    if not linear:
        yield replace(place, term=term)
    for other in (*linear, *(Place(arg, frame=term) for arg in term.args[len(linear) :])):
        yield from places(other)


def summands(place: Place) -> Iterator[Place]:
    """Places that add up to the whole, with as many sums as possible moved to the outside."""
    inner = place.inner()
    if core(place.term).op == "mul":
        inner = [factor for factor in inner if _has_written_sum(factor.term)][-1:]
    if not inner:
        yield place
    for other in inner:
        yield from summands(other)


def _has_written_sum(term: Term) -> bool:
    # A definition with subscripts, such as a count N[k], is better left whole.
    if term.op == "ref" and term.call and term.call.symbol.shape:
        return False
    if term.op in ("div", *_WRAPPERS):
        return _has_written_sum(term.args[0])
    return term.op == "sum" or (term.op in ("add", "neg", "mul") and any(map(_has_written_sum, term.args)))


def reciprocal(term: Term) -> Term:
    return Term("div", (number(1), term))


def summed(term: Term, bound: Indices) -> Term:
    for index in bound:
        term = Term("sum", (term,), (index,))
    return term


def factors(term: Term) -> list[Term]:
    term = core(term) if core(term).op in ("mul", "div") and not term.call else term
    if term.op == "mul":
        return [factor for arg in term.args for factor in factors(arg)]
    return [*factors(term.args[0]), reciprocal(term.args[1])] if term.op == "div" else [term]

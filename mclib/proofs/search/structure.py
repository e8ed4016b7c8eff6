"""Reading a term as it was written: what stands where, and with what weight."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from mclib.proofs.kernel.terms import Index
from mclib.proofs.kernel.unfolding import Term, number

TRANSPARENT = ("ref", "point", "guard")


def core(term: Term) -> Term:
    return core(term.args[0]) if term.op in TRANSPARENT else term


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
    bound: tuple[Index, ...] = ()
    frame: Term | None = None  # the nearest nonlinear operation around it

    def weight(self, inside: int = 0) -> Term:
        """The product of the factors within at least `inside` sums."""
        return Term("mul", (number(1), *(factor for depth, factor in self.factors if depth >= inside)))

    def moved(self, term: Term, *factors: Term) -> "Place":
        return replace(self, term=term, factors=(*self.factors, *((len(self.bound), f) for f in factors)))


def places(place: Place) -> Iterator[Place]:
    """The place of every subterm that is not a sum, a product, or a definition."""
    term = core(place.term)
    args = term.args
    if term.op == "add":
        inner = [place.moved(arg) for arg in args]
    elif term.op == "neg":
        inner = [place.moved(args[0], number(-1))]
    elif term.op == "mul":
        inner = [place.moved(arg, *args[:n], *args[n + 1 :]) for n, arg in enumerate(args)]
    elif term.op == "div":
        inner = [place.moved(args[0], reciprocal(args[1])), Place(args[1], frame=term)]
    elif term.op == "sum":
        inner = [replace(place, term=args[0], bound=place.bound + term.indices)]
    else:
        yield replace(place, term=term)
        inner = [Place(arg, frame=term) for arg in args]
    for other in inner:
        yield from places(other)


def summands(place: Place) -> Iterator[Place]:
    """Places that add up to the whole, with as many sums as possible moved to the outside."""
    term = core(place.term)
    args = term.args
    inner = []
    if term.op == "add":
        inner = [place.moved(arg) for arg in args]
    elif term.op == "neg":
        inner = [place.moved(args[0], number(-1))]
    elif term.op == "div":
        inner = [place.moved(args[0], reciprocal(args[1]))]
    elif term.op == "sum":
        inner = [replace(place, term=args[0], bound=place.bound + term.indices)]
    elif term.op == "mul" and (sums := [n for n, arg in enumerate(args) if _has_written_sum(arg)]):
        inner = [place.moved(args[sums[-1]], *args[: sums[-1]], *args[sums[-1] + 1 :])]
    if not inner:
        yield place
    for other in inner:
        yield from summands(other)


def _has_written_sum(term: Term) -> bool:
    # A definition with subscripts, such as a count N[k], is better left whole.
    if term.op == "ref" and term.call and term.call.symbol.shape:
        return False
    linear_args = term.args[:1] if term.op in ("div", *TRANSPARENT) else term.args
    is_linear = term.op in ("add", "neg", "mul", "div", *TRANSPARENT)
    return term.op == "sum" or (is_linear and any(map(_has_written_sum, linear_args)))


def reciprocal(term: Term) -> Term:
    return Term("div", (number(1), term))


def summed(term: Term, bound: tuple[Index, ...]) -> Term:
    for index in bound:
        term = Term("sum", (term,), (index,))
    return term


def factors(term: Term) -> list[Term]:
    term = core(term) if core(term).op in ("mul", "div") and not term.call else term
    if term.op == "mul":
        return [factor for arg in term.args for factor in factors(arg)]
    return [*factors(term.args[0]), reciprocal(term.args[1])] if term.op == "div" else [term]

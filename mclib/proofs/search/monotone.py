"""Known inequalities, carried inside the logarithms, exponentials, powers and denominators of a step."""

from contextlib import suppress
from fractions import Fraction
from itertools import permutations

from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import Rational, as_constant, magnitude, minus
from mclib.proofs.kernel.unfolding import Term, number
from mclib.proofs.search.searcher import Searcher
from mclib.proofs.search.structure import core, subterms

Function = str | Rational  # "log", "exp", or the exponent of a power
# Products are compared through the logarithms of their factors.
_FUNCTIONS: dict[str, Function] = {
    "log": "log",
    "prod": "log",
    "exp": "exp",
    "sqrt": Fraction(1, 2),
    "div": -1,
}
_MAX_PAIRS = 16


def carried(prover: Searcher, gap: Term, extra: list[Fact]) -> list[Fact]:
    """f(a) - f(b) compared with 0, for each pair of arguments of one function f that can be ordered."""
    of = prover.meaning.of
    arguments: dict[Function, dict[frozenset, Term]] = {"exp": {frozenset(): number(0)}}
    for term in subterms(gap):
        if function := as_constant(of(term.args[1])) if term.op == "pow" else _FUNCTIONS.get(term.op):
            argument = core(term.args[term.op == "div"])
            arguments.setdefault(function, {}).setdefault(frozenset(of(argument).items()), argument)
    pairs = [
        (function, a, b)
        for function, terms in arguments.items()
        for a, b in permutations(terms.values(), 2)
        if as_constant(of(a)) is None or as_constant(of(b)) is None
    ]
    # Inner functions first, so that outer ones can build on them.
    pairs.sort(key=lambda pair: max(len(subterms(term)) for term in pair[1:]))
    found: list[Fact] = []
    for function, a, b in pairs[:_MAX_PAIRS]:
        with suppress(Refused):
            found += filter(None, [_through(prover, function, a, b, [*extra, *found])])
    return found


def _through(prover: Searcher, function: Function, a: Term, b: Term, extra: list[Fact]) -> Fact | None:
    kernel, polys = prover.kernel, (prover.meaning.of(a), prover.meaning.of(b))
    needs_sign = () if function == "exp" else (a, b)
    sides = [
        fact for t in needs_sign if (fact := prover.side_condition(t, ">") or prover.side_condition(t, ">="))
    ]
    gap = prover.direct(minus(*polys), ">=", extra, 2) if len(sides) == len(needs_sign) else None
    if gap is None:
        return None
    if gap.relation == ">=":
        gap = prover.direct(minus(*polys), ">", extra, 1) or gap
    if isinstance(function, str):
        return kernel.through_exp(gap, *polys) if function == "exp" else kernel.through_log(gap, *sides)
    fact = kernel.through_power(gap, sides[0], sides[1], magnitude(function))
    return fact if function > 0 else kernel.times(fact, kernel.power(kernel.times(*sides), function))

"""A false equation that is right but for a sign or a factor."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import islice

from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.syntax import Node, Problem, Step

_MAX_TRIED = 40


@dataclass(frozen=True)
class Mending:
    """`step` is the equation as it was probably meant, and `cause` says what is off."""

    step: Step
    cause: str


def mended(step: Step, problem: Problem, refuter: Refuter) -> Mending | None:
    """The first small change to the right side after which no counterexample turns up."""
    if step.relation != "=" or step.right.op == "num":
        return None
    for right, cause in islice(_changes(step.right, problem), _MAX_TRIED):
        candidate = replace(step, right=right)
        if refuter.passes(candidate):
            return Mending(candidate, cause)
    return None


def _changes(right: Node, problem: Problem) -> Iterator[tuple[Node, str]]:
    two = Node("num", value=Fraction(2), text="2")
    sizes = [Node("name", symbol=symbol) for symbol in problem.names.values() if symbol.kind == "size"]

    def rescaled(node: Node) -> Iterator[tuple[Node, str]]:
        grouped = Node("group", (node,))
        yield Node("neg", (grouped,)), "has the wrong sign"
        yield Node("mul", (two, grouped)), "is half what it should be"
        yield Node("div", (grouped, two)), "is twice what it should be"
        for size in sizes:
            yield Node("mul", (size, grouped)), f"lacks a factor `{size.sym.name}`"
            yield Node("div", (grouped, size)), f"is `{size.sym.name}` times what it should be"

    yield from ((node, f"the right side {cause}") for node, cause in rescaled(right))
    for position, term in enumerate(right.args if right.op == "add" else ()):
        for node, cause in rescaled(term):
            terms = (*right.args[:position], node, *right.args[position + 1 :])
            yield Node("add", terms), f"one term on the right {cause}"

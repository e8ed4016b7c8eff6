"""The likely cause of a false step: a small change after which it holds."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.syntax import Node, Problem, Step, named, numeral

_MAX_TRIED = 40


def likely_cause(step: Step, problem: Problem, refuter: Refuter) -> str | None:
    """Name the first small change to a false step after which no counterexample turns up."""
    if step.relation != "=":
        is_reversed = refuter.passes(replace(step, left=step.right, right=step.left))
        return "the inequality points the wrong way" if is_reversed else None
    changes = () if step.right.op == "num" else islice(_changes(step.right, problem), _MAX_TRIED)
    return next((cause for right, cause in changes if refuter.passes(replace(step, right=right))), None)


def _changes(right: Node, problem: Problem) -> Iterator[tuple[Node, str]]:
    scalars = (symbol for symbol in problem.names.values() if not symbol.shape)
    factors = [named(s) for s in scalars if s.kind == "size" or (s.kind == "var" and not s.values)]

    def rescaled(node: Node) -> Iterator[tuple[Node, str]]:
        grouped = Node("group", (node,))
        yield Node("neg", (grouped,)), "has the wrong sign"
        yield Node("mul", (numeral(2), grouped)), "is half what it should be"
        yield Node("div", (grouped, numeral(2))), "is twice what it should be"
        for factor in factors:
            yield Node("mul", (factor, grouped)), f"lacks a factor `{factor.sym.name}`"
            yield Node("div", (grouped, factor)), f"is `{factor.sym.name}` times what it should be"

    yield from ((node, f"the right side {cause}") for node, cause in rescaled(right))
    for position, term in enumerate(right.args if right.op == "add" else ()):
        for node, cause in rescaled(term):
            terms = (*right.args[:position], node, *right.args[position + 1 :])
            yield Node("add", terms), f"one term on the right {cause}"

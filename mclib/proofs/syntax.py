"""The syntax tree: all that the prover, the refuter and the typesetter have in common."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

LEMMAS = ("log_bound", "jensen", "convex_min", "gibbs")


class Range(NamedTuple):
    """The integers from `low` to `high`, which is a number or the name of a size. Never empty."""

    low: int
    high: int | str

    def __str__(self) -> str:
        return f"{self.low}..{self.high}"

    def within(self, other: Range) -> bool:
        """Whether this lies inside `other`, whatever the sizes are."""
        if isinstance(self.high, str):
            return self.high == other.high and self.low >= other.low
        return self.low >= other.low and self.high <= (1 if isinstance(other.high, str) else other.high)


@dataclass(frozen=True, eq=False)
class Symbol:
    """A declared name. Two declarations are never equal, so a parameter may shadow a variable."""

    name: str
    kind: str  # size, index, var, let, function, or param
    shape: tuple[Range, ...] = ()  # the range of each subscript
    values: Range | None = None  # of a size, an index or an integer variable
    params: tuple[Symbol, ...] = ()  # a function's parameters, or the subscripts of a let
    body: Node | None = None
    own: bool = False  # declared in the proof rather than in the problem


@dataclass(frozen=True, eq=False)
class Node:
    """An expression.

    op              symbol      args
    num                                             (`value`, and `text` as typed)
    name            the name    its subscripts
    array           the name                        (a vector passed to a function)
    call            function    its arguments
    grad, hess                  a call, then the subscripts
    sum, prod       the index   the body
    add, mul                    two or more
    div, pow, eq, ne            two
    neg, group, log, exp, sqrt  one
    """

    op: str
    args: tuple[Node, ...] = ()
    symbol: Symbol | None = None
    value: Fraction = Fraction(0)
    text: str = ""
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        unfolded = self.symbol.body.depth if self.symbol and self.symbol.body else 0
        object.__setattr__(self, "depth", 1 + unfolded + max((a.depth for a in self.args), default=0))

    @property
    def sym(self) -> Symbol:
        assert self.symbol is not None
        return self.symbol

    def walk(self) -> Iterator[Node]:
        """This node and all that is written inside it; definitions stay folded."""
        yield self
        for arg in self.args:
            yield from arg.walk()

    def bare(self) -> Node:
        """Without the parentheses around it."""
        return self.args[0].bare() if self.op == "group" else self


def free_indices(*nodes: Node) -> tuple[Symbol, ...]:
    """The indices that no sum or product binds, in order of appearance."""
    found: dict[Symbol, None] = {}
    for node in nodes:
        if node.op == "name" and node.sym.kind == "index":
            found[node.sym] = None
        bound = node.symbol if node.op in ("sum", "prod") else None
        found.update((index, None) for index in free_indices(*node.args) if index is not bound)
    return tuple(found)


@dataclass(frozen=True, eq=False)
class Step:
    """One link of a chain, at the line of its relation sign."""

    left: Node
    relation: str  # =, <=, <, >=, > or !=
    right: Node
    line: int
    cited: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Statement:
    keyword: str
    line: int
    label: str = ""
    steps: tuple[Step, ...] = ()  # given, goal, have, show
    symbols: tuple[Symbol, ...] = ()  # index, var, let
    names: tuple[str, ...] = ()  # allow, and the `using` of find
    expression: Node | None = None  # find

    @property
    def terms(self) -> tuple[Node, ...]:
        return (self.steps[0].left, *(step.right for step in self.steps))

    def span(self, start: int, stop: int) -> Step:
        """What the chain says about its terms number `start` and `stop`."""
        steps = self.steps[start:stop]
        signs = {step.relation for step in steps}
        relation = next(sign for sign in ("!=", "<", ">", "<=", ">=", "=") if sign in signs)
        return Step(steps[0].left, relation, steps[-1].right, steps[-1].line)


@dataclass(frozen=True)
class Problem:
    statements: tuple[Statement, ...]
    names: dict[str, Symbol]

    def all(self, *keywords: str) -> list[Statement]:
        return [statement for statement in self.statements if statement.keyword in keywords]

    @property
    def givens(self) -> list[Step]:
        return [step for given in self.all("given") for step in given.steps]

    @property
    def target(self) -> Statement:
        return self.all("goal", "find")[0]

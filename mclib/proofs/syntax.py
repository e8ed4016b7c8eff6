"""The syntax tree: all that the prover, the refuter and the typesetter have in common."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import count
from typing import Literal, NamedTuple, TypeGuard, get_args

LEMMAS = ("log_bound", "jensen", "convex_min", "gibbs")

# To add a function, name it here and in ARITY. mypy then lists each `match` that has to give it a meaning.
Function = Literal["log", "exp", "sqrt", "xlogy"]
Binder = Literal["sum", "prod", "max", "min"]
Arithmetic = Literal["num", "add", "mul", "div", "pow", "neg"]
Op = Literal[Function, Binder, Arithmetic, "name", "array", "call", "grad", "hess", "eq", "ne", "group"]
ARITY: dict[Function, int] = {"log": 1, "exp": 1, "sqrt": 1, "xlogy": 2}
BINDERS: tuple[Binder, ...] = get_args(Binder)


def is_function(word: str) -> TypeGuard[Function]:
    return word in ARITY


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
    written: tuple[Node, Symbol] | None = None  # a function made of this expression in this variable
    serial: int = field(init=False, default_factory=count().__next__)


@dataclass(frozen=True, eq=False)
class Node:
    """An expression.

    op              symbol      args
    num                                             (`value`, and `text` as typed)
    name            the name    its subscripts
    array           the name                        (a vector passed to a function)
    call            function    its arguments
    grad, hess                  a call, then the subscripts
    a binder        the index   the body
    a function                  its arguments
    add, mul                    two or more
    div, pow, eq, ne            two
    neg, group                  one
    """

    op: Op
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

    @cached_property
    def free(self) -> tuple[Symbol, ...]:
        """The indices and parameters whose values come from outside."""
        inside = [symbol for arg in self.args for symbol in arg.free]
        if self.op in BINDERS:
            return tuple(dict.fromkeys(symbol for symbol in inside if symbol is not self.symbol))
        own = [self.symbol] if self.symbol and self.symbol.kind in ("index", "param") else []
        return tuple(dict.fromkeys(own + inside))

    @cached_property
    def form(self) -> str:
        """Equal for nodes that are written alike, with the very same symbols."""
        inside = ",".join(arg.form for arg in self.args)
        return f"{self.op} {self.symbol and self.symbol.serial} {self.value}({inside})"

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
    return tuple({symbol: None for node in nodes for symbol in node.free if symbol.kind == "index"})


def reachable(*nodes: Node) -> list[Node]:
    """The nodes, and those in every definition that they use."""
    found = [node for top in nodes for node in top.walk()]
    opened: set[Symbol] = set()
    for node in found:
        if node.symbol and node.symbol.body and node.symbol not in opened:
            opened.add(node.symbol)
            found.extend(node.symbol.body.walk())
    return found


def substituted(node: Node, values: Mapping[Symbol, Node]) -> Node:
    """Put in `values` for free indices and parameters. A binder that would capture one gets a new index."""
    if node.op in ("name", "array") and node.sym in values:
        if not node.args:
            return values[node.sym]
        node = replace(node, symbol=values[node.sym].sym)  # an entry of a vector that was passed
    if node.op in BINDERS:
        index = replace(node.sym) if node.sym in free_indices(*values.values()) else node.sym
        inner = {**values, node.sym: Node("name", symbol=index)}
        return replace(node, args=(substituted(node.args[0], inner),), symbol=index)
    return replace(node, args=tuple(substituted(arg, values) for arg in node.args))


@dataclass(frozen=True, eq=False)
class Step:
    """One link of a chain, at the line of its relation sign."""

    left: Node
    relation: str  # =, <=, <, >=, > or !=
    right: Node
    line: int
    cited: tuple[str, ...] = ()  # after `by`
    offered: tuple[str, ...] = ()  # the lemmas that the sentences of the proof name

    @property
    def lemmas(self) -> list[str]:
        return [name for name in LEMMAS if name in self.cited or name in self.offered]


@dataclass(frozen=True, eq=False)
class Statement:
    """A declaration or a chain.

    Beside the keywords of the language, a chain that was written without one is a `claim`; an `aim`, which
    is announced before it is shown; or a `condition`, which is only supposed.
    """

    keyword: str
    line: int
    label: str = ""
    steps: tuple[Step, ...] = ()  # of a chain
    symbols: tuple[Symbol, ...] = ()  # index, var, let
    names: tuple[str, ...] = ()  # allow, and the `using` of find
    expression: Node | None = None  # find, and what an argmax or argmin ranges over
    witnessed: Step | None = None  # argmax, argmin: what holds of the new name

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
        witnessed = [statement.witnessed for statement in self.statements if statement.witnessed]
        return [step for given in self.all("given") for step in given.steps] + witnessed

    @property
    def allowed(self) -> list[str]:
        return [name for allow in self.all("allow") for name in allow.names]

    @property
    def target(self) -> Statement:
        return self.all("goal", "find")[0]

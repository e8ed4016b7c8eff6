"""The syntax tree: all that the prover, the refuter and the typesetter have in common."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, cached_property
from itertools import count
from typing import Literal, NamedTuple, get_args

from mclib.proofs.limits import Invalid

LEMMAS = ("log_bound", "jensen", "convex_min", "gibbs")

# To add a function, name it here and in ARITY. mypy then lists each `match` that has to give it a meaning.
Function = Literal["log", "exp", "sqrt", "xlogy"]
Binder = Literal["sum", "prod", "max", "min"]
Arithmetic = Literal["num", "add", "mul", "div", "pow", "neg"]
Indicator = Literal["eq", "ne", "le", "lt", "ge", "gt"]
Matrix = Literal["matmul", "transpose", "entry"]
Op = Literal[
    Function, Binder, Arithmetic, Indicator, Matrix, "name", "array", "call", "grad", "hess", "group"
]
ARITY: dict[Function, int] = {"log": 1, "exp": 1, "sqrt": 1, "xlogy": 2}
BINDERS: tuple[Binder, ...] = get_args(Binder)
INDICATORS: dict[Indicator, str] = {"eq": "=", "ne": "!=", "le": "<=", "lt": "<", "ge": ">=", "gt": ">"}
OPPOSITE = {"=": "!=", "<=": ">", "<": ">=", ">=": "<", ">": "<=", "!=": "="}
MATRIX_OPS: tuple[Matrix, ...] = get_args(Matrix)
ROW, COLUMN = "the row", "the column"  # the names of the axes, which nobody can type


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
    written: tuple[Node, ...] = ()  # of a function made for a derivative: what that is of, and by
    serial: int = field(init=False, default_factory=count().__next__)

    @property
    def is_axis(self) -> bool:
        return self.name in (ROW, COLUMN)


@cache
def axis(side: str, values: Range) -> Symbol:
    """The index that a vector or matrix leaves unwritten. A column vector has a ROW, and a matrix both."""
    return Symbol(side, "index", values=values)


def ranges_of(indices: Iterable[Symbol]) -> tuple[Range, ...]:
    return tuple(index.values for index in indices if index.values)


def axes_for(*shape: Range) -> tuple[Node, ...]:
    """The subscripts that a vector or matrix of this shape leaves unwritten."""
    return tuple(map(named, map(axis, (ROW, COLUMN), shape)))


def turned(index: Symbol) -> Symbol:
    """The axis that takes the place of this one in a transpose."""
    assert index.values is not None
    return axis(COLUMN if index.name == ROW else ROW, index.values)


@dataclass(frozen=True, eq=False)
class Node:
    """An expression. One that has a free axis is a vector or matrix, on which it acts entry by entry.

    op              symbol      args
    num                                             (`value`, and `text` as typed)
    name            the name    its subscripts
    array           the name    or else one         (a vector passed to a function)
    call            function    its arguments
    grad, hess                  a call, then the subscripts
    a binder        the index   the body
    a function                  its arguments
    add, mul                    two or more
    div, pow, matmul            two
    an indicator                its two sides
    neg, group, transpose       one
    entry                       a vector or matrix, then a subscript for each axis

    Where an operation was written as something shorter, such as a norm, `text` names that notation.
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
        if self.op == "transpose":
            return tuple(turned(symbol) if symbol.is_axis else symbol for symbol in inside)
        if self.op in ("matmul", "entry", "array") and self.args:
            closed = (COLUMN,) if self.op == "matmul" else (ROW, COLUMN)
            others = (s for arg in self.args[1:] for s in arg.free if self.op == "entry" or s.name != ROW)
            inside = [*(symbol for symbol in self.args[0].free if symbol.name not in closed), *others]
        own = [self.symbol] if self.symbol and self.symbol.kind in ("index", "param") else []
        return tuple(dict.fromkeys(own + inside))

    @cached_property
    def axes(self) -> tuple[Symbol, ...]:
        """Its free axes, the row first. A number has none."""
        return tuple(sorted((s for s in self.free if s.is_axis), key=lambda s: s.name != ROW))

    @property
    def shape(self) -> tuple[Range, ...]:
        return ranges_of(self.axes)

    def along(self, side: str) -> Symbol | None:
        return next((index for index in self.axes if index.name == side), None)

    @property
    def is_integer(self) -> bool:
        """Whether it may stand as a subscript."""
        is_whole = self.op == "num" and self.value.denominator == 1
        return is_whole or (self.op == "name" and self.sym.values is not None)

    def fits(self, allowed: Range) -> bool:
        """Whether this integer surely lies in a range."""
        values = self.sym.values if self.symbol else Range(int(self.value), int(self.value))
        return values is not None and values.within(allowed)

    @cached_property
    def lowered(self) -> Node:
        """An operation on matrices, said with subscripts and a sum."""
        first, *others = self.args
        if self.op == "entry":
            return substituted(first, dict(zip(first.axes, others, strict=True)))
        if self.op == "transpose":
            return substituted(first, {index: named(turned(index)) for index in first.axes})
        left, right = first.along(COLUMN), others[0].along(ROW)
        if left is None or right is None:
            return Node("mul", self.args)
        index = replace(left, name="l")
        a, b = substituted(first, {left: named(index)}), substituted(others[0], {right: named(index)})
        term = Node("pow", (a, numeral(2))) if a.form == b.form else Node("mul", (a, b))
        return Node("sum", (term,), index)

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
        return self.args[0].bare() if self.op == "group" and not self.text else self


def named(symbol: Symbol, *subscripts: Node) -> Node:
    return Node("name", subscripts, symbol)


def whole(symbol: Symbol) -> Node:
    """A name as the argument of a function."""
    return Node("array" if symbol.shape else "name", symbol=symbol)


def numeral(value: int) -> Node:
    return Node("num", value=Fraction(value), text=str(value))


def indicator(left: Node, relation: str, right: Node) -> Node:
    return Node(next(op for op, sign in INDICATORS.items() if sign == relation), (left, right))


def free_indices(*nodes: Node) -> tuple[Symbol, ...]:
    """The indices that no sum or product binds, in order of appearance."""
    return tuple({symbol: None for node in nodes for symbol in node.free if symbol.kind == "index"})


def reachable(*nodes: Node, only_own: bool = False) -> list[Node]:
    """The nodes, and those in every definition that they use; or `only_own` ones, which the proof made."""
    found = [node for top in nodes for node in top.walk()]
    opened: set[Symbol] = set()
    for node in found:
        if (
            node.symbol
            and node.symbol.body
            and node.symbol not in opened
            and (node.symbol.own or not only_own)
        ):
            opened.add(node.symbol)
            found.extend(node.symbol.body.walk())
    return found


def symbols_in(*nodes: Node) -> list[Symbol]:
    """The symbols of the nodes and of every definition that they use, each once."""
    return list(dict.fromkeys(node.symbol for node in reachable(*nodes) if node.symbol))


def has_derivative(*nodes: Node) -> bool:
    return any(part.op in ("grad", "hess") for node in nodes for part in node.walk())


def substituted(node: Node, values: Mapping[Symbol, Node]) -> Node:
    """Put in `values` for free indices and parameters. A binder that would capture one gets a new index."""
    if node.op in ("name", "array") and node.symbol in values:
        value = values[node.sym]
        if not node.args:
            return value
        subscripts = tuple(substituted(arg, values) for arg in node.args)  # of a vector that was passed
        return Node("entry", (*value.args, *subscripts)) if value.args else named(value.sym, *subscripts)
    has_axes = any(symbol.is_axis or value.axes for symbol, value in values.items())
    if node.op in MATRIX_OPS and has_axes:
        return substituted(node.lowered, values)
    if node.op == "array":  # it binds its own axes
        values = {symbol: value for symbol, value in values.items() if not symbol.is_axis}
        if node.args and any(values[symbol].axes for symbol in node.free if symbol in values):
            raise Invalid("A function of a vector cannot be applied to a whole matrix. Give it one row.")
    if node.op in BINDERS:
        index = replace(node.sym) if node.sym in free_indices(*values.values()) else node.sym
        inner = {**values, node.sym: named(index)}
        return replace(node, args=(substituted(node.args[0], inner),), symbol=index)
    return replace(node, args=tuple(substituted(arg, values) for arg in node.args))


def strongest(relations: Iterable[str]) -> str:
    """What a chain with these links says about its two ends."""
    return min(relations, key=("!=", "<", ">", "<=", ">=", "=").index)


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
    def sides(self) -> tuple[Node, Node]:
        return self.left, self.right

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
    case: Node | None = None  # the indicator by which each side of a chain is multiplied

    @property
    def terms(self) -> tuple[Node, ...]:
        """The sides of a chain, or else its one expression."""
        return (self.expression,) if self.expression else (self.steps[0].left, *(s.right for s in self.steps))

    @cached_property
    def witnessed(self) -> Step | None:
        """What holds of the name of an argmax or argmin. A range is never empty, so there is one."""
        if not (self.symbols and self.expression):
            return None
        (symbol,), (term,) = self.symbols, self.expression.args
        best = substituted(term, {self.expression.sym: named(symbol, *map(named, symbol.params))})
        return Step(term, "<=" if self.expression.op == "max" else ">=", best, self.line)

    def span(self, start: int, stop: int) -> Step:
        """What the chain says about its terms number `start` and `stop`."""
        steps = self.steps[start:stop]
        return Step(steps[0].left, strongest(s.relation for s in steps), steps[-1].right, steps[-1].line)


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

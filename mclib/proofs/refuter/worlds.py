"""A world gives every size and variable a value, and so every expression.

An expression becomes a function of a world. That is put together once, and then called for many worlds.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import product, repeat
from math import prod
from operator import itemgetter
from typing import Any, NamedTuple

from mclib.proofs.limits import Budget
from mclib.proofs.refuter import numbers
from mclib.proofs.refuter.numbers import Dual, Interval, Number, Real, Undefined, Unknown
from mclib.proofs.syntax import COLUMN, INDICATORS, ROW, Node, Range, Step, Symbol, free_indices, turned

Sizes = dict[str, int]
Cell = tuple[Symbol, tuple[int, ...]]  # one entry of a variable
Locals = dict[Symbol, Any]  # a number for each index and scalar parameter, and an Argument for any other
Evaluate = Callable[["World", Locals], Any]
_OPERATIONS: dict[str, Callable[..., Number]] = {
    **dict.fromkeys(("add", "sum"), numbers.add),
    **dict.fromkeys(("mul", "prod"), numbers.multiply),
    "max": numbers.larger,
    "min": lambda a, b: numbers.negate(numbers.larger(numbers.negate(a), numbers.negate(b))),
    "neg": numbers.negate,
    "div": lambda a, b: numbers.multiply(a, numbers.invert(b)),
    "pow": numbers.power,
    "sqrt": partial(numbers.power, exponent=Fraction(1, 2)),
    "log": numbers.log,
    "exp": numbers.exp,
    "xlogy": numbers.xlogy,
}
_FUNCTION_WORK = 8


class World:
    def __init__(self, sizes: Sizes, budget: Budget) -> None:
        self.sizes, self.budget = sizes, budget
        self.values: dict[Cell, Real] = {}
        self.read: dict[Cell, None] = {}  # the cells that evaluation has looked at
        self.enclosed: list[tuple[Step, Locals]] = []  # equations that hold somewhere in the intervals
        self.known: dict[tuple, Number] = {}  # what has been worked out from these values
        self.level = 0  # how many derivatives are being taken
        self.effort = 1  # the units of work in one operation at that level
        self._ranges: dict[tuple[Range, ...], tuple[list[range], int]] = {}

    def members(self, values: Range) -> range:
        low, high = values
        return range(low, 1 + (self.sizes[high] if isinstance(high, str) else high))

    def subscripts(self, shape: tuple[Range, ...]) -> Iterator[tuple[int, ...]]:
        if shape not in self._ranges:
            ranges = [*map(self.members, shape)]
            self._ranges[shape] = ranges, prod([each.stop - each.start for each in ranges])
        ranges, count = self._ranges[shape]
        self.budget.spend(count)
        return product(*ranges)

    def assign(self, values: dict[Cell, Real]) -> None:
        self.values.update(values)
        self.known.clear()
        self.read = {}

    def rounded(self) -> Iterator[tuple[tuple[str, tuple[int, ...]], float]]:
        return (((symbol.name, at), numbers.rounded(value)) for (symbol, at), value in self.values.items())

    def cases(self, *nodes: Node) -> Iterator[Locals]:
        """Every value of the free indices."""
        indices, shape = _free(nodes)
        return map(dict, map(zip, repeat(indices), self.subscripts(shape)))

    def gap(self, step: Step, local: Locals) -> Number:
        return numbers.add(self.value(step.left, local), numbers.negate(self.value(step.right, local)))

    def satisfies(self, step: Step, local: Locals) -> bool:
        """Raises Undefined or Unknown where the step has no truth value, or none that can be told."""
        left, right = self.value(step.left, local), self.value(step.right, local)
        return bool(numbers.indicator(step.relation, left, right))

    def grants(self, given: Step, local: Locals) -> bool:
        """Whether a given holds. Sides with the very same enclosure count as equal, as R(p) and R(theta) at
        theta = p: no interval could confirm that, and the equality cases of a theorem lie just there."""
        try:
            left, right = self.value(given.left, local), self.value(given.right, local)
            is_same = type(left) is Interval and left == right
            if is_same and not any(type(self.values[cell]) is Interval for cell in self.read):
                left = right = 0
            return bool(numbers.indicator(given.relation, left, right))
        except (Undefined, Unknown):
            return False

    def value(self, node: Node, local: Locals) -> Number:
        self.budget.spend()
        return _evaluator(node)(self, local)

    def entry(self, cell: Cell) -> Number:
        if cell[0].body is None:
            self.read[cell] = None
            return self.values[cell]
        if (value := self.known.get(cell)) is None:
            value = self.known[cell] = self.apply(*cell)
        return value

    def apply(self, function: Symbol, arguments: tuple) -> Number:
        return _evaluator(function.body)(self, dict(zip(function.params, arguments)))  # noqa: B905, for speed


def is_number(node: Node) -> bool:
    """Whether an expression is written with numbers and sizes alone."""
    return all(part.symbol is None or part.symbol.kind == "size" for part in node.walk())


@lru_cache(maxsize=256)
def _free(nodes: tuple[Node, ...]) -> tuple[tuple[Symbol, ...], tuple[Range, ...]]:
    indices = free_indices(*nodes)
    return indices, tuple(index.values for index in indices if index.values)


class Argument(NamedTuple):
    """A vector or matrix passed to a function. Each nudge is a derivative's level and its direction."""

    source: Symbol | Node
    local: tuple[tuple[Symbol, Any], ...] = ()  # the values of what is free in an expression
    nudges: tuple[tuple[int, tuple[int, ...]], ...] = ()


class Part(NamedTuple):
    """`work` is for the caller to spend. A part whose value is kept spends its own, and counts as 1."""

    evaluate: Evaluate
    work: int


@lru_cache(maxsize=1024)
def _evaluator(node: Node) -> Evaluate:
    part = _part(node)
    return part.evaluate if part.work == 1 else _kept(node, *part).evaluate


def _kept(node: Node, evaluate: Evaluate, work: int, extra: int = 0) -> Part:
    """The world keeps the value, for all that is written alike."""
    form, free = node.form, itemgetter(*node.free) if node.free else bool

    def kept(world: World, local: Locals) -> Number:
        key = (form, node.free and free(local))
        if (value := world.known.get(key)) is None:
            world.budget.spend(work * world.effort + extra)
            value = world.known[key] = evaluate(world, local)
        return value

    return Part(kept, 1)


def _part(node: Node) -> Part:
    if node.op == "group":
        return _part(node.args[0])
    if node.op in ("grad", "hess"):
        return _kept(node, *_derivative(node))
    parts = [_part(arg) for arg in node.args]
    args, work = [part.evaluate for part in parts], 1 + sum([part.work for part in parts])
    match op := node.op:
        case "num":
            value = numbers.simplest(node.value)
            return Part(lambda world, local: value, 1)
        case "name":
            return Part(_named(node, _all(args)), 1)
        case "array" if node.args:
            return Part(lambda _, local: Argument(node.args[0], tuple((s, local[s]) for s in node.free)), 1)
        case "array":
            symbol, array = node.sym, Argument(node.sym)
            return Part(lambda world, local: local.get(symbol, array), 1)
        case "eq" | "ne" | "le" | "lt" | "ge" | "gt":
            return Part(_applied(partial(numbers.indicator, INDICATORS[op]), args), work - 2)
        case "matmul":
            return _kept(node, _matrix_product(node, *parts), 1)
        case "transpose":
            swapped = [(index, turned(index)) for index in node.args[0].axes]
            return Part(lambda world, local: args[0](world, local | {a: local[b] for a, b in swapped}), work)
        case "entry":
            inner, at = args[0], [*zip(node.args[0].axes, args[1:], strict=True)]
            return Part(lambda world, local: inner(world, local | {a: b(world, local) for a, b in at}), work)
        case "mul" if node.args[0].op in ("le", "lt", "ge", "gt"):  # what holds in a case is defined in it
            everywhere = _joined(numbers.multiply, args)
            return Part(lambda world, local: args[0](world, local) and everywhere(world, local), work)
        case "add" | "mul":
            return Part((_applied if len(args) == 2 else _joined)(_OPERATIONS[op], args), work)
        case "sum" | "prod" | "max" | "min":
            return _kept(node, _bound(_OPERATIONS[op], node.sym, parts[0]), 1)
        case "call":
            function, arguments = node.sym, _all(args)
            return _kept(node, lambda world, local: world.apply(function, arguments(world, local)), work)
        case "neg" | "div":
            return Part(_applied(_OPERATIONS[op], args), work)
        case "pow" | "sqrt" | "log" | "exp" | "xlogy":
            return _kept(node, _applied(_OPERATIONS[op], args), work, _FUNCTION_WORK)


def _all(args: list[Evaluate]) -> Evaluate:
    return lambda world, local: tuple([arg(world, local) for arg in args]) if args else ()


def _applied(function: Callable[..., Number], args: list[Evaluate]) -> Evaluate:
    first, last = args[0], args[-1]
    if len(args) == 1:
        return lambda world, local: function(first(world, local))
    return lambda world, local: function(first(world, local), last(world, local))


def _named(node: Node, subscripts: Evaluate) -> Evaluate:
    symbol, index = node.sym, node.args[0].symbol if [arg.op for arg in node.args] == ["name"] else None
    if symbol.kind == "size":
        return lambda world, local: world.sizes[symbol.name]
    if symbol.kind in ("var", "let") and index and index.kind == "index":  # the commonest case, as p[k]
        return lambda world, local: world.entry((symbol, (local[index],)))
    if symbol.kind not in ("index", "param"):
        return lambda world, local: world.entry((symbol, subscripts(world, local)))
    if not symbol.shape:
        return lambda world, local: local[symbol]

    def of_array(world: World, local: Locals) -> Number:
        (source, outside, nudges), at = local[symbol], subscripts(world, local)
        if isinstance(source, Node):
            value = world.value(source, dict((*outside, *zip(source.axes, at, strict=True))))
        else:
            value = world.entry((source, at))
        for level, direction in nudges:
            value = Dual(level, value, int(at == direction))
        return value

    return of_array


def _joined(join: Callable[[Number, Number], Number], args: list[Evaluate]) -> Evaluate:
    first, *others = args

    def joined(world: World, local: Locals) -> Number:
        value = first(world, local)
        for other in others:
            value = join(value, other(world, local))
        return value

    return joined


def _bound(join: Callable[[Number, Number], Number], index: Symbol, body: Part) -> Evaluate:
    (evaluate, work), values = body, index.values
    assert values is not None

    def bound(world: World, local: Locals) -> Number:
        inner, total, spend, each = local.copy(), None, world.budget.spend, work * world.effort
        for inner[index] in world.members(values):
            spend(each)
            value = evaluate(world, inner)
            total = value if total is None else join(total, value)
        assert total is not None  # no range is empty
        return total

    return bound


def _matrix_product(node: Node, left: Part, right: Part) -> Evaluate:
    """A row times a column. This does not go through `Node.lowered`, so each is a check on the other."""
    across, down = node.args[0].along(COLUMN), node.args[1].along(ROW)

    def row_by_column(world: World, local: Locals) -> Number:
        total: Number = 0
        for place in world.members(across.values) if across and across.values else [0]:
            world.budget.spend((left.work + right.work) * world.effort)
            in_row = left.evaluate(world, local | {across: place} if across else local)
            in_column = right.evaluate(world, local | {down: place} if down else local)
            total = numbers.add(total, numbers.multiply(in_row, in_column))
        return total

    return row_by_column


def _derivative(node: Node) -> Part:
    call, order = node.args[0], 1 if node.op == "grad" else 2
    rank = len(call.sym.params[0].shape)
    parts = [_part(arg) for arg in (*call.args, *node.args[1:])]
    arguments = _all([part.evaluate for part in parts])

    def derivative(world: World, local: Locals) -> Number:
        point, *values = arguments(world, local)
        fixed, at = values[: len(call.args) - 1], tuple(values[len(call.args) - 1 :])
        levels = range(world.level + 1, world.level + 1 + order)
        for n, level in enumerate(levels):
            nudge = (level, at[n * rank : (n + 1) * rank])
            point = point._replace(nudges=(*point.nudges, nudge)) if rank else Dual(level, point, 1)
        outside = world.level, world.effort
        world.level, world.effort = levels[-1], world.effort + 3 * order
        try:
            result = world.apply(call.sym, (point, *fixed))
        finally:
            world.level, world.effort = outside
        for level in reversed(levels):
            result = numbers.split(result, level)[1]
        return result

    return Part(derivative, 1 + sum(part.work for part in parts))

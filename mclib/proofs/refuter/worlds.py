"""A world gives every size and variable a value, and so every expression."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import assert_never

from mclib.proofs.limits import Budget
from mclib.proofs.refuter import numbers
from mclib.proofs.refuter.numbers import ONE, ZERO, Dual, Number, Real, fraction
from mclib.proofs.syntax import ARITY, Node, Range, Step, Symbol, free_indices

Cell = tuple[Symbol, tuple[int, ...]]  # one entry of a variable
Array = Callable[[tuple[int, ...]], Number]
Locals = dict[Symbol, Number | Array]
_SIGNS = {"=": (0,), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}
_JOIN = {"sum": numbers.add, "prod": numbers.multiply, "max": numbers.larger, "min": numbers.smaller}


class World:
    def __init__(self, sizes: dict[str, int], budget: Budget) -> None:
        self.sizes = sizes
        self.budget = budget
        self.values: dict[Cell, Real] = {}
        self.read: dict[Cell, None] = {}  # the cells that evaluation has looked at
        self.enclosed: list[tuple[Step, Locals]] = []  # equations that hold somewhere in the intervals
        self._defined: dict[Cell, Number] = {}
        self._known: dict[tuple, Number] = {}
        self._level = 0

    def members(self, values: Range) -> range:
        return range(
            values.low, 1 + (self.sizes[values.high] if isinstance(values.high, str) else values.high)
        )

    def subscripts(self, shape: tuple[Range, ...]) -> Iterator[tuple[int, ...]]:
        count = 1
        for values in shape:
            members = self.members(values)
            count *= members.stop - members.start
        self.budget.spend(count)
        return product(*map(self.members, shape))

    def assign(self, values: dict[Cell, Real]) -> None:
        self.values.update(values)
        self._defined.clear()
        self._known.clear()
        self.read = {}

    def cases(self, *nodes: Node) -> Iterator[Locals]:
        """Every value of the free indices."""
        indices = free_indices(*nodes)
        for choice in self.subscripts(tuple([index.values for index in indices if index.values])):
            yield dict(zip(indices, map(fraction, choice), strict=True))

    def gap(self, step: Step, local: Locals) -> Number:
        return numbers.add(self.value(step.left, local), numbers.negate(self.value(step.right, local)))

    def satisfies(self, step: Step, local: Locals) -> bool:
        """Raises Undefined or Unknown where the step has no truth value, or none that can be told."""
        left, right = self.value(step.left, local), self.value(step.right, local)
        return numbers.order(left, right) in _SIGNS[step.relation]

    def grants(self, given: Step, local: Locals) -> bool:
        """Whether a given holds. Sides with the very same enclosure count as equal, as R(p) and R(theta) at
        theta = p: no interval could confirm that, and the equality cases of a theorem lie just there."""
        left, right = self.value(given.left, local), self.value(given.right, local)
        if left == right and all(isinstance(self.values[cell], Fraction) for cell in self.read):
            return 0 in _SIGNS[given.relation]
        return numbers.order(left, right) in _SIGNS[given.relation]

    def value(self, node: Node, local: Locals) -> Number:
        self.budget.spend(1 + self._level * 3)
        if not node.args or node.is_in_function:
            return self._value(node, local)
        key = (node.form, *[_whole(local[index]) for index in node.free])
        if (known := self._known.get(key)) is None:
            known = self._known[key] = self._value(node, local)
        return known

    def _value(self, node: Node, local: Locals) -> Number:
        op, args = node.op, node.args
        match op:
            case "num":
                return node.value
            case "name" | "array":
                symbol = node.sym
                if (given := local.get(symbol)) is not None:
                    return given(self._integers(args, local)) if callable(given) else given
                if symbol.kind == "size":
                    return fraction(self.sizes[symbol.name])
                return self.entry((symbol, self._integers(args, local)))
            case "sum" | "prod" | "max" | "min":
                assert node.sym.values is not None
                members = self.members(node.sym.values)
                return reduce(
                    _JOIN[op], (self.value(args[0], local | {node.sym: fraction(v)}) for v in members)
                )
            case "call":
                return self._apply(node.sym, self._arguments(node, local))
            case "grad" | "hess":
                return self._derivative(node, local)
        values = [self.value(arg, local) for arg in args]
        if op in ARITY or op == "pow":
            self.budget.spend(8)
        match op:
            case "add" | "mul" | "group":
                return reduce(numbers.add if op == "add" else numbers.multiply, values)
            case "eq" | "ne":
                return fraction((values[0] == values[1]) == (op == "eq"))
            case "neg":
                return numbers.negate(*values)
            case "div":
                return numbers.multiply(values[0], numbers.invert(values[1]))
            case "pow":
                return numbers.power(*values)
            case "sqrt":
                return numbers.power(values[0], ONE / 2)
            case "log":
                return numbers.log(*values)
            case "exp":
                return numbers.exp(*values)
            case "xlogy":
                return numbers.xlogy(*values)
            case _:
                assert_never(op)

    def _integers(self, nodes: tuple[Node, ...], local: Locals) -> tuple[int, ...]:
        return tuple([_whole(self.value(node, local)) for node in nodes])

    def array(self, symbol: Symbol, local: Locals) -> Number | Array:
        return local[symbol] if symbol in local else lambda at: self.entry((symbol, at))

    def entry(self, cell: Cell) -> Number:
        symbol, at = cell
        if symbol.body is None:
            self.read[cell] = None
            return self.values[cell]
        if cell not in self._defined:
            self._defined[cell] = self._apply(symbol, list(map(fraction, at)))
        return self._defined[cell]

    def _arguments(self, call: Node, local: Locals) -> list[Number | Array]:
        return [self.array(a.sym, local) if a.op == "array" else self.value(a, local) for a in call.args]

    def _apply(self, function: Symbol, arguments: list[Number | Array]) -> Number:
        assert function.body is not None
        return self.value(function.body, dict(zip(function.params, arguments, strict=True)))

    def _derivative(self, node: Node, local: Locals) -> Number:
        call = node.args[0]
        point, *fixed = self._arguments(call, local)
        at, rank = self._integers(node.args[1:], local), len(call.sym.params[0].shape)
        levels = [self._level + 1 + n for n in range(1 if node.op == "grad" else 2)]
        for n, level in enumerate(levels):
            point = _nudged(point, level, at[n * rank : (n + 1) * rank])
        self._level = levels[-1]
        try:
            result = self._apply(call.sym, [point, *fixed])
        finally:
            self._level = levels[0] - 1
        for level in reversed(levels):
            result = numbers.split(result, level)[1]
        return result


def _whole(value: Number | Array) -> int:
    assert isinstance(value, Fraction)
    return value.numerator


def _nudged(point: Number | Array, level: int, direction: tuple[int, ...]) -> Number | Array:
    if callable(point):
        return lambda at: Dual(level, point(at), ONE if at == direction else ZERO)
    return Dual(level, point, ONE)

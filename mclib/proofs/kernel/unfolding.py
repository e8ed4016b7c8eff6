"""Syntax to terms: definitions unfolded without capture, and derivatives taken.

A derivative is taken of the definition as written, at a marked copy of the argument. No equation
that happens to hold at the point has been applied yet, so none is ever differentiated.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache
from itertools import count, product
from typing import Literal

from mclib.proofs.kernel.indices import Index, Indices, literal, unused, written_out
from mclib.proofs.kernel.terms import Rational
from mclib.proofs.limits import Budget
from mclib.proofs.syntax import Arithmetic, Function, Node, Symbol

Scope = Indices  # the index variables in use, which a new sum must avoid
Wrapper = Literal["ref", "point", "guard"]  # has the value of its first argument
TermOp = Literal[Function, Arithmetic, Wrapper, "sum", "prod", "max", "entry", "number", "delta", "test"]


@dataclass(eq=False, slots=True)  # never changed, but a frozen one takes three times as long to make
class Term:
    """An expression in the problem's variables alone.

    Besides the operations of `Node` there are: `entry`, `number` and `delta`, as for atoms; `test`, the
    indicator that its argument is `>=` or `=` 0, as `name` says; `ref`, a
    definition's unfolded body; `point`, an argument marked `name` for differentiation; and `guard`,
    which equals its first argument and is defined where all its arguments are.
    """

    op: TermOp
    args: tuple[Term, ...] = ()
    indices: Indices = ()
    name: str = ""
    value: Rational = 0
    call: Application | None = None
    source: Node | None = None
    marks: frozenset[str] = field(init=False)
    shape: dict | None = field(init=False, default=None)  # kept here by `likeness.shape`

    def __post_init__(self) -> None:
        self.marks = frozenset([self.name] if self.op == "point" else ())
        for arg in self.args:
            if arg.marks:
                self.marks |= arg.marks

    @staticmethod
    def all_equal(a: Indices, b: Indices) -> Term:
        """The indicator that two lists of subscripts agree."""
        return times(number(1), *(Term("delta", indices=pair) for pair in zip(a, b, strict=True)))


@dataclass(frozen=True)
class Array:
    """A vector or matrix passed to a function."""

    name: str
    at: Callable[[Indices, Scope], Term] = field(compare=False)
    key: tuple = ()  # of an expression, the values of what is free in it


Value = Term | Index | Array
Bindings = dict[Symbol, Value]


@dataclass(frozen=True)
class Application:
    symbol: Symbol
    args: tuple[Value, ...]
    scope: Scope


def number(value: Rational) -> Term:
    return Term("num", value=value)


def difference(a: Term, b: Term) -> Term:
    return Term("add", (a, Term("neg", (b,))))


def times(*factors: Term) -> Term:
    return Term("mul", factors)


def instances(indices: tuple[Symbol, ...]) -> Iterator[Bindings]:
    """Values for free indices that between them stand for every value."""
    choices = [written_out(i.values) or [Index("var", i.name, i.values)] for i in indices if i.values]
    return (dict(zip(indices, choice, strict=True)) for choice in product(*choices))


class Unfolder:
    """With `folded`, the problem's definitions and all derivatives stay unknowns of their own."""

    def __init__(self, budget: Budget, folded: bool = False) -> None:
        self.budget, self.folded = budget, folded
        self._counter = count()
        self.apply, self._unfolded = cache(self._apply), cache(self._unfold)

    def unfold(self, node: Node, bindings: Bindings) -> Term:
        return self._unfolded(node, *bindings.items())

    def _unfold(self, node: Node, *bindings: tuple[Symbol, Value]) -> Term:
        free = {part for _, value in bindings if isinstance(value, Index) for part in value.parts}
        return self._term(node, dict(bindings), tuple(sorted(part for part in free if part.kind == "var")))

    def _index(self, node: Node, bindings: Bindings) -> Index:
        if node.op == "num":
            return literal(int(node.value))
        symbol = node.sym
        if isinstance(bound := bindings.get(symbol), Index):
            return bound
        assert symbol.values is not None
        kind = "size" if symbol.kind == "size" else "app"
        return Index(kind, symbol.name, symbol.values, self._indices(node.args, bindings))

    def _indices(self, nodes: tuple[Node, ...], bindings: Bindings) -> Indices:
        return tuple([self._index(node, bindings) for node in nodes])

    def _term(self, node: Node, bindings: Bindings, scope: Scope) -> Term:
        self.budget.spend(2)
        match node.op:
            case "num":
                return Term("num", value=node.value, source=node)
            case "group":
                return self._term(node.args[0], bindings, scope)
            case "name" | "array":
                if node.sym.values:
                    return Term("number", indices=(self._index(node, bindings),), source=node)
                if isinstance(bound := bindings.get(node.sym), Term):
                    return bound
                return self._array(node.sym, bindings).at(self._indices(node.args, bindings), scope)
            case "eq" | "ne" | "le" | "lt" | "ge" | "gt":
                test = self._test(node, bindings, scope)
                return test if node.op in ("eq", "le", "ge") else difference(number(1), test)
            case "matmul" | "transpose" | "entry":
                return self._term(node.lowered, bindings, scope)
            case "call":
                return self.apply(self._call(node, bindings, scope))
            case "grad" | "hess":
                indices = self._indices(node.args[1:], bindings)
                return self.derivative(node.op, self._call(node.args[0], bindings, scope), indices)
            case "sum" | "prod" | "max" | "min":
                assert node.sym.values is not None
                if node.op in ("sum", "prod") and (cases := written_out(node.sym.values)):
                    terms = tuple(self._term(node.args[0], bindings | {node.sym: v}, scope) for v in cases)
                    return Term("add" if node.op == "sum" else "mul", terms, source=node)
                index = unused(node.sym.values, scope)
                body = self._term(node.args[0], bindings | {node.sym: index}, (*scope, index))
                if node.op == "min":
                    return Term("neg", (Term("max", (Term("neg", (body,)),), (index,), source=node),))
                return Term(node.op, (body,), (index,), source=node)
            case op:
                return Term(op, tuple(self._term(arg, bindings, scope) for arg in node.args), source=node)

    def _test(self, node: Node, bindings: Bindings, scope: Scope) -> Term:
        """An indicator, or for `!=`, `<` and `>` its opposite."""
        is_equation = node.op in ("eq", "ne")
        if is_equation and all(arg.is_integer for arg in node.args):
            return Term("delta", indices=self._indices(node.args, bindings))
        sides = [self._term(arg, bindings, scope) for arg in node.args]
        gap = difference(*(sides[::-1] if node.op in ("le", "gt") else sides))
        return Term("test", (gap,), name="=" if is_equation else ">=", source=node)

    def _passed(self, node: Node, bindings: Bindings) -> Array:
        """A name, or an expression whose value is a vector or matrix."""
        if node.symbol:
            return self._array(node.symbol, bindings)
        (inner,) = node.args

        def at(indices: Indices, scope: Scope) -> Term:
            return self._term(inner, bindings | dict(zip(inner.axes, indices, strict=True)), scope)

        return Array(inner.form, at, tuple(bindings[symbol] for symbol in node.free))

    def _array(self, symbol: Symbol, bindings: Bindings) -> Array:
        if isinstance(bound := bindings.get(symbol), Array):
            return bound

        def at(indices: Indices, scope: Scope) -> Term:
            if symbol.body:
                return self.apply(Application(symbol, indices, scope))
            if symbol.values:
                return Term("number", indices=(Index("app", symbol.name, symbol.values, indices),))
            return Term("entry", indices=indices, name=symbol.name)

        return Array(symbol.name, at)

    def _call(self, node: Node, bindings: Bindings, scope: Scope) -> Application:
        args: list[Value] = []
        for param, arg in zip(node.sym.params, node.args, strict=True):
            if param.shape:
                args.append(self._passed(arg, bindings))
            else:
                args.append(self._index(arg, bindings) if param.values else self._term(arg, bindings, scope))
        return Application(node.sym, tuple(args), scope)

    def _apply(self, call: Application) -> Term:
        symbol = call.symbol
        if self.folded and not symbol.own:
            return _unknown("", call, ())
        assert symbol.body is not None
        body = self._term(symbol.body, dict(zip(symbol.params, call.args, strict=True)), call.scope)
        # An argument has to be defined even if the function ignores it.
        return Term("ref", (body, *(a for a in call.args if isinstance(a, Term))), call=call)

    def derivative(self, op: str, call: Application, indices: Indices) -> Term:
        if self.folded:
            return _unknown(op, call, indices)
        mark, point = f"%{next(self._counter)}", call.args[0]
        marked: Value
        if isinstance(point, Array):
            marked = Array(mark, lambda at, scope: Term("point", (point.at(at, scope),), at, mark))
        else:
            assert isinstance(point, Term)
            marked = Term("point", (point,), name=mark)
        stages = [self.apply(Application(call.symbol, (marked, *call.args[1:]), call.scope))]
        rank = len(call.symbol.params[0].shape)
        for order in range(1 if op == "grad" else 2):
            direction = indices[order * rank : (order + 1) * rank]
            stages.append(_Derivative(mark, direction, self.budget).of(stages[-1]))
        return Term("guard", tuple(reversed(stages)), indices, op, call=call)


def _unknown(op: str, call: Application, indices: Indices) -> Term:
    name = " ".join([op, call.symbol.name, *(arg.name for arg in call.args if isinstance(arg, Array))])
    terms = tuple(arg for arg in call.args if isinstance(arg, Term))
    return Term("entry", terms, (*(arg for arg in call.args if isinstance(arg, Index)), *indices), name)


class _Derivative:
    """The rules of differentiation. Where the result is defined, the function is differentiable."""

    def __init__(self, mark: str, direction: Indices, budget: Budget) -> None:
        self.mark, self.direction, self.budget = mark, direction, budget
        self.of = cache(self._rule)

    def _rule(self, term: Term) -> Term:
        if self.mark not in term.marks:
            return number(0)
        self.budget.spend(2 + len(term.args) ** 2)
        args, a, source = term.args, term.args[0], term.source
        match term.op:
            case "num" | "entry" | "number" | "delta":
                return number(0)
            case "point" if term.name == self.mark:
                return Term.all_equal(term.indices, self.direction)
            case "point" | "ref":
                return self.of(a)
            case "guard":
                return Term("guard", tuple(map(self.of, args)))
            case "add" | "neg" | "sum":
                return Term(term.op, tuple(map(self.of, args)), term.indices)
            case "mul":
                varying = [n for n, arg in enumerate(args) if self.mark in arg.marks]
                return Term("add", tuple(times(*args[:n], self.of(args[n]), *args[n + 1 :]) for n in varying))
            case "div":
                return Term("div", (difference(self.of(a), times(term, self.of(args[1]))), args[1]))
            case "exp":
                return times(term, self.of(a))
            case "log":
                return self._relative(term)
            case "xlogy":
                return self.of(times(a, Term("log", args[1:], source=source)))
            case "sqrt":
                return times(number(Fraction(1, 2)), term, self._relative(term))
            case "prod":
                return times(term, Term("sum", (self._relative(term),), term.indices))
            case "max" | "test":  # it has a kink or a jump, so its derivative counts as undefined
                return Term("div", (number(1), number(0)), source=source)
            case "pow":
                return self._power(term, *args)

    def _relative(self, term: Term) -> Term:
        return Term("div", (self.of(term.args[0]), term.args[0]), source=term.source)

    def _power(self, term: Term, base: Term, exponent: Term) -> Term:
        if exponent.op == "num" and exponent.value.denominator == 1 and exponent.value >= 1:
            lower = Term("pow", (base, number(exponent.value - 1))) if exponent.value > 1 else number(1)
            return times(exponent, lower, self.of(base))
        if self.mark not in exponent.marks:
            return times(term, exponent, self._relative(term))
        through_exponent = times(self.of(exponent), Term("log", (base,), source=term.source))
        return times(term, Term("add", (through_exponent, times(exponent, self._relative(term)))))

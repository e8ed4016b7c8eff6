"""Expressions to and from SymPy, which is imported only when one of these is called."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, assert_never

from mclib.proofs.kernel.indices import Index
from mclib.proofs.kernel.unfolding import Term, Unfolder
from mclib.proofs.limits import STEP_WORK, Budget, Invalid, OutOfWork
from mclib.proofs.printing import added
from mclib.proofs.reading import parser
from mclib.proofs.reading.cursor import RESERVED
from mclib.proofs.syntax import Problem, Range, free_indices

if TYPE_CHECKING:
    import sympy


def to_sympy(expression: str, problem: str = "", sizes: Mapping[str, int] | None = None) -> sympy.Expr:
    """An expression of the proof language in SymPy, with definitions unfolded and derivatives taken.

    `problem` declares the names, and needs no goal. A variable becomes a plain `Symbol`, or an
    `IndexedBase` if it has subscripts. `sizes`, such as `{"g": 3}`, writes out the sums up to those sizes.
    Raises ValueError if the text cannot be read.
    """
    try:
        declared = parser.parse_problem(parser.split(problem)[0], needs_target=False)
        node = parser.parse_expression(expression, declared)
        free = {index: Index("var", index.name, index.values) for index in free_indices(node) if index.values}
        term = Unfolder(Budget(STEP_WORK, STEP_WORK)).unfold(node, {**free})
        return _Converter(declared, dict(sizes or {}), list(free.values())).convert(term)
    except Invalid as error:
        raise ValueError(error.message) from None
    except OutOfWork:
        raise ValueError("The expression is too large once its definitions are unfolded.") from None


class _Converter:
    def __init__(self, problem: Problem, sizes: dict[str, int], free: list[Index]) -> None:
        import sympy

        self.sympy, self.problem, self.sizes = sympy, problem, sizes
        self.budget = Budget(STEP_WORK, STEP_WORK)
        self.indices: dict[Index, Any] = {index: sympy.Symbol(index.name) for index in free}
        for name, size in sizes.items():
            if name not in problem.names or problem.names[name].kind != "size" or size < 1:
                raise Invalid(f"`{name} = {size}` is not a size of this problem.")

    def _entry(self, name: str, indices: tuple[Index, ...]) -> sympy.Expr:
        if not indices:
            return self.sympy.Integer(self.sizes[name]) if name in self.sizes else self.sympy.Symbol(name)
        return self.sympy.IndexedBase(name)[tuple(map(self._index, indices))]

    def _index(self, index: Index) -> sympy.Expr:
        if index.kind == "const":
            return self.sympy.Integer(index.values.low)
        return self.indices[index] if index.kind == "var" else self._entry(index.name, index.args)

    def _dummy(self, values: Range) -> sympy.Symbol:
        """A declared index that is not in use, since SymPy does not keep bound and free names apart."""
        names = [s.name for s in self.problem.names.values() if s.kind == "index" and s.values == values]
        taken = {*map(str, self.indices.values()), *(self.problem.names.keys() - names)}
        spare = (f"{names[0]}{n}" for n in range(1, len(taken) + 2))
        return self.sympy.Symbol(next(name for name in (*names, *spare) if name not in taken))

    def _repeated(self, term: Term) -> sympy.Expr:
        sympy, outer = self.sympy, self.indices
        (index,), (low, high) = term.indices, term.indices[0].values
        end = self._entry(high, ()) if isinstance(high, str) else sympy.Integer(high)
        written_out = high in self.sizes or (term.op == "max" and isinstance(high, int))
        if term.op == "max" and not written_out:
            raise Invalid(f"SymPy has no maximum over a range of unknown length. Give `{high}` in `sizes`.")
        values = map(sympy.Integer, range(low, end + 1)) if written_out else [self._dummy(index.values)]
        bodies = []
        for value in values:
            self.indices = outer | {index: value}
            bodies.append(self.convert(term.args[0]))
        self.indices = outer
        if written_out:
            return {"sum": sympy.Add, "prod": sympy.Mul, "max": sympy.Max}[term.op](*bodies)
        return (sympy.Sum if term.op == "sum" else sympy.Product)(bodies[0], (value, low, end))

    def convert(self, term: Term) -> sympy.Expr:
        sympy = self.sympy
        self.budget.spend(10)
        args = map(self.convert, term.args)
        match term.op:
            case "ref" | "point" | "guard":
                return next(args)
            case "sum" | "prod" | "max":
                return self._repeated(term)
            case "num":
                return sympy.Rational(term.value.numerator, term.value.denominator)
            case "entry":
                return self._entry(term.name, term.indices)
            case "number":
                return self._index(*term.indices)
            case "delta":
                return sympy.KroneckerDelta(*map(self._index, term.indices))
            case "test":
                return sympy.Piecewise((1, (sympy.Eq if term.name == "=" else sympy.Ge)(*args, 0)), (0, True))
            case "neg":
                return -next(args)
            case "div":
                return next(args) / next(args)
            case "add" | "mul" | "pow":
                return getattr(sympy, term.op.title())(*args)
            case "log" | "exp" | "sqrt":
                return getattr(sympy, term.op)(*args)
            case "xlogy":
                a, b = args
                return sympy.Piecewise((0, sympy.Eq(a, 0)), (a * sympy.log(b), True))
            case _:
                assert_never(term.op)


def from_sympy(expression: sympy.Basic | int) -> str:
    """A SymPy expression or relation as text of the proof language.

    A sum becomes `sum_k(...)`, which runs over the range that the problem declares for `k`. Raises
    ValueError for what the language cannot say.
    """
    import sympy

    try:
        expression = sympy.sympify(expression, strict=True)  # strict: a string is never evaluated
    except sympy.SympifyError:
        raise ValueError(f"Expected a SymPy expression, not a {type(expression).__name__}.") from None
    if isinstance(expression, sympy.core.relational.Relational):
        return f"{_text(expression.lhs)} {expression.rel_op.replace('==', '=')} {_text(expression.rhs)}"
    return _text(expression)


def _text(expr: sympy.Basic) -> str:
    import sympy

    if expr.is_Float:
        return _text(sympy.Rational(str(expr)))
    if expr.is_Rational:
        return str(expr)
    if expr is sympy.E:
        return "exp(1)"
    if isinstance(expr, sympy.Indexed):
        return f"{_text(expr.base.label)}[{', '.join(map(_text, expr.indices))}]"
    if isinstance(expr, sympy.Symbol | sympy.Idx) or expr is sympy.pi:
        name = str(expr).lstrip("_").replace("lamda", "lambda")
        if not re.fullmatch(r"[^\W\d_]\w*", name) or name in RESERVED:
            raise ValueError(f"`{expr}` cannot be a name in a proof.")
        return name
    if isinstance(expr, sympy.KroneckerDelta):
        return f"[{_text(expr.args[0])} = {_text(expr.args[1])}]"
    if isinstance(expr, sympy.Sum | sympy.Product):
        body = _text(expr.function)
        for index, low, high in expr.limits:
            if not (low.is_Integer and (high.is_Integer or high.is_Symbol)):
                raise ValueError(f"A range must run from a number to a number or a name, not {low}..{high}.")
            body = f"{'sum' if isinstance(expr, sympy.Sum) else 'prod'}_{_text(index)}({body})"
        return body
    if isinstance(expr, sympy.log | sympy.exp | sympy.core.function.AppliedUndef):
        return f"{type(expr).__name__}({', '.join(map(_text, expr.args))})"
    if isinstance(expr, sympy.sinh | sympy.cosh | sympy.tanh):  # `simplify` makes these out of sigmoids
        return f"({_text(expr.rewrite(sympy.exp))})"
    if isinstance(expr, sympy.Abs):
        return f"sqrt({_operand(expr.args[0], tight=True)}^2)"
    if expr.is_Add:
        return added([_text(term) for term in expr.as_ordered_terms()])
    if expr.is_Mul or (expr.is_Pow and expr.exp.is_Rational and expr.exp < 0):
        return _fraction(expr)
    if expr.is_Pow:
        if expr.exp == sympy.S.Half:
            return f"sqrt({_text(expr.base)})"
        return f"{_operand(expr.base, tight=True)}^{_operand(expr.exp, tight=True)}"
    raise ValueError(f"The proof language has nothing for {type(expr).__name__}, in `{expr}`.")


def _fraction(expr: sympy.Expr) -> str:
    import sympy

    coefficient, rest = expr.as_coeff_Mul()
    coefficient = sympy.Rational(str(coefficient)) if coefficient.is_Float else coefficient
    if not coefficient.is_Rational:
        raise ValueError(f"The proof language has nothing for `{coefficient}`.")
    top, bottom = ([str(abs(part))] if abs(part) != 1 else [] for part in (coefficient.p, coefficient.q))
    for factor in rest.as_ordered_factors():
        if factor.is_Pow and factor.exp.is_Rational and factor.exp < 0:
            bottom.append(_operand(sympy.Pow(factor.base, -factor.exp)))
        else:
            top.append(_operand(factor))
    below = "" if not bottom else f"/{bottom[0]}" if len(bottom) == 1 else f"/({'*'.join(bottom)})"
    return ("-" if coefficient < 0 else "") + ("*".join(top) or "1") + below


def _operand(expr: sympy.Basic, tight: bool = False) -> str:
    """In parentheses where a factor, or with `tight` a part of a power, needs them."""
    text = _text(expr)
    compound = expr.is_Add or expr.is_Mul or (expr.is_Number and not text.isdigit())
    return f"({text})" if compound or (tight and expr.is_Pow) else text

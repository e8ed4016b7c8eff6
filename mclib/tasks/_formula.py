"""SymPy expressions as plain trees.

The side that judges never hands a student's tree to SymPy, where building `9**9**9` alone would
hang. It evaluates the tree in floating point, which takes time in proportion to its size.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

# For each head: how many arguments it takes (None: any number), and its value in floating point.
OPERATIONS: dict[str, tuple[int | None, Callable[..., float]]] = {
    "Add": (None, lambda *terms: math.fsum(terms)),
    "Mul": (None, lambda *factors: math.prod(factors)),
    "Pow": (2, math.pow),
    "Rational": (2, lambda p, q: p / q),
    "log": (1, math.log),
    "exp": (1, math.exp),
    "Abs": (1, abs),
    # An equation stands for the expression that it sets to zero.
    "Equality": (2, lambda left, right: left - right),
}


@dataclass(frozen=True)
class Variable:
    name: str
    positive: bool = False


@dataclass(frozen=True)
class Formula:
    head: str
    args: tuple["Term", ...]

    def __post_init__(self) -> None:
        if self.head not in OPERATIONS or OPERATIONS[self.head][0] not in (None, len(self.args)):
            raise ValueError(f"a formula may not hold {self.head[:40]}")
        if not all(isinstance(arg, Term) for arg in self.args):
            raise ValueError("a formula holds only numbers, symbols and formulas")


Term = Formula | Variable | int | float


def from_sympy(expression: Any) -> Term:
    """The tree of a SymPy expression; ValueError if it holds anything outside `OPERATIONS`."""
    if expression.is_Symbol:
        return Variable(str(expression.name), bool(expression.is_positive))
    if expression.is_Rational and max(abs(expression.p), expression.q) < 2**63:
        return int(expression) if expression.q == 1 else Formula("Rational", (expression.p, expression.q))
    if expression.is_Number or expression.is_NumberSymbol:
        return float(expression)
    return Formula(type(expression).__name__, tuple(map(from_sympy, expression.args)))


def to_sympy(term: Term) -> Any:
    """Rebuild an expression. Only for trees that a task's author wrote."""
    import sympy

    if isinstance(term, Variable):
        return sympy.Symbol(term.name, positive=True) if term.positive else sympy.Symbol(term.name)
    if isinstance(term, Formula):
        return getattr(sympy, term.head)(*map(to_sympy, term.args))
    return sympy.Integer(term) if isinstance(term, int) else sympy.Float(term)


def evaluate(term: Term, value_of: Callable[[str], float]) -> float:
    """The value with each symbol replaced by `value_of(name)`; NaN where it is undefined."""
    if isinstance(term, Variable):
        return value_of(term.name)
    if not isinstance(term, Formula):
        return float(term)
    try:
        return OPERATIONS[term.head][1](*(evaluate(arg, value_of) for arg in term.args))
    except (ArithmeticError, ValueError):
        return math.nan


def parts_of(term: Term) -> Iterator[Term]:
    """Yield a formula and all that it is made of."""
    yield term
    for arg in term.args if isinstance(term, Formula) else ():
        yield from parts_of(arg)


def variable_names(value: Any) -> set[str]:
    """Return the names in a formula, or in nested lists of formulas."""
    if isinstance(value, list | tuple):
        return set().union(*map(variable_names, value))
    return {part.name for part in parts_of(value) if isinstance(part, Variable)}


def write(term: Term) -> str:
    """The formula as one would type it."""
    if isinstance(term, Variable):
        return term.name
    if not isinstance(term, Formula):
        return f"{term:g}"
    match term.head, term.args:
        case "Add", terms:
            return " + ".join(map(write, terms)).replace("+ -", "- ")
        case "Mul", factors:
            return _write_product(factors)
        case "Pow", (_, -1):
            return _write_product((term,))
        case "Pow", parts:
            return "**".join(_bracket(part, "Add", "Mul", "Pow", "Rational") for part in parts)
        case "Rational", parts:
            return "/".join(map(write, parts))
    return f"{term.head.replace('Equality', 'Eq')}({', '.join(map(write, term.args))})"


def _write_product(factors: tuple[Term, ...]) -> str:
    above: list[Term] = []
    below: list[Term] = []
    for factor in factors:
        match factor:
            case Formula("Pow", (base, -1)):
                below.append(base)
            case Formula("Rational", (numerator, denominator)):
                above.append(numerator)
                below.append(denominator)
            case _:
                above.append(factor)
    top = "*".join(_bracket(factor, "Add") for factor in above if factor != 1) or "1"
    bottom = "*".join(_bracket(factor, "Add", "Mul", "Rational") for factor in below)
    top = "-" + top[3:] if top.startswith("-1*") else top
    return top if not below else f"{top}/{bottom}" if len(below) == 1 else f"{top}/({bottom})"


def _bracket(term: Term, *heads: str) -> str:
    return f"({write(term)})" if isinstance(term, Formula) and term.head in heads else write(term)

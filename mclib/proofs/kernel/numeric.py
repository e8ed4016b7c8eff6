"""The sign of a constant such as log(2) - 1/2, by interval arithmetic."""

from itertools import starmap
from math import prod

from mpmath.ctx_iv import MPIntervalContext, ivmpf

from mclib.proofs.kernel.terms import Atom, Poly, Rational, as_constant, deep_atoms, magnitude
from mclib.proofs.limits import Budget

_IV = MPIntervalContext()  # our own, since other code may change the precision of `mpmath.iv`
_IV.prec = 256
_MAX_EXPONENT = 10**9


def constant_sign(poly: Poly, budget: Budget) -> int:
    """1 or -1 if `poly` is a constant that certainly has this sign, else 0."""
    if (value := as_constant(poly)) is not None:
        return (value > 0) - (value < 0)
    inside = list(deep_atoms(poly))
    if any(atom.kind not in ("exp", "log", "abs", "base") for atom in inside):
        return 0
    budget.spend(50 * len(inside))
    try:
        interval = _poly(poly)
    except ArithmeticError:
        return 0
    return 1 if interval.a > 0 else -1 if interval.b < 0 else 0


def _number(value: Rational) -> ivmpf:
    return _IV.mpf(value.numerator) / value.denominator


def _poly(poly: Poly) -> ivmpf:
    terms = (prod(starmap(_factor, monomial), start=_number(c)) for monomial, c in poly.items())
    return sum(terms, _number(0))


def _factor(atom: Atom, exponent: Rational) -> ivmpf:
    value = _poly(atom.inner)
    if atom.kind in ("log", "abs"):
        value = _IV.ln(_away_from_zero(abs(value)))
    if atom.kind in ("exp", "abs"):
        value *= _number(exponent)
        if abs(value).b > _MAX_EXPONENT:
            raise OverflowError
        return _IV.exp(value)
    if magnitude(exponent) > _MAX_EXPONENT:
        raise OverflowError
    return _away_from_zero(value) ** int(exponent)


def _away_from_zero(value: ivmpf) -> ivmpf:
    if 0 in value:
        raise ZeroDivisionError
    return value

"""Whether a constant such as log(2) - 1/2 is certainly positive, by interval arithmetic."""

from itertools import starmap
from math import prod

from mpmath.ctx_iv import MPIntervalContext, ivmpf

from mclib.proofs.kernel.terms import Atom, Poly, Rational
from mclib.proofs.limits import Budget

_IV = MPIntervalContext()  # our own, since other code may change the precision of `mpmath.iv`
_IV.prec = 256
_MAX_EXPONENT = 10**9


def is_positive_constant(poly: Poly, budget: Budget) -> bool:
    if (value := poly.as_constant) is not None:
        return value > 0
    if any(atom.kind not in ("exp", "log", "abs", "base") for atom in poly.deep_atoms):
        return False
    budget.spend(50 * len(poly.deep_atoms))
    try:
        return _poly(poly).a > 0
    except ArithmeticError:
        return False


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
    if not -_MAX_EXPONENT <= exponent <= _MAX_EXPONENT:
        raise OverflowError
    return _away_from_zero(value) ** int(exponent)


def _away_from_zero(value: ivmpf) -> ivmpf:
    if 0 in value:
        raise ZeroDivisionError
    return value

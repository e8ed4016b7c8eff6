"""The sign of a constant such as log(2) - 1/2, by interval arithmetic."""

from mpmath import libmp

from mclib.proofs.kernel.terms import Atom, Poly, Rational, as_constant, deep_atoms, magnitude
from mclib.proofs.limits import Budget

_BITS = 256
_Interval = tuple[tuple, tuple]


def constant_sign(poly: Poly, budget: Budget) -> int:
    """1 or -1 if `poly` is a constant that certainly has this sign, else 0."""
    if (value := as_constant(poly)) is not None:
        return (value > 0) - (value < 0)
    inside = list(deep_atoms(poly))
    if any(atom.kind not in ("exp", "log", "abs", "base") for atom in inside):
        return 0
    budget.spend(50 * len(inside))
    try:
        low, high = _poly(poly)
    except ArithmeticError:
        return 0
    return 1 if libmp.mpf_sign(low) > 0 else -1 if libmp.mpf_sign(high) < 0 else 0


def _number(value: Rational) -> _Interval:
    low, high = (libmp.from_rational(value.numerator, value.denominator, _BITS, way) for way in "fc")
    return low, high


def _poly(poly: Poly) -> _Interval:
    total = _number(0)
    for monomial, coefficient in poly.items():
        term = _number(coefficient)
        for atom, exponent in monomial:
            term = libmp.mpi_mul(term, _factor(atom, exponent), _BITS)
        total = libmp.mpi_add(total, term, _BITS)
    return total


def _factor(atom: Atom, exponent: Rational) -> _Interval:
    value = _poly(atom.inner)
    if atom.kind in ("log", "abs"):
        value = libmp.mpi_log(_away_from_zero(libmp.mpi_abs(value)), _BITS)
    if atom.kind in ("exp", "abs"):
        value = libmp.mpi_mul(value, _number(exponent), _BITS)
        if any(libmp.mpf_gt(libmp.mpf_abs(end), libmp.from_int(10**9)) for end in value):
            raise OverflowError
        return libmp.mpi_exp(value, _BITS)
    if magnitude(exponent) > 10**9:
        raise OverflowError
    return libmp.libmpi.mpi_pow_int(_away_from_zero(value), int(exponent), _BITS)


def _away_from_zero(value: _Interval) -> _Interval:
    if libmp.mpf_sign(value[0]) * libmp.mpf_sign(value[1]) <= 0:
        raise ZeroDivisionError
    return value

"""Numbers that never round wrongly: exact fractions, intervals, and dual numbers for derivatives."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from mpmath import libmp

_BITS = 160
_MAX_EXACT_BITS = 4000
_MAX_EXPONENT = libmp.from_int(10**9)
_SIGNS = {"=": (0,), "<=": (-1, 0), "<": (-1,), ">=": (0, 1), ">": (1,), "!=": (-1, 1)}


class Undefined(Exception):
    """The expression certainly has no value."""


class Unknown(Exception):
    """The arithmetic cannot tell."""


class Interval(tuple):
    """Its two ends, as mpmath's raw floats."""


class Dual(NamedTuple):
    """`value + slope*eps`, with eps^2 = 0. Each derivative has its own eps; a higher level is outermost."""

    level: int
    value: Number
    slope: Number


Exact = int | Fraction  # arithmetic on an int is ten times as fast
Real = Exact | Interval
Number = Exact | Interval | Dual


def enclosure(x: Real) -> Interval:
    return x if isinstance(x, Interval) else _enclosure(*x.as_integer_ratio())


@lru_cache(maxsize=4096)
def _enclosure(numerator: int, denominator: int) -> Interval:
    return Interval(libmp.from_rational(numerator, denominator, _BITS, way) for way in "fc")


@lru_cache(maxsize=4096)
def _applied(function: Callable, *arguments: Interval) -> Interval:
    """Worlds are made of few values, so the same operations on them come up again and again."""
    return Interval(function(*arguments, _BITS))


def _size(x: Exact) -> int:
    top, bottom = x.as_integer_ratio()
    return (abs(top) | bottom).bit_length()


@lru_cache(maxsize=4096)
def fraction(top: int, bottom: int) -> Exact:
    """The same few come up again and again, and finding one takes a tenth of the time of making it."""
    return Fraction(top, bottom) if top % bottom else top // bottom


def simplest(x: Exact) -> Exact:
    return fraction(*x.as_integer_ratio())


def _bounded(top: int, bottom: int) -> Real:
    if (abs(top) | bottom).bit_length() <= _MAX_EXACT_BITS:
        return top if bottom == 1 else fraction(top, bottom)
    x = Fraction(top, bottom)
    return x if _size(x) <= _MAX_EXACT_BITS else enclosure(x)


def real(x: Number) -> Real:
    return real(x.value) if isinstance(x, Dual) else x


def sign(x: Number) -> int:
    x = real(x)
    if not isinstance(x, Interval):
        top = x.numerator
        return (top > 0) - (top < 0)
    low, high = map(libmp.mpf_sign, x)
    if low != high:
        raise Unknown
    return low


def order(a: Number, b: Number) -> int:
    """The sign of a - b."""
    if type(a) is int and type(b) is int:
        return (a > b) - (a < b)
    if not (isinstance(a, tuple) or isinstance(b, tuple)):
        (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
        return (p * s > r * q) - (p * s < r * q)
    return sign(add(a, negate(b)))


def indicator(relation: str, a: Number, b: Number) -> int:
    """1 if `a relation b`, else 0."""
    side = order(a, b)
    if not side and Dual in (type(a), type(b)):
        raise Unknown  # a derivative at a jump
    return 1 if side in _SIGNS[relation] else 0


def approximately(x: Number) -> Fraction:
    x = real(x)
    if not isinstance(x, Interval):
        return x if type(x) is Fraction else Fraction(x)
    middle = libmp.mpi_mid(x, _BITS)
    if abs(middle[2]) > _MAX_EXACT_BITS:
        raise Unknown
    return Fraction(*map(int, libmp.to_rational(middle)))


def rounded(x: Real) -> float:
    """NaN, unless a float has it to the last digit. An interval may hold a 0."""
    return float(x) if not isinstance(x, Interval) and _size(x) < 600 else math.nan


def show(x: Number, digits: int = 4) -> str:
    x = real(x)
    if not isinstance(x, Interval) and abs(x.numerator) < 10**12 and x.denominator < 1000:
        return str(x)
    low, high = enclosure(x)
    if libmp.mpf_sign(low) != libmp.mpf_sign(high):
        return "0"
    return libmp.to_str(low, digits).removesuffix(".0")


def split(x: Number, level: int) -> tuple[Number, Number]:
    return (x.value, x.slope) if isinstance(x, Dual) and x.level == level else (x, 0)


def _duals(a: Number, b: Number) -> tuple[int, tuple[Number, Number], tuple[Number, Number]]:
    """The outer level of two numbers, and the value and slope of each at that level."""
    level = max(a.level if isinstance(a, Dual) else 0, b.level if isinstance(b, Dual) else 0)
    return level, split(a, level), split(b, level)


# These run most often. The quickest way to tell an exact number is that it is no tuple.


def add(a: Number, b: Number) -> Number:
    if type(a) is int and type(b) is int:
        return a + b
    if not (isinstance(a, tuple) or isinstance(b, tuple)):
        (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
        return _bounded(p * s + r * q, q * s)
    if type(a) is int and not a:
        return b
    if type(b) is int and not b:
        return a
    if isinstance(a, Dual) or isinstance(b, Dual):
        level, (u, du), (v, dv) = _duals(a, b)
        return Dual(level, add(u, v), add(du, dv))
    return _applied(libmp.mpi_add, enclosure(a), enclosure(b))


def multiply(a: Number, b: Number) -> Number:
    if type(a) is int and 0 <= a <= 1:
        return b if a else 0
    if type(b) is int and 0 <= b <= 1:
        return a if b else 0
    if not (isinstance(a, tuple) or isinstance(b, tuple)):
        (p, q), (r, s) = a.as_integer_ratio(), b.as_integer_ratio()
        return _bounded(p * r, q * s)
    if isinstance(a, Dual) or isinstance(b, Dual):
        level, (u, du), (v, dv) = _duals(a, b)
        return Dual(level, multiply(u, v), add(multiply(du, v), multiply(u, dv)))
    return _applied(libmp.mpi_mul, enclosure(a), enclosure(b)) if a and b else 0


def negate(x: Number) -> Number:
    if isinstance(x, Dual):
        return Dual(x.level, negate(x.value), negate(x.slope))
    return Interval(libmp.mpi_neg(x)) if isinstance(x, Interval) else fraction(-x.numerator, x.denominator)


def invert(x: Number) -> Number:
    if sign(x) == 0:
        raise Undefined("a division by 0")
    if isinstance(x, Dual):
        inverse = invert(x.value)
        return Dual(x.level, inverse, negate(multiply(x.slope, multiply(inverse, inverse))))
    if isinstance(x, Interval):
        return _applied(libmp.mpi_div, enclosure(1), x)
    return fraction(x.denominator, x.numerator)


def exp(x: Number) -> Number:
    if isinstance(x, Dual):
        value = exp(x.value)
        return Dual(x.level, value, multiply(value, x.slope))
    if x == 0:
        return 1
    if any(libmp.mpf_gt(libmp.mpf_abs(end), _MAX_EXPONENT) for end in enclosure(x)):
        raise Unknown
    return _applied(libmp.mpi_exp, enclosure(x))


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Undefined(f"the logarithm of {show(x)}")
    if isinstance(x, Dual):
        return Dual(x.level, log(x.value), multiply(x.slope, invert(x.value)))
    return 0 if x == 1 else _applied(libmp.mpi_log, enclosure(x))


def xlogy(a: Number, b: Number) -> Number:
    """a*log(b), which is 0 wherever a is 0."""
    if a == 0:
        return 0
    if sign(b) <= 0 and sign(a) == 0:
        raise Unknown  # a derivative, at the edge of the domain
    return multiply(a, log(b))


def larger(a: Number, b: Number) -> Number:
    if not isinstance(a, Dual) and not isinstance(b, Dual) and a == b:
        return a
    if (side := order(a, b)) == 0:
        raise Unknown  # a derivative at a tie
    return a if side > 0 else b


def power(base: Number, exponent: Number) -> Number:
    if not isinstance(exponent, tuple) and exponent.denominator == 1:
        return _whole_power(base, int(exponent))
    if sign(base) > 0:
        root = _exact_root(base, exponent)
        return exp(multiply(exponent, log(base))) if root is None else root
    if isinstance(base, Dual) or isinstance(exponent, Dual):
        raise Unknown  # the whole expression may be differentiable even though this part is not
    if sign(base) < 0:
        if isinstance(exponent, Interval) or exponent.denominator % 2:
            raise Unknown  # authors differ on odd roots of negative numbers
        raise Undefined(f"a root of {show(base)}")
    return 0 if sign(exponent) > 0 else _whole_power(0, sign(exponent))  # fails as 0^-1 or 0^0 does


def _whole_power(base: Number, n: int) -> Number:
    if n == 0:
        if sign(base) == 0:
            raise Unknown  # 0^0 is 1 for some authors and undefined for others
        return 1
    if n < 0:
        return _whole_power(invert(base), -n)
    if isinstance(base, Dual):
        lower = _whole_power(base.value, n - 1) if n > 1 else 1
        return Dual(base.level, multiply(lower, base.value), multiply(multiply(n, lower), base.slope))
    if not isinstance(base, Interval) and (_size(base) - 1) * n <= _MAX_EXACT_BITS:
        return base**n
    if n > 10**9 or any(abs(end[2]) * n > 10**12 for end in enclosure(base)):
        raise Unknown
    return Interval(libmp.libmpi.mpi_pow_int(enclosure(base), n, _BITS))


def _exact_root(base: Number, exponent: Number) -> Number | None:
    if isinstance(base, tuple) or isinstance(exponent, tuple):
        return None
    if _size(base) > 50 or exponent.denominator > 50:
        return None
    top, bottom = (round(part ** (1 / exponent.denominator)) for part in base.as_integer_ratio())
    root = fraction(top, bottom)
    return _whole_power(root, exponent.numerator) if root**exponent.denominator == base else None

"""The shortcuts past SymPy propose just what SymPy would."""

from collections import Counter
from fractions import Fraction
from math import prod
from random import Random

import sympy

from mclib.proofs import factoring

RING, *ATOMS = sympy.ring("x, y, z, w", sympy.QQ)


def drawn(chance):
    def term():
        return chance.randint(-3, 3) * chance.choice([1, *ATOMS]) * chance.choice([1, *ATOMS])

    return sum((term() for _ in range(chance.randint(2, 4))), RING.zero)


def test_factors_are_those_that_sympy_finds(monkeypatch):
    chance, asked, by_sympy = Random(0), [], factoring._by_sympy
    monkeypatch.setattr(factoring, "_by_sympy", lambda terms: asked.append(terms) or by_sympy(terms))
    polys = [prod(drawn(chance) for _ in range(chance.randint(1, 3))) / 6 for _ in range(500)]
    # The kernel takes out what all terms have in common first.
    polys = [p for p in polys if len(p) > 1 and not any(map(min, zip(*p.monoms(), strict=True)))]
    for poly in polys:
        terms = tuple((row, Fraction(int(c.numerator), int(c.denominator))) for row, c in poly.terms())
        ((_, number),), *factors = factoring._factors(terms)
        content, expected = poly.factor_list()
        assert number == Fraction(int(content.numerator), int(content.denominator))
        assert Counter(RING(dict(factor)) for factor in factors) == dict(expected), poly
    assert 0 < len(asked) < len(polys) / 2

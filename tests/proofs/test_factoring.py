"""The shortcut past SymPy proposes just what SymPy would."""

from fractions import Fraction
from random import Random

import sympy

from mclib.proofs import factoring

RING, *ATOMS = sympy.ring("x, y, z, w", sympy.QQ)


def drawn(chance):
    def term():
        return chance.randint(-3, 3) * chance.choice([1, *ATOMS]) * chance.choice([1, *ATOMS])

    return sum((term() for _ in range(chance.randint(2, 4))), RING.zero)


def test_what_is_plainly_irreducible_is_so_for_sympy(monkeypatch):
    chance, shortcuts = Random(0), 0
    polys = [drawn(chance) * chance.choice([RING.one / 6, drawn(chance)]) for _ in range(400)]
    for poly in polys:
        terms = tuple((row, Fraction(int(c.numerator), int(c.denominator))) for row, c in poly.terms())
        if len(terms) < 2 or not all(min(c) == 0 < max(c) for c in zip(*poly.monoms(), strict=True)):
            continue  # the kernel takes common factors out first, and names only the atoms that occur
        with monkeypatch.context() as patch:
            patch.setattr(factoring, "_is_plainly_irreducible", lambda terms: False)
            expected = factoring._factors.__wrapped__(terms)
        assert factoring._factors(terms) == expected, poly
        shortcuts += factoring._is_plainly_irreducible(expected[1]) and len(expected) == 2
    assert shortcuts > 20

"""Factors of polynomials and numbers. They are only proposals: the kernel multiplies them out."""

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from math import lcm, prod

from mclib.proofs.kernel.terms import Poly, atoms, exact
from mclib.proofs.limits import Budget

# SymPy's work cannot be counted, so it sees only polynomials this small.
_MAX_TERMS, _MAX_ATOMS, _MAX_DEGREE, _MAX_DENSE_SIZE, _MAX_BITS = 16, 6, 12, 400, 64
_TRIAL_DIVISORS, _MAX_FACTORED = 2000, 10**15


def propose_factors(poly: Poly, budget: Budget) -> list[Poly]:
    """Polynomials whose product should be `poly`, whose terms have no factor in common."""
    names = sorted(atoms(poly))
    if len(poly) > _MAX_TERMS or len(names) > _MAX_ATOMS:
        return [poly]
    tables = [dict(monomial) for monomial in poly]
    units = [lcm(*(table.get(atom, 0).denominator for table in tables)) for atom in names]
    rows = [
        tuple(int(table.get(atom, 0) * unit) for atom, unit in zip(names, units, strict=True))
        for table in tables
    ]
    columns = list(zip(*rows, strict=True))
    dense_size = prod(max(column) + 1 for column in columns)
    bits = max(c.numerator.bit_length() + c.denominator.bit_length() for c in poly.values())
    if max(map(sum, rows)) > _MAX_DEGREE or dense_size > _MAX_DENSE_SIZE or bits > _MAX_BITS:
        return [poly]
    if any(max(column) == 1 and sum(column) in (1, len(column) - 1) for column in columns):
        return [poly]  # a*x + b with a or b a single term is irreducible, which spares importing SymPy
    budget.spend(500 + 20 * dense_size)

    from sympy import QQ, ring

    polynomials = ring([f"x{n}" for n in range(len(names))], QQ)[0]
    terms = {row: QQ(c.numerator, c.denominator) for row, c in zip(rows, poly.values(), strict=True)}
    content, factors = polynomials(terms).factor_list()
    return [
        {
            tuple((a, exact(Fraction(e, u))) for a, e, u in zip(names, row, units, strict=True) if e): exact(
                Fraction(int(c.numerator), int(c.denominator))
            )
            for row, c in factor.terms()
        }
        for factor, multiplicity in [(polynomials(content), 1), *factors]
        for _ in range(multiplicity)
    ]


@lru_cache(maxsize=1024)
def propose_primes(number: int) -> list[tuple[int, int]]:
    """Factors of a positive number with their exponents: primes, unless what remains is very large."""
    found: Counter[int] = Counter()
    for divisor in range(2, _TRIAL_DIVISORS):
        if divisor * divisor > number:
            break
        while number % divisor == 0:
            found[divisor] += 1
            number //= divisor
    if _TRIAL_DIVISORS**2 < number < _MAX_FACTORED:
        from sympy import factorint

        found.update({int(prime): int(exponent) for prime, exponent in factorint(number).items()})
    elif number > 1:
        found[number] += 1
    return sorted(found.items())

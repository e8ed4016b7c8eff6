"""Factors of polynomials and numbers. They are only proposals: the kernel multiplies them out."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from math import gcd, isqrt, lcm, prod
from operator import itemgetter

from mclib.proofs.kernel.terms import Atom, Poly, Rational, atoms, exact
from mclib.proofs.limits import Budget

# SymPy's work cannot be counted, so it sees only polynomials this small.
_MAX_TERMS, _MAX_ATOMS, _MAX_DEGREE, _MAX_DENSE_SIZE, _MAX_BITS = 16, 6, 12, 400, 64
_TRIAL_DIVISORS, _MAX_FACTORED = 2000, 10**15
_POINT = (101, 1009, 10007, 313, 7919, 577)  # any will do that has a number for each atom

_Terms = tuple[tuple[tuple[int, ...], Rational], ...]  # the exponents of each term, and its coefficient


def propose_factors(poly: Poly, budget: Budget) -> list[Poly]:
    """Polynomials whose product should be `poly`, whose terms have no factor in common."""
    names = sorted(atoms(poly))
    if len(poly) > _MAX_TERMS or len(names) > _MAX_ATOMS:
        return [poly]
    powers: dict[Atom, list[Rational]] = {atom: [] for atom in names}
    for monomial in poly:
        for atom, exponent in monomial:
            powers[atom].append(exponent)
    if any(len(some) in (1, len(poly) - 1) and set(some) == {1} for some in powers.values()):
        return [poly]  # a*x + b with a or b a single term is irreducible
    units = [lcm(*(exponent.denominator for exponent in some)) for some in powers.values()]
    rows = [
        tuple([int(table.get(atom, 0) * unit) for atom, unit in zip(names, units, strict=True)])
        for table in map(dict, poly)
    ]
    columns = list(zip(*rows, strict=True))
    dense_size = prod(max(column) + 1 for column in columns)
    bits = max(c.numerator.bit_length() + c.denominator.bit_length() for c in poly.values())
    if max(map(sum, rows)) > _MAX_DEGREE or dense_size > _MAX_DENSE_SIZE or bits > _MAX_BITS:
        return [poly]
    if any(max(column) == 1 and sum(column) in (1, len(column) - 1) for column in columns):
        return [poly]  # likewise where x is a root
    budget.spend(500 + 20 * dense_size)
    return [
        {
            tuple((a, exact(Fraction(e, u))) for a, e, u in zip(names, row, units, strict=True) if e): c
            for row, c in factor
        }
        for factor in _factors(tuple(sorted(zip(rows, poly.values(), strict=True), reverse=True)))
    ]


@lru_cache(maxsize=1024)
def _factors(terms: _Terms) -> list[_Terms]:
    """A number, and then each factor in whole numbers. In a browser SymPy takes seconds to load."""
    count = len(terms[0][0])
    content = Fraction(gcd(*(c.numerator for _, c in terms)), lcm(*(c.denominator for _, c in terms)))
    content = content if terms[0][1] > 0 else -content
    whole = tuple((row, int(c / content)) for row, c in terms)
    if _is_plainly_irreducible(whole):
        return [(((0,) * count, exact(content)),), whole]

    from sympy import QQ, ring

    polynomials = ring([f"x{n}" for n in range(count)], QQ)[0]
    number, factors = polynomials({row: QQ(c.numerator, c.denominator) for row, c in terms}).factor_list()
    return [
        tuple((row, exact(Fraction(int(c.numerator), int(c.denominator)))) for row, c in factor.terms())
        for factor, multiplicity in [(polynomials(number), 1), *factors]
        for _ in range(multiplicity)
    ]


def _is_plainly_irreducible(terms: tuple[tuple[tuple[int, ...], int], ...]) -> bool:
    """Two factors either share an atom, or else each pair of their terms gives a term of its own."""
    rows = [row for row, _ in terms]
    places = range(len(rows[0]))
    for place in places:
        in_one_atom = Counter[int]()
        for row, coefficient in terms:
            in_one_atom[row[place]] += coefficient * prod(_POINT[n] ** row[n] for n in places if n != place)
        degree, discriminant = max(in_one_atom), in_one_atom[1] ** 2 - 4 * in_one_atom[0] * in_one_atom[2]
        if degree > 2 or (degree == 2 and isqrt(abs(discriminant)) ** 2 == discriminant):
            return False

    def distinct(some: Iterable[int]) -> int:
        return len(set(map(itemgetter(*some), rows)))

    return not any(
        distinct(some) * distinct(set(places) - set(some)) == len(rows)
        for size in range(1, len(places) // 2 + 1)
        for some in combinations(places, size)
    )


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

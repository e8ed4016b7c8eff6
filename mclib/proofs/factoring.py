"""Factors of polynomials and numbers. They are only proposals: the kernel multiplies them out."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import combinations, product
from math import gcd, isqrt, lcm, prod
from operator import add, itemgetter, sub

from mclib.proofs.kernel.terms import Monomial, Poly, Rational, ratio
from mclib.proofs.limits import Budget

# SymPy's work cannot be counted, so it sees only polynomials this small.
_MAX_TERMS, _MAX_ATOMS, _MAX_DEGREE, _MAX_DENSE_SIZE, _MAX_BITS = 16, 6, 12, 400, 64
_TRIAL_DIVISORS, _MAX_FACTORED = 2000, 10**15
_SMALL = range(1, 13)
_POINT = (101, 1009, 10007, 313, 7919, 577)  # any will do that has a number for each atom

_Terms = tuple[tuple[tuple[int, ...], Rational], ...]  # the exponents of each term, and its coefficient
_Whole = tuple[tuple[tuple[int, ...], int], ...]  # the leading term first, and positive


def propose_factors(poly: Poly, budget: Budget) -> list[Poly]:
    """Polynomials whose product should be `poly`, whose terms have no factor in common."""
    names = sorted(poly.atoms)
    if len(poly) > _MAX_TERMS or len(names) > _MAX_ATOMS:
        return [poly]
    tables = [dict(monomial) for monomial in poly]
    powers = [[table[atom] for table in tables if atom in table] for atom in names]
    for some in powers:
        if len(some) in (1, len(poly) - 1) and len(set(some)) == 1 and some[0].numerator == 1:
            return [poly]  # a*x + b with a or b a single term is irreducible, also where x is a root
    units = [lcm(*(exponent.denominator for exponent in some)) for some in powers]
    rows = [tuple(int(t.get(a, 0) * unit) for a, unit in zip(names, units, strict=True)) for t in tables]
    dense_size = prod(max(column) + 1 for column in zip(*rows, strict=True))
    bits = max(c.numerator.bit_length() + c.denominator.bit_length() for c in poly.values())
    if max(map(sum, rows)) > _MAX_DEGREE or dense_size > _MAX_DENSE_SIZE or bits > _MAX_BITS:
        return [poly]
    budget.spend(500 + 20 * dense_size)

    def term(row: tuple[int, ...]) -> Monomial:
        return tuple((a, ratio(e, unit)) for a, e, unit in zip(names, row, units, strict=True) if e)

    factors = _factors(tuple(sorted(zip(rows, poly.values(), strict=True), reverse=True)))
    return [Poly({term(row): c for row, c in factor}) for factor in factors]


def content_of(coefficients: Collection[Rational], first: Rational) -> Rational:
    """The divisor that leaves whole coefficients with no common factor, and the `first` of them positive."""
    size = ratio(gcd(*(c.numerator for c in coefficients)), lcm(*(c.denominator for c in coefficients)))
    return size if first > 0 else -size


@lru_cache(maxsize=1024)
def _factors(terms: _Terms) -> list[_Terms]:
    """A number, and then the irreducible factors. Most need no SymPy, which is 10 MB more for a browser."""
    content = content_of([c for _, c in terms], terms[0][1])
    found = _irreducible(tuple((row, c // content) for row, c in terms))
    found = sorted(found, key=lambda each: (each[0][0][0], found.count(each), each))
    return [(((0,) * len(terms[0][0]), content),), *found]


def _irreducible(terms: _Whole) -> list[_Whole]:
    if len(terms) == 1 or _is_plainly_irreducible(terms):
        return [terms] if len(terms) > 1 else []
    for binomial in _binomials(terms):
        if rest := _quotient(terms, binomial):
            return [binomial, *_irreducible(rest)]
    return _by_sympy(terms)


def _by_sympy(terms: _Whole) -> list[_Whole]:
    from sympy import ZZ, ring

    polynomials = ring([f"x{n}" for n in range(len(terms[0][0]))], ZZ)[0]
    factors = polynomials(dict(terms)).factor_list()[1]
    return [tuple((row, int(c)) for row, c in each.terms()) for each, times in factors for _ in range(times)]


def _binomials(terms: _Whole) -> Iterator[_Whole]:
    """Irreducible polynomials of two small terms that might divide this one."""
    (top, first), last = terms[0], terms[-1][1]
    gaps = ([*map(sub, top, row)] for row, _ in terms[1:])
    for step in dict.fromkeys(tuple(each // gcd(*gap) for each in gap) for gap in gaps):
        high, low = (tuple(max(sign * each, 0) for each in step) for sign in (1, -1))
        for a, b in product(*([n for n in _SMALL if end % n == 0] for end in (first, last))):
            yield from (((high, a), (low, sign * b)) for sign in (1, -1) if gcd(a, b) == 1)


def _quotient(terms: _Whole, binomial: _Whole) -> _Whole | None:
    (high, a), (low, b) = binomial
    rest, found = Counter(dict(terms)), []
    while rest:
        if coefficient := rest.pop(top := max(rest)):
            row = tuple(map(sub, top, high))
            if min(row) < 0 or coefficient % a:
                return None
            found.append((row, coefficient // a))
            rest[tuple(map(add, row, low))] -= coefficient // a * b
    return tuple(found)


def _is_plainly_irreducible(terms: _Whole) -> bool:
    """Two factors either share an atom, or else each pair of their terms gives a term of its own."""
    rows = [row for row, _ in terms]
    places = [place for place, column in enumerate(zip(*rows, strict=True)) if any(column)]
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

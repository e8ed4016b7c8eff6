"""The normal form of indicators, logarithms, exponentials and sums, and rewriting by known equations."""

from collections.abc import Callable
from functools import cache
from itertools import combinations, count

from mclib.proofs.kernel.indices import Index, Indices, Renaming, written_out
from mclib.proofs.kernel.ring import DivisionByZero, Holds, Ring, prime_factors
from mclib.proofs.kernel.terms import ONE, ZERO, Atom, Monomial, Poly, Rational, merged, without
from mclib.proofs.limits import Budget
from mclib.proofs.syntax import Range


class Algebra(Ring):
    def __init__(self, budget: Budget, holds: Holds) -> None:
        super().__init__(budget, holds)
        self.rewrites: dict[Atom, Poly] = {}  # the value of an atom, for all values of its indices
        self._counter = count()
        self._remade, self._summed = cache(self._remake), cache(self._total)

    def forget(self) -> None:
        """Drop results that more knowledge could improve."""
        for results in (self.tidy, self._factored, self._remade, self._summed):
            results.cache_clear()

    def use(self, rewrites: dict[Atom, Poly]) -> None:
        self.rewrites = rewrites
        self.forget()

    def fresh(self, values: Range) -> Index:
        return Index("var", f"~{next(self._counter):07}", values)

    def fresh_for(self, atom: Atom) -> Indices:
        return tuple(self.fresh(index.values) for index in atom.bound)

    def _atom(self, atom: Atom) -> Poly:
        self.budget.spend(2 + len(atom) // 40 * max(1, len(atom.bound)) ** 3)
        for pattern, value in self.rewrites.items():
            if (mapping := pattern.match(atom)) is not None:
                return self.substitute(value, mapping)
        return atom.poly

    # Integer terms. One with a short literal range is always split into its cases.

    def entry(self, name: str, indices: Indices, *polys: Poly) -> Poly:
        short = next((i for i in indices if i.kind != "const" and written_out(i.values)), None)
        if short is None:
            return self._atom(Atom("entry", *polys, at=indices, name=name))
        return self._each(
            short, lambda v: self.entry(name, tuple(v if i == short else i for i in indices), *polys)
        )

    def number(self, index: Index) -> Poly:
        if index.kind == "const":
            return Poly.constant(index.values.low)
        if written_out(index.values):
            return self._each(index, self.number)
        return self._atom(Atom("number", at=(index,)))

    def length(self, values: Range) -> Poly:
        low, high = values
        if isinstance(high, int):
            return Poly.constant(high - low + 1)
        return self.number(Index("size", high, Range(1, high))) + Poly.constant(1 - low)

    def delta(self, a: Index, b: Index) -> Poly:
        a, b = sorted((a, b))
        if a == b:
            return ONE
        if a.kind == "const":
            value, (low, high) = a.values.low, b.values
            if value < low or (isinstance(high, int) and value > high):
                return ZERO
            if value == low and (cases := written_out(b.values)):
                return ONE - Poly.linear((1, self.delta(case, b)) for case in cases[1:])
        elif written_out(a.values) or written_out(b.values):
            short, other = (a, b) if written_out(a.values) else (b, a)
            return self._each(short, lambda v: self.delta(v, other))
        return self._atom(Atom("delta", at=(a, b)))

    def _each(self, index: Index, value: Callable[..., Poly]) -> Poly:
        cases = written_out(index.values)
        return Poly.linear([(1, self.times(self.delta(case, index), value(case))) for case in cases])

    def branches(self, poly: Poly, delta: Atom) -> tuple[Poly, Poly]:
        """What `poly` comes to where the indicator is 1, and where it is 0."""
        where_true = self.times(delta.poly, poly).items()
        if_true = Poly.linear((c, Poly({tuple(f for f in m if f[0] != delta): 1})) for m, c in where_true)
        return if_true, poly.split(delta)[1]

    def either(self, delta: Atom, if_true: Poly, if_false: Poly) -> Poly:
        return if_false + self.times(delta.poly, if_true - if_false)

    def by_cases(self, function: Callable[[Poly], Poly], poly: Poly, nonzero: bool = False) -> Poly:
        """`function` of `poly`, with indicators moved out of it where each case is defined on its own."""
        for delta in poly.of_kind("delta"):
            self.budget.spend(20)
            cases = self.branches(poly, delta)
            if not nonzero or all(self.holds(case, "!=") for case in cases):
                return self.either(delta, *(self.by_cases(function, case, nonzero) for case in cases))
        return function(poly)

    # Functions. The logarithm is that of the absolute value, so it splits over any nonzero factors.

    def raised(self, poly: Poly, exponent: Rational) -> Poly:
        """`poly` to a whole power, or its absolute value to a fractional one."""
        if exponent.denominator > 1:
            return self.by_cases(lambda p: self.absolute_power(p, exponent), poly, exponent < 0)
        if exponent < 0:
            return self.by_cases(lambda p: self.power(p, int(exponent)), poly, nonzero=True)
        return self.power(poly, int(exponent))

    def log(self, poly: Poly) -> Poly:
        return self.by_cases(self._log, poly, nonzero=True)

    def _log(self, poly: Poly) -> Poly:
        coefficient, monomial = self.factor(poly)
        if not coefficient:
            raise DivisionByZero
        return Poly.linear(
            (e, atom.inner if atom.kind == "exp" else self._atom(Atom("log", atom.contents)))
            for atom, e in (*prime_factors(coefficient), *monomial)
        )

    def log0(self, poly: Poly) -> Poly:
        """The logarithm where `poly` is positive, and 0 elsewhere. It is defined wherever `poly` is."""
        if self.holds(poly, ">"):
            return self.log(poly)
        return poly and self._atom(Atom("log0", poly))

    def maximum(self, index: Index, body: Poly) -> Poly:
        varying = Poly({m: c for m, c in body.items() if any(index in atom.parts for atom, _ in m)})
        return body - varying + (varying and self._atom(Atom("max", varying, bound=(index,))))

    def exp(self, poly: Poly) -> Poly:
        return self.by_cases(lambda p: self.product(self._exp(m, c) for m, c in p.items()), poly)

    def _exp(self, monomial: Monomial, coefficient: Rational) -> Poly:
        if len(monomial) == 1 and monomial[0][0].kind == "log" and monomial[0][1] == 1:
            return self.absolute_power(monomial[0][0].inner, coefficient)
        return Poly({((Atom("exp", Poly({monomial: 1})), coefficient),): 1})

    def general_power(self, base: Poly, exponent: Poly) -> Poly:
        """A power that is known to be defined, though its base may not be positive."""
        if (value := exponent.as_constant) is not None:
            return self.raised(base, value)
        if not base or base == ONE:
            return base
        has_only_sizes = all(a.kind == "number" and a.indices[0].kind == "size" for a in exponent.atoms)
        if not (has_only_sizes and exponent.is_whole and exponent == exponent.positive_terms):
            return self._atom(Atom("power", base, exponent))
        return self.product(
            self.power(self._natural_power(factor, Poly({m: 1})) if m else factor, int(times))
            for factor, e in self._whole_factors(base)
            for m, c in exponent.items()
            if (times := e * c % 2 if factor == -ONE else e * c)
        )

    def _whole_factors(self, poly: Poly) -> list[tuple[Poly, Rational]]:
        """Polynomials with whole exponents, whose product is `poly`."""
        coefficient, monomial = self.factor(poly)
        if not coefficient:
            return [(ZERO, 1)]
        primes = [(atom.inner, e) for atom, e in prime_factors(coefficient)]
        sign = [(-ONE, 1)] if coefficient < 0 else []
        others = [
            (self.tidy(((a, e),)), 1) if a.kind in ("exp", "abs") else (a.contents, e) for a, e in monomial
        ]
        return [*primes, *sign, *others]

    def _natural_power(self, base: Poly, exponent: Poly) -> Poly:
        if self.holds(base, ">"):
            return self.exp(self.times(exponent, self.log(base)))
        return base and self._atom(Atom("power", base, exponent))

    def big_product(self, index: Index, body: Poly) -> Poly:
        """A product whose factors may not be positive."""
        results = []
        for factor, exponent in self._whole_factors(body):
            if index not in factor.variables:
                result = self.general_power(factor, self.length(index.values))
            elif self.holds(factor, ">"):
                result = self.exp(self.total((index,), self.log(factor)))
            else:
                result = self._atom(Atom("prod", factor, bound=(index,)))
            results.append(self.power(result, int(exponent)))
        return self.product(results)

    # Substitution.

    def substitute(self, poly: Poly, mapping: Renaming) -> Poly:
        return self._rebuild(poly, {old: new for old, new in mapping.items() if old != new}, False)

    def refreshed(self, poly: Poly) -> Poly:
        """`poly` with the rewrites applied that were added after it was made."""
        return self._rebuild(poly, {}, True)

    def _rebuild(self, poly: Poly, mapping: Renaming, always: bool) -> Poly:
        terms, pairs = [], sorted(mapping.items())
        for monomial, coefficient in poly.items():
            self.budget.spend(1 + len(monomial))
            changed = [f for f in monomial if always or not f[0].parts.isdisjoint(mapping)]
            kept = Poly({tuple(f for f in monomial if f not in changed): 1})
            factors = [self._remade(a, e, always, *[p for p in pairs if p[0] in a.parts]) for a, e in changed]
            terms.append((coefficient, self.product([kept, *factors])))
        return Poly.linear(terms)

    def _remake(self, like: Atom, e: Rational, always: bool, *pairs: tuple[Index, Index]) -> Poly:
        mapping, bound = dict(pairs), self.fresh_for(like)
        inside = mapping | dict(zip(like.bound, bound, strict=True))
        polys = [self._rebuild(poly, inside, always) for poly in like.polys]
        indices = tuple(index.replaced(mapping) for index in like.indices)
        if like.kind == "exp":
            return self.exp(polys[0].scaled(e))
        if like.kind == "abs":
            return self.by_cases(lambda poly: self.absolute_power(poly, e), polys[0])
        builders: dict[str, Callable[[], Poly]] = {
            "entry": lambda: self.entry(like.name, indices, *polys),
            "number": lambda: self.number(*indices),
            "delta": lambda: self.delta(*indices),
            "sum": lambda: self.total(bound, *polys),
            "prod": lambda: self.big_product(bound[0], *polys),
            "max": lambda: self.maximum(bound[0], *polys),
            "log0": lambda: self.log0(*polys),
            "log": lambda: self.log(*polys),
            "power": lambda: self.general_power(*polys),
            "base": lambda: polys[0],
        }
        return self.raised(builders[like.kind](), e)

    # Sums. Nested sums become one sum over several indices, which then splits into independent parts.

    def total(self, bound: Indices, poly: Poly) -> Poly:
        return Poly.linear([(c, self._summed(bound, monomial)) for monomial, c in poly.items()])

    def opened(self, atom: Atom, names: Indices) -> Poly:
        """The body of a sum or a maximum, with these `names` for its indices."""
        return self.substitute(atom.inner, dict(zip(atom.bound, names, strict=True)))

    def _summand(self, monomial: Monomial, atom: Atom, names: Indices) -> Poly:
        """A term of the sum `atom`, times the other factors of `monomial`."""
        return self.times(self.tidy(without(monomial, atom)), self.opened(atom, names))

    def _total(self, bound: Indices, monomial: Monomial) -> Poly:
        self.budget.spend(5 + len(monomial))
        for atom, exponent in monomial:
            if atom.kind == "sum" and exponent > 0 and not atom.parts.isdisjoint(bound):
                names = self.fresh_for(atom)
                return self.total(bound + names, self._summand(monomial, atom, names))
        for a, b in (atom.indices for atom, _ in monomial if atom.kind == "delta"):
            for index, value in ((b, a), (a, b)):
                if index in bound and index not in value.parts and value.values.within(index.values):
                    others = tuple(other for other in bound if other != index)
                    return self.total(others, self.substitute(Poly({monomial: 1}), {index: value}))
        factors = [Poly({tuple(f for f in monomial if f[0].parts.isdisjoint(bound)): 1})]
        for group in _connected(bound, monomial):
            body = tuple(f for f in monomial if not f[0].parts.isdisjoint(group))
            factors.append(self._connected_sum(group, body) if body else self.length(group[0].values))
        return self.product(factors)

    def _connected_sum(self, bound: Indices, body: Monomial) -> Poly:
        divides = any(atom.kind in ("sum", "base") for atom, _ in body)
        if divides or any(pattern.kind == "sum" for pattern in self.rewrites):
            for first in [part for size in (1, 2) if size < len(bound) for part in combinations(bound, size)]:
                if (simpler := self._summed_first(first, body)) is not None:
                    return self.total(tuple(index for index in bound if index not in first), simpler)
            for index in bound:
                others = tuple(other for other in bound if other != index)
                for label in sorted({p for atom, _ in body for p in atom.parts if p.args == (index,)}):
                    if (simpler := self._by_class(label, others, body)) is not None:
                        return simpler
        return self._atom(Atom("sum", Poly({body: 1}), bound=bound))

    def _summed_first(self, first: Indices, body: Monomial) -> Poly | None:
        """The sum of `body` over the indices `first`, if it cancels or a rewrite applies to it."""
        inside = tuple(f for f in body if not f[0].parts.isdisjoint(first))
        outside = tuple(f for f in body if f[0].parts.isdisjoint(first))
        if len(_connected(first, inside)) > 1:
            return None
        result = self.times(self.total(first, Poly({inside: 1})), Poly({outside: 1}))
        plain = Atom("sum", Poly({inside: 1}), bound=first)
        unchanged = plain not in dict(outside) and result == {merged(outside, ((plain, 1),)): 1}
        return None if unchanged else result

    def _by_class(self, label: Index, others: Indices, body: Monomial) -> Poly | None:
        """sum_i(f(y[i])) as sum_k(N[k]*f(k)), if the count N[k] then cancels."""
        kinds = {atom.kind for atom, _ in body if label in atom.parts}
        may_cancel = kinds & {"sum", "base"} or (self.rewrites and "delta" not in kinds)
        if written_out(label.values) or not may_cancel:
            return None
        index = self.fresh(label.values)
        try:
            general = self.substitute(Poly({body: 1}), {label: index})
        except DivisionByZero:
            return None
        grouped = self.times(self.delta(index, label), general)
        # What is nonzero for every class that occurs may be zero for one that does not.
        if list(grouped.values()) != [1] or not self.defined(general):
            return None
        simpler = self._summed_first(label.args, next(iter(grouped)))
        return None if simpler is None else self.total((*others, index), simpler)

    def as_one_sum(self, poly: Poly, index: Index) -> Poly:
        """A summand whose sum over `index`, which `poly` must not mention, is `poly`."""
        share = self.power(self.length(index.values), -1)
        terms = []
        for monomial, coefficient in poly.items():
            sums = [a for a, e in monomial if a.kind == "sum" and e > 0 and len(a.bound) == 1]
            if sums := [atom for atom in sums if atom.bound[0].values == index.values]:
                terms.append((coefficient, self._summand(monomial, max(sums, key=len), (index,))))
            else:
                terms.append((coefficient, self.times(Poly({monomial: 1}), share)))
        return Poly.linear(terms)

    def is_zero(self, poly: Poly) -> bool:
        """Whether `poly` is zero by algebra alone: at once, or over a common denominator."""
        if not any(atom.kind == "base" for atom in poly.deep_atoms):
            return not poly
        if not self.expanded(self.over_denominator(poly)[1]):
            return True
        ranges = dict.fromkeys(atom.bound[0].values for atom in poly.of_kind("sum"))
        return any(not self.over_denominator(self.as_one_sum(poly, self.fresh(r)))[1] for r in ranges)


def _connected(bound: Indices, monomial: Monomial) -> list[Indices]:
    """The bound indices, in groups that no factor links."""
    groups: list[Indices] = [(index,) for index in bound]
    for atom, _ in monomial:
        linked = [group for group in groups if not atom.parts.isdisjoint(group)]
        if len(linked) > 1:
            groups = [group for group in groups if group not in linked] + [sum(linked, ())]
    return groups

"""The rules of inference. A `Fact` is made only here and in `lemmas`, so a search derives only true ones."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from mclib.proofs.kernel.algebra import Algebra, Rewrite
from mclib.proofs.kernel.numeric import constant_sign
from mclib.proofs.kernel.ring import contents
from mclib.proofs.kernel.terms import (
    ONE,
    Atom,
    Index,
    Poly,
    Rational,
    deep_atoms,
    linear,
    merged,
    minus,
    plus,
    scaled,
    single,
    variables,
)
from mclib.proofs.limits import Budget

_IMPLIES = {"=": ("=", ">="), ">": (">", ">=", "!="), ">=": (">=",), "!=": ("!=",)}
_NOTHING = frozenset[str]()


class Refused(Exception):
    """The premises of a rule are not met."""


@dataclass(frozen=True, eq=False, slots=True)
class Fact:
    """`poly relation 0`, under the givens, for all sizes and all values of the free indices."""

    poly: Poly
    relation: str  # =, >=, > or !=
    uses: frozenset[str] = frozenset()  # the names that it rests on, for display

    def gives(self, relation: str) -> bool:
        return relation in _IMPLIES[self.relation]


def need(condition: object) -> None:
    if not condition:
        raise Refused


def derived(poly: Poly, relation: str, *premises: Fact) -> Fact:
    uses = _NOTHING
    for premise in premises:
        uses |= premise.uses
    return Fact(poly, relation, uses)


def entries(poly: Poly) -> set[str]:
    """The names of the real variables in `poly`."""
    return {atom.name for atom in deep_atoms(poly) if atom.kind == "entry"}


def _weakest(a: Fact, b: Fact) -> str:
    """The strongest relation that both facts give."""
    for relation in _IMPLIES[a.relation]:
        if b.gives(relation):
            return relation
    raise Refused


class Kernel:
    """`oracle(poly, relation)` looks for a fact that the normal form could use; its answer is checked.

    A polynomial that comes with no fact about it may be anything, so every rule first demands that it is
    defined.
    """

    def __init__(self, budget: Budget, oracle: Callable[[Poly, str], Fact | None]) -> None:
        def holds(poly: Poly, relation: str) -> bool:
            fact = oracle(poly, relation)
            return fact is not None and fact.poly == poly and fact.gives(relation)

        self.algebra = Algebra(budget, holds)
        self.constrained: set[str] = set()  # the real variables that some given is about

    def defined(self, *polys: Poly) -> None:
        need(all(map(self.algebra.is_sound, polys)))

    def assume(self, poly: Poly, relation: str) -> Fact:
        """For the givens of a problem, and nothing else."""
        self.constrained |= entries(poly)
        return Fact(poly, relation)

    def named(self, fact: Fact, name: str) -> Fact:
        return Fact(fact.poly, fact.relation, frozenset([name] if name else []))

    def restate(self, fact: Fact | None, poly: Poly, relation: str | None = None) -> Fact:
        """The fact as one about `poly`, which must equal its polynomial."""
        if fact is None or not fact.gives(relation or fact.relation):
            raise Refused
        if fact.poly != poly:
            self.defined(poly)
            need(self.algebra.is_zero(minus(fact.poly, poly)))
        return derived(poly, fact.relation, fact)

    # What holds with no premise.

    def zero(self, poly: Poly) -> Fact:
        self.defined(poly)
        need(self.algebra.is_zero(poly))
        return Fact(poly, "=")

    def numeric(self, poly: Poly) -> Fact:
        self.defined(poly)
        need(constant_sign(poly, self.algebra.budget) > 0)
        return Fact(poly, ">")

    def square(self, poly: Poly, exponent: int = 2) -> Fact:
        need(exponent > 0 and exponent % 2 == 0)
        self.defined(poly)
        return Fact(self.algebra.power(poly, exponent), ">=")

    def evident(self, atom: Atom, exponent: Rational) -> Fact:
        """An exponential is positive; an indicator and an absolute value are not negative."""
        need(atom.kind == "exp" or (atom.kind in ("abs", "delta") and exponent > 0))
        self.defined(single(atom, exponent))
        return Fact(self.algebra.tidy(((atom, exponent),)), ">" if atom.kind == "exp" else ">=")

    def exponential(self, poly: Poly) -> Fact:
        self.defined(poly)
        return Fact(self.algebra.exp(poly), ">")

    def in_range(self, index: Index) -> tuple[Fact, Fact]:
        above = minus(self.algebra.number(index), scaled(ONE, index.values.low))
        return Fact(above, ">="), Fact(minus(self.algebra.length(index.values), plus(above, ONE)), ">=")

    # Combining facts.

    def instance(self, fact: Fact, mapping: Mapping[Index, Index]) -> Fact:
        need(all(old.kind == "var" and new.values.within(old.values) for old, new in mapping.items()))
        poly = self.algebra.substitute(fact.poly, mapping)
        self.algebra.vouch(poly)
        return derived(poly, fact.relation, fact)

    def combine(self, terms: Iterable[tuple[Rational, Fact]]) -> Fact:
        """A sum of multiples: positive ones of inequalities, any of equations."""
        terms = [(weight, fact) for weight, fact in terms if weight]
        need(all(fact.relation == "=" or (weight > 0 and fact.gives(">=")) for weight, fact in terms))
        relations = {fact.relation for _, fact in terms}
        relation = ">" if ">" in relations else ">=" if ">=" in relations else "="
        return derived(linear((w, fact.poly) for w, fact in terms), relation, *(fact for _, fact in terms))

    def times(self, a: Fact, b: Fact) -> Fact:
        relation = "=" if "=" in (a.relation, b.relation) else _weakest(a, b)
        return derived(self.algebra.times(a.poly, b.poly), relation, a, b)

    def multiple(self, equation: Fact, poly: Poly) -> Fact:
        need(equation.relation == "=")
        self.defined(poly)
        return derived(self.algebra.times(equation.poly, poly), "=", equation)

    def power(self, fact: Fact, exponent: Rational) -> Fact:
        need(fact.gives("!=") or exponent > 0)
        need(fact.gives(">=") or exponent.denominator == 1)
        relation = ">" if fact.relation == "!=" and exponent % 2 == 0 else fact.relation
        return derived(self.algebra.raised(fact.poly, exponent), relation, fact)

    def magnitude(self, nonzero: Fact, exponent: Rational) -> Fact:
        need(nonzero.gives("!="))
        return derived(self.algebra.absolute_power(nonzero.poly, exponent), ">", nonzero)

    def nonzero(self, fact: Fact, weight: Rational) -> Fact:
        need(fact.gives("!=") and weight)
        return derived(scaled(fact.poly, weight), "!=", fact)

    def factor_of(self, fact: Fact, atom: Atom) -> Fact:
        need(fact.gives("!=") and dict(self.algebra.factor(fact.poly)[1]).get(atom, 0) > 0)
        return derived(contents(atom), "!=", fact)

    def strictly(self, weak: Fact, nonzero: Fact) -> Fact:
        need(weak.gives(">="))
        return derived(weak.poly, ">", weak, self.restate(nonzero, weak.poly, "!="))

    def squeeze(self, above: Fact, below: Fact) -> Fact:
        need(above.gives(">="))
        return derived(above.poly, "=", above, self.restate(below, scaled(above.poly, -1), ">="))

    def root_of_zero(self, poly: Poly, square: Fact) -> Fact:
        self.defined(poly)
        return derived(poly, "=", self.restate(square, scaled(self.algebra.power(poly, 2), -1), ">="))

    def indicator(self, fact: Fact, a: Index, b: Index) -> Fact:
        """The value of [a = b], from a fact about a - b."""
        fact = self.restate(fact, minus(self.algebra.number(a), self.algebra.number(b)))
        need(fact.relation != ">=")
        return derived(minus(self.algebra.delta(a, b), ONE if fact.relation == "=" else {}), "=", fact)

    def cases(self, delta: Atom, if_true: Fact, if_false: Fact) -> Fact:
        need(delta.kind == "delta")
        poly = self.algebra.either(delta, if_true.poly, if_false.poly)
        return derived(poly, _weakest(if_true, if_false), if_true, if_false)

    # Sums and products over an index. No range is empty.

    def total(self, bound: tuple[Index, ...], fact: Fact) -> Fact:
        need(fact.gives(">=") and len(set(bound)) == len(bound) and all(i.kind == "var" for i in bound))
        return derived(self.algebra.total(bound, fact.poly), fact.relation, fact) if bound else fact

    def term_of_sum(self, index: Index, fact: Fact) -> Fact:
        """A sum of terms that are not negative is at least each of them."""
        return derived(minus(self.total((index,), fact).poly, fact.poly), ">=", fact)

    def weighted_total(self, bound: tuple[Index, ...], weight: Fact, mass: Fact, value: Fact) -> Fact:
        """Positive values have a positive weighted sum, if some weight is positive."""
        need(value.relation == ">")
        mass = self.restate(mass, self.total(bound, weight).poly, ">")
        return derived(self.total(bound, self.times(weight, value)).poly, ">", weight, mass, value)

    def unsigned_power(self, atom: Atom, base: Fact) -> Fact:
        """A `power` or `prod` keeps the sign of what it multiplies, and is nonzero if that is."""
        need(atom.kind in ("power", "prod") and base.poly == atom.inner and base.relation != "=")
        self.defined(single(atom))
        return derived(single(atom), base.relation, base)

    def below_maximum(self, atom: Atom, index: Index) -> Fact:
        """A maximum is at least each of its terms."""
        need(atom.kind == "max" and index.values.within(atom.bound[0].values))
        self.defined(single(atom))
        return Fact(minus(single(atom), self.algebra.opened(atom, (index,))), ">=")

    def with_term(self, poly: Poly, atom: Atom, index: Index) -> Poly:
        """`poly`, with the term at a new `index` wherever the maximum `atom` is a plain factor."""
        need(atom.kind == "max" and index.kind == "var" and index.values == atom.bound[0].values)
        need(index not in variables(poly) and index not in atom.parts)
        self.defined(poly, single(atom))
        slope = {merged(m, ((atom, -1),)): c for m, c in poly.items() if (atom, 1) in m}
        rest = {m: c for m, c in poly.items() if (atom, 1) not in m}
        return plus(rest, self.algebra.times(slope, self.algebra.opened(atom, (index,))))

    def attained(self, poly: Poly, atom: Atom, index: Index, each: Fact) -> Fact:
        """A maximum is one of its terms, so what holds of each term holds of it."""
        return derived(poly, self.restate(each, self.with_term(poly, atom, index)).relation, each)

    # Increasing functions. `gap` is about a - b; the result is about f(a) - f(b).

    def through_exp(self, gap: Fact, a: Poly, b: Poly) -> Fact:
        self.defined(a, b)
        gap = self.restate(gap, minus(a, b))
        return derived(minus(self.algebra.exp(a), self.algebra.exp(b)), gap.relation, gap)

    def through_log(self, gap: Fact, a: Fact, b: Fact) -> Fact:
        gap = self.restate(gap, minus(a.poly, b.poly))
        return derived(minus(self.log(a), self.log(b)), gap.relation, gap, a, b)

    def through_power(self, gap: Fact, a: Fact, b: Fact, exponent: Rational) -> Fact:
        need(exponent > 0 and a.gives(">=") and b.gives(">="))
        gap = self.restate(gap, minus(a.poly, b.poly))
        return derived(minus(*(self.power(side, exponent).poly for side in (a, b))), gap.relation, gap, a, b)

    def from_exp(self, gap: Fact, a: Poly, b: Poly) -> Fact:
        self.defined(a, b)
        gap = self.restate(gap, minus(self.algebra.exp(a), self.algebra.exp(b)))
        return derived(minus(a, b), gap.relation, gap)

    def from_log(self, gap: Fact, a: Fact, b: Fact) -> Fact:
        gap = self.restate(gap, minus(self.log(a), self.log(b)))
        return derived(minus(a.poly, b.poly), gap.relation, gap, a, b)

    def from_power(self, gap: Fact, a: Fact, b: Fact, exponent: int) -> Fact:
        need(exponent > 0 and a.gives(">=") and b.gives(">="))
        gap = self.restate(gap, minus(*(self.power(side, exponent).poly for side in (a, b))))
        return derived(minus(a.poly, b.poly), gap.relation, gap, a, b)

    def dominates(self, gap: Fact, a: Fact, b: Poly) -> Fact:
        """If a >= 0 and a^2 >= b^2, then a >= b whatever the sign of b."""
        need(a.gives(">=") and gap.gives(">="))
        self.defined(b)
        gap = self.restate(gap, minus(self.algebra.power(a.poly, 2), self.algebra.power(b, 2)))
        return derived(minus(a.poly, b), ">" if gap.relation == ">" else ">=", gap, a)

    def log(self, positive: Fact) -> Poly:
        need(positive.relation == ">")
        return self.algebra.log(positive.poly)

    # Equations as rewrites.

    def rewrite_with(self, equation: Fact, atom: Atom) -> list[Fact]:
        """Solve `equation` for `atom`, and replace that atom wherever it is made from now on.

        An older rewrite whose own atom can no longer be made, or would stand in its value, is handed back as
        an equation.
        """
        algebra = self.algebra
        slope = {merged(m, ((atom, -1),)): c for m, c in equation.poly.items() if (atom, 1) in m}
        rest = {m: -c for m, c in equation.poly.items() if (atom, 1) not in m}
        need(equation.relation == "=" and set(variables(equation.poly)) <= atom.parts)
        need(all(Rewrite(atom, {}).match(other) is None for p in (slope, rest) for other in deep_atoms(p)))
        need(slope and algebra.holds(slope, "!="))
        newest = Rewrite(atom, algebra.times(rest, algebra.raised(slope, -1)))
        older, algebra.rewrites = algebra.rewrites, [newest]
        displaced = []
        try:
            algebra.forget()
            for old in older:
                inside = deep_atoms(algebra.refreshed(old.value))
                is_circular = any(old.match(other) is not None for other in inside)
                if is_circular or algebra.refreshed(single(old.atom)) != single(old.atom):
                    displaced.append(old)
        finally:
            algebra.rewrites = [*(old for old in older if old not in displaced), newest]
            algebra.forget()
        algebra.rewrites = [Rewrite(old.atom, algebra.refreshed(old.value)) for old in algebra.rewrites]
        algebra.forget()
        return [Fact(algebra.refreshed(minus(single(old.atom), old.value)), "=") for old in displaced]

    def refreshed(self, fact: Fact) -> Fact:
        return derived(self.algebra.refreshed(fact.poly), fact.relation, fact)

"""The rules of inference. A `Fact` is made only here and in `lemmas`, so a search derives only true ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from mclib.proofs.kernel.algebra import Algebra
from mclib.proofs.kernel.indices import Index, Indices, Renaming
from mclib.proofs.kernel.numeric import is_positive_constant
from mclib.proofs.kernel.terms import ONE, ZERO, Atom, Poly, Rational
from mclib.proofs.limits import Budget

_IMPLIES = {"=": ("=", ">="), ">": (">", ">=", "!="), ">=": (">=",), "!=": ("!=",)}
_NOTHING = frozenset[str]()


class Refused(Exception):
    """The premises of a rule are not met."""


@dataclass(eq=False, slots=True)  # never changed, but a frozen one takes three times as long to make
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
    return {atom.name for atom in poly.deep_atoms if atom.kind == "entry"}


def _occurs(pattern: Atom, poly: Poly) -> bool:
    return any(pattern.match(atom) is not None for atom in poly.deep_atoms)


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
        self.oracle, self.algebra = oracle, Algebra(budget, self._holds)
        self.constrained: set[str] = set()  # the real variables that some given is about

    def _holds(self, poly: Poly, relation: str) -> bool:
        fact = self.oracle(poly, relation)
        return fact is not None and fact.poly == poly and fact.gives(relation)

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
            need(self.algebra.is_zero(fact.poly - poly))
        return Fact(poly, fact.relation, fact.uses)

    # What holds with no premise.

    def zero(self, poly: Poly) -> Fact:
        self.defined(poly)
        need(self.algebra.is_zero(poly))
        return Fact(poly, "=")

    def numeric(self, poly: Poly) -> Fact:
        self.defined(poly)
        need(is_positive_constant(poly, self.algebra.budget))
        return Fact(poly, ">")

    def square(self, poly: Poly, exponent: int = 2) -> Fact:
        need(exponent > 0 and exponent % 2 == 0)
        self.defined(poly)
        return Fact(self.algebra.power(poly, exponent), ">=")

    def evident(self, atom: Atom, exponent: Rational) -> Fact:
        """An exponential is positive; an indicator and an absolute value are not negative."""
        need(atom.kind == "exp" or (atom.kind in ("abs", "delta") and exponent > 0))
        self.defined(Poly({((atom, exponent),): 1}))
        return Fact(self.algebra.tidy(((atom, exponent),)), ">" if atom.kind == "exp" else ">=")

    def exponential(self, poly: Poly) -> Fact:
        self.defined(poly)
        return Fact(self.algebra.exp(poly), ">")

    def in_range(self, index: Index) -> tuple[Fact, Fact]:
        above = self.algebra.number(index) - Poly.constant(index.values.low)
        return Fact(above, ">="), Fact(self.algebra.length(index.values) - (above + ONE), ">=")

    # Combining facts.

    def instance(self, fact: Fact, mapping: Renaming) -> Fact:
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
        poly = Poly.linear((weight, fact.poly) for weight, fact in terms)
        return derived(poly, relation, *(fact for _, fact in terms))

    def scaled(self, fact: Fact, weight: Rational) -> Fact:
        """The multiple by the absolute value of `weight`."""
        poly = fact.poly.scaled(weight if weight > 0 else -weight)
        return Fact(poly, fact.relation if weight else "=", fact.uses)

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
        return derived(fact.poly.scaled(weight), "!=", fact)

    def factor_of(self, fact: Fact, atom: Atom) -> Fact:
        need(fact.gives("!=") and dict(self.algebra.factor(fact.poly)[1]).get(atom, 0) > 0)
        return derived(atom.contents, "!=", fact)

    def strictly(self, weak: Fact, nonzero: Fact) -> Fact:
        need(weak.gives(">="))
        return derived(weak.poly, ">", weak, self.restate(nonzero, weak.poly, "!="))

    def squeeze(self, above: Fact, below: Fact) -> Fact:
        need(above.gives(">="))
        return derived(above.poly, "=", above, self.restate(below, -above.poly, ">="))

    def root_of_zero(self, poly: Poly, square: Fact) -> Fact:
        self.defined(poly)
        return derived(poly, "=", self.restate(square, -self.algebra.power(poly, 2), ">="))

    def indicator(self, fact: Fact, a: Index, b: Index) -> Fact:
        """The value of [a = b], from a fact about a - b."""
        fact = self.restate(fact, self.algebra.number(a) - self.algebra.number(b))
        need(fact.relation != ">=")
        return derived(self.algebra.delta(a, b) - (ONE if fact.relation == "=" else ZERO), "=", fact)

    def cases(self, delta: Atom, if_true: Fact, if_false: Fact) -> Fact:
        need(delta.kind == "delta")
        poly = self.algebra.either(delta, if_true.poly, if_false.poly)
        return derived(poly, _weakest(if_true, if_false), if_true, if_false)

    # Sums and products over an index. No range is empty.

    def total(self, bound: Indices, fact: Fact) -> Fact:
        need(fact.gives(">=") and len(set(bound)) == len(bound) and all(i.kind == "var" for i in bound))
        return derived(self.algebra.total(bound, fact.poly), fact.relation, fact) if bound else fact

    def term_of_sum(self, index: Index, fact: Fact) -> Fact:
        """A sum of terms that are not negative is at least each of them."""
        return derived(self.total((index,), fact).poly - fact.poly, ">=", fact)

    def weighted_total(self, bound: Indices, weight: Fact, mass: Fact, value: Fact) -> Fact:
        """Positive values have a positive weighted sum, if some weight is positive."""
        need(value.relation == ">")
        mass = self.restate(mass, self.total(bound, weight).poly, ">")
        return derived(self.total(bound, self.times(weight, value)).poly, ">", weight, mass, value)

    def unsigned_power(self, atom: Atom, base: Fact) -> Fact:
        """A `power` or `prod` keeps the sign of what it multiplies, and is nonzero if that is."""
        need(atom.kind in ("power", "prod") and base.poly == atom.inner and base.relation != "=")
        self.defined(atom.poly)
        return derived(atom.poly, base.relation, base)

    def below_maximum(self, atom: Atom, index: Index) -> Fact:
        """A maximum is at least each of its terms."""
        need(atom.kind == "max" and index.values.within(atom.bound[0].values))
        self.defined(atom.poly)
        return Fact(atom.poly - self.algebra.opened(atom, (index,)), ">=")

    def with_term(self, poly: Poly, atom: Atom, index: Index) -> Poly:
        """`poly`, with the term at a new `index` wherever the maximum `atom` is a plain factor."""
        need(atom.kind == "max" and index.kind == "var" and index.values == atom.bound[0].values)
        need(index not in poly.variables and index not in atom.parts)
        self.defined(poly, atom.poly)
        slope, rest = poly.split(atom)
        return rest + self.algebra.times(slope, self.algebra.opened(atom, (index,)))

    def attained(self, poly: Poly, atom: Atom, index: Index, each: Fact) -> Fact:
        """A maximum is one of its terms, so what holds of each term holds of it."""
        return derived(poly, self.restate(each, self.with_term(poly, atom, index)).relation, each)

    # Increasing functions. From a `gap` about a - b follows the same about f(a) - f(b), and `back` again.

    def through_exp(self, gap: Fact, a: Poly, b: Poly, *, back: bool = False) -> Fact:
        self.defined(a, b)
        return self._of_same_sign(gap, a - b, self.algebra.exp(a) - self.algebra.exp(b), back)

    def through_log(self, gap: Fact, a: Fact, b: Fact, *, back: bool = False) -> Fact:
        return self._of_same_sign(gap, a.poly - b.poly, self.log(a) - self.log(b), back, a, b)

    def through_power(self, gap: Fact, a: Fact, b: Fact, exponent: Rational, *, back: bool = False) -> Fact:
        need(exponent > 0 and a.gives(">=") and b.gives(">="))
        powers = self.power(a, exponent).poly - self.power(b, exponent).poly
        return self._of_same_sign(gap, a.poly - b.poly, powers, back, a, b)

    def _of_same_sign(self, gap: Fact, inner: Poly, outer: Poly, back: bool, *premises: Fact) -> Fact:
        known, new = (outer, inner) if back else (inner, outer)
        return derived(new, gap.relation, self.restate(gap, known), *premises)

    def dominates(self, gap: Fact, a: Fact, b: Poly) -> Fact:
        """If a >= 0 and a^2 >= b^2, then a >= b whatever the sign of b."""
        need(a.gives(">=") and gap.gives(">="))
        self.defined(b)
        gap = self.restate(gap, self.algebra.power(a.poly, 2) - self.algebra.power(b, 2))
        return derived(a.poly - b, ">" if gap.relation == ">" else ">=", gap, a)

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
        slope, rest = equation.poly.split(atom)
        need(equation.relation == "=" and set(equation.poly.variables) <= atom.parts)
        need(not _occurs(atom, slope) and not _occurs(atom, rest) and slope and algebra.holds(slope, "!="))
        newest = {atom: algebra.times(-rest, algebra.raised(slope, -1))}
        older, displaced = algebra.rewrites, {}
        try:
            algebra.use(newest)
            for old, value in older.items():
                if _occurs(old, algebra.refreshed(value)) or algebra.refreshed(old.poly) != old.poly:
                    displaced[old] = value
        finally:
            algebra.use({old: value for old, value in older.items() if old not in displaced} | newest)
        algebra.use({old: algebra.refreshed(value) for old, value in algebra.rewrites.items()})
        return [Fact(algebra.refreshed(old.poly - value), "=") for old, value in displaced.items()]

    def refreshed(self, fact: Fact) -> Fact:
        return derived(self.algebra.refreshed(fact.poly), fact.relation, fact)

"""A goal as a combination of known facts, each instantiated, scaled, and perhaps summed.

Matching terms proposes the multiples, and linear programming picks among them.
"""

from collections.abc import Iterator
from itertools import chain

from mclib.proofs.kernel.indices import Index, Indices
from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import ZERO, Atom, Monomial, Poly, merged, without
from mclib.proofs.search.examples import Sample
from mclib.proofs.search.signs import Signs
from mclib.proofs.search.simplex import combination

_MAX_CANDIDATES = 220
_MAX_FRONTIER = 40
Match = tuple[Fact, Monomial, Monomial, int]


def combine(signs: Signs, goal: Poly, relation: str, facts: list[Fact], rounds: int) -> Fact | None:
    """`goal relation 0` from `facts`. Each round also matches the terms that the last one brought in."""
    if signs.examples.rule_out(goal, relation):
        return None
    usable = [f for f in facts if (f.relation == "=" if relation == "=" else f.relation != "!=")]
    if relation != "=":
        usable += signs.bounds(goal)
    search = _Search(signs, goal, relation, usable)
    frontier = [(m, c > 0) for m, c in goal.items()]
    seen = set(frontier)
    for _ in range(rounds):
        if not (added := search.extend(frontier)):
            break
        if fact := search.solve():
            return fact
        leftovers = dict.fromkeys((m, c < 0) for fact in added for m, c in fact.poly.items() if m not in goal)
        unseen = (term for term in leftovers if term not in seen)
        frontier = sorted(unseen, key=search.is_harmless)[:_MAX_FRONTIER]
        seen.update(frontier)
    return None


class _Search:
    def __init__(self, signs: Signs, goal: Poly, relation: str, facts: list[Fact]) -> None:
        self.signs, self.kernel, self.algebra = signs, signs.kernel, signs.algebra
        self.goal, self.relation = goal, relation
        self.facts = [*facts, *(summed for fact in facts for summed in self._summed(fact))]
        self.tight = () if relation == ">" else tuple(signs.examples.tight(goal)[:2])
        self.candidates: dict[tuple, Fact] = {}

    def _summed(self, fact: Fact) -> Iterator[Fact]:
        """Summing a fact can change its terms past recognition, as when a vector sums to 1."""
        if len(fact.poly) > 1 and (free := fact.poly.variables):
            for bound in dict.fromkeys([*((index,) for index in free), tuple(free)]):
                yield self.signs.summed(bound, fact)

    def is_harmless(self, term: tuple[Monomial, bool]) -> bool:
        return self.signs.nonnegative(Poly({term[0]: 1 if term[1] else -1})) is not None

    def solve(self) -> Fact | None:
        facts = list(self.candidates.values())
        if self.relation != "=":
            monomials = dict.fromkeys(m for poly in (self.goal, *(f.poly for f in facts)) for m in poly)
            terms = (Poly({m: 1}) for m in {(): None, **monomials})
            found = (self.signs.signed(term) for term in terms if _fits(self.tight, (), term))
            facts += [signed.fact for signed in found if signed]
        weights = combination(self.goal, facts, self.relation == ">", self.signs.budget)
        return None if weights is None else self.kernel.combine(weights)

    def extend(self, frontier: list[tuple[Monomial, bool]]) -> list[Fact]:
        """Add multiples of facts that contain a term of `frontier`, with its sign."""
        matches: list[tuple[int, Indices, Fact, Poly]] = []
        grouped: dict[tuple, list[Poly]] = {}
        for monomial, positive in frontier:
            for bound, body in self._views(monomial):
                terms = self._terms(body)
                found = (self.signs.recalled(self._matches, fact, bound, body, terms) for fact in self.facts)
                for instance, pivot, multiplier, looseness in chain.from_iterable(found):
                    sign = 1 if instance.poly[pivot] > 0 else -1
                    weight = Poly({multiplier: sign if positive else -sign})
                    matches.append((looseness, bound, instance, weight))
                    if monomial in self.goal:
                        share = Poly({multiplier: self.goal[monomial] * sign})
                        grouped.setdefault((bound, instance, pivot), []).append(share)
        # A weight such as 1 - p has a sign only as a whole.
        for (bound, instance, _), shares in grouped.items():
            if len(shares) > 1:
                matches.append((1, bound, instance, sum(shares, ZERO)))
        added = []
        for _, bound, instance, weight in sorted(matches, key=lambda match: match[0]):
            if len(self.candidates) >= _MAX_CANDIDATES:
                break
            fits = self.signs.recalled(_fits, self.tight, bound, instance.poly)
            if not (fits or _fits(self.tight, bound, instance.poly, weight)):
                continue
            fact = self.signs.recalled(self._multiple, bound, instance, weight)
            if fact and (fact.relation, fact.poly) not in self.candidates:
                self.candidates[fact.relation, fact.poly] = fact
                added.append(fact)
        return added

    def _multiple(self, bound: Indices, instance: Fact, weight: Poly) -> Fact | None:
        if len(weight) == 1 and instance.relation != "=":
            ((monomial, sign),) = weight.items()
            signed = self.signs.monomial(monomial)
            factor = signed.fact if signed and signed.sign * sign > 0 else None
        else:
            weight = Poly.linear((c, self.algebra.tidy(monomial)) for monomial, c in weight.items())
            if instance.relation == "=":
                return self.kernel.total(bound, self.kernel.multiple(instance, weight))
            factor = self.signs.nonnegative(weight)
        return factor and self.kernel.total(bound, self.kernel.times(factor, instance))

    def _views(self, monomial: Monomial) -> Iterator[tuple[Indices, Monomial]]:
        """A monomial as the sum of another over some indices."""
        yield (), monomial
        for atom, exponent in monomial:
            if atom.kind == "sum" and exponent > 0:
                names = atom.names(self._terms(monomial))
                summand = self.algebra.opened(atom, names)
                rest = self.algebra.tidy(without(monomial, atom))
                for inner in [(), *((name,) for name in names if len(names) > 1)]:
                    body = self.algebra.times(rest, self.algebra.total(inner, summand) if inner else summand)
                    if len(body) == 1:
                        yield tuple(name for name in names if name not in inner), next(iter(body))

    def _terms(self, monomial: Monomial) -> frozenset[Index]:
        return self.goal.parts.union(*[atom.parts for atom, _ in monomial])

    def _matches(self, fact: Fact, bound: Indices, body: Monomial, terms: frozenset[Index]) -> list[Match]:
        """Instances with a term that divides `body`, the quotient, and how many atoms that brings in."""
        held, found = dict(body), []
        for instance in self.signs.instances(fact, terms):
            poly = instance.poly
            if len(poly) < 2 and instance.relation != "=" and all(len(monomial) < 2 for monomial in poly):
                continue  # the sign of one atom
            self.signs.budget.spend(len(poly) // 2)
            if bound and poly.parts.isdisjoint(bound):
                continue
            for pivot in {m: None for m in poly for atom, e in m if atom in held and held[atom] * e > 0}:
                quotient = merged(body, pivot, -1)
                new = [(atom, e) for atom, e in quotient if held.get(atom, 0) * e <= 0]
                if all(e > 0 or self._is_invertible(atom) for atom, e in new):
                    found.append((instance, pivot, quotient, 2 * len(new)))
        return found

    def _is_invertible(self, atom: Atom) -> bool:
        """Whether it is worth dividing by this atom, and allowed."""
        return atom.kind == "exp" or (atom.kind != "log" and self.signs.nonzero(atom.contents) is not None)


def _fits(tight: tuple[Sample, ...], bound: Indices, *factors: Poly) -> bool:
    """Whether a product may be 0 at the points where the goal is, as each part of the goal must be."""
    return not any(point.is_apart(bound, *factors) for point in tight)

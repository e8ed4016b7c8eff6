"""What a sum, a maximum or an integer is known to lie above or below, with no fact about it given."""

from collections.abc import Callable, Iterator

from mclib.proofs.kernel.indices import Index, Indices, written_out
from mclib.proofs.kernel.rules import Fact, Kernel
from mclib.proofs.kernel.terms import ONE, Atom, Poly

Search = Callable[[Poly], Fact | None]


class Bounds:
    """`nonnegative` looks for a fact that a polynomial is positive, or else not negative."""

    def __init__(self, kernel: Kernel, nonnegative: Search) -> None:
        self.kernel, self.algebra, self.nonnegative = kernel, kernel.algebra, nonnegative
        self._found: dict[Atom, list[Fact]] = {}

    def of(self, poly: Poly) -> Iterator[Fact]:
        for atom in poly.of_kind("number", "sum", "max"):
            bounds = self._found[atom] = self._found.get(atom) or list(self._of_atom(atom))
            yield from bounds
            if atom.kind == "sum" and bounds:
                for delta in poly.of_kind("delta"):
                    yield from self.two_terms(atom, *delta.indices)

    def two_terms(self, atom: Atom, a: Index, b: Index) -> Iterator[Fact]:
        """A sum of terms >= 0 is at least its terms at `a` and `b` together, where those differ."""
        name, *others = atom.names(a.parts | b.parts)
        if not others and a.values.within(name.values) and b.values.within(name.values):
            term = self.nonnegative(self.algebra.opened(atom, (name,)))
            apart = self.nonnegative(ONE - self.algebra.delta(name, a))
            if term and apart:
                rest = self.kernel.term_of_sum(name, self.kernel.times(apart, term))
                yield self.kernel.instance(rest, {name: b})

    def _of_atom(self, atom: Atom) -> Iterator[Fact]:
        names = atom.names()
        if atom.kind == "number":
            yield from self.kernel.in_range(*atom.indices)
        elif atom.kind == "max":
            yield from (self.kernel.below_maximum(atom, i) for i in written_out(names[0].values) or names)
        elif term := self.nonnegative(self.algebra.opened(atom, names)):
            yield from self._of_sum(atom, names, term)

    def _of_sum(self, atom: Atom, names: Indices, term: Fact) -> Iterator[Fact]:
        """A sum of terms >= 0 is at least each term, and grows when an indicator is left out."""
        kernel, gaps, inner = self.kernel, [], term
        for index in names:
            gaps.append((1, kernel.term_of_sum(index, inner)))
            inner = kernel.total((index,), inner)
        yield self._others(atom, names, term) or kernel.combine(gaps)
        for delta in term.poly.of_kind("delta") if len(term.poly) == 1 else ():
            apart, rest = self.nonnegative(ONE - delta.poly), self.nonnegative(term.poly.split(delta)[0])
            if apart and rest:
                yield kernel.total(names, kernel.times(apart, rest))

    def _others(self, atom: Atom, names: Indices, term: Fact) -> Fact | None:
        """With two or more positive terms, the sum is strictly above each."""
        if len(names) > 1 or term.relation != ">":
            return None
        several = self.nonnegative(self.algebra.length(names[0].values) - ONE)
        if not (several and several.relation == ">"):
            return None
        weight = self.nonnegative(ONE - self.algebra.delta(*atom.names(names), *names))
        return weight and self.kernel.weighted_total(names, weight, several, term)

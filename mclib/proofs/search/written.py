"""Signs that show in the way a term is written: a square, a product of known signs, a sum of those."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cache

from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import ONE, Poly, multiple_of
from mclib.proofs.kernel.unfolding import Term
from mclib.proofs.search.signs import Signed, Signs


class WrittenSigns:
    def __init__(self, signs: Signs, meaning: Meaning) -> None:
        self.signs, self.kernel, self.meaning = signs, signs.kernel, meaning
        self.of = cache(self._sign)

    def _sign(self, term: Term) -> Signed | None:
        poly = self.meaning.of(term)
        found = self._from_parts(term) if poly.as_constant is None else None
        if found is None or (found.fact.relation == ">=" and not self.signs.examples.rule_out(poly, "!=")):
            other = self.signs.signed(poly)
            found = other if other and (found is None or other.fact.relation == ">") else found
        return found and Signed(found.sign, self.kernel.restate(found.fact, poly.scaled(found.sign)))

    def holds(self, term: Term, relation: str) -> Fact | None:
        signed = self.of(term)
        if relation != "!=":
            return signed.fact if signed and signed.sign > 0 and signed.fact.gives(relation) else None
        if signed and signed.fact.relation == ">":
            return self.kernel.nonzero(signed.fact, signed.sign)
        return self.signs.nonzero(self.meaning.of(term))

    def _from_parts(self, term: Term) -> Signed | None:
        """Nobody wrote the terms of a derivative, so a `guard` shows no sign."""
        kernel, args, of = self.kernel, term.args, self.meaning.of
        match term.op:
            case "ref" | "point":
                return self.of(args[0])
            case "neg" if inner := self.of(args[0]):
                return Signed(-inner.sign, inner.fact)
            case "sum" if inner := self.of(args[0]):
                return Signed(inner.sign, kernel.total(term.indices, inner.fact))
            case "add":
                known = list(map(self.of, args))
                terms = [signed for signed in known if signed and signed.fact.poly]
                if all(known) and len({sign for sign, _ in terms}) == 1:
                    return Signed(terms[0].sign, kernel.combine((1, fact) for _, fact in terms))
            case "mul":
                return self.signs.product(self._paired(args))
            case "div":
                top, bottom = map(self.of, args)
                if top and bottom and bottom.fact.relation == ">":
                    inverse = kernel.power(bottom.fact, -1)
                    return Signed(top.sign * bottom.sign, kernel.times(top.fact, inverse))
            case "exp":
                return Signed(1, kernel.exponential(of(args[0])))
            case "log" if (x := self.holds(args[0], ">")) and (gap := self.signs.signed(x.poly - ONE)):
                return Signed(gap.sign, kernel.through_log(gap.fact, *(x, self.signs.one)[:: gap.sign]))
            case "pow" | "sqrt" if n := (of(args[1]).as_constant if args[1:] else Fraction(1, 2)):
                return self.signs.power(of(args[0]), self.of(args[0]), n, lambda _: self.holds(args[0], "!="))
        return None

    def _paired(self, factors: tuple[Term, ...]) -> Iterator[Signed | None]:
        """The signs of factors. Those that show none must come in pairs, each a multiple of a square."""
        unpaired: list[Poly] = []
        for factor in factors:
            poly = self.meaning.of(factor)
            if signed := self.of(factor):
                yield signed
            elif twin := next((other for other in unpaired if multiple_of(poly, other)), None):
                unpaired.remove(twin)
                weight = multiple_of(poly, twin)
                yield Signed(1 if weight > 0 else -1, self.kernel.scaled(self.kernel.square(twin), weight))
            else:
                unpaired.append(poly)
        if unpaired:
            yield None

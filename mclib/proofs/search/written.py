"""Signs that show in the way a term is written: a square, a product of known signs, a sum of those."""

from fractions import Fraction

from mclib.proofs.kernel.meaning import Meaning
from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import Poly, as_constant, leading, magnitude, minus, ratio, scaled
from mclib.proofs.kernel.unfolding import Term
from mclib.proofs.search.signs import Signed, Signs
from mclib.proofs.search.structure import TRANSPARENT


class WrittenSigns:
    def __init__(self, signs: Signs, meaning: Meaning) -> None:
        self.signs, self.kernel, self.meaning = signs, signs.kernel, meaning
        self._found: dict[Term, Signed | None] = {}

    def forget(self) -> None:
        self._found.clear()

    def of(self, term: Term) -> Signed | None:
        if term not in self._found:
            poly = self.meaning.of(term)
            found = self._from_parts(term) if as_constant(poly) is None else None
            if found is None or (found[1].relation == ">=" and not self.signs.examples.rule_out(poly, "!=")):
                other = self.signs.signed(poly)
                found = other if other and (found is None or other[1].relation == ">") else found
            self._found[term] = found and (found[0], self.kernel.restate(found[1], scaled(poly, found[0])))
        return self._found[term]

    def holds(self, term: Term, relation: str) -> Fact | None:
        signed = self.of(term)
        if relation == "!=":
            if signed and signed[1].relation == ">":
                return self.kernel.nonzero(signed[1], signed[0])
            return self.signs.nonzero(self.meaning.of(term))
        return signed[1] if signed and signed[0] > 0 and signed[1].gives(relation) else None

    def _from_parts(self, term: Term) -> Signed | None:
        kernel, args = self.kernel, term.args
        if term.op == "guard":
            return None  # nobody wrote the terms of a derivative
        if term.op in (*TRANSPARENT, "neg", "sum"):
            signed = self.of(args[0])
            if signed is None or term.op in TRANSPARENT:
                return signed
            return (
                (-signed[0], signed[1])
                if term.op == "neg"
                else (signed[0], kernel.total(term.indices, signed[1]))
            )
        if term.op == "add":
            known = [self.of(arg) for arg in args]
            terms = [signed for signed in known if signed and signed[1].poly]
            if None in known or len({sign for sign, _ in terms}) != 1:
                return None
            return terms[0][0], kernel.combine((1, fact) for _, fact in terms)
        if term.op == "mul":
            return self._product(args)
        if term.op == "div":
            top, bottom = self.of(args[0]), self.of(args[1])
            if top and bottom and bottom[1].relation == ">":
                return top[0] * bottom[0], kernel.times(top[1], kernel.power(bottom[1], -1))
        if term.op == "exp":
            return 1, kernel.exponential(self.meaning.of(args[0]))
        if term.op == "log":
            return self._logarithm(args[0])
        if term.op in ("pow", "sqrt"):
            exponent = Fraction(1, 2) if term.op == "sqrt" else as_constant(self.meaning.of(args[1]))
            return self._power(args[0], exponent) if exponent else None
        return None

    def _power(self, base: Term, exponent: int | Fraction) -> Signed | None:
        signed = self.of(base)
        if (
            signed
            and (exponent > 0 or signed[1].relation == ">")
            and (signed[0] > 0 or exponent.denominator == 1)
        ):
            return signed[0] ** (int(exponent) % 2), self.kernel.power(signed[1], exponent)
        if exponent % 2:
            return None
        if apart := self.holds(base, "!="):
            return 1, self.kernel.power(apart, exponent)
        return (1, self.kernel.square(self.meaning.of(base), int(exponent))) if exponent > 0 else None

    def _logarithm(self, argument: Term) -> Signed | None:
        positive = self.holds(argument, ">")
        signed = positive and self.signs.signed(minus(positive.poly, self.signs.one.poly))
        if not (positive and signed):
            return None
        return signed[0], self.kernel.through_log(signed[1], *(positive, self.signs.one)[:: signed[0]])

    def _product(self, factors: tuple[Term, ...]) -> Signed | None:
        sign, result = 1, self.signs.one
        unpaired: list[Poly] = []
        for factor in factors:
            signed = self.of(factor)
            if signed is None:
                poly = self.meaning.of(factor)
                twin = next((other for other in unpaired if multiple_of(poly, other)), None)
                if twin is None:
                    unpaired.append(poly)
                    continue
                unpaired.remove(twin)
                weight = multiple_of(poly, twin)
                signed = (
                    1 if weight > 0 else -1,
                    self.kernel.combine([(magnitude(weight), self.kernel.square(twin))]),
                )
            sign, result = sign * signed[0], self.kernel.times(result, signed[1])
        return None if unpaired else (sign, result)


def multiple_of(poly: Poly, other: Poly) -> int | Fraction:
    """The number c with poly = c*other, or 0 if there is none."""
    if not poly or poly.keys() != other.keys():
        return 0
    weight = ratio(poly[leading(poly)], other[leading(poly)])
    return weight if scaled(other, weight) == poly else 0

"""The normal form of a term. Every part is proved to be defined before anything cancels."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from functools import cache

from mclib.proofs.kernel.ring import DivisionByZero
from mclib.proofs.kernel.rules import Fact, Kernel
from mclib.proofs.kernel.terms import ONE, ZERO, Atom, Poly
from mclib.proofs.kernel.unfolding import Term

Prove = Callable[[Term, str], Fact | None]  # a search for `term relation 0`


@dataclass(eq=False)
class MaybeUndefined(Exception):
    """`term` is defined only if a part of it has this `relation` to 0, which was not proved."""

    term: Term
    relation: str


class Meaning:
    def __init__(self, kernel: Kernel, prove: Prove) -> None:
        self.kernel, self.algebra, self._prove = kernel, kernel.algebra, prove
        self.of = cache(self._normal_form)

    def forget(self) -> None:
        self.of.cache_clear()
        self.algebra.forget()

    def _normal_form(self, term: Term) -> Poly:
        self.algebra.budget.spend()
        poly = self._of(term, list(map(self.of, term.args)))
        self.algebra.vouch(poly)
        return poly

    def shown(self, term: Term, relation: str) -> Fact | None:
        fact = self._prove(term, relation)
        return None if fact is None else self.kernel.restate(fact, self.of(term), relation)

    def proof_of(self, term: Term, relation: str) -> Fact:
        """Like `shown`, but raises Refused if it is not."""
        return self.kernel.restate(self._prove(term, relation), self.of(term), relation)

    def _require(self, term: Term, part: Term, relation: str) -> None:
        if not self.shown(part, relation):
            raise MaybeUndefined(term, relation)

    def _of(self, term: Term, args: list[Poly]) -> Poly:
        algebra = self.algebra
        match term.op:
            case "num":
                return Poly.constant(term.value)
            case "entry":
                return algebra.entry(term.name, term.indices, *args)
            case "number":
                return algebra.number(*term.indices)
            case "delta":
                return algebra.delta(*term.indices)
            case "test":
                return self._test(args[0], term.name)
            case "ref" | "point" | "guard":
                return args[0]
            case "add":
                return Poly.linear((1, arg) for arg in args)
            case "neg":
                return -args[0]
            case "mul":
                return algebra.product(args)
            case "div":
                self._require(term, term.args[1], "!=")
                inverse = algebra.product(algebra.raised(poly, -e) for poly, e in self._factors(term.args[1]))
                return algebra.times(args[0], inverse)
            case "exp":
                return algebra.exp(args[0])
            case "log":
                self._require(term, term.args[0], ">")
                return self._log(term.args[0])
            case "sqrt":
                self._require(term, term.args[0], ">=")
                return algebra.raised(args[0], Fraction(1, 2))
            case "sum":
                return algebra.total(term.indices, args[0])
            case "prod" if self.shown(term.args[0], ">"):
                return algebra.exp(algebra.total(term.indices, self._log(term.args[0])))
            case "prod":
                return algebra.big_product(term.indices[0], args[0])
            case "max":
                return algebra.maximum(term.indices[0], args[0])
            case "xlogy" if self.shown(term.args[1], ">"):
                return algebra.times(args[0], self._log(term.args[1]))
            case "xlogy":
                if not self._supports(args[1], args[0]):
                    raise MaybeUndefined(term, ">")
                return algebra.times(args[0], algebra.log0(args[1]))
            case "pow":
                return self._power(term, *args)

    def _test(self, gap: Poly, relation: str) -> Poly:
        """The indicator of `gap relation 0`. Unless signs settle it, it is an unknown function of `gap`."""
        if self.algebra.holds(gap, relation):
            return ONE
        fails = self.algebra.holds(-gap, "!=" if relation == "=" else ">")
        return ZERO if fails else self.algebra.entry(relation, (), gap)

    def _supports(self, b: Poly, a: Poly) -> bool:
        """Whether `b` is positive wherever `a` is not 0."""
        algebra = self.algebra
        if b and algebra.holds(b, ">="):
            in_a = dict(algebra.factor(a)[1])
            vanishing = (atom for atom, e in algebra.factor(b)[1] if e > 0 and in_a.get(atom, 0) <= 0)
            if all(algebra.holds(atom.contents, "!=") for atom in vanishing):
                return True
        return all(any(e > 0 and self._supports_atom(b, atom) for atom, e in monomial) for monomial in a)

    def _supports_atom(self, b: Poly, atom: Atom) -> bool:
        algebra = self.algebra
        if atom.kind == "sum":  # a sum that is not 0 has a term that is not 0
            return self._supports(b, algebra.opened(atom, algebra.fresh_for(atom)))
        if atom.kind != "delta":
            return False
        if algebra.holds(algebra.branches(b, atom)[0], ">"):
            return True
        for old, new in (atom.indices, atom.indices[::-1]):
            if old.kind == "var" and new.values.within(old.values):
                with suppress(DivisionByZero):
                    if algebra.holds(algebra.substitute(b, {old: new}), ">"):
                        return True
        return False

    def _factors(self, term: Term, exponent: int = 1) -> Iterator[tuple[Poly, int]]:
        """The factors of a nonzero term as it is written, which saves having to find them again."""
        self.algebra.budget.spend()
        if term.op in ("ref", "point"):
            yield from self._factors(term.args[0], exponent)
        elif term.op in ("mul", "div"):
            for position, arg in enumerate(term.args):
                yield from self._factors(arg, -exponent if term.op == "div" and position else exponent)
        elif term.op == "pow" and isinstance(n := self.of(term.args[1]).as_constant, int):
            yield from self._factors(term.args[0], exponent * n)
        else:
            yield self.of(term), exponent

    def _log(self, term: Term) -> Poly:
        return Poly.linear((e, self.algebra.log(poly)) for poly, e in self._factors(term))

    def _power(self, term: Term, base: Poly, exponent: Poly) -> Poly:
        """A negative base takes only whole exponents, and a zero base only positive ones."""
        algebra, (base_term, exponent_term) = self.algebra, term.args
        if (value := exponent.as_constant) is not None:
            if value.denominator > 1:
                self._require(term, base_term, ">=" if value > 0 else ">")
            elif value <= 0:
                self._require(term, base_term, "!=")
            return algebra.raised(base, value)
        if self.shown(base_term, ">"):
            return algebra.exp(algebra.times(exponent, algebra.log(base)))
        whole = exponent.is_whole
        if whole and self.shown(base_term, "!="):
            return algebra.by_cases(lambda case: algebra.general_power(base, case), exponent)
        if (whole or self.shown(base_term, ">=")) and self.shown(exponent_term, ">"):
            return algebra.general_power(base, exponent)
        raise MaybeUndefined(term, ">")

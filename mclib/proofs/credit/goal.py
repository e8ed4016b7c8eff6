"""How a step stands to the goal: the goal over again, work on it, or neither."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.terms import Index, Poly, atoms, deep_atoms, parts, spelling, variables
from mclib.proofs.kernel.unfolding import Bindings, Term, Unfolder, difference
from mclib.proofs.likeness import quotient, shape, shape_ratio
from mclib.proofs.search.structure import core, subterms
from mclib.proofs.session import Session, cases, specialisations
from mclib.proofs.syntax import Node, Range, Step, Symbol, reachable

_ZERO = Node("num", text="0")


def outline(poly: Poly) -> str:
    """A polynomial, whatever its subscripts."""
    return spelling(poly, dict.fromkeys(parts(poly), Index("var", "_", Range(0, 0))))


def _named_in(node: Node) -> Iterator[Symbol]:
    """The definitions that an expression uses, but for those that it only passes to a function."""
    if node.symbol and node.symbol.body:
        yield node.symbol
    elif node.op not in ("name", "grad", "hess"):
        for arg in node.args:
            yield from _named_in(arg)


class Goal:
    """Steps are compared with the goal at three depths.

    As written, the problem's definitions are unknowns. Opened, those that the goal itself names are unfolded
    once. In full, all are unfolded, and the givens are used.
    """

    def __init__(self, session: Session) -> None:
        self.session, self.likeness = session, session.likeness
        target = session.problem.target
        self.steps = target.steps or (Step(target.expression or _ZERO, "=", _ZERO, target.line),)
        self.sides = [side for step in self.steps for side in (step.left, step.right)]
        self.names = frozenset(symbol for side in self.sides for symbol in _named_in(side))
        self._opener = Unfolder(session.budget, self.names)

    @property
    def hides_definitions(self) -> bool:
        """Whether it takes more than its own definitions to see what the goal says."""
        return any(n.symbol and n.symbol.body and n.symbol not in self.names for n in reachable(*self.sides))

    def instances(self, bindings: Bindings) -> Iterator[tuple[Step, Bindings]]:
        """The goal, at the indices of a step."""
        indices = [value for value in bindings.values() if isinstance(value, Index)]
        for goal in self.steps:
            yield from ((goal, choice) for choice in specialisations((goal.left, goal.right), indices))

    def terms(self, bindings: Bindings) -> list[Term]:
        found = []
        for goal, choice in self.instances(bindings):
            with suppress(MaybeUndefined):
                self.session.prover.meaning.of(term := self.session.gap(goal, choice))
                found.append(term)
        return found

    def opened(self, step: Step, bindings: Bindings) -> Poly:
        sides = (self._opener.unfold(side, bindings) for side in (step.left, step.right))
        return self.likeness.meaning.of(difference(*sides))

    def _shape(self, step: Step, bindings: Bindings, folded: bool) -> dict:
        return shape(self.likeness.gap(step.left, step.right, bindings, folded), self.session.budget)

    def is_copied(self, step: Step, bindings: Bindings, folded: bool = True) -> bool:
        """Whether the step is the goal with terms moved across or scaled by a number, and no more."""
        own = self._shape(step, bindings, folded)
        return any(shape_ratio(own, self._shape(*goal, folded)) for goal in self.instances(bindings))

    def is_restated(self, step: Step, bindings: Bindings) -> bool:
        """Whether the step is a multiple of the goal by algebra alone."""
        own = self.likeness.gap(step.left, step.right, bindings, folded=False)
        return any(
            self.likeness.multiple(own, self.likeness.gap(goal.left, goal.right, choice, folded=False))
            for goal, choice in self.instances(bindings)
        )

    def is_opened(self, step: Step, bindings: Bindings) -> bool:
        """Whether the step is a plain multiple of the opened goal."""
        own, wanted = self.opened(step, bindings), (self.opened(*goal) for goal in self.instances(bindings))
        ratios = (quotient(self.likeness.meaning.algebra, own, poly) for poly in wanted if len(poly) > 1)
        return any(ratio and all(atom.kind != "base" for atom, _ in ratio[1]) for ratio in ratios)

    def is_equivalent(self, step: Step, bindings: Bindings) -> bool:
        """Whether the step is a multiple of the goal once the givens are used, perhaps inside exp."""
        prover = self.session.prover
        polys = [prover.meaning.of(self.session.gap(step, bindings))]
        sides = [self.session.term(side, bindings) for side in (step.left, step.right)]
        if any(core(side).op == "exp" for side in sides):
            with suppress(MaybeUndefined):
                polys.append(prover.meaning.of(difference(*(Term("log", (side,)) for side in sides))))
        wanted = [prover.meaning.of(term) for term in self.terms(bindings)]
        found = any(quotient(prover.algebra, poly, goal) for poly in polys for goal in wanted)
        return found or self.is_restated(step, bindings)

    def is_hidden_in_root(self, gap: Term, bindings: Bindings) -> bool:
        """Whether the step has sqrt(D^2) for the goal D >= 0, which leaves the sign of D to the checker."""
        prover = self.session.prover
        for term in subterms(gap, written=True):
            if term.op in ("sqrt", "pow") and len(value := prover.meaning.of(term)) > 1:
                is_root = term.op == "sqrt" or prover.meaning.of(term.args[1]).get((), 1).denominator > 1
                if is_root and all(atom.kind != "abs" for atom in atoms(value)):
                    wanted = map(prover.meaning.of, self.terms(bindings))
                    if any(quotient(prover.algebra, value, goal) for goal in wanted):
                        return True
        return False

    def says_something(self, step: Step, folded: bool) -> bool:
        """Whether the two sides differ by more than the order of their terms, or by more than unfolding."""
        return any(set(self._shape(step, b, folded)) - {""} for b in cases(step.left, step.right))

    def is_given(self, step: Step) -> bool:
        own = self._shape(step, bindings := next(cases(step.left, step.right)), True)
        indices = [value for value in bindings.values() if isinstance(value, Index)]
        return any(
            shape_ratio(own, self._shape(given, choice, True))
            for given in self.session.problem.givens
            for choice in specialisations((given.left, given.right), indices)
        )

    def is_touched(self, step: Step) -> bool:
        """Whether the step holds a function or a name of the goal, or a term that those stand for."""
        return any(self._own_keys & self._keys(step, bindings) for bindings in cases(step.left, step.right))

    @cached_property
    def _own_keys(self) -> set[str]:
        return {
            key for goal in self.steps for b in cases(goal.left, goal.right) for key in self._keys(goal, b)
        }

    def _keys(self, step: Step, bindings: Bindings) -> set[str]:
        written = self.likeness.meaning.of(self.likeness.gap(step.left, step.right, bindings, folded=True))
        names = {symbol.name for symbol in self.names}
        keys = {atom.name.split()[0] for atom in deep_atoms(written) if atom.kind == "entry"} & names
        opened = self.opened(step, bindings) or self.opened(replace(step, right=_ZERO), bindings)
        # A step about one class, or one observation, may be a term of the goal's sum.
        totals = (self.likeness.meaning.algebra.total((index,), opened) for index in variables(opened))
        for monomial in chain(opened, *totals):
            if varying := tuple(factor for factor in monomial if factor[0].kind != "number"):
                keys.add(outline({varying: 1}))
        return keys

    def is_related(self, step: Step) -> bool:
        """Whether the step is about some variable on which the goal depends."""
        own, wanted = (
            {node.symbol for node in reachable(*sides) if node.symbol and node.symbol.kind == "var"}
            for sides in ((step.left, step.right), self.sides)
        )
        return bool(own & wanted)

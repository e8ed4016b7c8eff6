"""Proving steps with as little help as will do, and noting the help that each one needed."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from mclib.proofs.credit.goal import Goal
from mclib.proofs.credit.lemmas import Derivative, Lacks, Shown
from mclib.proofs.credit.scale import Lack, worth
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import parts
from mclib.proofs.kernel.unfolding import Bindings, Term, difference, number
from mclib.proofs.likeness import quotient, shape, without_padding
from mclib.proofs.limits import STEP_WORK, Budget
from mclib.proofs.search.citing import Bound, Touching
from mclib.proofs.search.examples import Example
from mclib.proofs.search.structure import subterms
from mclib.proofs.session import GIVING_UP, NotProved, Session, cases, oriented
from mclib.proofs.syntax import LEMMAS, Problem, Statement, Step

_GLANCE = 2_000  # the work of reading a sign off, where a lemma is more likely to be the reason
_MAX_LOOKED_BACK = 4
_CONVEXITY = (
    "`convex_min` needs two things shown above it: that the first derivative is 0 at the best point, and "
    "that the second is not negative at an arbitrary point, for which any `var` of the problem will do. "
    "If the Hessian H is not diagonal, show that the sum of `v[r]*H[r, s]*v[s]` is not negative."
)


class Marker:
    """One pass over a proof. A step whose worth would be below `least` is left unproved."""

    def __init__(
        self, problem: Problem, examples: Sequence[Example], budget: Budget | None = None, least: float = 0
    ) -> None:
        self.session, self.examples, self.least = Session(problem, budget, examples), examples, least
        # Completing the square is the idea of many an inequality, so there it is the student's to write.
        self.session.prover.signs.completes_squares = all(s.relation == "=" for s in problem.target.steps)
        self.session.assume_givens()
        self.goal = Goal(self.session)
        self.lacks: dict[Step, Lacks] = {}  # of each proved step, in the order of proof
        self.by_lemma: dict[Step, str] = {}
        self.evident: set[Step] = set()  # inequalities that only read off the sign of what is written
        self.derivatives: list[Derivative] = []
        for given in problem.all("given"):  # such as that a point is stationary
            self._note_derivatives(given)

    def prove(self, step: Step, label: str) -> frozenset[str]:
        """As `Session.prove`."""
        offered: dict[tuple, Lacks] = {}
        applied: set[str] = set()
        try:
            uses = self.session.prove(step, label, partial(self._aids, offered, applied))
        except NotProved as failure:
            cited = [name for name in self.session.problem.allowed if name in step.lemmas]
            if cited and offered:
                raise NotProved(_advice(cited, applied)) from failure
            raise
        self.lacks[step] = tuple(dict.fromkeys(lack for lacks in offered.values() for lack in lacks))
        if lemmas := [name for name in LEMMAS if name in uses]:
            self.by_lemma[step] = lemmas[0]
        return uses

    def _aids(
        self, offered: dict[tuple, Lacks], applied: set[str], step: Step, bindings: Bindings, gap: Term
    ) -> Iterator[list[Fact]]:
        """Ever more help. `offered` keeps the price of the last, which is the one that worked, if any did."""
        prover, relation, case = self.session.prover, oriented(step)[1], tuple(bindings.values())
        if not prover.signs.completes_squares and self.goal.is_hidden_in_root(gap, bindings):
            raise NotProved("The root of a square is an absolute value, so show the sign of what is squared.")
        has_log = any(term.op in ("log", "xlogy") for term in subterms(gap, written=True))
        with self.session.budget.portion(_GLANCE if has_log else STEP_WORK // 4):
            if relation != "=" and prover.written.holds(gap, relation):
                self.evident.add(step)
        facts: list[Fact] = []
        for lacks, more in self._help(applied, step, bindings, gap):
            if worth(lacks) >= self.least and (more or case not in offered):
                offered[case] = lacks
                facts += more
                yield facts

    def _help(
        self, applied: set[str], step: Step, bindings: Bindings, gap: Term
    ) -> Iterator[tuple[Lacks, list[Fact]]]:
        prover, allowed = self.session.prover, self.session.problem.allowed
        poly = prover.meaning.of(gap)
        if step in self.evident or prover.signs.holds(poly, "="):
            yield (), []
            return
        cited = [name for name in allowed if name in step.lemmas]
        priced = self._priced(cited, applied, step, bindings, gap, ())
        yield (), priced.pop((), [])
        if step.relation != "=":
            others = [name for name in allowed if name not in cited]
            priced |= self._priced(others, applied, step, bindings, gap, (Lack.NAME,))
            if not prover.signs.completes_squares and (square := prover.signs.as_square(poly)):
                lacks = self._square(step, bindings)
                priced |= {} if lacks is None else {lacks: [square]}
        yield from sorted(priced.items(), key=lambda item: -worth(item[0]))

    def shown(self, step: Step, bindings: Bindings, gap: Term, relation: str) -> Shown:
        return Shown(self.goal, step, bindings, self.session.citations(gap, relation), self.derivatives)

    def _priced(
        self, names: list[str], applied: set[str], step: Step, bindings: Bindings, gap: Term, also: Lacks
    ) -> dict[Lacks, list[Fact]]:
        priced: dict[Lacks, list[Fact]] = {}
        shown = self.shown(step, bindings, gap, oriented(step)[1]) if names else None
        for name in names:
            assert shown is not None
            for use in shown.citations.uses(name):
                with suppress(MaybeUndefined):
                    if isinstance(use, Touching) and not (use.is_known or self._has_bound(use)):
                        continue
                    if (lacks := shown.lacks(use)) is not None:
                        priced.setdefault((*also, *lacks), []).extend(use.facts)
                        applied.add(name)
        return priced

    def _has_bound(self, use: Touching) -> bool:
        """Whether an inequality above is the very bound whose case of equality this is."""
        session = self.session
        for step in [step for step in self.lacks if step.relation != "="][-_MAX_LOOKED_BACK:]:
            for bindings in cases(step.left, step.right):
                shown = self.shown(step, bindings, session.gap(step, bindings), ">=")
                for bound in shown.citations.uses("log_bound"):
                    if isinstance(bound, Bound) and shown.gives(bound):
                        alike = session.prover.signs.instances(bound.fact, parts(use.gap))
                        if any(quotient(session.prover.algebra, use.gap, fact.poly) for fact in alike):
                            return True
        return False

    def _square(self, step: Step, bindings: Bindings) -> Lacks | None:
        """The price of seeing a square in a step that has it multiplied out."""
        if not self.goal.is_equivalent(step, bindings):
            return ()
        names_goal = any(n.symbol in self.goal.names for side in (step.left, step.right) for n in side.walk())
        if names_goal or not self.goal.names or self.goal.is_copied(step, bindings, folded=False):
            return None
        return None if self.goal.is_opened(step, bindings) else (Lack.SQUARE,)

    def finish(self, chain: Statement) -> None:
        """Take note of what the proved parts of a chain say."""
        for run in self.session.runs(chain):
            self.session.finish(run)
            self._note_derivatives(run)

    def _note_derivatives(self, run: Statement) -> None:
        self.session.budget.next_step()
        with suppress(*GIVING_UP, MaybeUndefined):
            for bindings in cases(*run.terms):
                self.derivatives += self._derivatives(run, bindings)

    def _derivatives(self, run: Statement, bindings: Bindings) -> Iterator[Derivative]:
        if not any(node.op in ("grad", "hess") for side in run.terms for node in side.walk()):
            return
        budget = self.session.budget
        terms = (difference(self.session.term(side, bindings), number(0)) for side in run.terms)
        sides = [without_padding(term, budget) for term in terms]
        held = [[term for term in subterms(side, written=True) if term.op == "guard"] for side in sides]
        formulas = [n for n, side in enumerate(sides) if not held[n] and shape(side, budget)]
        for n, guards in enumerate(held):
            if len(guards) != 1 or guards[0].call is None or all(held):
                continue
            between = (run.steps[min(n, other) : max(n, other)] for other in formulas)
            worked = any(all(step.relation == "=" for step in steps) for steps in between)
            calls = (node.args[0] for node in run.terms[n].walk() if node.op in ("grad", "hess"))
            point = [node.symbol for call in calls for node in call.args[0].walk() if node.symbol]
            at_definition = any(symbol.body and not symbol.own for symbol in point)
            yield Derivative(guards[0].name, guards[0].call, worked, at_definition)


def _advice(cited: list[str], applied: set[str]) -> str:
    if used := [name for name in cited if name in applied]:
        return f"Add a step here, in which `{used[0]}` is the only thing that happens."
    if cited == ["convex_min"]:
        return _CONVEXITY
    return f"Naming a lemma is not enough. Write out what `{cited[0]}` is applied to, and what it gives."

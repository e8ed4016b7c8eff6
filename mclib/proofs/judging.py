"""The first pass over a proof: each step is sampled, then proved, and if that fails, searched for a flaw."""

from dataclasses import dataclass, field
from typing import Literal

from mclib.proofs.conclusion import concludes, is_result
from mclib.proofs.credit.marker import Marker
from mclib.proofs.credit.scale import Lack
from mclib.proofs.credit.slips import Mending, mended
from mclib.proofs.limits import Invalid
from mclib.proofs.reading.proof import Proof
from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.search.examples import Example
from mclib.proofs.session import NotProved
from mclib.proofs.syntax import Statement, Step

Status = Literal["proved", "refuted", "undecided", "supposed"]
_MAX_CONDITIONS = 3
_MAX_MENDED = 2


@dataclass(frozen=True)
class Judgement:
    """`message` ends a sentence about the step, and `uses` names what a proved step rests on."""

    status: Status
    message: str = ""
    uses: frozenset[str] = field(default_factory=frozenset)


class Judge:
    """Raises Invalid if the givens cannot be assumed, or nothing satisfies them."""

    def __init__(self, proof: Proof) -> None:
        self.proof, self.problem = proof, proof.problem
        examples: list[Example] = []
        self.marker = Marker(self.problem, examples)
        self.session = self.marker.session
        # Intervals cannot confirm an equation that follows from the others, so the refuter is spared those.
        self._givens = [given for given in self.problem.givens if given not in self.session.implied]
        self.refuter = Refuter(
            self.problem,
            self._givens,
            found=lambda world: examples.append(Example(world.sizes, world.rounded())),
        )
        if not self.refuter.has_example():
            raise Invalid(
                "No values were found that satisfy all the givens. They may contradict each other, "
                "and then anything would follow from them.",
                self.problem.givens[-1].line,
            )
        self.chains = [statement for statement in proof.statements if statement.steps]
        self.outcomes: dict[Step, Judgement] = {}
        self.mendings: dict[Step, Mending] = {}
        self.closing: Statement | None = None  # the step that the words imply, if it was needed
        self._supposing: list[Refuter] = []

    def steps(self, status: Status) -> list[Step]:
        return [step for chain in self.chains for step in chain.steps if self.outcomes[step].status == status]

    def run(self) -> bool:
        """Judge every step, and say whether those that hold answer the problem."""
        for chain in sorted(self.chains, key=lambda chain: chain.keyword == "aim"):
            self._chain(chain)
        # On paper a claim often comes before its reason, and an argument may run backwards from the goal.
        for chain in [chain for chain in self.chains[::-1] if chain.keyword in ("claim", "aim")]:
            self._retry(chain)
        if concludes(self.session, tuple(self.chains), [c for c in self.chains if c.keyword != "have"]):
            return True
        return self._close()

    def _chain(self, chain: Statement) -> None:
        for step in chain.steps:
            self.outcomes[step] = self._outcome(step, chain)
        self.marker.finish(chain)

    def _retry(self, chain: Statement) -> None:
        order = list(self.outcomes)
        for step in chain.steps:
            since = (other for other in order[order.index(step) + 1 :] if other in self.session.proved)
            is_open = self.outcomes[step].status == "undecided" and step not in self.session.proved
            if is_open and any(other not in chain.steps for other in since):
                outcome = self._proved(step, chain)
                if step in self.session.proved:
                    self.outcomes[step] = outcome
                    self.marker.finish(chain)

    def _close(self) -> bool:
        closing = self.proof.closing
        if closing is None or (
            self.problem.target.expression and not is_result(self.session, closing.terms[1])
        ):
            return False
        if self.problem.target.expression and self.steps("refuted"):
            return False  # the result stands or falls with the steps that are written
        self._chain(closing)
        statuses = {self.outcomes[step].status for step in closing.steps}
        # The end of a right chain about something else, such as a first derivative, is no wrong result.
        is_aside = any(step.right is closing.terms[1] for step in self.steps("proved"))
        is_wrong_result = self.problem.target.expression and "refuted" in statuses and not is_aside
        if statuses == {"proved"} or is_wrong_result:
            self.chains.append(closing)
            self.closing = closing
        return statuses == {"proved"}

    def _outcome(self, step: Step, chain: Statement) -> Judgement:
        # A few small worlds expose most slips at far less cost than a search that fails. They also stand
        # between a fault in the kernel and a wrong `proved`.
        failure = self.refuter.counterexample(step, quick=True)
        if failure is None:
            outcome = self._proved(step, chain)
            if step in self.session.proved:
                return outcome
            failure = None if chain.keyword == "condition" else self.refuter.counterexample(step)
        if chain.keyword == "condition":
            if len(self._supposing) < _MAX_CONDITIONS:
                self._supposing.append(Refuter(self.problem, [*self._givens, step], self.refuter.budget))
            return Judgement("supposed")
        if failure is None:
            return outcome
        if chain.keyword == "claim" and any(r.has_example() and r.passes(step) for r in self._supposing):
            return Judgement("supposed")
        if len(self.mendings) < _MAX_MENDED and (mending := mended(step, self.problem, self.refuter)):
            self.mendings[step] = mending
            failure += f" Likely cause: {mending.cause}."
        return Judgement("refuted", failure)

    def _proved(self, step: Step, chain: Statement) -> Judgement:
        try:
            uses = self.marker.prove(step, chain.label or f"line {step.line}")
        except NotProved as advice:
            return Judgement("undecided", f"may be true, but the checker cannot see why. {advice}")
        if Lack.NAME in self.marker.lacks[step]:
            lemma = self.marker.by_lemma.get(step, self.problem.allowed[0])
            return Judgement(
                "undecided", f"needs a lemma, and a lemma must be cited: end the line with `by {lemma}`."
            )
        if Lack.SQUARE in self.marker.lacks[step]:
            return Judgement("undecided", "gives no reason for its sign. Write the square out.")
        return Judgement("proved", uses=uses)

    def goal_is_refuted(self) -> bool:
        """The last guard before a pass: the refuter's own look at the goal."""
        return not all(self.refuter.passes(goal) for goal in self.problem.target.steps)

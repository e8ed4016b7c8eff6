"""The verdict on a proof: each step is sampled, then proved, and if that fails, searched for a flaw."""

from dataclasses import dataclass, replace
from typing import Literal

from mclib.proofs.conclusion import concludes, is_result
from mclib.proofs.limits import Invalid, Misfit, Refusal
from mclib.proofs.printing import text
from mclib.proofs.reading.proof import Proof
from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.session import NotCited, NotProved, Session
from mclib.proofs.syntax import Node, Statement, Step, has_derivative, numeral

Status = Literal["proved", "refuted", "undecided", "supposed"]
_MAX_CONDITIONS = 3
_MAX_DIAGNOSED = 2


@dataclass(frozen=True)
class Judgement:
    """`message` ends a sentence about the step, and `uses` names what a proved step rests on."""

    status: Status
    message: str = ""
    uses: frozenset[str] = frozenset()


class Judge:
    """Raises Invalid if the givens cannot be assumed, or nothing satisfies them.

    `goal_holds` says that a model proof exists, so that no work is spent on refuting the goal itself.
    """

    def __init__(self, proof: Proof, goal_holds: bool = False) -> None:
        self.proof, self.problem = proof, proof.problem
        self.session = Session(self.problem)
        self.session.assume_givens()
        # Intervals cannot confirm an equation that follows from the others, so the refuter is spared those.
        self._givens = [given for given in self.problem.givens if given not in self.session.implied]
        self.refuter, examples = Refuter(self.problem, self._givens), self.session.prover.signs.examples
        self.refuter.found = lambda world: examples.add(world.sizes, world.rounded())
        if not self.refuter.has_example():
            raise Invalid(
                "No values were found that satisfy all the givens. They may contradict each other, "
                "and then anything would follow from them.",
                self.problem.givens[-1].line,
            )
        self.chains = [statement for statement in proof.statements if statement.steps]
        self.outcomes: dict[Step, Judgement] = {}
        self.closing: Statement | None = None  # a last step that is meant but not written out
        self.misread: list[Step] = []  # false as they were read, which may not be as they were meant
        self.has_slip = False  # a false step that a small change would mend
        self._goal_holds = goal_holds
        self._uncited: set[Step] = set()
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
        stated = [chain for chain in self.chains if chain.keyword not in ("have", "condition")]
        concluded = concludes(self.session, self.chains, [each for each in stated if not each.case])
        return self._by_last_result(concluded or (self._covers_the_cases(stated) and self.close()))

    def _covers_the_cases(self, chains: list[Statement]) -> bool:
        """Whether the goal is reached in cases that leave nothing out, or an equivalence both ways."""
        runs = [run for chain in chains for run in self.session.runs(chain)]
        sides = [{*map(text, s.args)} for s in self.problem.target.terms if s.text == "statement"]
        if len(sides) == 2:
            starts = (run.case or run.terms[-1 if run.steps[0].relation == ">=" else 0] for run in runs)
            return len({text(start) for start in starts if {*map(text, start.args)} in sides}) > 1
        reached = [run.case for run in runs if run.case and self._ends_on_goal(run)]
        total = Step(Node("add", (*reached, numeral(0))), ">=", numeral(1), 0)
        return bool(reached) and self.refuter.counterexample(total) is None

    def _ends_on_goal(self, run: Statement) -> bool:
        span = run.span(0, len(run.steps))
        sides = (side.args[0] if side.op == "add" else side for side in span.sides)
        left, right = (side.args[-1] for side in sides)
        goals = (side for goal in self.problem.target.steps for side in goal.sides)
        is_goal = self.session.is_goal(replace(span, left=left, right=right))
        return is_goal or text(left.bare()) in map(text, goals)

    def close(self) -> bool:
        """Write the goal below the proof, and say whether it follows from the steps above."""
        line, goals = max(step.line for step in self.outcomes), self.problem.target.steps
        return self._close(*(replace(goal, line=line, offered=self.proof.lemmas) for goal in goals))

    def _close(self, *steps: Step, even_if_false: bool = False) -> bool:
        closing = Statement("claim", steps[0].line, steps=steps)
        self._chain(closing)
        follows = all(step in self.session.proved for step in steps)
        if follows or even_if_false:
            self.chains.append(closing)
            self.closing = closing
        return follows

    def _chain(self, chain: Statement) -> None:
        for step in chain.steps:
            self.outcomes[step] = self._outcome(step, chain)
        self.session.finish(chain)

    def _retry(self, chain: Statement) -> None:
        order = list(self.outcomes)
        for step in chain.steps:
            since = (other for other in order[order.index(step) + 1 :] if other in self.session.proved)
            is_open = self.outcomes[step].status == "undecided" and step not in self.misread
            if is_open and any(other not in chain.steps for other in since):
                outcome = self._proved(step, chain)
                if outcome.status == "proved":
                    self.outcomes[step] = outcome
                    self.session.finish(chain)

    def _by_last_result(self, concluded: bool) -> bool:
        """Judge the result that a `find` states last, which overrules any before it."""
        result = self.proof.result
        if self.proof.is_result_unread:
            return False
        if result is None or not is_result(self.session, result.right):
            return concluded
        ending = [step for step in self.outcomes if step.right is result.right]
        if concluded and any(step in self.session.proved for step in ending):
            return True
        if ending and all(self._is_consequence(step) for step in ending):
            return concluded
        # A value that ends a step has had its verdict there, and may be about something else.
        return self._close(result, even_if_false=not ending)

    def _is_consequence(self, step: Step) -> bool:
        """Whether a step only follows from setting a derivative to 0, and does not say what it is."""
        sought, chain = self.problem.target.expression, next(c for c in self.chains if step in c.steps)
        is_about_it = has_derivative(*chain.terms) or not (sought and has_derivative(sought))
        return self.outcomes[step].status == "supposed" and not is_about_it

    def _outcome(self, step: Step, chain: Statement) -> Judgement:
        # A few small worlds expose most slips at far less cost than a search that fails. They also stand
        # between a fault in the kernel and a wrong `proved`.
        failure = self.refuter.counterexample(step, quick=True)
        if failure is None:
            outcome = self._proved(step, chain)
            if step in self.session.proved:
                return outcome
            is_true = step in self._uncited or (self._goal_holds and self.session.is_goal(step))
            failure = None if is_true or chain.keyword == "condition" else self.refuter.counterexample(step)
        if chain.keyword == "condition":
            if len(self._supposing) < _MAX_CONDITIONS:
                self._supposing.append(Refuter(self.problem, [*self._givens, step], self.refuter.budget))
            return Judgement("supposed")
        if failure is None:
            return outcome
        supposing = self._supposing if chain.keyword in ("claim", "aim") else []
        if any(each.has_example() and each.passes(step) for each in supposing):
            return Judgement("supposed")
        doubt = self.proof.doubted.get(step.line)
        if doubt or not all(each.has_example() for each in supposing):
            self.misread.append(step)
            doubt = doubt or "it may follow from what is supposed above it"
            return Judgement("undecided", f"does not hold as it was read, but {doubt}.")
        false_so_far = sum(outcome.status == "refuted" for outcome in self.outcomes.values())
        if false_so_far < _MAX_DIAGNOSED and (cause := self.refuter.likely_cause(step, self.problem)):
            failure += f" Likely cause: {cause}."
            self.has_slip = True
        return Judgement("refuted", failure)

    def _proved(self, step: Step, chain: Statement) -> Judgement:
        try:
            return Judgement("proved", uses=self.session.prove(step, chain.label or f"line {step.line}"))
        except NotCited as advice:
            self._uncited.add(step)
            return Judgement("undecided", str(advice))
        except NotProved as advice:
            return Judgement("undecided", f"may be true, but the checker cannot see why. {advice}")

    @property
    def has_open_line(self) -> bool:
        """Whether a person might find more: a line is unread, undecided, or false only as it was read."""
        is_undecided = any(not self.session.is_goal(step) for step in self.steps("undecided"))
        may_be_misread = any(step.line in self.proof.unsure for step in self.steps("refuted"))
        return is_undecided or may_be_misread or bool(self.misread) or self.proof.is_partly_unread

    @property
    def is_flawless(self) -> bool:
        """Whether every step that was read holds or is supposed, and no line breaks a rule."""
        is_broken = any(isinstance(fault, Refusal) for fault in self.proof.faults)
        return not (is_broken or self.may_be_wrong or self.steps("undecided"))

    @property
    def may_be_wrong(self) -> bool:
        """Whether a step is false as it was read, or has shapes that do not fit."""
        has_misfit = any(isinstance(fault, Misfit) for fault in self.proof.faults)
        return bool(has_misfit or self.proof.ends_in_doubt or self.misread or self.steps("refuted"))

    @property
    def has_false_step(self) -> bool:
        return any(step.line not in self.proof.unsure for step in self.steps("refuted"))

    def goal_is_refuted(self) -> bool:
        """The last guard before a pass: the refuter's own look at the goal."""
        return not all(self.refuter.passes(goal) for goal in self.problem.target.steps)

"""One proof in progress: the givens assumed, each step proved in turn, and what it leaves for the next."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import groupby, islice, product

from mclib.proofs.kernel.indices import Index, assignments, written_out
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.ring import DivisionByZero
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import multiple_of
from mclib.proofs.kernel.unfolding import Bindings, Term, difference, instances
from mclib.proofs.likeness import Likeness, shape, without_padding
from mclib.proofs.limits import PROOF_WORK, STEP_WORK, Budget, Invalid, OutOfWork
from mclib.proofs.printing import text
from mclib.proofs.search.citing import Citations
from mclib.proofs.search.prover import Prover
from mclib.proofs.search.structure import subterms
from mclib.proofs.splitting import SOME, Known, holds_in_all_cases, tests_in
from mclib.proofs.syntax import LEMMAS, Node, Problem, Statement, Step, Symbol, free_indices

# Each of these ends a search without a result. None of them can leave a false fact behind.
GIVING_UP = (OutOfWork, RecursionError, Refused, DivisionByZero)
_GLANCE = 2_000  # the work of reading a sign off, where a lemma is more likely to be the reason
_CONVEXITY = (
    "`convex_min` needs two things shown above it: that the first derivative is 0 at the best point, and "
    "that the second is not negative at an arbitrary point, for which any `var` of the problem will do. "
    "If the Hessian H is not diagonal, show that `v^T H v` is not negative."
)
_TOO_LARGE = "This given is too large for the checker, or contradicts another."
_WORDS = {">": "positive", ">=": "at least 0", "!=": "nonzero"}


class NotProved(Exception):
    """The message says what the student can do about it."""


class NotCited(NotProved):
    """The step follows from a lemma that the proof does not name."""


def oriented(step: Step) -> tuple[Node, str, Node]:
    """The step with its greater side first."""
    if step.relation[0] == "<":
        return step.right, step.relation.replace("<", ">"), step.left
    return step.left, step.relation, step.right


def cases(*nodes: Node) -> Iterator[Bindings]:
    return instances(free_indices(*nodes))


def specialisations(nodes: tuple[Node, ...], terms: list[Index]) -> Iterator[Bindings]:
    """The ways to give the free indices of `nodes` values among `terms`."""
    indices = free_indices(*nodes)
    names = [Index("var", index.name, index.values) for index in indices if index.values]
    constants = [value for name in names for value in written_out(name.values)]
    fallback = [name for name in names if not written_out(name.values)]
    for choice in islice(assignments(names, [*terms, *constants, *fallback]), 200):
        yield dict(zip(indices, choice.values(), strict=True))


def _general(bindings: Bindings) -> dict[Symbol, Index]:
    """The indices that are variables. Those with a short range are taken value by value."""
    return {s: value for s, value in bindings.items() if isinstance(value, Index) and value.kind == "var"}


def maybe_undefined(error: MaybeUndefined) -> str:
    source = error.term.source
    what = f"`{text(source)}`" if source and len(text(source)) < 120 else "an expression here"
    is_quotient = source and source.op == error.term.op == "div"
    part = "its denominator" if is_quotient else "what is inside it"
    if source and source.op in ("max", "min"):
        return f"{what} has no derivative where two of its terms tie"
    if error.term.op == "xlogy":
        return f"{what} is defined only if its second argument is positive wherever the first is not 0"
    if source and source.op != error.term.op:
        return f"the derivative of {what} can be taken only if {part} is {_WORDS[error.relation]}"
    return f"{what} is defined only if {part} is {_WORDS[error.relation]}"


class Session:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.budget = Budget(PROOF_WORK, STEP_WORK)
        self.prover = Prover(self.budget)
        # Completing the square is the idea of many an inequality, so the bare goal is not given that help.
        self.prover.signs.completes_squares = all(goal.relation == "=" for goal in problem.target.steps)
        labels = (s for s in problem.names.values() if s.kind == "var" and not s.shape)
        self.prover.knowledge.labels = [Index("app", s.name, s.values) for s in labels if s.values]
        self.kernel = self.prover.kernel
        self.likeness = Likeness(self.budget)
        self.proved: dict[Step, list[tuple[Bindings, Fact]]] = {}
        self.implied: list[Step] = []  # givens that follow from the others
        self.derivatives: list[Term] = []  # those in the givens and the proved steps
        self._known: list[Known] = []  # the same two, for a proof by cases

    def term(self, node: Node, bindings: Bindings) -> Term:
        return self.prover.unfolder.unfold(node, bindings)

    def gap(self, step: Step, bindings: Bindings) -> Term:
        greater, _, smaller = oriented(step)
        return difference(self.term(greater, bindings), self.term(smaller, bindings))

    def assume_givens(self) -> None:
        """In any order in which each given is defined by the ones before it."""
        labels = {step: given.label for given in self.problem.all("given") for step in given.steps}
        waiting = [(labels.get(step, ""), step) for step in self.problem.givens]
        waiting.sort(key=lambda given: given[1].relation == "=")
        while waiting:
            for position, (label, step) in enumerate(waiting):
                try:
                    self._assume(label, step)
                except MaybeUndefined as error:
                    advice = f"In this given, {maybe_undefined(error)}. Add that as a given."
                except GIVING_UP:
                    raise Invalid(_TOO_LARGE, step.line) from None
                else:
                    del waiting[position]
                    break
            else:
                raise Invalid(advice, step.line)

    def _assume(self, label: str, step: Step) -> None:
        self.budget.next_step()
        implied = True
        for bindings in cases(*step.sides):
            gap = self.gap(step, bindings)
            fact = self.kernel.assume(self.prover.meaning.of(gap), oriented(step)[1])
            implied = implied and fact.relation == "=" and not fact.poly
            self._learn(fact, label or "the givens")
            self._notice_derivatives(gap)
            self.prover.knowledge.noticed.append(gap)
            self._known.append((gap, fact.relation))
        self.implied += [step] if implied else []

    def _learn(self, fact: Fact, label: str) -> None:
        self.prover.knowledge.learn(self.kernel.named(fact, label))

    def _notice_derivatives(self, gap: Term) -> None:
        self.derivatives += [term for term in subterms(gap, written=True) if term.op == "guard"]

    def prove(self, step: Step, label: str) -> frozenset[str]:
        """Prove and remember a step, and return the names that it rests on. Raises NotProved."""
        self.budget.next_step()
        try:
            found = [(b, self._prove(step, b)) for b in cases(*step.sides)]
            for _, fact in found:
                self._learn(self.kernel.refreshed(fact) if len(found) > 1 else fact, label)
        except MaybeUndefined as error:
            advice = f"Here {maybe_undefined(error)}. Show that first, on a line of its own."
            raise NotProved(advice) from None
        except GIVING_UP:
            raise NotProved("The search ran out of work. Add a step here, or cite a lemma.") from None
        self.proved[step] = found
        self._known += [(self.gap(step, bindings), oriented(step)[1]) for bindings, _ in found]
        return frozenset[str]().union(*(fact.uses for _, fact in found))

    def is_goal(self, step: Step) -> bool:
        """Whether a step is only the goal: with terms moved across, scaled by a number, or unfolded."""
        with self.budget.attempt(*GIVING_UP):
            bindings = next(cases(*step.sides))
            indices = [value for value in bindings.values() if isinstance(value, Index)]
            for goal, folded in product(self.problem.target.steps, (True, False)):
                own = shape(self.likeness.gap(step.left, step.right, bindings, folded), self.budget)
                for choice in specialisations(goal.sides, indices):
                    wanted = self.likeness.gap(goal.left, goal.right, choice, folded)
                    if multiple_of(own, shape(wanted, self.budget)):
                        return True
        return False

    def _prove(self, step: Step, bindings: Bindings) -> Fact:
        prover, relation, written = self.prover, oriented(step)[1], self.gap(step, bindings)
        goal = prover.meaning.of(written)
        gap = without_padding(written, self.budget)
        prover.knowledge.noticed.append(gap)
        is_evident = self._is_evident(gap, relation)
        has_own_name = any(part.sym.own for part in (*step.left.walk(), *step.right.walk()) if part.symbol)
        is_bare = relation != "=" and not (is_evident or has_own_name) and self.is_goal(step)
        # The goal and the name of a lemma are no proof. `convex_min` has its working on the lines above.
        usable = [n for n in LEMMAS if n in self.problem.allowed and (n == "convex_min" or not is_bare)]
        cited = [name for name in usable if name in step.lemmas and not is_evident]
        facts = self._instances(cited, gap, relation)
        fact = self._search(gap, relation, facts)
        may_be_square = relation != "=" and not (is_bare or prover.signs.completes_squares)
        if fact is None and may_be_square and (square := prover.signs.as_square(goal)):
            fact = self._search(gap, relation, [*facts, square])
        if fact is None and self._holds_in_all_cases(step, bindings):
            fact = self.kernel.named(self.kernel.assume(goal, relation), "cases")
        if fact is None:
            for name in (name for name in usable if name not in cited and relation != "="):
                if prover.as_stated(goal, relation, self._instances([name], gap, relation)):
                    advice = f"needs a lemma, and a lemma must be cited: end the line with `by {name}`."
                    raise NotCited(advice)
            raise NotProved(self._hint(step))
        self._notice_derivatives(gap)
        return self.kernel.restate(fact, goal, relation)

    def _holds_in_all_cases(self, step: Step, bindings: Bindings) -> bool:
        """Prove a step by cases. Each free index is taken as one integer about which nothing is known."""
        fixed = {s: Index("app", SOME + i.name, i.values) for s, i in _general(bindings).items()}
        goal = self.gap(step, bindings | fixed), oriented(step)[1]
        has_test = bool(tests_in(goal[0], *(gap for gap, _ in self._known)))
        return has_test and holds_in_all_cases(goal, self._known, self.prover)

    def _is_evident(self, gap: Term, relation: str) -> bool:
        """Whether algebra or the signs of the written terms settle a step, so that it needs no lemma."""
        has_log = any(term.op in ("log", "xlogy") for term in subterms(gap, written=True))
        with self.budget.portion(_GLANCE if has_log else STEP_WORK // 4):
            if relation != "=" and self.prover.written.holds(gap, relation):
                return True
        return bool(self.prover.signs.holds(self.prover.meaning.of(gap), "="))

    def _instances(self, lemmas: list[str], gap: Term, relation: str) -> list[Fact]:
        if not lemmas:
            return []
        variables = [s for s in self.problem.names.values() if s.kind == "var" and not s.values]
        has_bound = any(step.relation != "=" and "log_bound" in step.lemmas for step in self.proved)
        citations = Citations(self.prover, gap, relation, self.derivatives, variables, has_bound)
        found = (fact for name in lemmas for fact in citations.instances(name) if fact.poly)
        return list({(fact.relation, frozenset(fact.poly.items())): fact for fact in found}.values())

    def _search(self, gap: Term, relation: str, facts: list[Fact]) -> Fact | None:
        with suppress(OutOfWork):
            if fact := self.prover.step(gap, relation, facts):
                return fact
        self.budget.next_step()
        return None

    def _hint(self, step: Step) -> str:
        """Say what might help a step that was not proved."""
        cited = [name for name in self.problem.allowed if name in step.lemmas]
        if cited == ["convex_min"]:
            return _CONVEXITY
        if cited:
            return f"Write out what `{cited[0]}` is applied to and what it gives, in a step of its own."
        return "Add a step here, or cite a lemma." if self.problem.allowed else "Add a step here."

    def span(self, chain: Statement, start: int, stop: int, bindings: Bindings) -> Fact:
        """What the proved steps from `start` to `stop` give, with the greater side first."""
        steps = chain.steps[start:stop]
        falling = oriented(chain.span(start, stop))[0] is steps[0].left

        def covers(proved: Bindings) -> bool:
            return all(proved[index] == bindings[index] for index in proved.keys() - _general(proved))

        terms = []
        for step in steps:
            proved, fact = next(each for each in self.proved[step] if covers(each[0]))
            pairs = ((old, bindings[index]) for index, old in proved.items())
            mapping = {a: b for a, b in pairs if isinstance(a, Index) and isinstance(b, Index) and a != b}
            fact = self.kernel.instance(self.kernel.refreshed(fact), mapping)
            terms.append((1 if falling or step.relation != "=" else -1, fact))
        return self.kernel.combine(terms)

    def finish(self, chain: Statement) -> None:
        """Keep what each proved part of a chain says about its two ends."""
        for run in self.runs(chain):
            if sum(step.relation not in ("=", "!=") for step in run.steps) > 1:
                with self.budget.attempt(*GIVING_UP, MaybeUndefined):
                    for bindings in cases(*run.terms):
                        self._learn(self.span(run, 0, len(run.steps), bindings), run.label)

    def runs(self, chain: Statement) -> list[Statement]:
        """The longest parts of a chain in which every step is proved."""
        parts = groupby(chain.steps, key=lambda step: step in self.proved)
        return [replace(chain, steps=tuple(steps)) for proved, steps in parts if proved]

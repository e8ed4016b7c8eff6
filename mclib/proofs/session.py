"""One proof in progress: the givens assumed, each step proved in turn, and what it leaves for the next."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.ring import DivisionByZero
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import Index, assignments, written_out
from mclib.proofs.kernel.unfolding import Bindings, Call, Term, difference, instances, subscripts
from mclib.proofs.likeness import Likeness, quotient, shape, shape_ratio
from mclib.proofs.limits import PROOF_WORK, STEP_WORK, Budget, Invalid, OutOfWork
from mclib.proofs.printing import text
from mclib.proofs.search.citing import Citations, Context
from mclib.proofs.search.prover import Prover
from mclib.proofs.search.structure import core, subterms
from mclib.proofs.syntax import LEMMAS, Node, Problem, Statement, Step, Symbol, free_indices

# Each of these ends a search without a result. None of them can leave a false fact behind.
GIVING_UP = (OutOfWork, RecursionError, Refused, DivisionByZero)
_WORDS = {">": "positive", ">=": "at least 0", "!=": "nonzero"}


class NotProved(Exception):
    """The message says what the student can do about it."""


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


def maybe_undefined(error: MaybeUndefined) -> str:
    source = error.term.source
    what = f"`{text(source)}`" if source and len(text(source)) < 120 else "an expression here"
    part = (
        "its denominator" if error.term.op == "div" and source and source.op == "div" else "what is inside it"
    )
    if source and source.op != error.term.op:
        return f"the derivative of {what} can be taken only if {part} is {_WORDS[error.relation]}"
    return f"{what} is defined only if {part} is {_WORDS[error.relation]}"


class Session:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.budget = Budget(PROOF_WORK, STEP_WORK)
        self.prover = Prover(self.budget, finds_squares=all(s.relation == "=" for s in problem.target.steps))
        self.kernel = self.prover.kernel
        self.likeness = Likeness(self.budget)
        self.proved: dict[Step, list[tuple[Bindings, Fact]]] = {}
        self.implied: list[Step] = []  # givens that follow from the others
        self._named: list[Symbol] = []
        self._derivatives: list[Term] = []

    def term(self, node: Node, bindings: Bindings) -> Term:
        return self.prover.unfolder.unfold(node, bindings)

    def gap(self, step: Step, bindings: Bindings) -> Term:
        greater, _, smaller = oriented(step)
        return difference(self.term(greater, bindings), self.term(smaller, bindings))

    def assume_givens(self) -> None:
        """In any order in which each given is defined by the ones before it."""
        waiting = [(given.label, step) for given in self.problem.all("given") for step in given.steps]
        waiting.sort(key=lambda given: given[1].relation == "=")
        while waiting:
            for position, (label, step) in enumerate(waiting):
                try:
                    self._assume(label, step)
                except MaybeUndefined as error:
                    failure = Invalid(
                        f"In this given, {maybe_undefined(error)}. Add that as a given.", step.line
                    )
                except GIVING_UP:
                    raise Invalid(
                        "This given is too large for the checker, or contradicts another.", step.line
                    ) from None
                else:
                    del waiting[position]
                    break
            else:
                raise failure

    def _assume(self, label: str, step: Step) -> None:
        self.budget.next_step()
        implied = True
        for bindings in cases(step.left, step.right):
            gap = self.gap(step, bindings)
            fact = self.kernel.assume(self.prover.meaning.of(gap), oriented(step)[1])
            implied = implied and fact.relation == "=" and not fact.poly
            self.prover.knowledge.learn(self.kernel.named(fact, label or "the givens"))
            self.prover.knowledge.notice(gap)
        self.implied += [step] if implied else []

    def define(self, statement: Statement) -> None:
        self._named += [symbol for symbol in statement.symbols if symbol.kind == "let"]

    def prove(self, step: Step, label: str) -> frozenset[str]:
        """Prove and remember a step, and return the names that it rests on. Raises NotProved."""
        self.budget.next_step()
        try:
            found = [(bindings, self._prove(step, bindings)) for bindings in cases(step.left, step.right)]
            for _, fact in found:
                self.prover.knowledge.learn(
                    self.kernel.named(self.kernel.refreshed(fact) if len(found) > 1 else fact, label)
                )
        except MaybeUndefined as error:
            raise NotProved(f"Here {maybe_undefined(error)}. Show that first, in a `have` line.") from None
        except GIVING_UP:
            raise NotProved("The search ran out of work. Add a step here, or cite a lemma.") from None
        self.proved[step] = found
        return frozenset[str]().union(*(fact.uses for _, fact in found))

    def _prove(self, step: Step, bindings: Bindings) -> Fact:
        gap = self.gap(step, bindings)
        self.prover.meaning.of(gap)
        self.prover.knowledge.notice(gap)
        cited = [name for name in step.cited if name in LEMMAS]
        lemmas: list[Fact] = []
        restates = False
        if cited and not self.prover.signs.holds(self.prover.meaning.of(gap), "="):
            context = self._context(step, bindings)
            citations = Citations(self.prover, gap, context)
            lemmas, restates = [fact for name in cited for fact in citations.facts(name)], context.equivalent
        fact = self.prover.step(gap, oriented(step)[1], lemmas)
        if fact is None and not cited and (lemma := self._forgotten_lemma(step, bindings, gap)):
            raise NotProved(f"A lemma must be cited: end the line with `by {lemma}`.")
        if fact is None:
            raise NotProved(_advice(cited, restates, bool(lemmas)))
        return self.kernel.restate(fact, self.prover.meaning.of(gap), oriented(step)[1])

    def _forgotten_lemma(self, step: Step, bindings: Bindings, gap: Term) -> str | None:
        """An allowed lemma of which the step is a plain instance."""
        allowed = [name for line in self.problem.all("allow") for name in line.names if step.relation != "="]
        with suppress(*GIVING_UP), self.budget.portion(STEP_WORK // 8):
            for name in allowed:
                facts = Citations(self.prover, gap, self._context(step, bindings)).facts(name)
                if self.prover.as_stated(self.prover.meaning.of(gap), oriented(step)[1], facts):
                    return name
        return None

    def _context(self, step: Step, bindings: Bindings) -> Context:
        own = self.likeness.gap(step.left, step.right, bindings, folded=False)
        polys = [self.prover.meaning.of(self.gap(step, bindings))]
        sides = [self.term(side, bindings) for side in (step.left, step.right)]
        if any(core(side).op == "exp" for side in sides):  # perhaps the goal, with exp put around both sides
            with suppress(MaybeUndefined):
                polys.append(self.prover.meaning.of(difference(*(Term("log", (side,)) for side in sides))))
        indices = [value for value in bindings.values() if isinstance(value, Index)]
        terms, equivalent, restates, is_goal = [], False, False, False
        written = shape(self.likeness.gap(step.left, step.right, bindings, folded=True), self.budget)
        for goal in self.problem.target.steps:
            for choice in specialisations((goal.left, goal.right), indices):
                restates |= self.likeness.multiple(
                    own, self.likeness.gap(goal.left, goal.right, choice, False)
                )
                posed = self.likeness.gap(goal.left, goal.right, choice, folded=True)
                is_goal |= bool(shape_ratio(written, shape(posed, self.budget)))
                with suppress(MaybeUndefined):
                    term = self.gap(goal, choice)
                    wanted = self.prover.meaning.of(term)
                    equivalent |= any(quotient(self.prover.algebra, poly, wanted) for poly in polys)
                    terms.append(term)
        named, plain = self._own_terms(), self.likeness.meaning.of
        return Context(terms, equivalent or restates, restates, is_goal, named, plain, self._derivatives)

    def _own_terms(self) -> list[Term]:
        """The student's definitions, as far as they are defined."""
        terms = []
        for symbol in self._named[-12:]:
            for at in subscripts(symbol.shape, ()):
                with suppress(MaybeUndefined):
                    term = self.prover.unfolder.apply(
                        Call(symbol, at, tuple(i for i in at if i.kind == "var"))
                    )
                    self.prover.meaning.of(term)
                    terms.append(term)
        return terms

    def span(self, chain: Statement, start: int, stop: int, bindings: Bindings) -> Fact:
        """What the proved steps from `start` to `stop` give, with the greater side first."""
        steps = chain.steps[start:stop]
        falling = oriented(chain.span(start, stop))[0] is steps[0].left
        terms = []
        for step in steps:
            values = {index: bindings[index] for index in free_indices(step.left, step.right)}
            # Indices with a short range were proved value by value, and the others as variables.
            general, fact = next(
                (proved, fact)
                for proved, fact in self.proved[step]
                if all(
                    v == values[i] or (isinstance(v, Index) and v.kind == "var") for i, v in proved.items()
                )
            )
            pairs = ((old, values[index]) for index, old in general.items())
            mapping = {a: b for a, b in pairs if isinstance(a, Index) and isinstance(b, Index) and a != b}
            fact = self.kernel.instance(self.kernel.refreshed(fact), mapping)
            terms.append((1 if falling or step.relation != "=" else -1, fact))
        return self.kernel.combine(terms)

    def finish(self, chain: Statement) -> None:
        """Keep what a whole chain gives: its two ends compared, and the derivatives that it works out."""
        if not all(step in self.proved for step in chain.steps):
            return
        self.budget.next_step()
        with suppress(*GIVING_UP, MaybeUndefined):
            for bindings in cases(*chain.terms):
                if not all(any(node.op in ("grad", "hess") for node in side.walk()) for side in chain.terms):
                    terms = [self.term(side, bindings) for side in chain.terms]
                    self._derivatives += [
                        term for term in subterms(*terms, written=True) if term.op == "guard"
                    ]
                if sum(step.relation not in ("=", "!=") for step in chain.steps) > 1:
                    self.prover.knowledge.learn(
                        self.kernel.named(self.span(chain, 0, len(chain.steps), bindings), chain.label)
                    )


def _advice(cited: list[str], restates: bool, applied: bool) -> str:
    if "convex_min" in cited and not applied:
        return (
            "`convex_min` needs `have` lines that show `grad(F, a)[j] = 0`, and `hess(F, v)[j, j] >= 0` "
            "where `v` is a `var` of the problem. `F` must be a sum of convex functions of one variable each."
        )
    if cited and restates and not applied:
        return (
            f"Naming a lemma is not enough. Write out what `{cited[0]}` is applied to and what it gives, "
            "in a step or in a `let` of your own."
        )
    if cited:
        return f"Add a step here, in which `{cited[0]}` is the only thing that happens."
    return "Add a step here, or cite a lemma."

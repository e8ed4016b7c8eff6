"""Whether a chain of proved steps answers the problem."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, groupby, islice, permutations, product

from mclib.proofs.kernel.indices import Index
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import ZERO, multiple_of
from mclib.proofs.kernel.unfolding import Bindings, Term, difference
from mclib.proofs.likeness import quotient, shape
from mclib.proofs.printing import step_text, text
from mclib.proofs.search.structure import subterms
from mclib.proofs.session import GIVING_UP, Session, cases, maybe_undefined, oriented, specialisations
from mclib.proofs.syntax import BINDERS, Node, Statement, Step, Symbol, free_indices

_MAX_SPANS = 60
_MAX_CHAINS = 12
_IMPLIED_BY = {"=": ("=",), ">=": ("=", ">=", ">"), ">": (">",), "!=": ("!=", ">")}


def concludes(session: Session, proof: Sequence[Statement], among: Sequence[Statement]) -> bool:
    """Whether the proved steps of one of the chains `among` answer the problem."""
    runs = {chain: session.runs(chain) for chain in proof}
    known = [run for some in runs.values() for run in some]
    last = [run for chain in among for run in runs[chain]][::-1][:_MAX_CHAINS]

    def answers(run: Statement, goal: Step | None) -> bool:
        with session.budget.attempt(*GIVING_UP, MaybeUndefined):
            if goal is None:
                return _Find(session).is_done_by(run)
            others = [other for other in known if other is not run]
            return all(_Goal(session, goal, b, others).is_given_by(run) for b in cases(*goal.sides))
        return False

    return all(any(answers(run, goal) for run in last) for goal in session.problem.target.steps or [None])


def is_result(session: Session, node: Node) -> bool:
    """Whether `node` has the form that a `find` asks for, right or wrong."""
    with session.budget.attempt(*GIVING_UP):
        find = _Find(session)
        return find.fault(node, (find.expression, node)) is None
    return False


def missing(session: Session, proof: Sequence[Statement]) -> str:
    """Why a proof in which every step holds does not answer the problem."""
    target = session.problem.target
    if chains := [chain for chain in proof if chain.keyword != "condition" and session.runs(chain)]:
        return f"Every step holds, {_shortfall(session, chains[-1])}"
    lack = "A line that is only supposed shows nothing." if proof else "There is no proof yet."
    return f"{lack} Write a chain of equations or inequalities that {_wanted(target)}."


def _shortfall(session: Session, last: Statement) -> str:
    target = session.problem.target
    if last.keyword == "have":
        return f"but there is no `show`. End with a chain that {_wanted(target)}."
    with session.budget.attempt(*GIVING_UP):
        try:
            if target.expression:
                return f"but {_Find(session).missing(last)}"
            for goal in target.steps:
                for bindings in cases(*goal.sides):
                    session.prover.meaning.of(session.gap(goal, bindings))
        except MaybeUndefined as error:
            return f"but in the problem {maybe_undefined(error)}. Show that on a line of its own."
        shown, wanted = _shortened(_ends(last)), _shortened(_ends(target))
        return f"and together they give `{shown}`. The goal is `{wanted}`: the chain has to arrive there."
    return "but the checker cannot tell whether the goal follows. End on the goal itself."


def _wanted(target: Statement) -> str:
    sought = target.expression
    return f"takes `{text(sought)}` to its result" if sought else f"gives `{_ends(target)}`"


def _shortened(formula: str) -> str:
    return formula if len(formula) <= 300 else formula[:300] + " ..."


def _ends(chain: Statement) -> str:
    return step_text(chain.span(0, len(chain.steps)))


def _index_terms(session: Session, nodes: tuple[Node, ...], bindings: Bindings) -> list[Index]:
    """The integer terms at which a more general chain might be used."""
    terms = subterms(*(session.term(node, bindings) for node in nodes))
    found = [part for term in terms for index in term.indices for part in sorted(index.parts)]
    given = [value for value in bindings.values() if isinstance(value, Index)]
    return given + [index for index in found if not any(part.name.startswith("#") for part in index.parts)]


@dataclass(frozen=True)
class _Goal:
    """One step of the goal, at some values of its indices. `others` are the proved chains beside the last."""

    session: Session
    step: Step
    bindings: Bindings
    others: list[Statement]

    def is_given_by(self, show: Statement) -> bool:
        session, relation = self.session, oriented(self.step)[1]
        gap = session.gap(self.step, self.bindings)
        terms = _index_terms(session, self.step.sides, self.bindings)
        spans = sorted(combinations(range(len(show.terms)), 2), key=lambda span: span[0] - span[1])
        for start, stop in spans[:_MAX_SPANS]:
            shown = show.span(start, stop)
            if oriented(shown)[1] not in _IMPLIED_BY[relation]:
                continue
            for choice in specialisations(show.terms, terms):
                with suppress(Refused):
                    if shown.relation != "!=" and self._scaled(session.span(show, start, stop, choice), gap):
                        return True
                if self._reads_as(shown, choice):
                    with suppress(Refused):
                        wanted = session.prover.meaning.of(gap)
                        session.kernel.restate(session.prover.step(gap, relation, []), wanted, relation)
                        return True
        return False

    def _scaled(self, fact: Fact, gap: Term) -> Fact | None:
        """The goal as a positive multiple of `fact`, where neither is settled by algebra alone."""
        prover, kernel = self.session.prover, self.session.kernel
        wanted = prover.meaning.of(gap)
        found = quotient(prover.algebra, wanted, fact.poly)
        if found is None or wanted.as_constant is not None:
            return None
        coefficient, monomial = found
        if len(fact.poly) == 1 and any(atom.kind != "number" for atom, _ in monomial):
            return None  # any two positive things are multiples of one another
        if not (signed := prover.signs.monomial(monomial)):
            return None
        fact = kernel.combine([(coefficient * signed.sign, kernel.times(signed.fact, fact))])
        return kernel.restate(fact, wanted, oriented(self.step)[1])

    def _reads_as(self, shown: Step, choice: Bindings) -> bool:
        likeness, budget, goal = self.session.likeness, self.session.budget, self.step
        ends = product(*(self._equal_to(side, choice) for side in shown.sides))
        for (left, right), folded in product(islice(ends, 36), (False, True)):
            own = likeness.gap(left, right, choice, folded)
            wanted = likeness.gap(goal.left, goal.right, self.bindings, folded)
            shapes = shape(own, budget), shape(wanted, budget)
            if multiple_of(*shapes):
                return True
            if not folded:
                a, b = map(likeness.multiplied_out, (own, wanted)) if goal.relation == "=" else (ZERO, ZERO)
                only_unfolds = bool(b) and not a
                found = quotient(likeness.meaning.algebra, a, b) if len(b) > 1 else None
                if found and all(atom.kind != "base" for atom, _ in found[1]):
                    return True
            if not only_unfolds and likeness.multiple(own, wanted):
                return True
            if not any(shapes):
                # The goal only reorders its terms, so it takes one of its sides to recognise it.
                sides = [likeness.shape(side, choice, folded) for side in (left, right)]
                cancels = not sides[0] and left.op != "num"
                if likeness.shape(goal.left, self.bindings, folded) in sides or cancels:
                    return True
        return False

    def _equal_to(self, node: Node, choice: Bindings) -> list[Node]:
        """`node`, and what the other chains say that it equals."""
        found = [node]
        for have in reversed(self.others) if node.op != "num" else ():
            ends = have.terms[0], have.terms[-1]
            applies = {s.relation for s in have.steps} == {"="} and {*free_indices(*have.terms)} <= {*choice}
            if applies and any(self.session.likeness.same_shape(node, choice, end, choice) for end in ends):
                found += ends
        return found


class _Find:
    """What a `find` asks for. A result may also use names that a step spells out, as in "where q = ..."."""

    def __init__(self, session: Session) -> None:
        target = session.problem.target
        assert target.expression is not None
        self.session, self.expression = session, target.expression
        sought = [node.symbol for node in target.expression.walk()]
        equations = (step for step in session.proved if step.relation == "=" and step.left.op == "name")
        spelt = (step.left.sym for step in equations if not _forbidden(step.right, target.names))
        self.allowed = (*target.names, *(s.name for s in spelt if s.kind == "let" and s not in sought))

    def is_done_by(self, run: Statement) -> bool:
        """Whether equations lead from the expression to a result, in either direction."""
        for is_equation, steps in groupby(run.steps, key=lambda step: step.relation == "="):
            terms = replace(run, steps=tuple(steps)).terms
            has_result = is_equation and not all(self.fault(term, terms) for term in terms)
            if has_result and any(self._is_start(term, terms) for term in terms):
                return True
        return False

    def missing(self, show: Statement) -> str:
        if any(step.relation != "=" for step in show.steps):
            return f"a result needs equalities only, starting from `{text(self.expression)}`."
        for start, result in permutations((show.terms[0], show.terms[-1])):
            if self._is_start(start, show.terms) and (fault := self.fault(result, show.terms)):
                return fault
        return f"the chain has to start from `{text(self.expression)}`."

    def fault(self, result: Node, chain: tuple[Node, ...]) -> str | None:
        """Why one of the terms of a chain is no result."""
        if unwanted := _forbidden(result, self.allowed):
            names, usable = (", ".join(f"`{name}`" for name in some) for some in (unwanted, self.allowed))
            rest = f", indices and {usable}" if usable else " and indices"
            return f"the result still uses {names}. It may use only numbers, indicators{rest}."
        if self._in_every_case(chain, partial(self._restates, result)):
            return f"the result only restates or unfolds `{text(self.expression)}`. Simplify it."
        return None

    def _is_start(self, start: Node, chain: tuple[Node, ...]) -> bool:
        def is_equal(choice: Bindings, bindings: Bindings) -> bool:
            # A chain that already starts from a finished result derives nothing.
            if not (_forbidden(start, self.allowed) or self._restates(start, choice, bindings)):
                return False
            gap = difference(self.session.term(start, choice), self.session.term(self.expression, bindings))
            return bool(self.session.prover.meaning.shown(gap, "="))

        return self._in_every_case(chain, is_equal)

    def _restates(self, node: Node, choice: Bindings, bindings: Bindings) -> bool:
        return self.session.likeness.same_shape(node, choice, self.expression, bindings)

    def _in_every_case(self, chain: tuple[Node, ...], holds: Callable[[Bindings, Bindings], bool]) -> bool:
        """Whether, for all values of the expression's indices, a test holds at some values of the chain's."""
        for bindings in cases(self.expression):
            terms = _index_terms(self.session, (self.expression,), bindings)
            if not any(holds(choice, bindings) for choice in specialisations(chain, terms)):
                return False
        return True


def _forbidden(node: Node, allowed: tuple[str, ...]) -> list[str]:
    return [name for name in dict.fromkeys(_names(node, set())) if name not in allowed]


def _names(node: Node, opened: set[Symbol]) -> Iterator[str]:
    """The names that an expression uses, looking through the student's own definitions."""
    for part in node.walk():
        symbol = part.symbol
        if part.op in (*BINDERS, "log", "exp", "grad", "hess"):
            yield part.op
        elif part.op == "xlogy" or (part.op == "matmul" and part.lowered.op == "sum"):
            yield "log" if part.op == "xlogy" else "sum"
        elif symbol and symbol.own and symbol.body and symbol not in opened:
            opened.add(symbol)
            yield from _names(symbol.body, opened)
        elif symbol and not (symbol.own and symbol.body) and symbol.kind not in ("index", "param"):
            yield symbol.name

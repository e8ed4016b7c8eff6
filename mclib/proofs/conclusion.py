"""Whether the `show` block, once its steps are proved, answers the problem."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice, product

from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.rules import Fact, Refused
from mclib.proofs.kernel.terms import Index, as_constant
from mclib.proofs.kernel.unfolding import Bindings, difference
from mclib.proofs.likeness import quotient, shape, shape_ratio
from mclib.proofs.printing import step_text, text
from mclib.proofs.search.structure import subterms
from mclib.proofs.session import Session, cases, maybe_undefined, oriented, specialisations
from mclib.proofs.syntax import Node, Statement, Step, Symbol, free_indices

_MAX_SPANS = 60
_IMPLIED_BY = {"=": ("=",), ">=": ("=", ">=", ">"), ">": (">",), "!=": ("!=", ">")}


def missing(session: Session, proof: tuple[Statement, ...]) -> str | None:
    """What keeps the proof from being complete, or None if nothing does."""
    target = session.problem.target
    if not proof or proof[-1].keyword != "show":
        wanted = (
            f"takes `{text(target.expression)}` to its result"
            if target.expression
            else f"gives `{step_text(target.span(0, len(target.steps)))}`"
        )
        opening = (
            "Every step holds, but there is no `show`"
            if any(s.steps for s in proof)
            else "There is no proof yet"
        )
        return f"{opening}. End with a block `show: ...` that {wanted}."
    session.budget.next_step()
    try:
        if target.expression:
            return _missing_from_find(session, proof[-1], target.expression, target.names)
        for goal in target.steps:
            if not all(_gives(session, proof, goal, bindings) for bindings in cases(goal.left, goal.right)):
                shown = step_text(proof[-1].span(0, len(proof[-1].steps)))
                return (
                    f"Every step holds, and together they give `{_short(shown)}`. "
                    f"The goal is `{_short(step_text(goal))}`: the chain has to arrive there."
                )
    except MaybeUndefined as error:
        return f"Every step holds, but in the problem {maybe_undefined(error)}. Show that in a `have` line."
    return None


def _short(formula: str) -> str:
    return formula if len(formula) <= 300 else formula[:300] + " ..."


def _index_terms(session: Session, nodes: tuple[Node, ...], bindings: Bindings) -> list[Index]:
    """The integer terms at which a more general chain might be used."""
    terms = subterms(*(session.term(node, bindings) for node in nodes))
    found = [part for term in terms for index in term.indices for part in sorted(index.parts)]
    given = [value for value in bindings.values() if isinstance(value, Index)]
    return given + [index for index in found if not any(part.name.startswith("#") for part in index.parts)]


def _gives(session: Session, proof: tuple[Statement, ...], goal: Step, bindings: Bindings) -> bool:
    show, relation = proof[-1], oriented(goal)[1]
    gap = session.gap(goal, bindings)
    terms = _index_terms(session, (goal.left, goal.right), bindings)
    spans = sorted(combinations(range(len(show.terms)), 2), key=lambda span: span[0] - span[1])
    for start, stop in spans[:_MAX_SPANS]:
        shown = show.span(start, stop)
        if oriented(shown)[1] not in _IMPLIED_BY[relation]:
            continue
        for choice in specialisations(show.terms, terms):
            with suppress(Refused):
                if shown.relation != "!=" and _scaled_to_goal(
                    session, session.span(show, start, stop, choice), goal, bindings
                ):
                    return True
            if _reads_as_goal(session, proof, shown, choice, goal, bindings):
                with suppress(Refused):
                    wanted = session.prover.meaning.of(gap)
                    session.kernel.restate(session.prover.step(gap, relation, []), wanted, relation)
                    return True
    return False


def _scaled_to_goal(session: Session, fact: Fact, goal: Step, bindings: Bindings) -> Fact | None:
    """The goal as a positive multiple of `fact`, where neither is settled by algebra alone."""
    wanted = session.prover.meaning.of(session.gap(goal, bindings))
    found = quotient(session.prover.algebra, wanted, fact.poly)
    if found is None or as_constant(wanted) is not None:
        return None
    coefficient, monomial = found
    if len(fact.poly) == 1 and any(atom.kind != "number" for atom, _ in monomial):
        return None  # any two positive things are multiples of one another
    signed = session.prover.signs.monomial(monomial)
    if signed is None:
        return None
    fact = session.kernel.combine([(coefficient * signed[0], session.kernel.times(signed[1], fact))])
    return session.kernel.restate(fact, wanted, oriented(goal)[1])


def _reads_as_goal(
    session: Session,
    proof: tuple[Statement, ...],
    shown: Step,
    choice: Bindings,
    goal: Step,
    bindings: Bindings,
) -> bool:
    likeness = session.likeness
    ends = product(*(_equal_to(session, proof, side, choice) for side in (shown.left, shown.right)))
    for (left, right), folded in product(islice(ends, 36), (False, True)):
        own = likeness.gap(left, right, choice, folded)
        wanted = likeness.gap(goal.left, goal.right, bindings, folded)
        shapes = shape(own, session.budget), shape(wanted, session.budget)
        if shape_ratio(*shapes):
            return True
        if not folded:
            polys = (
                (likeness.multiplied_out(own), likeness.multiplied_out(wanted))
                if goal.relation == "="
                else ({}, {})
            )
            only_unfolds = bool(polys[1]) and not polys[0]
            found = quotient(likeness.meaning.algebra, *polys) if len(polys[1]) > 1 else None
            if found and all(atom.kind != "base" for atom, _ in found[1]):
                return True
        if not only_unfolds and likeness.multiple(own, wanted):
            return True
        if not shapes[0] and not shapes[1]:
            # The goal only reorders its terms, so it takes one of its sides to recognise it.
            sides = [likeness.shape(side, choice, folded) for side in (left, right)]
            if likeness.shape(goal.left, bindings, folded) in sides or (not sides[0] and left.op != "num"):
                return True
    return False


def _equal_to(session: Session, proof: tuple[Statement, ...], node: Node, bindings: Bindings) -> list[Node]:
    """`node`, and what `have` lines say that it equals."""
    found = [node]
    for have in reversed(proof[:-1]):
        if (
            have.steps
            and all(s.relation == "=" for s in have.steps)
            and set(free_indices(*have.terms)) <= set(bindings)
        ):
            ends = (have.terms[0], have.terms[-1])
            if node.op != "num" and any(
                session.likeness.same_shape(node, bindings, end, bindings) for end in ends
            ):
                found.extend(ends)
    return found


def _missing_from_find(
    session: Session, show: Statement, expression: Node, allowed: tuple[str, ...]
) -> str | None:
    if any(step.relation != "=" for step in show.steps):
        return f"Every step holds, but a result needs equalities only, starting from `{text(expression)}`."
    ends = [show.terms[0], show.terms[-1]]
    verdicts = []
    for start, result in (ends, ends[::-1]):
        starts_right = all(
            _starts_at(session, show, start, expression, bindings, allowed) for bindings in cases(expression)
        )
        if starts_right:
            verdicts.append(_fault_in_result(session, show, result, expression, allowed))
    if not verdicts:
        return f"Every step holds, but the chain has to start from `{text(expression)}`."
    return verdicts[0] if all(verdicts) else None


def _starts_at(
    session: Session,
    show: Statement,
    start: Node,
    expression: Node,
    bindings: Bindings,
    allowed: tuple[str, ...],
) -> bool:
    wanted = session.term(expression, bindings)
    for choice in specialisations(show.terms, _index_terms(session, (expression,), bindings)):
        # A chain that already starts from a finished result derives nothing.
        if _forbidden(start, allowed) or session.likeness.same_shape(start, choice, expression, bindings):
            gap = difference(session.term(start, choice), wanted)
            if session.prover.meaning.shown(gap, "="):
                return True
    return False


def _fault_in_result(
    session: Session, show: Statement, result: Node, expression: Node, allowed: tuple[str, ...]
) -> str | None:
    if forbidden := _forbidden(result, allowed):
        names = ", ".join(f"`{name}`" for name in forbidden)
        usable = ", ".join(f"`{name}`" for name in allowed)
        return f"Every step holds, but the result still uses {names}. It may use only numbers, indicators" + (
            f", indices and {usable}." if usable else " and indices."
        )
    unchanged = (
        any(
            session.likeness.same_shape(result, choice, expression, bindings)
            for choice in specialisations(show.terms, _index_terms(session, (expression,), bindings))
        )
        for bindings in cases(expression)
    )
    if all(unchanged):
        return f"Every step holds, but the result only restates or unfolds `{text(expression)}`. Simplify it."
    return None


def _forbidden(node: Node, allowed: tuple[str, ...]) -> list[str]:
    return [name for name in dict.fromkeys(_names(node, set())) if name not in allowed]


def _names(node: Node, opened: set[Symbol]) -> Iterator[str]:
    """The names that an expression uses, looking through the student's own definitions."""
    for part in node.walk():
        symbol = part.symbol
        if part.op in ("sum", "prod", "log", "exp", "grad", "hess"):
            yield part.op
        elif symbol and symbol.own and symbol.body and symbol not in opened:
            opened.add(symbol)
            yield from _names(symbol.body, opened)
        elif symbol and not symbol.own and symbol.kind not in ("index", "param"):
            yield symbol.name

"""Which right steps are work on the problem, as opposed to padding, and how far that work has come."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace

from mclib.proofs.conclusion import forbidden
from mclib.proofs.credit.marker import Marker
from mclib.proofs.credit.scale import Progress
from mclib.proofs.kernel.meaning import MaybeUndefined
from mclib.proofs.kernel.rules import Fact
from mclib.proofs.kernel.terms import as_constant
from mclib.proofs.kernel.unfolding import Bindings, difference
from mclib.proofs.likeness import shape, shape_ratio, without_padding
from mclib.proofs.search.citing import Minimum
from mclib.proofs.search.structure import subterms
from mclib.proofs.session import GIVING_UP, cases, oriented
from mclib.proofs.syntax import Node, Statement, Step, Symbol, reachable

_MAX_PROBES = 4


def _holds(marker: Marker, test: Callable[[Marker, Step], object], step: Step) -> bool:
    """The outcome of a test, which fails if it takes too much work."""
    marker.session.budget.next_step()
    with suppress(*GIVING_UP, MaybeUndefined):
        return bool(test(marker, step))
    return False


def _is_copy(marker: Marker, step: Step, folded: bool = True) -> bool:
    return any(marker.goal.is_copied(step, bindings, folded) for bindings in cases(step.left, step.right))


def is_open(marker: Marker, step: Step) -> bool:
    """Whether a step that was not refuted is unproved, and more than the goal over again."""
    return step not in marker.session.proved and not _holds(marker, _is_copy, step)


def is_left_unsimplified(marker: Marker, step: Step) -> bool:
    """Whether the step ends on what a lemma gives, and only the givens show that to be a number."""

    def is_hidden_number(marker: Marker, step: Step) -> bool:
        term = marker.session.term(step.right, next(cases(step.left, step.right)))
        meanings = marker.session.prover.meaning, marker.goal.likeness.meaning
        return [as_constant(meaning.of(term)) is None for meaning in meanings] == [False, True]

    return step in marker.by_lemma and _holds(marker, is_hidden_number, step)


def _is_work(marker: Marker, step: Step) -> bool:
    """Whether a step is about the problem, and does more than repeat the goal, a given or itself."""
    goal = marker.goal
    if step in marker.by_lemma:
        return goal.is_related(step)
    repeats = not goal.says_something(step, folded=True) or _is_copy(marker, step) or goal.is_given(step)
    return not repeats and (goal.is_related(step) or goal.is_touched(step))


def _rewrites_goal(marker: Marker, step: Step) -> bool:
    """Whether a step brings terms of the goal into a form that unfolding alone does not give."""
    goal = marker.goal
    if step in marker.evident or not goal.is_touched(step):
        return False
    if step in marker.by_lemma:
        return True
    return _is_work(marker, step) and goal.says_something(step, False) and not _is_copy(marker, step, False)


def _uses_more_than_goal(marker: Marker, step: Step) -> bool:
    """Whether a step needs more than algebra on the opened goal, and is not that goal over again."""
    goal, algebra = marker.goal, marker.goal.likeness.meaning.algebra
    for bindings in cases(step.left, step.right):
        if not algebra.is_zero(goal.opened(step, bindings)):
            return not goal.is_opened(step, bindings)
    return False


def _ties(marker: Marker, step: Step) -> bool:
    return _rewrites_goal(marker, step) and (step in marker.by_lemma or _uses_more_than_goal(marker, step))


def _has_goal_term(marker: Marker, step: Step) -> bool:
    """Whether either side holds a term of the goal, even one that the other side cancels."""
    sides = (replace(step, left=side, right=Node("num", text="0")) for side in (step.left, step.right))
    return any(map(marker.goal.is_touched, sides))


def _is_plain(marker: Marker, step: Step) -> bool:
    """Whether the step is the goal, and the goal is true at sight: by algebra or signs alone."""
    written = [marker.goal.likeness.gap(step.left, step.right, b, True) for b in cases(step.left, step.right)]
    meaning = marker.goal.likeness.meaning
    is_identity = all(meaning.algebra.is_zero(meaning.of(gap)) for gap in written)
    return (is_identity or step in marker.evident) and (
        _is_copy(marker, step) or not marker.goal.says_something(marker.goal.steps[0], folded=True)
    )


def _is_new_sign(marker: Marker, step: Step) -> bool:
    """Whether an inequality holds at sight, and is not the goal over again, folded or unfolded."""
    is_copy = _is_copy(marker, step) or _is_copy(marker, step, folded=False)
    return step in marker.evident and marker.goal.says_something(step, folded=True) and not is_copy


def spans_goal(marker: Marker, chains: tuple[Statement, ...]) -> bool:
    """Whether one chain leads from one side of the goal to the other, through a form whose sign shows."""
    return any(
        len(run.steps) > 1
        and any(_holds(marker, _is_new_sign, step) for step in run.steps)
        and _holds(marker, _is_copy, run.span(0, len(run.steps)))
        for chain in chains
        for run in marker.session.runs(chain)
    )


def is_tied(marker: Marker, steps: list[Step], is_free: Callable[[], bool]) -> bool:
    """Whether the page shows what the steps have to do with the goal, or the checker had to find that out.

    `is_free` says whether the checker can prove the goal from nothing.
    """
    steps = sorted(steps, key=lambda step: step not in marker.by_lemma)
    if any(_holds(marker, test, step) for test in (_ties, _is_plain) for step in steps):
        return True
    work = [step for step in steps if _holds(marker, _is_work, step)]
    if marker.goal.hides_definitions:
        # An identity has no idea to hide, so any equation on the way will do.
        is_identity = all(goal.relation == "=" for goal in marker.goal.steps)
        return is_identity and any(step not in marker.evident for step in work)
    solid = [step for step in work if step not in marker.evident]
    if any(step.relation != "=" or _holds(marker, _has_goal_term, step) for step in solid):
        return True
    # Here algebra alone leads to the goal. Any other step is enough, if the goal is really drawn from it.
    is_drawn = solid or (work and any(_holds(marker, _is_copy, step) for step in steps))
    return bool(is_drawn) and (all(goal.relation == "=" for goal in marker.goal.steps) or not is_free())


def progress(marker: Marker, chains: tuple[Statement, ...], steps: list[Step]) -> Progress:
    """How far the right `steps` get."""
    work = [step for step in steps if step not in marker.evident and _holds(marker, _is_work, step)]
    if marker.session.problem.target.expression:
        forms = [step for step in _forms(marker, chains) if _holds(marker, _is_new_form, step)]
        worked_out = [step for step in forms if _holds(marker, _is_worked_out, step)]
        if any(_lacks_only_definitions(marker, step) for step in worked_out):
            return Progress.NEARLY
        # A second derivative starts from the first, and the chain rule from the inner function's.
        posed = _derived(marker.goal.steps[0].left)
        inner = [d for d in marker.derivatives if d.worked and posed and not d.call.symbol.own]
        prepared = bool(worked_out) or any(d.call.symbol in posed for d in inner)
        forms = forms or (work if inner else [])
    else:
        forms = [step for step in work if _holds(marker, _rewrites_goal, step)]
        equations = [step for step in work if step.relation == "="][-_MAX_PROBES:] if forms else []
        prepared = any(_holds(marker, _prepares_lemma, step) for step in equations)
        if any(d.worked for d in marker.derivatives) and _holds(marker, _is_minimum, marker.goal.steps[0]):
            forms = work
            prepared |= len({(d.order, d.call) for d in marker.derivatives}) > 1 or any(
                d.at_definition for d in marker.derivatives
            )
    if prepared:
        return Progress.PREPARED
    return Progress.REWRITTEN if forms else Progress.RELATED if work else Progress.NONE


def _finishes(marker: Marker, facts: list[Fact]) -> bool:
    """Whether the goal follows from these lemma instances."""
    session = marker.session
    return bool(facts) and all(
        session.prover.step(session.gap(goal, bindings), oriented(goal)[1], facts)
        for goal in marker.goal.steps
        for bindings in cases(goal.left, goal.right)
    )


def _prepares_lemma(marker: Marker, step: Step) -> bool:
    """Whether an equation holds the argument at which an allowed lemma gives the goal."""
    session, facts = marker.session, []
    for bindings in cases(step.left, step.right):
        gap = without_padding(session.gap(step, bindings), session.budget)
        for signed in (gap, difference(gap.args[1].args[0], gap.args[0])):
            shown = marker.shown(step, bindings, signed, ">=")
            uses = (use for name in session.problem.allowed for use in shown.citations.uses(name))
            facts += [fact for use in uses if shown.applies(use, either_way=True) for fact in use.facts]
    return _finishes(marker, facts)


def _is_minimum(marker: Marker, goal: Step) -> bool:
    """Whether `convex_min` gives the goal, for a function that the student has begun to differentiate."""
    session = marker.session
    if "convex_min" not in session.problem.allowed:
        return False
    gap = session.gap(goal, next(cases(goal.left, goal.right)))
    uses = session.citations(gap, ">=").uses("convex_min")
    return _finishes(marker, [fact for use in uses if isinstance(use, Minimum) for fact in use.facts])


def _forms(marker: Marker, chains: tuple[Statement, ...]) -> Iterator[Step]:
    """For a `find`, its expression equated with each term that the page shows to be equal to it."""
    posed = marker.goal.steps[0]
    for run in (run for chain in chains for run in marker.session.runs(chain)):
        forms = [replace(posed, right=term) for term in run.terms]
        if all(step.relation == "=" for step in run.steps) and any(
            _holds(marker, _is_same, f) for f in forms
        ):
            yield from forms


def _sides(marker: Marker, form: Step, bindings: Bindings, folded: bool) -> list:
    return [marker.goal.likeness.unfolders[folded].unfold(side, bindings) for side in (form.left, form.right)]


def _is_same(marker: Marker, form: Step) -> bool:
    """Whether the right side is the expression, or else equals it and is more than a bare number."""
    prover = marker.session.prover
    gaps = (prover.meaning.of(marker.session.gap(form, b)) for b in cases(form.left, form.right))
    return all(map(prover.algebra.is_zero, gaps))


def _is_new_form(marker: Marker, form: Step) -> bool:
    """Whether the right side no longer holds the expression, folded or unfolded."""
    if form.right.bare().op == form.left.bare().op == "hess":
        return False  # the same entry, with its subscripts exchanged
    budget, bindings = marker.session.budget, next(cases(form.left, form.right))
    for folded in (True, False):
        posed, other = _sides(marker, form, bindings, folded)
        wanted = shape(posed, budget)
        shapes = [shape(term, budget) for term in subterms(other, written=True)]
        if any(shape_ratio(part, wanted) or wanted.items() <= part.items() for part in shapes):
            return False
    return True


def _derived(node: Node) -> set[Symbol]:
    return {part.args[0].sym for part in reachable(node) if part.op in ("grad", "hess")}


def _lacks_only_definitions(marker: Marker, form: Step) -> bool:
    problem = marker.session.problem
    allowed = problem.target.names
    unwanted = [problem.names.get(name) for name in forbidden(form.right, allowed)]
    return bool(unwanted) and all(s and s.body and not forbidden(s.body, allowed) for s in unwanted)


def _is_worked_out(marker: Marker, form: Step) -> bool:
    """Whether the new form took more than multiplying out, and has shed a name that is not allowed."""
    target = marker.session.problem.target
    if any(function.own or function in _derived(form.left) for function in _derived(form.right)):
        return False
    before = {name for node in reachable(form.left) for name in forbidden(node, target.names)}
    return _uses_more_than_goal(marker, form) or len(forbidden(form.right, target.names)) < min(
        2, len(before)
    )

"""The credit for a whole proof: the best argument that its right steps hold, or else how far they get.

Every figure is a maximum over sets of right steps, so more right work never earns less.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from mclib.proofs.conclusion import concludes, is_result
from mclib.proofs.credit.marker import Marker
from mclib.proofs.credit.progress import is_left_unsimplified, is_open, is_tied, progress, spans_goal
from mclib.proofs.credit.scale import Credit, Lack, Progress, worth
from mclib.proofs.limits import CREDIT_WORK, LAST_STEP_WORK, STEP_WORK, Budget, Invalid
from mclib.proofs.printing import text
from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.session import NotProved
from mclib.proofs.syntax import Problem, Statement, Step

_MAX_RESULTS = 6
_BROKEN_OFF = (Lack.END, Lack.REST, Lack.LINK)  # what a false step leaves behind
Located = list[tuple[Lack, Step]]


@dataclass(frozen=True)
class Page:
    """A proof after its first pass. `places` has the words for where each step is, as "Line 3"."""

    chains: tuple[Statement, ...]
    marker: Marker
    refuter: Refuter
    false: list[Step]
    undecided: list[Step]
    mended: Mapping[Step, Step]
    places: Mapping[Step, str]
    is_closed_in_words: bool

    @property
    def problem(self) -> Problem:
        return self.marker.session.problem

    @cached_property
    def is_free(self) -> bool:
        """Whether the checker can prove the goal with no help."""
        return _finished(Marker(self.problem, self.marker.examples)) == []


def assess(page: Page, concluded: bool) -> Credit:
    """`concluded` says that the first pass has already found the goal to follow."""
    budget = Budget(CREDIT_WORK, STEP_WORK)
    page.marker.session.budget.total += CREDIT_WORK // 2
    steps = list(page.marker.lacks)
    best = max(_arguments(page, concluded, budget), key=_worth, default=None)
    if best == [] and not page.false:
        return Credit(1.0)
    reached = progress(page.marker, page.chains, steps)
    if best is None or _worth(best) <= reached.value:
        return Credit(reached.value, _next_step(page, reached, best, concluded))
    # One wrong expression in a chain makes both its links false.
    slips = [step for step in page.false if not any(step.left is other.right for other in page.false)]
    value = max(reached.value, min(_worth(best), Lack.SLIP.keeps ** len(slips)))
    if slips and all(lack is not Lack.FACTOR for lack, _ in best):
        best = [(Lack.SLIP, slips[0]), *(pair for pair in best if pair[0] not in _BROKEN_OFF)]
    first = dict(reversed(best))
    if Lack.END in first and first.get(Lack.NAME) is first[Lack.END]:
        del first[Lack.NAME]  # the lemma of a step that is not there
    advice = [f"{page.places[first[lack]]} {lack.advice}" for lack in dict(best) if lack in first]
    return Credit(round(value, 2), " ".join(advice))


def _worth(lacks: Located) -> float:
    return worth(lack for lack, _ in lacks)


def _arguments(page: Page, concluded: bool, budget: Budget) -> Iterator[Located]:
    """What is lacking in each way to the goal: first from all right steps, and then from ever better ones."""
    marker, chains = page.marker, page.chains
    levels = sorted({1.0, *map(worth, marker.lacks.values())})
    lacks = _argument(page, marker, chains, concluded)
    if lacks is not None:
        yield lacks
        for least in levels[1:]:
            better = _replayed(page, chains, budget, least)
            if better is None or (lacks := _argument(page, better, chains, False)) is None:
                break
            yield lacks
    elif page.mended:
        chains = tuple(
            replace(chain, steps=steps)
            for chain in chains
            for steps in (chain.steps, *((page.mended[step],) for step in chain.steps if step in page.mended))
        )
        mended = _replayed(page, chains, budget, 0)
        if mended and (lacks := _argument(page, mended, chains, False)) is not None:
            yield [
                (Lack.FACTOR, next(iter(page.mended))),
                *(pair for pair in lacks if pair[0] not in (Lack.END, Lack.REST)),
            ]


def _replayed(page: Page, chains: tuple[Statement, ...], budget: Budget, least: float) -> Marker | None:
    try:
        marker = Marker(page.problem, page.marker.examples, budget, least)
    except Invalid:  # the budget ran out among the givens
        return None
    waiting = [*page.marker.lacks, *page.mended.values()]
    chain_of = {step: chain for chain in chains for step in chain.steps}
    waiting = [step for step in waiting if step in chain_of]
    for position, step in enumerate(waiting):
        with suppress(NotProved):
            marker.prove(step, "")
        if position + 1 == len(waiting) or chain_of[waiting[position + 1]] is not chain_of[step]:
            marker.finish(chain_of[step])
    return marker


def _argument(page: Page, marker: Marker, chains: tuple[Statement, ...], concluded: bool) -> Located | None:
    """The lacks of the way to the goal that `marker` has found; None if there is no way."""
    steps = [step for step in marker.lacks if step in page.places]
    lacks = [(lack, step) for step in steps for lack in marker.lacks[step]]
    concluded = concluded or concludes(marker.session, chains)
    if page.problem.target.expression:
        return lacks if concluded or _has_result(page, marker, chains) else None
    written = list(marker.lacks)
    tied = spans_goal(marker, chains) or is_tied(marker, written, lambda: page.is_free)
    by_lemma = [step for step in steps if step in marker.by_lemma or marker.lacks[step]]
    if not tied and not by_lemma and not marker.derivatives:
        return None
    last = max(reversed(list(page.places)), key=lambda step: step.line)
    if concluded and not page.is_closed_in_words and is_left_unsimplified(marker, last):
        lacks.append((Lack.END, last))
    if not concluded:
        has_failed = last in page.undecided and not is_open(marker, last) and last not in marker.lacks
        missing = None if has_failed else _finished(marker)
        if missing is None:
            return None
        # Where the checker could do it all alone, it is no sign of nearness that it can do the rest.
        is_free = not missing and page.is_free
        lacks += [(lack, last) for lack in (Lack.REST if is_free else Lack.END, *missing)]
        tied = tied or any(step not in written for step in marker.by_lemma)
    if tied and (loose := _loose_square(page, marker, chains)):
        return [*lacks, (Lack.LINK, loose)]
    if tied:
        return lacks
    return [*lacks, (Lack.LINK, by_lemma[-1])] if by_lemma else None


def _loose_square(page: Page, marker: Marker, chains: tuple[Statement, ...]) -> Step | None:
    """A square that is only said not to be negative, if the checker has to find what it is there for."""
    alone = [chain for chain in chains if all(step in marker.evident for step in chain.steps)]
    squares = [c for c in alone if any(node.op == "pow" for term in c.terms for node in term.walk())]
    if not squares or marker.by_lemma or not marker.goal.hides_definitions:
        return None
    others = tuple(chain for chain in chains if chain not in squares)
    without = _replayed(page, others, Budget(CREDIT_WORK, STEP_WORK), 0)
    is_idle = without and (concludes(without.session, others) or _finished(without) is not None)
    return None if is_idle else squares[-1].steps[0]


def _finished(marker: Marker) -> list[Lack] | None:
    """Write the goal below the proof, and see what that step lacks."""
    goals = [replace(goal) for goal in marker.session.problem.target.steps]
    budget = marker.session.budget
    budget.per_step = LAST_STEP_WORK
    try:
        for goal in goals:
            marker.prove(goal, "")
    except NotProved:
        return None
    finally:
        budget.per_step = STEP_WORK
    return [lack for goal in goals for lack in marker.lacks[goal]]


def _has_result(page: Page, marker: Marker, chains: tuple[Statement, ...]) -> bool:
    """Whether a right result stands somewhere, though no unbroken chain leads to it."""
    expression = page.problem.target.expression
    assert expression is not None
    terms = [step.right for chain in chains for step in chain.steps if step.relation == "="]
    for term in [term for term in terms[::-1] if is_result(marker.session, term)][:_MAX_RESULTS]:
        step = Step(expression, "=", term, 0)
        if page.refuter.passes(step):
            with suppress(NotProved):
                marker.session.prove(step, "")
                return True
    return False


def _next_step(page: Page, reached: Progress, best: Located | None, concluded: bool) -> str:
    """Where the right work ends, and what kind of step comes next."""
    if best:
        lack, step = min(best, key=lambda pair: pair[0].keeps)
        return f"{page.places[step]} {lack.advice}"
    target, stuck = page.problem.target, sorted([*page.false, *page.undecided], key=lambda step: step.line)
    if stuck:
        where = f"From {page.places[stuck[0]].lower()} on, the proof needs"
    elif concluded:
        where = (
            f"Line {max(step.line for step in page.places)} leaves the work to the checker. The proof needs"
        )
    elif page.places:
        where = f"After line {max(step.line for step in page.places)} the proof needs"
    else:
        where = "The proof needs"
    if reached is Progress.NEARLY:
        return f"{where} one more equation: put in the definition of each name that is not allowed."
    if target.expression:
        start = "" if reached.value >= Progress.REWRITTEN.value else f" from `{text(target.expression)}`"
        return f"{where} right equations that lead{start} to a result in the names allowed."
    if reached is Progress.PREPARED:
        return f"{where} the key step: apply an allowed lemma to what you have, and write what it gives."
    if all(step.relation == "=" for step in target.steps):
        other = ", or the case of equality in a lemma" if "log_bound" in page.problem.allowed else ""
        return f"{where} equations that lead from one side of the goal to the other{other}."
    idea = "an allowed lemma applies, or a square shows" if page.problem.allowed else "its sign shows"
    return f"{where} an idea: rewrite the difference of the goal's two sides, by equations, until {idea}."

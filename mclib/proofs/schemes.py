"""Make a marking scheme from model proofs, and test it before anybody is marked by it."""

from collections.abc import Iterator, Sequence

from mclib.proofs.checker import check, in_the_problem, read_problem
from mclib.proofs.credit.scheme import Scheme, route_of
from mclib.proofs.limits import Invalid
from mclib.proofs.printing import step_text, text
from mclib.proofs.reading.lexer import split_lines
from mclib.proofs.syntax import Problem

_MOST_FOR_NO_WORK = 1 / 4


def make_scheme(problem: str, models: Sequence[str]) -> Scheme:
    """Make a scheme with one route for each model proof. Raises ValueError if a mark cannot be used."""
    parsed, routes = _parsed(problem), []
    for number, model in enumerate(models, 1):
        try:
            routes.append(route_of(parsed, model))
        except Invalid as fault:
            raise ValueError(f"Line {fault.line} of model proof {number}: {fault.message}") from None
    return Scheme(routes)


def tested_scheme(problem: str, models: Sequence[str], before: Sequence[str] = ()) -> Scheme:
    """Make a scheme, and raise ValueError if it marks unfairly. `before` has the proof of the task before."""
    scheme = make_scheme(problem, models)
    if faults := [*_faults(problem, models, scheme, before)]:
        raise ValueError(" ".join(faults))
    return scheme


def _faults(problem: str, models: Sequence[str], scheme: Scheme, others: Sequence[str]) -> Iterator[str]:
    """Yield each way in which a scheme marks unfairly."""
    for number, model in enumerate(models, 1):
        report = check(problem, model, scheme)
        if report.credit < 1:
            yield f"Model proof {number} earns only {report.credit:.0%}. {report.message}"
            continue
        lines, before = split_lines(model), 0.0
        for end in range(1, len(lines)):
            credit = check(problem, "\n".join(lines[:end]), scheme).credit
            if credit < before:
                yield f"Model proof {number} earns less with its line {end} than without it."
            before = credit
    no_work = [("The goal alone", _bare_goal(_parsed(problem)))]
    for what, proof in no_work + [("The proof of the task before", other) for other in others]:
        if (credit := check(problem, proof, scheme).credit) > _MOST_FOR_NO_WORK:
            yield (
                f"{what} earns {credit:.0%}. Put the points on a line that it does not have, "
                "or pose the problem as a `find`."
            )


def _parsed(problem: str) -> Problem:
    try:
        return read_problem(problem)[-1]
    except Invalid as error:
        raise ValueError(in_the_problem(error)) from None


def _bare_goal(problem: Problem) -> str:
    """Write the goal as its own proof, with every lemma that is allowed."""
    target = problem.target
    if target.expression:
        return f"{text(target.expression)} = {text(target.expression)}"
    lemmas = f" by {', '.join(problem.allowed)}" if problem.allowed else ""
    return "\n".join(step_text(goal) + lemmas for goal in target.steps)

"""Make a marking scheme from model proofs, and test it before anybody is marked by it."""

import re
from collections.abc import Iterator, Sequence

from mclib.proofs.checker import check, in_the_problem, read_problem
from mclib.proofs.credit.claims import Pattern, Posed
from mclib.proofs.credit.marking import Milestone, Route, Scheme
from mclib.proofs.limits import Invalid
from mclib.proofs.printing import step_text, text
from mclib.proofs.reading.lexer import remarks, split_lines, token_lines
from mclib.proofs.reading.proof import read_proof
from mclib.proofs.refuter.counterexamples import Samples
from mclib.proofs.syntax import Problem, Statement

_MOST_FOR_NO_WORK = 1 / 4
_MARK = re.compile(r"\[(\d+(?:\.\d+)?)\] *(.*)")
_EVEN_PHRASES = {
    "equation": "a rewriting",
    "inequality": "an inequality",
    "grad": "a first derivative",
    "hess": "a second derivative",
}


def make_scheme(problem: str, models: Sequence[str]) -> Scheme:
    """Make a scheme with one route for each model proof. Raises ValueError if a mark cannot be used."""
    parsed, routes = _parsed(problem), []
    for number, model in enumerate(models, 1):
        try:
            routes.append(_route(parsed, model))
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


def _route(problem: Problem, model: str) -> Route:
    """Make a model proof's route from its marks. Without marks, each step that does work counts alike."""
    proof = read_proof(token_lines(model), problem, Samples().passes)
    posed = Posed(proof.problem)
    chains = [chain for chain in proof.statements if chain.steps and chain.keyword != "condition"]
    is_find = problem.target.expression is not None
    has_ending = is_find or posed.is_stated(posed.claims(chains[-1:]))
    marks = {line: found for line, remark in remarks(model).items() if (found := _MARK.match(remark))}
    if marks:
        last = max((step.line for chain in chains for step in chain.steps), default=0)
        return [_marked(posed, chains, n, mark, has_ending and n >= last) for n, mark in marks.items()]
    steps = [(chain, place) for chain in chains for place in range(len(chain.steps))]
    patterns = [_pattern(posed, chain, n, n + 1) for chain, n in (steps[:-1] if has_ending else steps)]
    route = [
        Milestone(1, f"{_EVEN_PHRASES[pattern.kind]}, as in step {number} of the model proof", pattern)
        for number, pattern in enumerate(patterns, 1)
        if pattern
    ]
    if has_ending or not route:
        route.append(Milestone(1, "the result" if is_find else "the conclusion", None))
    return route


def _marked(posed: Posed, chains: list[Statement], line: int, mark: re.Match, is_ending: bool) -> Milestone:
    points, phrase = float(mark[1]), mark[2]
    if not (points and phrase):
        raise Invalid("A mark needs points and a phrase, as in `# [2] the difference as one sum`.", line)
    if is_ending:
        return Milestone(points, phrase, None)
    for chain in reversed(chains):
        if places := [n for n, step in enumerate(chain.steps) if step.line == line]:
            if pattern := _pattern(posed, chain, places[0], places[-1] + 1):
                return Milestone(points, phrase, pattern)
            raise Invalid("This line has points, but says nothing that the problem does not.", line)
    raise Invalid("This line has points, but no step. Put them on the line of the relation sign.", line)


def _pattern(posed: Posed, chain: Statement, start: int, stop: int) -> Pattern | None:
    """Make the pattern of some steps. Equations speak of the term with which their run of equations began."""
    first = start
    while first and chain.steps[first - 1].relation == "=":
        first -= 1
    if chain.span(start, stop).relation != "=":
        return posed.pattern(chain.span(start, stop), chain.terms[first:start])
    return posed.pattern(chain.span(first, stop), chain.terms[first + 1 : start + 1])

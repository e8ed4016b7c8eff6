"""From text to a verdict."""

from dataclasses import dataclass, field

from mclib.proofs import parser
from mclib.proofs.conclusion import missing
from mclib.proofs.lexer import remarks, split_lines, statements
from mclib.proofs.limits import Invalid
from mclib.proofs.refuter.counterexamples import Refuter
from mclib.proofs.report import Report, Row, TypesetProblem, problem_rows, proof_rows
from mclib.proofs.session import GIVING_UP, NotProved, Session
from mclib.proofs.syntax import Problem, Statement, Step


@dataclass
class _Outcome:
    verdict: str = "proved"
    line: int | None = None
    message: str = "Every step holds for all sizes and values, and the goal follows."
    marks: dict[Step, tuple[str, str]] = field(default_factory=dict)


def check(problem: str, proof: str | None = None) -> Report:
    """Check a proof, step by step.

    With one argument, the text holds a problem, the line `proof`, and the proof. With two, `proof` is
    only what follows that line: lines count within it, and nothing in it can change the problem.
    """
    text = problem if proof is None else proof
    header: tuple[Row, ...] = ()
    in_problem = True
    try:
        above, below = parser.split(problem)
        if proof is not None and below:
            raise Invalid("The problem already holds a proof.", below[0][0].line)
        parsed = parser.parse_problem(above)
        end = above[-1][-1].line
        header = problem_rows(
            parsed, {line: remark for line, remark in remarks(problem).items() if line <= end}
        )
        in_problem = False
        steps = parser.parse_proof(below if proof is None else statements(proof), parsed)
        in_problem = True
        session, refuter = _prepared(parsed)
    except Invalid as error:
        if in_problem and proof is not None:
            place = f"Line {error.line} of the problem" if error.line else "In the problem"
            return Report("invalid", None, f"{place}: {error.message}", None, header)
        message = f"Line {error.line}: {error.message}" if error.line else error.message
        return Report("invalid", error.line, message, _line_text(text, error.line), header)
    outcome = _judged(session, refuter, steps)
    rows = proof_rows(steps, outcome.marks, remarks(text))
    return Report(
        outcome.verdict, outcome.line, outcome.message, _line_text(text, outcome.line), header, rows
    )


def typeset_problem(problem: str) -> TypesetProblem:
    """A problem as typeset mathematics. Raises ValueError if the text is not a problem."""
    try:
        above = parser.split(problem)[0]
        parsed = parser.parse_problem(above)
    except Invalid as error:
        raise ValueError(f"Line {error.line}: {error.message}" if error.line else error.message) from None
    end = above[-1][-1].line
    return TypesetProblem(
        problem_rows(parsed, {n: remark for n, remark in remarks(problem).items() if n <= end})
    )


def _line_text(text: str, line: int | None) -> str | None:
    return None if line is None else split_lines(text)[line - 1].strip().lstrip("\ufeff")


def _prepared(problem: Problem) -> tuple[Session, Refuter]:
    session = Session(problem)
    session.assume_givens()
    # Intervals cannot confirm an equation that follows from the others, so the refuter is spared those.
    refuter = Refuter(problem, [given for given in problem.givens if given not in session.implied])
    if not refuter.has_example():
        raise Invalid(
            "No values were found that satisfy all the givens. They may contradict each other, "
            "and then anything would follow from them.",
            problem.givens[-1].line,
        )
    return session, refuter


def _judged(session: Session, refuter: Refuter, proof: tuple[Statement, ...]) -> _Outcome:
    outcome = _Outcome()
    for statement in proof:
        session.define(statement)
        for step in statement.steps:
            # A few small worlds expose most slips, at far less cost than a search that fails.
            failure = refuter.counterexample(step, quick=True) if step.relation != "=" else None
            if failure is None:
                try:
                    uses = session.prove(step, statement.label or f"line {step.line}")
                except NotProved as advice:
                    failure = refuter.counterexample(step)
                    outcome.marks[step] = ("undecided", "not decided")
                    if outcome.verdict == "proved":
                        outcome.verdict, outcome.line = "undecided", step.line
                        outcome.message = (
                            f"Line {step.line} may be true, but the checker cannot see why. {advice}"
                        )
                else:
                    outcome.marks[step] = ("proved", _reason(step, uses))
            if failure:
                outcome.marks[step] = ("refuted", failure.partition(".")[0].removeprefix("is "))
                return _Outcome("refuted", step.line, f"Line {step.line} {failure}", outcome.marks)
        if statement.steps:
            session.finish(statement)
    if outcome.verdict == "proved":
        _conclude(session, proof, outcome)
    return outcome


def _conclude(session: Session, proof: tuple[Statement, ...], outcome: _Outcome) -> None:
    try:
        lack = missing(session, proof)
    except GIVING_UP:
        outcome.verdict, outcome.line = "undecided", proof[-1].line
        outcome.message = (
            "Every step holds, but the checker cannot tell whether the goal follows. End on the goal itself."
        )
        return
    if lack:
        outcome.verdict, outcome.message = "incomplete", lack
    elif session.problem.target.expression:
        outcome.message = "Every step holds for all sizes and values, and the result has the form asked for."


def _reason(step: Step, uses: frozenset[str]) -> str:
    if step.relation != "=":
        return f"by {', '.join(sorted(uses))}" if uses else "signs"
    is_derivative = any(
        node.op in ("grad", "hess") for side in (step.left, step.right) for node in side.walk()
    )
    return "differentiation" if is_derivative else "algebra"

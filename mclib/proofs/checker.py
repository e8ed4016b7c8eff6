"""From text to a verdict and a credit."""

import gc

from mclib.proofs.conclusion import missing
from mclib.proofs.credit.assessment import Page, assess
from mclib.proofs.credit.progress import is_open
from mclib.proofs.credit.scale import Credit
from mclib.proofs.judging import Judge
from mclib.proofs.limits import Invalid, TooLong
from mclib.proofs.reading import parser
from mclib.proofs.reading.lexer import Lines, remarks, split_lines, token_lines
from mclib.proofs.reading.markup import with_backslashes
from mclib.proofs.reading.proof import Proof, read_proof, without_pasted
from mclib.proofs.report import Report, TypesetProblem
from mclib.proofs.rows import Row, numbered, problem_rows, proof_rows
from mclib.proofs.syntax import Problem, Step

_MAX_NOTES = 8
_IN_WORDS = (
    "The checker found no equation or inequality, and it does not judge words. Write the steps as formulas, "
    "as the book's page “Writing checked proofs” explains."
)


def check(problem: str, proof: str | None = None) -> Report:
    """Check a proof, step by step.

    With one argument, the text holds a problem, the line `proof`, and the proof. With two, `proof` is
    only what follows that line: lines count within it, and nothing in it can change the problem.
    """
    # Nearly all that a check makes lives until it ends, so the collector would only waste time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _check(with_backslashes(problem), proof and with_backslashes(proof))
    finally:
        if was_collecting:
            gc.collect(0)
            gc.enable()


def _check(problem: str, proof: str | None) -> Report:
    text = problem if proof is None else proof
    header: tuple[Row, ...] = ()
    try:
        above, below = parser.split(problem)
        if proof is not None and below:
            raise Invalid("The problem already holds a proof.", below[0][0].line)
        parsed = parser.parse_problem(above)
        header = _header(parsed, problem, above)
        read = _read(text, below if proof is None else None, above, parsed)
        judge = _judge(read, parsed)
    except Invalid as error:
        if proof is not None:
            place = f"Line {error.line} of the problem" if error.line else "In the problem"
            return Report("invalid", None, f"{place}: {error.message}", None, header)
        return Report("invalid", error.line, _located(error), _line_text(text, error.line), header)
    return _report(judge, text, header)


def typeset_problem(problem: str) -> TypesetProblem:
    """A problem as typeset mathematics. Raises ValueError if the text is not a problem."""
    try:
        above = parser.split(problem)[0]
        return TypesetProblem(_header(parser.parse_problem(above), problem, above))
    except Invalid as error:
        raise ValueError(_located(error)) from None


def _header(problem: Problem, text: str, lines: Lines) -> tuple[Row, ...]:
    end = lines[-1][-1].line
    return problem_rows(problem, {line: remark for line, remark in remarks(text).items() if line <= end})


def _located(error: Invalid) -> str:
    return f"Line {error.line}: {error.message}" if error.line else error.message


def _line_text(text: str, line: int | None) -> str | None:
    return None if line is None else split_lines(text)[line - 1].strip()


def _read(text: str, lines: Lines | None, posed: Lines, problem: Problem) -> Proof:
    try:
        proof = read_proof(without_pasted(token_lines(text), posed) if lines is None else lines, problem)
    except (Invalid, TooLong) as error:
        return Proof(problem, faults=[error.fault if isinstance(error, TooLong) else error])
    if proof.words and not (proof.faults or proof.closing or any(s.steps for s in proof.statements)):
        proof.faults.append(proof.passed_over[0] if proof.passed_over else Invalid(_IN_WORDS))
    return proof


def _judge(proof: Proof, problem: Problem) -> Judge:
    """Raises Invalid only for a fault of the problem."""
    try:
        return Judge(proof)
    except Invalid as error:
        if proof.problem.givens == problem.givens:
            raise
        return Judge(Proof(problem, faults=[error]))  # the fault may lie with an argmax of the student's


def _report(judge: Judge, text: str, header: tuple[Row, ...]) -> Report:
    concluded, proof = judge.run(), judge.proof
    places = {
        step: f"Line {step.line}" + (f" (step {n})" if n else "")
        for step, n in numbered(judge.chains).items()
    }
    false, undecided = judge.steps("refuted"), judge.steps("undecided")
    mended = {step: mending.step for step, mending in judge.mendings.items() if step in places}
    chains, is_closed = tuple(judge.chains), proof.closing is not None
    page = Page(chains, judge.marker, judge.refuter, false, undecided, mended, places, is_closed)
    verdict, line, message = _verdict(judge, concluded, places)
    credit = assess(page, concluded) if judge.chains else Credit(0.0)
    if (concluded or credit.value == 1) and judge.goal_is_refuted():
        verdict, line, credit = "undecided", None, Credit(0.0)
        message = (
            "The steps seem to give the goal, yet it has a counterexample. That is a fault in the checker."
        )
    notes = [f"Line {line} has two readings. It was read with {reading}." for line, reading in proof.readings]
    unread = [*proof.faults[1:], *proof.passed_over]
    notes += [f"Line {f.line} was not read in full. {f.message}" for f in unread if _located(f) != message]
    is_doubtful = verdict == "undecided" or any(is_open(judge.marker, step) for step in undecided)
    is_doubtful |= proof.is_partly_unread or any(step.line in proof.unsure for step in false)
    return Report(
        verdict,
        line,
        " ".join([message, *list(dict.fromkeys(notes))[:_MAX_NOTES]]),
        _line_text(text, line),
        header,
        proof_rows(judge, remarks(text)),
        credit=credit.value,
        advice=credit.advice,
        needs_review=is_doubtful and credit.value < 1,
    )


def _verdict(judge: Judge, concluded: bool, places: dict[Step, str]) -> tuple[str, int | None, str]:
    if faults := judge.proof.faults:
        return "invalid", faults[0].line, _located(faults[0])
    for step in (*judge.steps("refuted"), *judge.steps("undecided")):
        outcome = judge.outcomes[step]
        return outcome.status, step.line, f"{places[step]} {outcome.message}"
    if not concluded:
        return "incomplete", None, missing(judge.session, tuple(judge.chains))
    end = "the result has the form asked for" if judge.problem.target.expression else "the goal follows"
    return "proved", None, f"Every step holds for all sizes and values, and {end}."

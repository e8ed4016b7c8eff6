"""From text to a verdict and a credit."""

import gc

from mclib.proofs.conclusion import missing
from mclib.proofs.credit.marking import Marking, Scheme
from mclib.proofs.judging import Judge
from mclib.proofs.limits import Invalid, Refusal
from mclib.proofs.reading import parser
from mclib.proofs.reading.lexer import Lines, remarks, split_lines, token_lines
from mclib.proofs.reading.markup import spellings
from mclib.proofs.reading.proof import Proof, read_proof, without_pasted
from mclib.proofs.refuter.counterexamples import Samples
from mclib.proofs.report import Report, TypesetProblem
from mclib.proofs.rows import Row, numbered, problem_rows, proof_rows
from mclib.proofs.syntax import Problem

_MAX_NOTES = 4
_IN_WORDS = (
    "The checker found no equation or inequality, and it does not judge words. Write the steps as formulas, "
    "as the book's page “Writing checked proofs” explains."
)
_BY_ANOTHER_ROUTE = (
    "Every step holds, and the goal follows. But the marking scheme does not know this route: "
    "either it is new, or it skips the key step."
)
_AT_ODDS = "The steps seem to give the goal, yet it has a counterexample. That is a fault in the checker."
_LAST_STEP = "Every step holds. Carry the formulas on until they arrive at the goal."
_LEFT_TO_CHECKER = "Every step holds, but the idea is not written down. Show why the goal is true."


def check(problem: str, proof: str | None = None, scheme: Scheme | None = None) -> Report:
    """Check a proof, step by step.

    With one argument, the text holds a problem, the line `proof`, and the proof. With two, `proof` is
    only what follows that line: lines count within it, and nothing in it can change the problem. The credit
    is by `scheme`; without one, it is 1 if the steps that were read hold and give the goal, and else 0.
    """
    # Nearly all that a check makes lives until it ends, so the collector would only waste time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _check(problem, proof, scheme)
    finally:
        if was_collecting:
            gc.collect(0)
            gc.enable()


def _check(problem: str, proof: str | None, scheme: Scheme | None) -> Report:
    text = problem if proof is None else proof
    header: tuple[Row, ...] = ()
    try:
        rows, above, below, parsed = read_problem(problem)
        if proof is not None and below:
            raise Invalid("The problem already holds a proof.", below[0][0].line)
        header, samples = rows, Samples()
        attempts = ((each, _read(each, proof is None, above, parsed, samples)) for each in spellings(text))
        text, read = min(attempts, key=lambda attempt: len(attempt[1].faults) + attempt[1].words)
        judge = _judge(read, parsed, goal_holds=scheme is not None)
    except Invalid as error:
        if proof is not None:
            return Report("invalid", None, in_the_problem(error), None, header)
        return Report("invalid", error.line, _located(error), _line_text(text, error.line), header)
    return _report(judge, text, header, scheme)


def read_problem(text: str) -> tuple[tuple[Row, ...], Lines, Lines, Problem]:
    """Read the first spelling that is a problem: its rows, its statements, the lines below, its meaning."""
    for spelling in spellings(text):
        try:
            above, below = parser.split(spelling)
            problem = parser.parse_problem(above)
        except Invalid as error:
            fault = error  # that of the last spelling, the plain one, is reported
        else:
            beside = {n: remark for n, remark in remarks(spelling).items() if n <= above[-1][-1].line}
            return problem_rows(problem, beside), above, below, problem
    raise fault


def typeset_problem(problem: str) -> TypesetProblem:
    """A problem as typeset mathematics. Raises ValueError if the text is not a problem."""
    try:
        return TypesetProblem(read_problem(problem)[0])
    except Invalid as error:
        raise ValueError(_located(error)) from None


def in_the_problem(fault: Invalid) -> str:
    """Word a fault that is the problem's, and not the proof's."""
    place = f"Line {fault.line} of the problem" if fault.line else "In the problem"
    return f"{place}: {fault.message}"


def _located(error: Invalid) -> str:
    return f"Line {error.line}: {error.message}" if error.line else error.message


def _line_text(text: str, line: int | None) -> str | None:
    return None if line is None else split_lines(text)[line - 1].strip()


def _read(text: str, has_problem: bool, posed: Lines, problem: Problem, samples: Samples) -> Proof:
    try:
        typed = parser.split(text)[1] if has_problem else token_lines(text)
        if not (has_problem or typed or set(text).isdisjoint("=<>≤≥")):
            raise Invalid("What follows `#` is a remark, and is not checked. Write the formulas without it.")
        lines = typed if has_problem else without_pasted(typed, posed)
        reasons = [remark for line, remark in remarks(text).items() if lines and line >= lines[0][0].line]
        proof = read_proof(lines, problem, samples.passes, reasons)
    except Invalid as error:
        return Proof(problem, faults=[error])
    if proof.words and not (proof.faults or proof.result or any(s.steps for s in proof.statements)):
        proof.faults.append(proof.passed_over[0] if proof.passed_over else Refusal(_IN_WORDS))
    return proof


def _judge(proof: Proof, problem: Problem, goal_holds: bool) -> Judge:
    """Raises Invalid only for a fault of the problem."""
    try:
        return Judge(proof, goal_holds)
    except Invalid as error:
        if proof.problem.givens == problem.givens:
            raise
        return Judge(Proof(problem, faults=[error]))  # the fault may lie with an argmax of the student's


def _report(judge: Judge, text: str, header: tuple[Row, ...], scheme: Scheme | None) -> Report:
    concluded = judge.run()
    marking = Marking(scheme, judge, concluded) if scheme else None
    concluded = marking.concluded if marking else concluded
    verdict, line, message = _verdict(judge, concluded)
    credit = marking.credit if marking else float(concluded and judge.is_flawless)
    if concluded and judge.goal_is_refuted():
        return Report("undecided", None, _AT_ODDS, None, header, needs_review=True)
    if marking:
        needs_review = credit < 1 and (judge.has_open_line or marking.is_doubtful)
    else:  # all or nothing, so one step that is surely false settles it
        needs_review = credit < 1 and judge.has_open_line and not judge.has_false_step
    if marking and verdict == "proved" and credit < 1:  # the prover has done a part that earns points
        is_elsewhere = needs_review and not marking.has_key
        verdict = "undecided" if is_elsewhere else "incomplete"
        message = _BY_ANOTHER_ROUTE if is_elsewhere else _LAST_STEP if marking.has_key else _LEFT_TO_CHECKER
    return Report(
        verdict,
        line,
        " ".join([message, *_notes(judge.proof, message)]),
        _line_text(text, line),
        header,
        proof_rows(judge, remarks(text)),
        credit=credit,
        needs_review=needs_review,
        milestones=tuple(marking.milestones if marking else ()),
    )


def _notes(proof: Proof, message: str) -> list[str]:
    """Say how lines were read: one note for each line that was not read in full."""
    notes = [f"Line {n} has two readings or more. It was read with {way}." for n, way in proof.readings]
    faults = [*proof.faults, *proof.passed_over]
    named = [fault.line for fault in faults if _located(fault) == message]
    unread = {fault.line: fault for fault in reversed(faults)}
    notes += [_located(fault) for line, fault in reversed(unread.items()) if line not in named]
    return notes[:_MAX_NOTES]


def _verdict(judge: Judge, concluded: bool) -> tuple[str, int | None, str]:
    if faults := judge.proof.faults:
        return "invalid", faults[0].line, _located(faults[0])
    for step in (*judge.steps("refuted"), *judge.steps("undecided")):
        outcome, number = judge.outcomes[step], numbered(judge.chains)[step]
        place = f"Line {step.line} (step {number})" if number else f"Line {step.line}"
        return outcome.status, step.line, f"{place} {outcome.message}"
    if not concluded:
        return "incomplete", None, missing(judge.session, judge.chains)
    end = "the result has the form asked for" if judge.problem.target.expression else "the goal follows"
    return "proved", None, f"Every step holds for all sizes and values, and {end}."

"""Code tasks: run an answer on cases, and explain the first that it fails."""

import builtins
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from ._case import MISFITS, Attempt, Case, Mistake, result
from ._compare import identical, matches
from ._feedback import Feedback, feedback, labelled, not_attempted, not_defined, recorded
from ._slips import ONE_PASS, general_slip, plain_cause
from .seam import Call, Outcome, Send
from .symptoms import KnownAnswer, Symptom, same_places, same_results, symptom_of

_SIGNATURE = re.compile(r"[^\W\d]\w*(\([\w, ]*\))?")
_STUB = re.compile(r"NotImplementedError: (?:\n  in (?P<function>\w{1,60}):)?")
_NEARLY = 1e-3

FORBIDDEN = Mistake(
    "forbidden function",
    "The task is to write this yourself. Its statement lists the tools that you may use, "
    "and that list holds for any function of yours that this one calls.",
)
CHANGED_INPUT = Mistake(
    "input changed in place",
    "The caller's array is different after the call. `a -= b` and `a[i] = b` write into `a` itself, and "
    "`np.asarray(a)` is no copy. Build a new array instead, as `a = a - b` or `a.astype(float)` does.",
)
PRINTED = Mistake(
    "print for return", "The function prints and then returns `None`. Hand the result back with `return`."
)
OVERWRITTEN = Mistake(
    "name overwritten",
    "This name no longer holds a function. A line such as `f = f(x)` replaces the function by its "
    "result. Give the result another name, and run the cell with your answer again.",
)
UNMENDED = Mistake("bug not found", "It still does what it did at the start. Work through this case by hand.")
NO_RETURN = Mistake("no return", "The function ends without a `return`, so its result is `None`.")


@dataclass(frozen=True, eq=False)
class CodeTask:
    """A function to write, such as `"encode(y, g)"`; or, without brackets, a variable to set.

    `cases` are the visible ones, simplest first. The first of `mistakes` that fits is named.
    `forbidden` lists packages (`"scipy"`) or their functions and classes (`"mclib.softmax"`), and
    `allowed` the exceptions. `tolerance` is absolute for numbers up to 1, and relative beyond.
    `mclib release` works out the wrong answers that are `known`, and which arguments are `needed`.
    """

    signature: str
    cases: Sequence[Case]
    _: KW_ONLY
    mistakes: Sequence[Mistake] = ()
    forbidden: Sequence[str] = ()
    allowed: Sequence[str] = ()
    tolerance: float = 1e-6
    known: Sequence[KnownAnswer] = ()
    needed: Sequence[str] = ()

    def __post_init__(self) -> None:
        if not _SIGNATURE.fullmatch(self.signature):
            raise ValueError(f'A task is named like "encode(y, g)" or "answer", not {self.signature!r}.')
        if isinstance(self.forbidden, str) or isinstance(self.allowed, str):
            raise TypeError('forbidden and allowed are lists of names, such as ["scipy"].')
        _validate(self, self.cases)

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @property
    def parameters(self) -> list[str]:
        return re.findall(r"\w+", self.signature)[1:]


class _Failure(NamedTuple):
    """`evidence` and `remark` may quote the case. `mistake` never does."""

    evidence: list[str]
    mistake: Mistake | None = None
    remark: str = ""


class Trial(NamedTuple):
    """An answer on one case."""

    outcome: Outcome
    attempt: Attempt
    failure: _Failure | None

    @property
    def symptom(self) -> Symptom | None:
        return symptom_of(self.attempt) if self.failure else None


def try_case(task: CodeTask, case: Case, send: Send) -> Trial:
    given = case.arguments if "(" in task.signature else None
    outcome = send(Call(task.name, given, tuple(task.forbidden), tuple(task.allowed)))
    arguments = dict(zip(task.parameters, case.arguments, strict=True))
    got, warned = result(outcome.value), "\n".join(outcome.warnings)
    attempt = Attempt(arguments, case.expect, got, outcome.error or "", warned, task.tolerance)
    return Trial(outcome, attempt, _examine(task, case, outcome, attempt))


def judge_code(task: CodeTask, hidden: Sequence[Case], send: Send) -> Feedback:
    """Run the cases in order, and explain the first that fails."""
    _validate(task, hidden)
    name, visible, trials = task.name, len(task.cases), []
    if not task.cases and not hidden:  # a variable whose only cases are hidden ones, in the student's copy
        if task.parameters:
            raise ValueError(f"The task {name} has no case to check.")
        outcome = send(Call(name))
        return not_defined(name) if outcome.missing else recorded(name, labelled("read as", outcome.value))
    for case in [*task.cases, *hidden]:
        trials.append(trial := try_case(task, case, send))
        if trial.outcome.missing:
            return not_defined(name)
        if trial.failure and len(trials) > visible:
            return _explain_hidden(task, trial.attempt.error, trial.failure.mistake)
        if trial.failure:
            return _explain(task, trials, trial.failure, send)
    headline = f"`{name}` passes {_counted(visible, len(hidden))}."
    if warned := [warning for trial in trials[:visible] for warning in trial.outcome.warnings]:
        return feedback(name, headline, f"warned   {warned[0]}", "A warning costs no points.", passed=True)
    return feedback(name, headline, passed=True)


def _validate(task: CodeTask, cases: Sequence[Case]) -> None:
    for case in cases:
        if not isinstance(case, Case):
            raise TypeError(f"The cases of {task.name} must be Case objects, not {type(case).__name__}.")
        if len(case.arguments) != len(task.parameters):
            raise ValueError(f"A case with {len(case.arguments)} argument(s) does not fit {task.signature}.")


@contextmanager
def _quietly() -> Iterator[None]:
    """Stock nbgrader scores a cell 0 for one warning, even the check's own."""
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        yield


@_quietly()
def _examine(task: CodeTask, case: Case, outcome: Outcome, attempt: Attempt) -> _Failure | None:
    if outcome.forbidden:
        return _Failure([f"called   {', '.join(outcome.forbidden)}"], FORBIDDEN)
    is_rule = callable(case.expect)
    alternatives = [labelled("      or", value) for value in case.also]
    wanted = [] if is_rule else [labelled("expected", case.expect), *alternatives]
    if outcome.error is not None:
        # With no line of the answer below it, the error comes from the call itself.
        if re.fullmatch(r"TypeError: '[\w.]+' object is not callable", outcome.error):
            return _Failure([f"raised   {outcome.error}"], OVERWRITTEN)
        return _Failure([f"raised   {outcome.error}", *wanted], _recognise(task, case, attempt))
    for (name, before), after in zip(attempt.arguments.items(), outcome.arguments, strict=False):
        if not identical(after, before):
            return _Failure([labelled(f"left {name} =", after)], CHANGED_INPUT)
    remark = _apply_rule(case, attempt) if is_rule else _compare(case, attempt)
    if remark is None:
        return None
    evidence = [labelled("returned" if "(" in task.signature else "is      ", attempt.got), *wanted]
    if outcome.value is None and "(" in task.signature:
        return _Failure(evidence, PRINTED if outcome.printed else NO_RETURN)
    if isinstance(remark, Mistake):
        return _Failure(evidence, remark)
    return _Failure(evidence, _recognise(task, case, attempt), remark)


def _diagnose(task: CodeTask, trials: list[Trial], send: Send) -> Mistake | None:
    """Why the last of the `trials` failed, judged by all the visible cases. Surer evidence goes first."""
    first, outcome = trials[-1].attempt, trials[-1].outcome
    if outcome.one_pass and not first.error:
        return ONE_PASS
    if task.known:
        trials = trials + [try_case(task, case, send) for case in task.cases[len(trials) :]]
    attempts = [trial.attempt for trial in trials]
    with _quietly():
        seen = [trial.symptom for trial in trials]
        found = same_results(task.known, seen, first) or general_slip(attempts, first)
        found = found or same_places(task.known, seen, attempts) or plain_cause(first)
    unread = (name for place, name in enumerate(task.parameters) if place in outcome.unread)
    if not (found or first.error) and (name := next((n for n in unread if n in task.needed), None)):
        advice = f"Your function never uses `{name}`, but the result depends on it."
        return Mistake("argument ignored", advice)
    return found


def _compare(case: Case, attempt: Attempt) -> str | None:
    """None if the result is right; otherwise what stands out about it, which may be nothing."""
    if any(attempt.gives(value) for value in (case.expect, *case.also)):
        return None
    got, expected = attempt.got, case.expect
    if isinstance(expected, tuple):
        fits = isinstance(got, tuple | list) and len(got) == len(expected)
        return "" if fits else f"The result should be a tuple of {len(expected)} values."
    if not all(isinstance(value, np.ndarray | int | float) for value in (got, expected)):
        return ""
    if np.shape(got) != np.shape(expected):
        form = f"have shape {np.shape(expected)}" if np.shape(expected) else "be a single number"
        return f"The result has shape {np.shape(got)}, but should {form}."
    if attempt.tolerance < _NEARLY and matches(got, expected, _NEARLY):
        return "That is close, but not close enough. Do not round, or add small constants."
    if np.ndim(expected):
        for place in np.ndindex(np.shape(expected)):
            if not matches(got[place], expected[place], attempt.tolerance):
                return f"The first entry that differs is at {list(place)}."
    return ""


def _apply_rule(case: Case, attempt: Attempt) -> str | Mistake | None:
    try:
        remark = case.expect(attempt)
    except MISFITS:
        return "The result does not have the form that the task asks for."
    if not isinstance(remark, str | Mistake | None):  # True or False would be read the wrong way round
        raise TypeError("A function given as `expect` returns None if the result is right, else a sentence.")
    return remark


def _recognise(task: CodeTask, case: Case, attempt: Attempt) -> Mistake | None:
    by_result = (mistake for mistake, value in case.wrong.items() if attempt.gives(value))
    return next(by_result, None) or next((each for each in task.mistakes if each.shows_in(attempt)), None)


def _explain(task: CodeTask, trials: list[Trial], failure: _Failure, send: Send) -> Feedback:
    """Show how the last of the `trials` failed, and name the likely cause."""
    name, (outcome, attempt, _) = task.name, trials[-1]
    if len(trials) == 1 and (stub := _STUB.match(attempt.error)):
        return not_attempted(name, "raise NotImplementedError()", helper=stub["function"])
    given = [labelled(f"    {parameter} =", value) for parameter, value in attempt.arguments.items()]
    lines = [task.signature + " with" * bool(given), *given, *failure.evidence]
    lines += [f"warned   {warning}" for warning in outcome.warnings[:1]]
    if outcome.printed.strip():
        lines.append("printed  " + outcome.printed.strip()[:400].replace("\n", "\n         "))
    evidence, mistake = "\n".join(lines), failure.mistake or _diagnose(task, trials, send)
    if mistake == UNMENDED:
        return feedback(name, f"`{name}` has a bug.", evidence, UNMENDED.advice, attempted=False)
    next_step = "see where the error arises" if outcome.error else "look at each intermediate value"
    advice = "\n\n".join(filter(None, [failure.remark, _cause(mistake) if mistake else ""]))
    advice = advice or f"Try this case in a cell of your own, and {next_step}."
    return feedback(name, f"`{name}` is not right yet.", evidence, advice, mistake=mistake and mistake.name)


def _explain_hidden(task: CodeTask, error: str, mistake: Mistake | None) -> Feedback:
    """Nothing that the answer returned, printed or raised is repeated: it could carry the case out."""
    if not (mistake or task.parameters or task.cases):
        return feedback(task.name, f"`{task.name}` is not right.")
    kind = error.partition(":")[0]
    raised = f" with {kind}" if isinstance(vars(builtins).get(kind), type) else ""
    passes = "passes the visible cases, but " if task.cases else ""
    headline = f"`{task.name}` {passes}fails a hidden case{raised}."
    if mistake:
        return feedback(task.name, headline, advice=_cause(mistake), mistake=mistake.name)
    advice = (
        "Hidden cases follow the same statement, with other sizes and values. "
        "Look for something in your answer that fits only the visible ones."
    )
    return feedback(task.name, headline, advice=advice)


def _cause(mistake: Mistake) -> str:
    observed = mistake in (FORBIDDEN, CHANGED_INPUT)
    return f"**{'Cause' if observed else 'Likely cause'}: {mistake.name}.** {mistake.advice}"


def _counted(visible: int, hidden: int) -> str:
    counts = [f"{count} {kind}" for count, kind in ((visible, "visible"), (hidden, "hidden")) if count]
    return " and ".join(counts) + (" case" if (hidden or visible) == 1 else " cases")

"""Make a code task's checks by running its answers on the written and the drawn cases."""

import _thread
import contextlib
import io
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

import mclib
from mclib.authoring.draws import drawn
from mclib.authoring.notation import function_in
from mclib.authoring.task import SampleAnswer, Task
from mclib.tasks import Case, CodeTask, Mistake
from mclib.tasks.code import UNMENDED, judge_code, try_case
from mclib.tasks.packing import pack, read_rule
from mclib.tasks.seam import Call, Send, perform
from mclib.tasks.symptoms import KnownAnswer

Scope = dict[str, Any]
Check = tuple[CodeTask, list[Case]]  # of one test cell, with its hidden cases

_SECONDS = 60  # for one answer on all its cases
_UNSTATED = object()


class Fault(Exception):
    """What is wrong with a task, and in which of its test cells."""

    def __init__(self, text: str, test: int = 0) -> None:
        super().__init__(text)
        self.test = test


class _Asked(NamedTuple):
    """A case as its author wrote or drew it."""

    arguments: tuple[Any, ...]
    expect: Any = _UNSTATED
    also: Sequence[Any] = ()


def build(task: Task[Any], solution: str, scope: Scope) -> tuple[list[tuple[str, str]], list[str]]:
    """Return the packed visible and hidden part of each test cell, and notices. Raises Fault.

    `solution` is the answer's cell, and `scope` holds what the sheet's earlier cells define.
    """
    rule, start, checks = task.public.rule, task.public.start, []
    for test, source in enumerate(task.secret.cases):
        try:
            with time_limit(_SECONDS):
                checks.append(_check(task, solution, source, f"{task.name} {test}", scope))
        except Exception as error:
            why = error if isinstance(error, Fault) else f"its cases raise {type(error).__name__}: {error}"
            raise Fault(str(why), test) from error
    unmended = [SampleAnswer(UNMENDED.name, UNMENDED.advice, start)] if start else []
    notices = [each for answer in [*task.secret.wrong, *unmended] for each in _learn(checks, answer, scope)]
    return [(pack(visible, rule), pack(hidden, rule)) for visible, hidden in checks], notices


def read_cases(source: str, scope: Scope, seed: str) -> tuple[list[_Asked], list[_Asked], Scope]:
    """Run a `cases` block. Return its visible cases, its hidden ones, and its settings."""
    visible, hidden = list[_Asked](), list[_Asked]()
    settings: Scope = scope | {"np": np, "mclib": mclib, "only": None, "without": []}
    settings |= {"draw": None, "draws": 10, "tolerance": 1e-6, "forbidden": ["scipy", "sklearn"]}
    settings["case"] = lambda *given, expect=_UNSTATED, also=(): visible.append(_Asked(given, expect, also))
    settings["hidden"] = lambda *given, expect=_UNSTATED, also=(): hidden.append(_Asked(given, expect, also))
    exec(source, settings)
    if draw := settings["draw"]:
        visible += map(_Asked, drawn(draw, f"{seed} visible", settings["draws"]))
        hidden += map(_Asked, drawn(draw, f"{seed} hidden", settings["draws"]))
    is_secret_value = hidden and not any(case.arguments for case in hidden)
    if not (visible or is_secret_value):
        raise Fault("it has no visible case. Add `case(...)`, or a function `draw(r)`")
    return visible, hidden, settings


def answering(code: str, scope: Scope) -> Send:
    """Run an answer's cell, and return the way to call it."""
    namespace = dict(scope)
    with contextlib.redirect_stdout(io.StringIO()):
        exec(compile(code, "<answer>", "exec"), namespace)
    return lambda call: perform(call, namespace)


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise Fault if the block takes longer. A wrong answer may well loop for ever."""
    rang = threading.Event()

    def ring() -> None:
        rang.set()
        _thread.interrupt_main()

    timer = threading.Timer(seconds, ring)
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        if rang.is_set():
            raise Fault(f"an answer runs for more than {seconds:g} seconds") from None
        raise
    finally:
        timer.cancel()


def _check(task: Task[Any], solution: str, source: str, seed: str, scope: Scope) -> Check:
    """Make one test cell's check from its `cases` block. The solution gives the results."""
    shown, kept_back, settings = read_cases(source, scope, seed)
    function, rule, tolerance = function_in(solution, task.name), task.public.rule, settings["tolerance"]
    signature = f"{task.name}({', '.join(a.arg for a in function.args.args)})" if function else task.name
    send = answering(solution, scope)

    def case(place: str, asked: _Asked) -> Case:
        given = Case(*asked.arguments, expect=None).arguments
        outcome = send(Call(task.name, given if function else None))
        if outcome.error:
            raise Fault(f"on {place} the solution raises {outcome.error}")
        if asked.expect is not _UNSTATED:
            stated = Case(*given, expect=asked.expect, also=asked.also)
            if failure := try_case(CodeTask(signature, [stated], tolerance=tolerance), stated, send).failure:
                raise Fault("\n".join([f"the solution fails {place}.", *failure.evidence]))
        expect = read_rule(rule) if rule else asked.expect if asked.also else outcome.value
        return Case(*given, expect=expect, also=asked.also)

    visible = [case(f"visible case {n}", each) for n, each in enumerate(shown, 1)]
    hidden = [case(f"hidden case {n}", each) for n, each in enumerate(kept_back, 1)]
    if any(isinstance(settings[option], str) for option in ("forbidden", "only", "without")):
        raise Fault('`forbidden`, `only` and `without` are lists of names, such as ["one_hot"]')
    barred = ["mclib"] if settings["only"] is not None else [f"mclib.{each}" for each in settings["without"]]
    forbidden, allowed = [*barred, *settings["forbidden"]], [f"mclib.{n}" for n in settings["only"] or ()]
    whole = CodeTask(signature, visible + hidden, forbidden=forbidden, allowed=allowed, tolerance=tolerance)
    needed = _needed(whole, [solution, *(answer.code for answer in task.secret.right)], scope)
    return replace(whole, cases=visible, needed=needed), hidden


def _needed(check: CodeTask, right: list[str], scope: Scope) -> list[str]:
    """Return the parameters that every `right` answer reads, and require that each of those answers passes.

    That shows a slip in the solution, or a tie in a drawn case.
    """
    unread = set[int]()
    for number, code in enumerate(right):
        send = answering(code, scope)
        if not (finding := judge_code(check, [], send).finding).passed:
            who = f"the solution and right answer {number} disagree" if number else "the solution fails"
            raise Fault(f"{who}:\n{finding.message}")
        unread.update(try_case(check, check.cases[0], send).outcome.unread)
    return [name for place, name in enumerate(check.parameters) if place not in unread]


def _learn(checks: list[Check], answer: SampleAnswer, scope: Scope) -> Iterator[str]:
    """Give each of the `checks` the symptoms of a wrong answer, and yield what the author should know."""
    called = f"the wrong answer “{answer.name}”"
    try:
        with time_limit(_SECONDS):
            send = answering(answer.code, scope)
            trials = [[try_case(check, case, send) for case in check.cases] for check, _ in checks]
            in_view = any(trial.failure for some in trials for trial in some)
            unseen = (try_case(check, case, send) for check, hidden in checks for case in hidden)
            caught = in_view or any(trial.failure for trial in unseen)
    except Exception as error:
        raise Fault(f"{called} cannot be run: {error}") from error
    if not caught:
        raise Fault(f"{called} passes every case. Add one that it fails:\n{answer.code}")
    if not in_view:
        yield f"{called} fails only hidden cases, so students get no warning of it"
    for place, ((check, hidden), some) in enumerate(zip(checks, trials, strict=True)):
        first = next((trial.failure for trial in some if trial.failure), None)
        if first is None or first.mistake or not answer.advice:  # it passes here, or needs no recognising
            continue
        new = KnownAnswer(Mistake(answer.name, answer.advice), [trial.symptom for trial in some])
        twins = {other.mistake.name for other in check.known if other.symptoms == new.symptoms}
        if answer.name not in twins:
            checks[place] = replace(check, known=[*check.known, new]), hidden
        for twin in sorted(twins - {answer.name}):
            yield f"no visible case tells “{twin}” from “{answer.name}”, so neither is named"

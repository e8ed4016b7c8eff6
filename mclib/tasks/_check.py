"""What a sheet's cells call: `check` or `mark` below a task, `trying` to use it, `standing` at the end."""

import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import Enum
from functools import partial
from typing import Any

from ._edits import follow_runs, is_written, last_run, why_not_current
from ._feedback import Feedback, feedback, show
from ._proof import ProofTask, judge_proof
from .code import CodeTask, judge_code
from .packing import Checkable
from .questions.question import Question, judge_question
from .seam import Finding, channel, is_judging

Namespace = dict[str, Any]

# JupyterLab gives an edited cell the class jp-mod-dirty until it is run, so a tick below it goes at once.
_EDITED = ".jp-mod-dirty + .jp-Cell:has(.mclib-edited)"
_BELOW = f":is({_EDITED}, {_EDITED} + .jp-Cell:has(.mclib-edited))"
_WHILE_EDITED = (
    f"<style>.jp-OutputArea-child:has(.mclib-edited), {_BELOW} .jp-OutputArea-child {{ display: none }} "
    f"{_BELOW} .jp-OutputArea-child:has(.mclib-edited) {{ display: table }} "
    f"{_BELOW} .mclib-edited::before "  # an untrusted notebook loses the style, and with it these words
    '{ content: "You have edited the cell above. Run it, and then this check." }</style>'
    '<b class="mclib-edited"></b>'
)


class State(Enum):
    """From worst to best."""

    UNCHECKED = "not checked yet"
    CHANGED = "changed: run its cell and its check again"
    BLANK = "not started"
    UNSAVED = "no answer in the notebook as you last saved it"
    WRONG = "✗ not right yet"
    REVIEW = "? a person will look at it"
    UNSEEN = "written task: look at its cell, which Python cannot see here"
    RECORDED = "✎ answered: marked after you hand in"
    PART = "partly right"
    PASSED = "✓ right"


class CheckFailed(AssertionError):
    """An answer did not pass. Raising is what makes nbgrader withhold the cell's points."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would quote the cell and its hidden cases.
        cause = f" ({self.finding.mistake})" if self.finding.mistake else ""
        return [f"No points yet for {self.finding.task}{cause}."]


class PartMarks(float):
    """Points short of the full ones. nbgrader takes the plain text of a test cell's result for its score."""

    out_of: float | None
    finding: Finding | None  # the lab reads this

    def __new__(cls, points: float, out_of: float | None, finding: Finding | None = None) -> "PartMarks":
        self = super().__new__(cls, round(points, 2))
        self.out_of, self.finding = out_of, finding
        return self

    def _repr_markdown_(self) -> str:
        if self.finding and self.finding.recorded:
            return "*Its points come later.*"
        return f"**{self:g} of {self.out_of:g} points** so far." if self else "*Not passed yet.*"


# By the id of a test cell: when it last ran, and the way to judge its answer again.
_checked: dict[str, tuple[float, Callable[[Namespace], Feedback]]] = {}
follow_runs()


def check(task: Checkable, *hidden: Any) -> None:
    """Check the answer to `task` in the caller's namespace. Shows feedback, and raises unless it passes.

    `hidden` are further cases for a code task. Feedback never quotes them.
    """
    __tracebackhide__ = True
    finding = run_check(task, hidden, None, sys._getframe(1).f_globals).finding
    if not finding.passed:
        raise CheckFailed(finding)


def mark(cell: str, task: Checkable, *hidden: Any, points: float | None = None) -> PartMarks | None:
    """Check an answer for the test cell with the id `cell`. Unlike `check`, a failure lets Run All go on.

    It gives the points as the cell's result, which is where nbgrader reads them, so it must end the cell.
    A proof earns its share of `points`. With `hidden` cases the sheet is being graded, and a failure raises.
    """
    __tracebackhide__ = True
    namespace = sys._getframe(1).f_globals
    at_work = not hidden and not is_judging()
    if at_work and (reason := why_not_current(task.name, namespace)):
        _checked.pop(cell, None)
        feedback(task.name, f"`{task.name}` was not checked.", advice=f"{reason} Run that cell first.").show()
        return PartMarks(0, points)
    said = run_check(task, hidden, points, namespace)
    _checked[cell] = time.time(), partial(_judge, task, hidden, points)
    if at_work and (said.finding.passed or said.finding.recorded):
        show("", html=_WHILE_EDITED)
    if said.finding.passed:
        return None
    if hidden:
        raise CheckFailed(said.finding)
    return PartMarks(said.finding.credit * (points or 0), points, said.finding)


def run_check(task: Checkable, hidden: Sequence[Any], points: float | None, namespace: Namespace) -> Feedback:
    """Judge the answer to `task`, tell the grader if there is one, and show the feedback."""
    _, record, _ = channel(namespace)
    said = _judge(task, hidden, points, namespace)
    record(said.finding)
    said.show()
    return said


def _judge(task: Checkable, hidden: Sequence[Any], points: float | None, namespace: Namespace) -> Feedback:
    send, _, once = channel(namespace)
    match task, hidden:
        case CodeTask(), _:
            return judge_code(task, hidden, send)
        case ProofTask(), []:
            return judge_proof(task, send, points, once)
        case Question(), []:
            return judge_question(task, send, is_final=False)
        case Question(), [Question() as with_its_answer]:
            return judge_question(with_its_answer, send, is_final=True)
    raise TypeError("A check takes a CodeTask and its hidden cases, or a ProofTask alone.")


@contextmanager
def trying() -> Iterator[None]:
    """For a cell that puts answers to work. If one is missing or wrong, it says so, and Run All goes on."""
    try:
        yield
    except NotImplementedError as error:
        print(f"This cell needs your {traceback.extract_tb(error.__traceback__)[-1].name}.")
    except Exception as error:
        print(f"This cell stopped with {type(error).__name__}: {error}\nDo the checks above it pass?")


def standing(*tasks: tuple[str, str, dict[str, float]]) -> None:
    """Show each task's state and the points so far. A task is its title, its name, and its cells' points."""
    namespace = sys._getframe(1).f_globals
    rows, total, to_come = [], 0.0, 0.0
    for title, name, cells in tasks:
        states, shares = zip(*(_state(name, cell, namespace) for cell in cells), strict=True)
        earned = sum(round(points * share, 2) for points, share in zip(cells.values(), shares, strict=True))
        state = min(states, key=[*State].index)
        state = State.PART if state is State.WRONG and earned else state
        most, is_open = sum(cells.values()), state in (State.RECORDED, State.UNSEEN)
        so_far = "?" if is_open else f"{earned:g}"
        rows.append((title, state.value, f"{so_far} of {most:g}" if most else "optional"))
        total += earned
        to_come += most if is_open else 0
    most = sum(points for *_, cells in tasks for points in cells.values())
    summary = f"{total:g} of {most:g} points so far."
    if to_come:
        summary += f" Up to {to_come:g} more come with marking."
    lines = [("Task", "State", "Points"), (":--", ":--", "--:"), *rows]
    table = "\n".join("| " + " | ".join(part.replace("|", "\\|") for part in line) + " |" for line in lines)
    show("\n".join([*map(" · ".join, rows), summary]), markdown=f"{table}\n\n**{summary}**")


def _state(name: str, cell: str, namespace: Namespace) -> tuple[State, float]:
    """Return a check's state and its share of the points. It is made again, as a helper may have changed."""
    if cell == name:  # the answer itself has the points
        written = is_written(name, namespace)
        return {True: State.RECORDED, False: State.UNSAVED, None: State.UNSEEN}[written], 0
    if why_not_current(name, namespace):
        return State.CHANGED, 0
    if cell not in _checked:
        return State.UNCHECKED, 0
    checked_at, judge = _checked[cell]
    if (run := last_run(name)) and run.time > checked_at:
        return State.CHANGED, 0
    said = judge(namespace)
    if said.finding.passed:
        return State.PASSED, 1
    if said.finding.recorded:
        return State.RECORDED, 0
    if said.finding.needs_review or said.finding.credit:
        return State.REVIEW if said.finding.needs_review else State.PART, said.finding.credit
    return State.WRONG if said.attempted else State.BLANK, 0

"""The calls that the course's sheets make: `mark` below a task, `trying` to use it, `standing` at the end."""

import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum
from typing import Any

from ._case import Case
from ._check import CheckFailed, run_check
from ._edits import follow_runs, last_run, why_not_current
from ._feedback import feedback, show
from ._packing import Checkable
from .seam import Finding, is_judging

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
    WRONG = "✗ not right yet"
    REVIEW = "? a person will look at it"
    PART = "partly right"
    PASSED = "✓ right"


class PartMarks(float):
    """Points short of the full ones. nbgrader takes the plain text of a test cell's result for its score."""

    out_of: float | None

    def __new__(cls, points: float, out_of: float | None) -> "PartMarks":
        self = super().__new__(cls, round(points, 2))
        self.out_of = out_of
        return self

    def _repr_markdown_(self) -> str:
        return f"**{self:g} of {self.out_of:g} points** so far." if self else "*Not passed yet.*"


@dataclass(frozen=True)
class _Checked:
    finding: Finding
    attempted: bool
    time: float


_checked: dict[str, _Checked] = {}  # by the id of the test cell
follow_runs()


def mark(cell: str, task: Checkable, *hidden: Case, points: float | None = None) -> PartMarks | None:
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
    said = run_check(task, hidden, namespace)
    _checked[cell] = _Checked(said.finding, said.attempted, time.time())
    if said.finding.passed:
        if at_work:
            show("", html=_WHILE_EDITED)
        return None
    if hidden:
        raise CheckFailed(said.finding)
    return PartMarks(said.finding.credit * (points or 0), points)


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
    """Show each task's state and the points so far. A task is its title, its name, and its tests' points."""
    namespace = sys._getframe(1).f_globals
    rows, total = [], 0.0
    for title, name, tests in tasks:
        states = {cell: _state(name, _checked.get(cell), namespace) for cell in tests}
        earned = sum(round(points * _share(states[cell], cell), 2) for cell, points in tests.items())
        state = min(states.values(), key=[*State].index)
        state = State.PART if state is State.WRONG and earned else state
        most = sum(tests.values())
        rows.append((title, state.value, f"{earned:g} of {most:g}" if most else "optional"))
        total += earned
    most = sum(points for *_, tests in tasks for points in tests.values())
    summary = f"{total:g} of {most:g} points so far, by the checks as they last ran."
    show("\n".join([*map(" · ".join, rows), summary]), markdown=f"{_table(rows)}\n\n**{summary}**")


def _state(name: str, checked: _Checked | None, namespace: dict[str, Any]) -> State:
    if why_not_current(name, namespace):
        return State.CHANGED
    if checked is None:
        return State.UNCHECKED
    if (run := last_run(name)) and run.time > checked.time:
        return State.CHANGED
    if checked.finding.passed:
        return State.PASSED
    if checked.finding.needs_review:
        return State.REVIEW
    return State.PART if checked.finding.credit else State.WRONG if checked.attempted else State.BLANK


def _share(state: State, cell: str) -> float:
    if state in (State.PART, State.REVIEW):
        return _checked[cell].finding.credit
    return float(state is State.PASSED)


def _table(rows: Sequence[Sequence[str]]) -> str:
    lines = [("Task", "State", "Points"), (":--", ":--", "--:"), *rows]
    return "\n".join("| " + " | ".join(part.replace("|", "\\|") for part in line) + " |" for line in lines)

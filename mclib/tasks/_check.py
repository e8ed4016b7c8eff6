"""The one call that a test cell makes."""

import sys
from collections.abc import Sequence

from ._case import Case
from ._code import CodeTask, judge_code
from ._feedback import Feedback
from ._packing import Task
from ._proof import ProofTask, judge_proof
from ._question import Question, judge_question
from .seam import Finding, Send, channel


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

    def __new__(cls, points: float, out_of: float | None) -> "PartMarks":
        self = super().__new__(cls, round(points, 2))
        self.out_of = out_of
        return self

    def _repr_markdown_(self) -> str:
        if not (self and self.out_of):
            return "*Not passed yet.*"
        return f"**{self:g} of {self.out_of:g} points** so far."


def check(task: CodeTask | ProofTask, *hidden: Case, points: float | None = None) -> PartMarks | None:
    """Check the answer to `task` in the caller's namespace. Shows feedback, and raises unless it passes.

    `hidden` are further cases for a code task. Feedback never quotes them.

    With `points`, which must be those of the test cell, a proof is paid by its credit. One that earns part
    returns its points, so the call must end the cell. Without, a proof earns all if it is proved, else none.
    """
    __tracebackhide__ = True
    if points is not None and not points >= 0:
        raise ValueError(f"`points` are those of the test cell, so they cannot be {points}.")
    send, record = channel(sys._getframe(1).f_globals)
    feedback = judge(task, hidden, send, points)
    record(feedback.finding)
    feedback.show()
    if feedback.finding.passed:
        return None
    if points and feedback.finding.credit:
        return PartMarks(feedback.finding.credit * points, points)
    raise CheckFailed(feedback.finding)


def judge(task: Task, hidden: Sequence[Case], send: Send, points: float | None) -> Feedback:
    if isinstance(task, CodeTask):
        return judge_code(task, hidden, send)
    if isinstance(task, ProofTask) and not hidden:
        return judge_proof(task, send)
    if isinstance(task, Question) and not hidden:
        return judge_question(task, send)
    raise TypeError("check takes a CodeTask and its hidden cases, or a ProofTask alone.")

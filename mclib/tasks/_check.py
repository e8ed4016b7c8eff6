"""The one call that a test cell makes."""

import sys

from ._case import Case
from ._code import CodeTask, judge_code
from ._proof import ProofTask, judge_proof
from .seam import Finding, channel


class CheckFailed(AssertionError):
    """An answer did not pass. Raising is what makes nbgrader withhold the cell's points."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding.message)
        self.finding = finding

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would quote the cell and its hidden cases.
        cause = f" ({self.finding.mistake})" if self.finding.mistake else ""
        return [f"No points yet for {self.finding.task}{cause}."]


def check(task: CodeTask | ProofTask, *hidden: Case) -> None:
    """Check the answer to `task` in the caller's namespace. Shows feedback, and raises unless it passes.

    `hidden` are further cases for a code task. Feedback never quotes them.
    """
    __tracebackhide__ = True
    send, record = channel(sys._getframe(1).f_globals)
    if isinstance(task, CodeTask):
        feedback = judge_code(task, hidden, send)
    elif isinstance(task, ProofTask) and not hidden:
        feedback = judge_proof(task, send)
    else:
        raise TypeError("check takes a CodeTask and its hidden cases, or a ProofTask alone.")
    record(feedback.finding)
    feedback.show()
    if not feedback.finding.passed:
        raise CheckFailed(feedback.finding)

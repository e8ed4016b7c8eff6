"""Late penalties: the policy of `mclib deadline`, or else the course's own nbgrader plugin.

A sheet's deadline is nbgrader's `duedate`. What the gradebook has no place for is in the sidecar.
"""

import logging
import math
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path

from nbgrader.api import SubmittedAssignment, SubmittedNotebook
from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties
from sqlalchemy import inspect

from mclib._errors import CourseError

from .course import Course
from .times import find_zone, instants, parse_time, show_duration

TIMESTAMP = "timestamp.txt"
_DAY = 24 * 60 * 60


@dataclass(frozen=True)
class Policy:
    """Past the grace time, every started 24 hours since the deadline cost `per_day` percent of the score."""

    grace: float = 0.0  # seconds
    per_day: float | None = None
    # A student's own deadline, in UTC. nbgrader can only extend a submission that it has already graded.
    extensions: dict[str, str] = field(default_factory=dict)

    def percent(self, seconds_late: float) -> float:
        if seconds_late <= self.grace:
            return 0.0
        return min(100.0, math.ceil(seconds_late / _DAY) * (self.per_day or 0.0))

    def due_for(self, student: str, due: datetime) -> datetime:
        return (
            max(due, datetime.fromisoformat(self.extensions[student])) if student in self.extensions else due
        )


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0.0
    penalty: float = 0.0
    note: str | None = None


@dataclass(frozen=True)
class Rule:
    course: Course
    sheet: str
    policy: Policy
    zone: tzinfo | None
    plugin: LateSubmissionPlugin

    def apply(self, submission: SubmittedAssignment) -> Lateness:
        """Set the submission's time and penalties from the present files and marks. The caller commits."""
        student, due = submission.student_id, submission.assignment.duedate
        trouble = self._refresh_time(submission)
        if due is not None and student in self.policy.extensions:
            submission.extension = self.policy.due_for(student, due) - due
        seconds = submission.total_seconds_late if due is not None else 0.0
        notebooks = submission.notebooks
        penalties: list[float | None] = [None] * len(notebooks)
        if seconds > self.policy.grace:
            penalties = [self._penalty(student, _present_score(notebook), seconds) for notebook in notebooks]
        for notebook, penalty in zip(notebooks, penalties, strict=True):
            notebook.late_submission_penalty = penalty
        total = sum(filter(None, penalties))
        return Lateness(seconds, total, trouble or (self._note(seconds, total) if seconds else None))

    def describe(self) -> str:
        after = f"After {show_duration(self.policy.grace)} of grace, " if self.policy.grace else ""
        if self.policy.per_day is not None:
            cost = f"each started day since the deadline costs {self.policy.per_day:g}% of the score."
        elif type(self.plugin) is not LateSubmissionPlugin:
            cost = f"the course's late plugin, {type(self.plugin).__name__}, sets the penalty."
        elif self.plugin.penalty_method == "zero":
            cost = "late work scores 0, by the course's `penalty_method`."
        else:
            return "Late work loses nothing. --per-day sets a penalty."
        return after + cost if after else cost[0].upper() + cost[1:]

    def _refresh_time(self, submission: SubmittedAssignment) -> str | None:
        folder = self.course.submitted(submission.student_id, self.sheet)
        try:
            if folder.is_dir():
                submission.timestamp = read_timestamp(folder, self.zone)
        except CourseError as error:
            submission.timestamp = None
            return f"{error} No late penalty was applied."
        return None

    def _penalty(self, student: str, score: float, seconds: float) -> float | None:
        if self.policy.per_day is not None:
            return score * self.policy.percent(seconds) / 100
        try:
            penalty = self.plugin.late_submission_penalty(student, score, seconds)
        except Exception as error:
            raise CourseError(
                f"The course's late plugin, {type(self.plugin).__name__}, fails for {student}: {error!r}"
            ) from error
        return None if penalty is None else max(0.0, min(penalty, score))

    def _note(self, seconds: float, penalty: float) -> str:
        late = f"Handed in {show_duration(seconds)} late"
        if seconds <= self.policy.grace:
            return f"{late}, within the grace time."
        if not penalty:
            return f"{late}; no points were taken off."
        share = "" if self.policy.per_day is None else f" ({self.policy.percent(seconds):g}% of the score)"
        return f"{late}: {round(penalty, 2):g} points off{share}."


def rule_for(course: Course, sheet: str) -> Rule:
    quiet = logging.getLogger(__name__)
    # The preprocessor is only asked for its plugin, so that both are configured as nbgrader would.
    step = AssignLatePenalties(config=course.config, log=quiet)
    step.init_plugin()
    step.plugin_inst.log = quiet
    return Rule(course, sheet, load_policy(course, sheet), course_zone(course), step.plugin_inst)


def load_policy(course: Course, sheet: str) -> Policy:
    return Policy(**course.state.get(f"late/{sheet}", {}))


def save_policy(course: Course, sheet: str, policy: Policy) -> None:
    course.state.put(f"late/{sheet}", asdict(policy))


def course_zone(course: Course) -> tzinfo | None:
    """The zone that the instructor has stated, to us or to nbgrader. The machine's own is no evidence."""
    if name := course.state.get("timezone"):
        return find_zone(name)
    try:
        return find_zone(course.config.Exchange.get("timezone", ""))
    except CourseError:
        return None


def set_zone(course: Course, name: str) -> None:
    course.state.put("timezone", find_zone(name).key)


def read_timestamp(folder: Path, zone: tzinfo | None = None) -> datetime | None:
    """When a submission was handed in, as naive UTC."""
    path = folder / TIMESTAMP
    time = read_time_file(path, TIMESTAMP, zone) if path.is_file() and not path.is_symlink() else None
    return instants(time, UTC)[0] if time else None


def read_time_file(path: Path, name: str, zone: tzinfo | None = None) -> datetime | None:
    """The aware time in a `timestamp.txt`. One with no zone is UTC, as it is to nbgrader."""
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        text = file.read(100).strip()
    try:
        time = parse_time(text, zone) if text else None
    except ValueError as error:
        raise CourseError(f"{name} says {text!r}, which cannot be read: {error}.") from None
    return time.replace(tzinfo=UTC) if time and time.tzinfo is None else time


def _present_score(notebook: SubmittedNotebook) -> float:
    """`score` is a subquery that ran when the row was loaded, perhaps before its marks were written."""
    inspect(notebook).session.expire(notebook, ["score"])
    return notebook.score

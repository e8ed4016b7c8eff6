"""A sheet's deadline, its late policy, and what differs for one student."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta, tzinfo

from nbgrader.api import MissingEntry

from mclib._errors import CourseError
from mclib.grading import late
from mclib.grading.course import Course
from mclib.grading.times import instants, parse_time, show_time
from mclib.lms import ledger
from mclib.lms.people import People
from mclib.lms.register import Register

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_AMOUNT = r"(\d{1,6}(?:\.\d+)?) ?(s|sec|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?![a-z]) ?"


@dataclass(frozen=True)
class Deadline:
    due: datetime | None  # naive UTC
    zone: tzinfo | None
    policy: late.Policy
    extensions: dict[str, datetime]  # the policy's, and those given in nbgrader

    def seconds_late(self, student: str, time: datetime | None) -> float:
        if self.due is None or time is None:
            return 0.0
        return max(0.0, (time - self.extensions.get(student, self.due)).total_seconds())


def load_deadline(course: Course, sheet: str) -> Deadline:
    with course.gradebook() as gradebook:
        try:
            assignment = gradebook.find_assignment(sheet)
        except MissingEntry:
            due, granted = None, {}
        else:
            due = assignment.duedate
            granted = {each.student_id: each.extension for each in assignment.submissions if each.extension}
    policy = late.load_policy(course, sheet)
    extensions = {}
    if due is not None:
        extensions = {id: due + extra for id, extra in granted.items()}
        extensions |= {id: policy.due_for(id, due) for id in policy.extensions}
    return Deadline(due, late.course_zone(course), policy, extensions)


def set_deadline(
    course: Course, sheet: str, due: str | None, grace: str | None = None, per_day: float | None = None
) -> None:
    """Change what is given, and keep the rest. A `due` of `none` removes the deadline and its policy."""
    policy = late.load_policy(course, sheet)
    if due is not None and due.casefold() == "none":
        policy = late.Policy(extensions=policy.extensions)
    if grace is not None:
        policy = replace(policy, grace=0.0 if grace == "0" else _duration(grace))
    if per_day is not None:
        if not 0 <= per_day <= 100:
            raise CourseError(f"--per-day is a percentage from 0 to 100, not {per_day:g}.")
        policy = replace(policy, per_day=per_day)
    if due is not None:
        time = None if due.casefold() == "none" else _instant(course, due)
        with course.gradebook() as gradebook:
            gradebook.update_or_create_assignment(sheet, duedate=time)
    late.save_policy(course, sheet, policy)


def extend(course: Course, sheet: str, student: str, until: str) -> None:
    """Give one student a later deadline: a time, a length such as `2d`, or `none` to take it back."""
    id, deadline = _student(course, sheet, student), load_deadline(course, sheet)
    if deadline.due is None:
        raise CourseError(f"{sheet} has no deadline to extend. Set the class's first.")
    extensions = {other: due for other, due in deadline.policy.extensions.items() if other != id}
    if until.casefold() != "none":
        if re.fullmatch(rf"\+?(?:{_AMOUNT})+", until.casefold()):
            due = deadline.due + timedelta(seconds=_duration(until))
        else:
            due = _instant(course, until)
        if due < deadline.due:
            raise CourseError(
                f"That is before the class's deadline, {show_time(deadline.due, deadline.zone)}."
            )
        extensions[id] = due.isoformat()
    with course.gradebook() as gradebook, suppress(MissingEntry):
        gradebook.grant_extension(sheet, id)  # clears nbgrader's copy, which the policy sets anew
    late.save_policy(course, sheet, replace(deadline.policy, extensions=extensions))


def state_time(course: Course, sheet: str, student: str, text: str) -> None:
    """Say when a student handed in, where the download does not. It holds until they resubmit."""
    id = _student(course, sheet, student)
    record = ledger.load_collected(course, sheet).get(id)
    if record is None:
        raise CourseError(f"Nothing has been collected from {id} for {sheet}.")
    time = None if text.casefold() == "none" else _instant(course, text).replace(tzinfo=UTC).isoformat()
    ledger.save_collected(course, sheet, id, replace(record, stated_time=time), late.course_zone(course))


def _student(course: Course, sheet: str, text: str) -> str:
    register = Register(course, sheet)
    if text in register.students:
        return text
    found = [person.ids["student"] for person in People(register.everyone()).called(text)]
    if len(found) > 1:
        raise CourseError(f"{text!r} could be {' or '.join(found)}. Give the id.")
    if not found:
        raise CourseError(
            f"There is no student {text!r} in this class. Students are known once a sheet has been "
            "collected; an extension that is given after grading still counts."
        )
    return found[0]


def _duration(text: str) -> float:
    if not re.fullmatch(rf"\+?(?:{_AMOUNT})+", text.casefold()):
        raise CourseError(f"{text!r} is not a length of time. Write it with a unit, such as 15m, 2h or 1d.")
    return sum(float(amount) * _SECONDS[unit[0]] for amount, unit in re.findall(_AMOUNT, text.casefold()))


def _instant(course: Course, text: str) -> datetime:
    zone = late.course_zone(course)
    try:
        time = parse_time(text, zone)
    except ValueError as error:
        raise CourseError(f"{text!r} cannot be read as a time: {error}.") from None
    if zone is None and time.tzinfo is None:
        raise CourseError(f"In which time zone is {text}? State it once, as in --timezone Europe/Berlin.")
    readings = instants(time, zone or UTC)
    if len(readings) > 1:
        offsets = " or ".join(f"{time.replace(tzinfo=zone, fold=fold):%z}" for fold in (0, 1))
        raise CourseError(
            f"The clocks in {zone} change then, so {text} happens twice or never. Add an offset: {offsets}."
        )
    return readings[0]

"""A sheet's deadline: what lateness costs, by our policy or the course's late plugin, and changing it."""

import logging
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta, tzinfo

from nbgrader.plugins import LateSubmissionPlugin
from nbgrader.preprocessors import AssignLatePenalties

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import SheetBook
from mclib.classroom.groups import Groups
from mclib.classroom.hand_ins import ABOUT_TIME, readings, save_hand_in
from mclib.classroom.records import LatePolicy
from mclib.classroom.times import instants, parse_time, show_duration, show_time

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_AMOUNT = r"(\d{1,6}(?:\.\d+)?) ?(s|sec|seconds?|m|mins?|minutes?|h|hours?|d|days?|w|weeks?)(?![a-z]) ?"
_LENGTH = re.compile(rf"\+?(?:{_AMOUNT})+")


@dataclass(frozen=True)
class Lateness:
    seconds: float = 0.0
    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook, as nbgrader keeps them
    note: str | None = None

    @property
    def penalty(self) -> float:
        return sum(filter(None, self.penalties.values()))


@dataclass(frozen=True)
class Deadline:
    """Times are naive UTC. `extensions` are the students' own deadlines."""

    due: datetime | None
    zone: tzinfo | None
    policy: LatePolicy
    extensions: dict[str, datetime]
    unreadable_extensions: frozenset[str]
    plugin: LateSubmissionPlugin

    @property
    def closes(self) -> datetime | None:
        """The last time at which anybody's work is not late."""
        return self.due and max([self.due, *self.extensions.values()]) + timedelta(seconds=self.policy.grace)

    def seconds_late(self, student: str, time: datetime | None) -> float:
        if self.due is None or time is None:
            return 0.0
        return max(0.0, (time - self.extensions.get(student, self.due)).total_seconds())

    def lateness(self, student: str, time: datetime | None, scores: Mapping[str, float]) -> Lateness:
        """`scores` are by notebook."""
        seconds = self.seconds_late(student, time)
        late = f"Handed in {show_duration(seconds)} late"
        if seconds <= self.policy.grace:
            return Lateness(seconds, note=f"{late}, within the grace time." if seconds else None)
        penalties = {name: self._penalty(student, score, seconds) for name, score in scores.items()}
        if not (total := Lateness(seconds, penalties).penalty):
            return Lateness(seconds, penalties, f"{late}; no points were taken off.")
        share = "" if self.policy.per_day is None else f" ({self.percent(seconds):g}% of the score)"
        return Lateness(seconds, penalties, f"{late}: {round(total, 2):g} points off{share}.")

    def percent(self, seconds_late: float) -> float:
        return min(100.0, math.ceil(seconds_late / _SECONDS["d"]) * (self.policy.per_day or 0.0))

    @property
    def cost(self) -> str | None:
        """What late work loses, in words; None if nothing."""
        if self.policy.per_day == 0:
            return None
        if self.policy.per_day is not None:
            return f"each started day since the deadline costs {self.policy.per_day:g}% of the score."
        if type(self.plugin) is not LateSubmissionPlugin:
            return f"the course's late plugin, {type(self.plugin).__name__}, sets the penalty."
        if self.plugin.penalty_method == "zero":
            return "late work scores 0, by the course's `penalty_method`."
        return None

    def _penalty(self, student: str, score: float, seconds: float) -> float | None:
        if self.policy.per_day is not None:
            return score * self.percent(seconds) / 100
        try:
            penalty = self.plugin.late_submission_penalty(student, score, seconds)
        except Exception as error:
            name = type(self.plugin).__name__
            raise CourseError(f"The course's late plugin, {name}, fails for {student}: {error!r}") from error
        return None if penalty is None else max(0.0, min(penalty, score))


def load_deadline(classroom: Classroom, book: SheetBook) -> Deadline:
    """Of the extensions given here, in nbgrader and on the platform, a student has their group's longest."""
    sidecar, zone, due = classroom.sidecar, classroom.zone(), book.due
    extensions: dict[str, datetime] = {}
    stated = sidecar.platform_extensions.by_student(book.sheet)
    groups = Groups(classroom, book.sheet)
    if due is not None:
        given = [*sidecar.extensions.by_student(book.sheet).items()]
        given += [(student, extra.total_seconds()) for student, extra in book.extensions().items()]
        given += [(id, time) for id, some in stated.items() for each in some for time in readings(each, zone)]
        for student, until in given:
            time = until if isinstance(until, datetime) else due + timedelta(seconds=until)
            if time > extensions.get(student, due):
                extensions |= dict.fromkeys(groups.with_partners(student), time)
    quiet = logging.getLogger(__name__)
    # The preprocessor is only asked for its plugin, so that both are configured as nbgrader would.
    step = AssignLatePenalties(config=classroom.config, log=quiet)
    step.init_plugin()
    step.plugin_inst.log = quiet
    unclear = (student for student, times in stated.items() if None in times)
    unreadable = frozenset(id for student in unclear for id in groups.with_partners(student))
    return Deadline(due, zone, sidecar.sheet(book.sheet).policy, extensions, unreadable, step.plugin_inst)


def set_deadline(
    classroom: Classroom, sheet: str, due: str | None, grace: str | None = None, per_day: float | None = None
) -> None:
    """Change what is given, and keep the rest. A `due` of `none` removes the deadline and its policy."""
    policy = classroom.sidecar.sheet(sheet).policy
    if due is not None and due.casefold() == "none":
        policy = LatePolicy()
    if grace is not None:
        policy = replace(policy, grace=0.0 if grace == "0" else _duration(grace))
    if per_day is not None:
        if not 0 <= per_day <= 100:
            raise CourseError(f"--per-day is a percentage from 0 to 100, not {per_day:g}.")
        policy = replace(policy, per_day=per_day)
    time = None if due is None else instant(classroom, due)
    classroom.count_decision(sheet, in_gradebook=due is not None)
    if due is not None:
        with classroom.gradebook() as gradebook:
            gradebook.update_or_create_assignment(sheet, duedate=time)
    classroom.sidecar.amend_sheet(sheet, policy=policy)


def extend(classroom: Classroom, sheet: str, student: str, until: str) -> None:
    """Give one student a later deadline: a time, a length that moves with the class's, or `none`."""
    with classroom.book(sheet) as book:
        if book.due is None:
            raise CourseError(f"{sheet} has no deadline to extend. Set the class's first.")
        due = _duration(until) if _LENGTH.fullmatch(until.casefold()) else instant(classroom, until)
        if isinstance(due, datetime) and due < book.due:
            shown = show_time(book.due, classroom.zone())
            raise CourseError(f"That is before the class's deadline, {shown}.")
        classroom.count_decision(sheet)
        if row := book.find(student):
            row.extension = None  # this replaces one that was granted in nbgrader
            book.db.commit()
    classroom.sidecar.extensions.put(due, sheet, student)


def state_times(classroom: Classroom, sheet: str, times: Mapping[str, datetime | None]) -> None:
    """Say when work was handed in, where the download does not. `times` are by whose folder holds it."""
    hand_ins = classroom.sidecar.hand_ins.by_student(sheet)
    if absent := times.keys() - hand_ins.keys():
        raise CourseError(f"Nothing has been collected from {', '.join(sorted(absent))} for {sheet}.")
    classroom.count_decision(sheet)
    for work, time in times.items():
        stated = time.replace(tzinfo=UTC).isoformat() if time else None
        remarks = hand_ins[work].remarks.difference(ABOUT_TIME if time else ())
        save_hand_in(classroom, sheet, work, replace(hand_ins[work], stated_time=stated, remarks=remarks))


def _duration(text: str) -> float:
    if not _LENGTH.fullmatch(text.casefold()):
        raise CourseError(f"{text!r} is not a length of time. Write it with a unit, such as 15m, 2h or 1d.")
    return sum(float(amount) * _SECONDS[unit[0]] for amount, unit in re.findall(_AMOUNT, text.casefold()))


def instant(classroom: Classroom, text: str) -> datetime | None:
    """Read a time that the instructor states, or `none`, as naive UTC."""
    if text.casefold() == "none":
        return None
    zone = classroom.zone()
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

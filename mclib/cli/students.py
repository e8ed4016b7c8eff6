"""The commands on who hands in, and when: `deadline`, `collect`, `groups`, `excuse` and `forget`."""

from collections.abc import Mapping
from itertools import groupby
from pathlib import Path

import typer

from mclib._errors import CourseError
from mclib.classroom.times import show_duration, show_time
from mclib.cli._printing import notes, say, section, tell, who
from mclib.cli._shared import COURSE, SHEET, YES, argument, flag, open_class, option

_STUDENT = argument("STUDENT", "An id, an address or a name.")
_ZONE = option("ZONE", "The course's time zone, such as Europe/Berlin.")


def deadline(
    sheet: str = SHEET,
    due: str | None = argument(
        "[DUE]", '"2026-11-02 23:59", or none. For one student also a length: 2d.', None
    ),
    timezone: str | None = _ZONE,
    grace: str | None = option("LENGTH", "Lateness that is free: 15m."),
    per_day: float | None = option("PERCENT", "What each started day costs, of the score."),
    student: str | None = option("ID", "DUE is this student's extension."),
    handed_in: str | None = option("TIME", "When --student submitted, if the download does not say."),
    times: Path | None = option("FILE", "A table of students and when they submitted."),
    course: Path = COURSE,
) -> None:
    """Set or show a sheet's deadline, late policy and extensions."""
    from mclib.classroom import deadlines
    from mclib.classroom.groups import Groups
    from mclib.classroom.hand_ins import change_zone
    from mclib.classroom.students import Register
    from mclib.lms.listing import read_times
    from mclib.reporting.publishing import publish

    if student is None and handed_in is not None:
        raise CourseError("--handed-in is about one student. Add --student ID, or give a table to --times.")
    if student is not None and (grace is not None or per_day is not None or times):
        raise CourseError("--grace, --per-day and --times are for the whole class. Leave out --student.")
    classroom = open_class(course, sheet)
    with classroom.lock():
        student = None if student is None else Register(classroom, sheet).find(student)
        changing = any(each is not None for each in (due, grace, per_day))
        if timezone:
            change_zone(classroom, timezone)
        if not student and changing:
            deadlines.set_deadline(classroom, sheet, due, grace, per_day)
        if student and due is not None:
            deadlines.extend(classroom, sheet, student, due)
        if student and handed_in is not None:
            work = Groups(classroom, sheet).work_of(student)
            deadlines.state_times(classroom, sheet, {work: deadlines.instant(classroom, handed_in)})
            say(f"Noted when {student} handed in: {handed_in}.")
        if times:
            deadlines.state_times(classroom, sheet, stated := read_times(classroom, sheet, times))
            say(f"Noted the times in {times.name}: {len(stated)}.")
        if changing or timezone or handed_in or times:
            publish(classroom, sheet)
        with classroom.book(sheet) as book:
            now = deadlines.load_deadline(classroom, book)
    say(f"{sheet} is due {show_time(now.due, now.zone)}." if now.due else f"{sheet} has no deadline.")
    say(f"The course's time zone is {now.zone}." if now.zone else "The course has no time zone yet.")
    cost = now.cost or "late work loses nothing. --per-day sets a penalty."
    if now.cost and now.policy.grace:
        cost = f"after {show_duration(now.policy.grace)} of grace, {cost}"
    say(cost[0].upper() + cost[1:])
    section("Extensions", [[id, show_time(time, now.zone)] for id, time in sorted(now.extensions.items())])


def collect(
    sheet: str = SHEET,
    download: Path = argument("DOWNLOAD", "A learning platform's zip, or a folder."),
    roster: Path | None = option("FILE", "The platform's table of grades, or any list of the class."),
    groups: Path | None = option("FILE", "A table of who works together on this sheet."),
    timezone: str | None = _ZONE,
    course: Path = COURSE,
) -> None:
    """Sort a download of submissions into submitted/, and say who is missing or late."""
    from mclib import lms

    collection = lms.collect(open_class(course), sheet, download, roster, timezone, groups)
    joined = f", joined to {collection.roster}" if collection.roster else ""
    say(f"A {collection.platform.name} download{joined}.")
    found, late = [], []
    for each in collection.found:
        as_written = (each.record.time or "").replace("T", " ")
        time = show_time(each.time, collection.zone) if each.time else as_written
        found.append([*who(each.id, each.name), each.change, time])
        if each.seconds_late or (each.record.marked_late and not each.time):
            length = show_duration(each.seconds_late) if each.time else "marked by Canvas"
            late.append([*who(each.id, each.name), length])
    section("Found", found, [each.details(collection.zone) for each in collection.found])
    _show_groups(collection.groups)
    section("Late", late)
    section("Missing", [who(*each) for each in collection.missing])
    section("Files not placed", [[f"{name}: {why}"] for name, why in collection.unplaced])
    notes(collection.notes)
    notes([f"Next: mclib grade {sheet}"])


def groups(
    sheet: str = SHEET,
    table: str | None = argument("[FILE]", "A table of students and their groups, or none.", None),
    course: Path = COURSE,
) -> None:
    """Set or show who works together on a sheet."""
    from mclib.lms.groups import set_groups
    from mclib.reporting.publishing import publish

    classroom = open_class(course, sheet)
    if table is not None:
        notes(set_groups(classroom, sheet, None if table.casefold() == "none" else Path(table)))
        publish(classroom, sheet)
    if members := classroom.sidecar.groups.by_student(sheet):
        _show_groups(members)
    else:
        say(f"{sheet} has no groups.")


def _show_groups(groups: Mapping[str, str]) -> None:
    members = groupby(sorted(groups, key=lambda id: (groups[id], id)), groups.__getitem__)
    section("Groups", [[name, ", ".join(ids)] for name, ids in members])


def excuse(
    sheet: str = SHEET,
    student: str = _STUDENT,
    withdraw: bool = flag("--withdraw", "Let the sheet count again."),
    course: Path = COURSE,
) -> None:
    """Leave a sheet out of one student's total, and their score out of its upload."""
    from mclib.classroom.students import Register
    from mclib.lms.roster import set_excuse

    classroom = open_class(course, sheet)
    with classroom.lock():
        id = Register(classroom, sheet, *classroom.sheets()).find(student)
        set_excuse(classroom, sheet, id, excused=not withdraw)
    say(f"{sheet} counts for {id}." if withdraw else f"{id} is excused from {sheet}.")


def forget(student: str = _STUDENT, yes: bool = YES, course: Path = COURSE) -> None:
    """Erase a student from the class, for good."""
    from mclib.classroom.students import Register
    from mclib.lms import forgetting

    classroom = open_class(course)
    register = Register(classroom, "", *classroom.sheets())
    id = register.find(student)
    if not yes:
        tell(
            f"This erases {id} ({register.students[id].name or 'no name'}) from {classroom.root}: "
            "their work, marks and records, and their part of the tables and zips in that folder. "
            "It cannot be undone."
        )
        typer.confirm("Erase them?", abort=True, err=True)
    forgetting.forget(classroom, id, _show_erased)
    say(f"{id} is erased.")


def _show_erased(changed: list[str], remaining: dict[str, list[str]]) -> None:
    section("Also taken out of", [[name] for name in changed])
    section("Still mentioned in", [[name, ", ".join(found)] for name, found in remaining.items()])
    print()
    say("Backups and downloads elsewhere still have them, and collecting such a download brings them back.")

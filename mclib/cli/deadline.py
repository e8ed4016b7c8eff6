"""`mclib deadline`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mclib._errors import CourseError
from mclib.cli._listing import SheetArgument, ZoneOption, say, section
from mclib.cli._shared import CourseOption

if TYPE_CHECKING:
    from mclib.lms.deadlines import Deadline


def deadline(
    sheet: SheetArgument,
    due: Annotated[
        str | None,
        typer.Argument(
            metavar="[DUE]", help='"2026-11-02 23:59", or none. For one student also a length: 2d.'
        ),
    ] = None,
    timezone: ZoneOption = None,
    grace: Annotated[str | None, typer.Option(metavar="LENGTH", help="Lateness that is free: 15m.")] = None,
    per_day: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="What each started day costs, of the score.")
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="DUE is this student's extension.")
    ] = None,
    handed_in: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="When --student submitted, if the download does not say."),
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """Set or show a sheet's deadline, late policy and extensions."""
    from mclib.grading.course import open_course
    from mclib.grading.late import rule_for
    from mclib.lms import deadlines, ledger

    if student is None and handed_in is not None:
        raise CourseError("--handed-in is about one student. Add --student ID.")
    if student is not None and (grace is not None or per_day is not None):
        raise CourseError("--grace and --per-day hold for the whole class. Leave out --student.")
    opened = open_course(course)
    opened.require_sheet(sheet)
    with opened.lock():
        if timezone:
            ledger.change_zone(opened, timezone)
        if student is None:
            deadlines.set_deadline(opened, sheet, due, grace, per_day)
        elif due is not None:
            deadlines.extend(opened, sheet, student, due)
        if student is not None and handed_in is not None:
            deadlines.state_time(opened, sheet, student, handed_in)
            say(f"Noted when {student} handed in: {handed_in}.")
        _show(sheet, deadlines.load_deadline(opened, sheet), rule_for(opened, sheet).describe())


def _show(sheet: str, deadline: "Deadline", penalty: str) -> None:
    from mclib.grading.times import show_time

    due, zone = deadline.due, deadline.zone
    say(f"{sheet} is due {show_time(due, zone)}." if due else f"{sheet} has no deadline.")
    say(f"The course's time zone is {zone}." if zone else "The course has no time zone yet.")
    say(penalty)
    section("Extensions", [[id, show_time(time, zone)] for id, time in sorted(deadline.extensions.items())])

"""`mclib groups`."""

from pathlib import Path
from typing import Annotated

import typer

from mclib.cli._listing import SheetArgument, say, section
from mclib.cli._shared import CourseOption


def groups(
    sheet: SheetArgument,
    table: Annotated[
        str | None, typer.Argument(metavar="[FILE]", help="A table of students and their groups, or none.")
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """Set or show who works together on a sheet."""
    from mclib.classroom.opening import open_classroom
    from mclib.lms.groups import set_groups
    from mclib.pages.publishing import publish

    classroom = open_classroom(course)
    classroom.require_sheet(sheet)
    if table is not None:
        set_groups(classroom, sheet, None if table.casefold() == "none" else Path(table))
        publish(classroom, sheet)
    members: dict[str, list[str]] = {}
    for student, name in classroom.sidecar.groups.by_student(sheet).items():
        members.setdefault(name, []).append(student)
    say(f"{sheet} has {len(members) or 'no'} groups.")
    section("", [[name, ", ".join(ids)] for name, ids in sorted(members.items())])

"""`mclib forget`."""

from pathlib import Path
from typing import Annotated

import typer

from mclib.cli._listing import notes, say, section, tell
from mclib.cli._shared import CourseOption


def forget(
    student: Annotated[str, typer.Argument(metavar="STUDENT", help="An id, an address or a name.")],
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    course: CourseOption = Path(),
) -> None:
    """Erase a student from the class, for good."""
    from mclib.classroom.opening import open_classroom
    from mclib.classroom.students import Register
    from mclib.lms import forgetting

    classroom = open_classroom(course)
    register = Register(classroom, *classroom.sheets())
    id = register.find(student)
    if not yes:
        tell(
            f"This erases {id} ({register.students[id].name or 'no name'}) from {classroom.root}: "
            "their work, marks and records, and their part of the tables and zips in that folder. "
            "It cannot be undone."
        )
        typer.confirm("Erase them?", abort=True, err=True)
    forgotten = forgetting.forget(classroom, id)
    say(f"{id} is erased.")
    section("Also taken out of", [[str(path)] for path in forgotten.changed])
    section(
        "Still mentioned in files that mclib does not change", [[str(path)] for path in forgotten.remaining]
    )
    notes(
        ["Backups and downloads elsewhere still have them, and collecting such a download brings them back."]
    )

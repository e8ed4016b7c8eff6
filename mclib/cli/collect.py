"""`mclib collect`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mclib.cli._listing import SheetArgument, ZoneOption, notes, say, section, show_groups
from mclib.cli._shared import CourseOption

if TYPE_CHECKING:
    from mclib.lms.collecting import Collected, Collection


def collect(
    sheet: SheetArgument,
    download: Annotated[
        Path,
        typer.Argument(metavar="DOWNLOAD", help="A learning platform's zip, or a folder."),
    ],
    roster: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="The platform's table of grades, or any list of the class."),
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table of who works together on this sheet.")
    ] = None,
    timezone: ZoneOption = None,
    course: CourseOption = Path(),
) -> None:
    """Sort a download of submissions into submitted/, and say who is missing or late."""
    from mclib import lms
    from mclib.classroom.opening import open_classroom

    _show(lms.collect(open_classroom(course), sheet, download, roster, timezone, groups))
    notes([f"Next: mclib grade {sheet}"])


def _show(collection: "Collection") -> None:
    from mclib.classroom.times import show_duration

    found = collection.found
    roster = f", joined to {collection.roster}" if collection.roster else ""
    say(f"A {collection.platform.name} download{roster}.")
    rows = [[each.id, _name(each.id, each.name), each.change, _time(each, collection)] for each in found]
    section("Found", rows, [_details(each, collection) for each in found])
    late = [
        [
            each.id,
            _name(each.id, each.name),
            show_duration(each.seconds_late) if each.time else "marked by Canvas",
        ]
        for each in found
        if each.seconds_late or (each.record.marked_late and not each.time)
    ]
    show_groups(collection.groups)
    section("Late", late)
    section("Missing", [[id, _name(id, name)] for id, name in collection.missing])
    section("Files not placed", [[f"{name}: {why}"] for name, why in collection.unplaced])
    notes(collection.notes)


def _name(id: str, name: str) -> str:
    return "" if name == id else name


def _time(found: "Collected", collection: "Collection") -> str:
    from mclib.classroom.times import show_time

    return (
        show_time(found.time, collection.zone) if found.time else (found.record.time or "").replace("T", " ")
    )


def _details(found: "Collected", collection: "Collection") -> list[str]:
    from mclib.classroom.hand_ins import notes_on, remarks_on

    lines = [*remarks_on(found.record), *notes_on(found.record, collection.zone)]
    if found.change == "older":
        lines.append(
            "This download's attempt is older than the one collected before, which stays. To go back to it, "
            "move the student's folder out of submitted/ and collect again."
        )
    if found.other_attempts:
        lines.append(f"Other attempts kept in attempts/{found.id}/: {found.other_attempts}.")
    return lines

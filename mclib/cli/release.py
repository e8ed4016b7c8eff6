"""`mclib release`."""

from pathlib import Path
from typing import Annotated

import typer

from mclib.cli._listing import SheetArgument, say, section, tell
from mclib.cli._shared import CourseOption


def release(
    sheet: SheetArgument,
    instructor: Annotated[
        str | None, typer.Option(metavar="NAME", help="Your name, for the sheet. The class remembers it.")
    ] = None,
    timeout: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="The time limit of a cell, as for grade.")
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """Bring a sheet's text up to date, test it, search it for secrets, and fill release/."""
    from mclib.classroom.opening import open_classroom
    from mclib.grading import release as releasing
    from mclib.grading.updating import corrections_are_waiting

    classroom = open_classroom(course)
    done = releasing.release(classroom, sheet, instructor=instructor, timeout=timeout, say=tell)
    for notice in done.notices:
        tell(notice)
    tasks = [outline for notebook in done.sheet.notebooks for outline in notebook.outlines]
    several = len(done.sheet.notebooks) > 1
    section("Tasks", [[task.notebook * several, task.title, f"{task.max_score:g}"] for task in tasks])
    section("Files for students", [[file] for file in done.files])
    points = sum(task.max_score for task in tasks)
    say(f"Version {done.version} of {sheet}, for {points:g} points, is in {classroom.release(sheet)}.")
    say("Its tests give the solutions all their points, and the blank sheet none.")
    if not done.due:
        say(f"It names no deadline. Set one with `mclib deadline {sheet} TIME`, and release it again.")
    if done.changes:
        section("Changed since students handed in", [[change] for change in done.changes])
        say(f"Run `mclib grade {sheet}` to bring their scores up to date.")
    if corrections_are_waiting(classroom, sheet):
        say(f"The course has corrections to this sheet waiting. `mclib update {sheet}` shows them.")

"""`mclib review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mclib._errors import CourseError
from mclib.cli._listing import SheetArgument, how_to_settle, notes, say, section
from mclib.cli._shared import CourseOption

if TYPE_CHECKING:
    from mclib.classroom.results import Result


def review(
    sheet: SheetArgument,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="Without one, lists who is waiting.")
    ] = None,
    points: Annotated[float | None, typer.Option(metavar="N", help="Your mark for the whole task.")] = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="Needed unless just one task is in question.")
    ] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="Shown in the feedback.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Let the scores stand as they are.")] = False,
    everyone: Annotated[
        bool, typer.Option("--all", help="Decide for all who are held for a cause that the class shares.")
    ] = False,
    course: CourseOption = Path(),
) -> None:
    """List who needs review, or mark, write to or settle a student."""
    from mclib.classroom.opening import open_classroom
    from mclib.classroom.results import Status, class_results
    from mclib.classroom.review import Decision, decide, decide_for_all
    from mclib.classroom.students import Register
    from mclib.pages.publishing import publish

    classroom = open_classroom(course)
    classroom.require_sheet(sheet)
    decision, deciding = (
        Decision(task, points, comment, accept),
        accept or points is not None or comment is not None,
    )
    if everyone and (student is not None or not deciding):
        raise CourseError("--all takes the place of the student, and needs --points, --comment or --accept.")
    if student is None and deciding and not everyone:
        raise CourseError(f"Name the student: mclib review {sheet} STUDENT ...")
    with classroom.lock():
        named = [] if student is None else [Register(classroom, sheet).find(student)]
        if everyone:
            named = decide_for_all(classroom, sheet, decision)
        elif deciding:
            decide(classroom, sheet, named[0], decision)
        results = publish(classroom, sheet) if deciding else class_results(classroom, sheet)

    results = [result for result in results if result.id in named or not named]
    for result in results if named else ():
        say(f"{result.id}: {result.status}, {_score(result)}")
    waiting = [result for result in results if result.status is Status.REVIEW]
    failed = [result for result in results if result.status is Status.FAILED]
    if not (named or waiting):
        say("Nobody is waiting for review.")
    section(
        "Waiting for review", [[r.id, r.name, _score(r)] for r in waiting], [_details(r) for r in waiting]
    )
    section("Could not be graded", [[r.id, r.name] for r in failed], [r.notes for r in failed])
    if waiting or failed:
        one = f"Settle one with `mclib review {sheet} STUDENT --points N`; --accept changes no score."
        notes([one, *how_to_settle(sheet, waiting)])


def _score(result: "Result") -> str:
    return "no score" if result.score is None else f"{result.score:g} of {result.max_score:g}"


def _details(result: "Result") -> list[str]:
    return [
        *(concern.text for concern in result.concerns),
        *(
            f"--task {task.name} has {task.score:g} of {task.max_score:g}"
            for task in result.tasks_in_question
        ),
        *map(str, result.feedback),
    ]

"""`mclib review`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mclib._errors import CourseError
from mclib.cli._listing import SheetArgument, notes, say, section
from mclib.cli._shared import CourseOption

if TYPE_CHECKING:
    from mclib.grading.results import Result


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
    course: CourseOption = Path(),
) -> None:
    """List who needs review, or settle one student's."""
    from mclib.grading.course import open_course
    from mclib.grading.results import class_results
    from mclib.grading.review import decide, find_result

    opened = open_course(course)
    opened.require_sheet(sheet)
    deciding = accept or points is not None or comment is not None
    if student is None and deciding:
        raise CourseError(f"Name the student: mclib review {sheet} STUDENT ...")
    if student is None:
        results = [result for result in class_results(opened, sheet) if result.status == "review"]
    elif deciding:
        results = [decide(opened, sheet, student, task=task, points=points, comment=comment, accept=accept)]
    else:
        results = [find_result(class_results(opened, sheet), student)]
    waiting = [result for result in results if result.status == "review"]
    if student is not None:
        say(f"{results[0].id}: {results[0].status}, {_score(results[0])}")
    elif not waiting:
        say("Nobody is waiting for review.")
    section(
        "Waiting for review", [[r.id, r.name, _score(r)] for r in waiting], [_details(r) for r in waiting]
    )
    if waiting:
        notes([f"Settle one with `mclib review {sheet} STUDENT --points N`; --accept changes no score."])


def _score(result: "Result") -> str:
    return "no score" if result.score is None else f"{result.score:g} of {result.max_score:g}"


def _details(result: "Result") -> list[str]:
    from mclib.grading.review import tasks_in_question

    return [
        *(concern.text for concern in result.concerns),
        *(
            f"--task {task.name} has {task.score:g} of {task.max_score:g}"
            for task in tasks_in_question(result)
        ),
        *map(str, result.feedback),
    ]

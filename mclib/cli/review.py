"""`mclib review`."""

from pathlib import Path
from typing import Annotated

import typer

from mclib._errors import CourseError
from mclib.cli._listing import SheetArgument, notes, say, section
from mclib.cli._shared import CourseOption


def review(
    sheet: SheetArgument,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="Without one, lists who is waiting.")
    ] = None,
    points: Annotated[float | None, typer.Option(metavar="N", help="Your mark for the whole task.")] = None,
    task: Annotated[
        str | None, typer.Option(metavar="NAME", help="The task to list or to mark, if it is not clear.")
    ] = None,
    comment: Annotated[str | None, typer.Option(metavar="TEXT", help="Shown in the feedback.")] = None,
    accept: Annotated[bool, typer.Option("--accept", help="Let the scores stand as they are.")] = False,
    withdraw: Annotated[bool, typer.Option("--withdraw", help="Take back a mark and its comment.")] = False,
    same: Annotated[bool, typer.Option("--same", help="Also decide for all who wrote the same.")] = False,
    everyone: Annotated[
        bool, typer.Option("--all", help="Decide for all who are held for a cause that the class shares.")
    ] = False,
    by: Annotated[str | None, typer.Option(metavar="NAME", help="The marker, if not your login.")] = None,
    part: Annotated[str | None, typer.Option("--section", metavar="NAME", help="Only this section.")] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the list as a table to mark.")
    ] = None,
    table: Annotated[
        Path | None, typer.Option("--from", metavar="FILE", help="Take the marks from such a table.")
    ] = None,
    course: CourseOption = Path(),
) -> None:
    """List the answers that need review, or mark, write to or settle a student."""
    from mclib.classroom import history
    from mclib.classroom.opening import open_classroom
    from mclib.classroom.results import Status, class_results
    from mclib.classroom.review import Decision, decide_each, decide_for_all, login_name
    from mclib.classroom.students import find_student
    from mclib.cli import _queue
    from mclib.grading.queue import for_equal_answers, waiting_answers
    from mclib.lms.mark_table import read_marks, write_marks
    from mclib.lms.roster import students_in_section
    from mclib.reporting.publishing import publish

    decision = Decision(task, points, comment, accept, withdraw, by or login_name())
    deciding = accept or withdraw or points is not None or comment is not None
    for wrong, text in (
        (
            table and (deciding or student or task or part or out),
            "--from takes all from the table, but for --by.",
        ),
        (out and deciding, "--out only writes a table. Leave it out to mark."),
        (
            withdraw and (points is not None or comment is not None or everyone),
            "--withdraw takes no --points, --comment or --all.",
        ),
        (
            everyone and (student or part or same or not deciding),
            "--all takes the place of the student, and needs --points, --comment or --accept.",
        ),
        (
            student is None and deciding and not everyone,
            f"Name the student: mclib review {sheet} STUDENT ...",
        ),
        (same and not deciding, "--same needs --points, --comment, --accept or --withdraw."),
    ):
        if wrong:
            raise CourseError(text)
    classroom = open_classroom(course)
    classroom.require_sheet(sheet)
    zone = classroom.zone()
    with classroom.lock():
        if table:
            returned = read_marks(classroom, sheet, table, decision.by)
            publish(classroom, sheet)
            say(f"Entered {len(returned.changes)}; rows left blank: {returned.blank}.")
            _queue.show_replaced(returned.changes, zone)
            section("Refused: write a new table for these", [[text] for text in returned.refused])
            raise typer.Exit(1 if returned.refused else 0)
        named = [] if student is None else [find_student(classroom, sheet, student)]
        listed = None if part is None else students_in_section(classroom, sheet, part)
        changes: list[history.Change] = []
        kept: list[str] = []
        if everyone:
            named, changes = decide_for_all(classroom, sheet, decision)
        elif deciding:
            decisions = [(named[0], decision)]
            if same:
                results = [
                    r for r in class_results(classroom, sheet) if listed is None or r.id in (*listed, *named)
                ]
                if own := next((result for result in results if result.id == named[0]), None):
                    decisions, kept = for_equal_answers(classroom, sheet, results, own, decision)
            named, changes = [id for id, _ in decisions], decide_each(classroom, sheet, decisions)
        results = (publish if deciding else class_results)(classroom, sheet, named or None)
        results = [result for result in results if named or listed is None or result.id in listed]
        shown = None if deciding else task
        answers = waiting_answers(classroom, sheet, results, shown, settled=bool(named))

    if out:
        classroom.check_output(out, ".csv")
        write_marks(out, sheet, answers)
        say(f"{out} has a row for each answer ({len(answers)}). Fill in `points`, and read it with --from.")
        return
    for result in results if named else ():
        say(f"{result.id}: {result.status}, {_queue.score(result)}")
    _queue.show_replaced(changes, zone)
    notes([f"The same answer has another mark, which stays, for: {', '.join(kept)}."] if kept else [])
    if shown and not named:
        results = [result for answer in answers for result in answer.results]
    if not named and all(result.status is not Status.REVIEW for result in results):
        say("Nobody is waiting for review.")
    _queue.show_waiting(sheet, results, answers)
    if named and results and not deciding:
        _queue.show_changes("Entered so far", [*history.history_of(classroom, sheet, results[0])], zone)

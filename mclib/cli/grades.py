"""The commands that give a class's grades: `grade`, `report`, `export`, `totals` and `review`."""

import json
import sys
from collections import Counter
from contextlib import redirect_stdout
from pathlib import Path
from typing import Literal

import typer

from mclib._errors import CourseError
from mclib.cli._printing import console, fields_of, how_to_settle, notes, say, score_rows, section, tell, who
from mclib.cli._shared import COURSE, SHEET, UNCONFINED, argument, flag, open_class, option

Target = Literal["canvas", "moodle", "blackboard", "brightspace", "csv"]


def grade(
    sheet: str = argument("SHEET", "The sheet, or any nbgrader assignment."),
    course: Path = COURSE,
    jobs: int | None = option("N", "Submissions at a time. By default, one a core.", min=1),
    timeout: float | None = option("S", "Seconds a cell may run. By default, the course's, or 30.", min=0.01),
    force: bool = flag("--force", "Also grade what has not changed."),
    unconfined: bool = UNCONFINED,
    as_json: bool = flag("--json", "Print the whole class as JSON."),
) -> None:
    """Grade a sheet and write the feedback. Safe to interrupt; a second run grades only what changed."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    from mclib.classroom.results import Status
    from mclib.grading import grader
    from mclib.reporting.publishing import publish

    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(elapsed_when_finished=True))
    with Progress(*columns, console=console, refresh_per_second=4, redirect_stdout=False) as bar:
        task = bar.add_task("", visible=False)
        # A course's configuration and plugins may print, and stdout is for the results.
        with redirect_stdout(sys.stderr):
            classroom = open_class(course)
            run = grader.grade(
                classroom,
                sheet,
                jobs=jobs,
                timeout=timeout,
                force=force,
                unconfined=unconfined,
                progress=lambda done, total: bar.update(task, completed=done, total=total, visible=True),
                say=tell,
            )
            results = publish(classroom, sheet)
    if as_json:
        students = [fields_of(result, "id", "status", "score", "max_score", "notes") for result in results]
        typer.echo(json.dumps({"students": students}, indent=2))
    else:
        section("", score_rows(results), [() if r.status == "missing" else r.notes for r in results])
    for text in run.sheet_changes:
        tell(f"The sheet has changed: {text}")
    for test, how in run.solution.failures.items():
        held = "whoever loses points there is held for review"
        tell(f"Your own solution {how} in the test `{test}`, so {held}.")
    changes: dict[str, list[str]] = {}
    for change in run.changes:
        before, after = ("none" if score is None else f"{score:g}" for score in (change.before, change.after))
        changes.setdefault(change.student, []).append(f"{change.cell} {before} -> {after}")
    for student, cells in sorted(changes.items()):
        tell(f"Changed for {student}: {', '.join(cells)}")
    counts = Counter[str](result.status for result in results)
    unchanged = len({r.work for r in results if r.status is not Status.MISSING} - set(run.graded))
    tally = ", ".join(f"{counts[status]} {status}" for status in Status if status in counts)
    tell(f"{tally or 'No submissions'}. Ran {len(run.graded)}; {unchanged} had not changed.")
    for line in how_to_settle(sheet, results):
        tell(line)


def report(
    sheet: str = SHEET,
    out: Path | None = option("FILE", "Where to write it, if not reports/SHEET.html."),
    course: Path = COURSE,
) -> None:
    """Write one page on how the class did, and print its path."""
    from mclib.reporting.publishing import publish, require_scores
    from mclib.reporting.report import write_report

    classroom = open_class(course, sheet)
    results = publish(classroom, sheet)
    require_scores(sheet, results)
    print(write_report(classroom, sheet, results, out))


def export(
    sheet: str = SHEET,
    to: Target = option("", "What will read the grades.", ..., case_sensitive=False),
    out: Path = option("DIR", "The folder for the grades and the feedback zip.", ...),
    roster: Path | None = option("FILE", "The file to fill in, if not the one given to collect."),
    column: str | None = option("TITLE", "The assignment's column, where that is not clear."),
    scale: bool = option("", "Scale the scores to the column's maximum.", True),
    include_review: bool = flag("--include-review", "Also write the scores that still need review."),
    course: Path = COURSE,
) -> None:
    """Write grades and feedback, ready to upload."""
    from mclib import lms

    exported = lms.export(open_class(course), sheet, to, out, roster, column, scale, include_review)
    say(f"Grades:   {exported.grades} ({exported.written} written)")
    if exported.feedback:
        say(f"Feedback: {exported.feedback}")
    rows = [[*who(r.id, r.name), r.status] for r, _ in exported.left_out]
    section("No grade written", rows, [[reason] for _, reason in exported.left_out])
    left_out = [result for result, _ in exported.left_out]
    advice = f"Settle the reviews with `mclib review {sheet}` and export again, or pass --include-review."
    reviews = [advice] if any(result.status == "review" for result in left_out) else []
    notes([*exported.notes, *reviews, *how_to_settle(sheet, left_out)])


def totals(
    out: Path = option("FILE", "The table to write.", ...),
    drop: int = option("N", "Leave out each student's N worst sheets.", 0, min=0),
    weight: list[str] | None = option("SHEET=W", "Count a sheet W times; 0 leaves it out. May be repeated."),
    equal: bool = flag("--equal", "Scale every sheet to 100 points first."),
    course: Path = COURSE,
) -> None:
    """Write the term's table: one row per student, over all sheets."""
    from mclib.lms.table import read_number
    from mclib.lms.totals import write_totals

    weights = {}
    for sheet, _, text in (each.rpartition("=") for each in weight or ()):
        if not sheet or (number := read_number(text.strip())) is None:
            raise CourseError(f"Write a weight as SHEET=NUMBER, such as 03-losses=2, not {text!r}.")
        weights[sheet.strip()] = number
    term = write_totals(open_class(course), out, weights, drop, equal)
    say(f"{out} has a row for each student ({len(term.unsettled)}), over {', '.join(term.sheets)}.")
    section("No total yet", [[id, why] for id, why in term.unsettled.items() if why])
    notes([f"Left out, as nobody has handed them in: {', '.join(term.left_out)}."] if term.left_out else [])


def review(
    sheet: str = SHEET,
    student: str | None = argument("[STUDENT]", "Without one, lists who is waiting.", None),
    points: float | None = option("N", "Your mark for the whole task."),
    task: str | None = option("NAME", "The task to list or to mark, if it is not clear."),
    comment: str | None = option("TEXT", "Shown in the feedback."),
    accept: bool = flag("--accept", "Let the scores stand as they are."),
    withdraw: bool = flag("--withdraw", "Take back a mark and its comment."),
    same: bool = flag("--same", "Also decide for all who wrote the same."),
    everyone: bool = flag("--all", "Decide for all who are held for a cause that the class shares."),
    by: str | None = option("NAME", "The marker, if not your login."),
    saw: str | None = option("CODE", "The code that the list shows with the answer."),
    part: str | None = option("NAME", "Only this section.", None, "--section"),
    out: Path | None = option("FILE", "Write a page (.html) or a table (.csv) to mark in."),
    table: Path | None = option("FILE", "Take the marks from the saved table.", None, "--from"),
    course: Path = COURSE,
) -> None:
    """List the answers that need review, or mark, write to or settle a student."""
    from mclib.classroom.review import Decision, login_name
    from mclib.classroom.students import find_student
    from mclib.cli._reviewing import Reviewing
    from mclib.lms.roster import students_in_section

    decision = Decision(task, points, comment, accept, withdraw, by or login_name(), saw)
    marking = points is not None or comment is not None
    deciding = marking or accept or withdraw
    if table and (deciding or student or task or part or out):
        raise CourseError("--from takes all from the table, but for --by.")
    if out and deciding:
        raise CourseError("--out only writes a page or a table. Leave it out to mark.")
    if withdraw and (marking or everyone):
        raise CourseError("--withdraw takes no --points, --comment or --all.")
    if everyone and (student or part or same or not deciding):
        raise CourseError("--all takes the place of the student, and needs --points, --comment or --accept.")
    if student is None and deciding and not everyone:
        raise CourseError(f"Name the student: mclib review {sheet} STUDENT ...")
    if (same or saw) and not (deciding and student):
        raise CourseError("--same and --saw need a student, and --points, --comment, --accept or --withdraw.")

    classroom = open_class(course, sheet)
    with classroom.lock():
        student = None if student is None else find_student(classroom, sheet, student)
        members = None if part is None else students_in_section(classroom, sheet, part)
        reviewing = Reviewing(classroom, sheet, student, members, task)
        if table:
            reviewing.enter_table(table, decision.by)
        elif deciding:
            reviewing.enter(decision, same=same)
        elif out:
            reviewing.write_out(out)
        else:
            reviewing.show()

"""Bringing the gradebook and the pages up to date. Every command that can change a result ends here."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from mclib._errors import CourseError
from mclib.classroom.concerns import marked_for
from mclib.classroom.folder import Classroom
from mclib.classroom.history import note_changes
from mclib.classroom.records import Doubt
from mclib.classroom.results import Result, ResultReader, Status
from mclib.reporting.feedback import write_feedback
from mclib.reporting.report import report_path, write_report


def publish(classroom: Classroom, sheet: str, changed: Collection[str] | None = None) -> list[Result]:
    """Write the results to the gradebook, the feedback, and the report if there is one. Nothing is run.

    Returns the results that it read, each with its pages. With `changed`, those may be just these students'.
    """
    with classroom.lock():
        has_report = report_path(classroom, sheet).exists()
        with classroom.book(sheet) as book:
            reader = ResultReader(classroom, book)
            results = reader.everyone(None if has_report else changed)
            _write_back(reader, results)
        results = write_feedback(classroom, sheet, results)
        if results and has_report:
            write_report(classroom, sheet, results)
    return results


def require_scores(sheet: str, results: Sequence[Result]) -> None:
    """Stop a command that has nothing to do before there are scores."""
    if all(result.status is Status.MISSING for result in results):
        raise CourseError(f"Nothing has been collected for {sheet}. Run `mclib collect {sheet} DOWNLOAD`.")
    ungraded = [result for result in results if result.status is Status.UNGRADED]
    if ungraded and all(result.score is None for result in results):
        raise CourseError(f"No submission for {sheet} has a current score. {ungraded[0].notes[0]}")


def _write_back(reader: ResultReader, results: list[Result]) -> None:
    """Write each student's time and penalty, and flag what waits, for formgrader and `nbgrader export`."""
    book, sheet, gradings = reader.book, reader.sheet, reader.classroom.sidecar.gradings
    if [change for result in results for change in note_changes(reader, result)]:
        reader.classroom.count_decision(sheet, in_gradebook=True)
    stored = {r.work: book.read(r.work) for r in results} if reader.stored is None else reader.stored
    for result in results:
        if result.score is None or (rows := stored.get(result.work)) is None:
            continue
        bases = marked_for(result.grading, result.marks)
        # Remembered, since stock nbgrader flags every mark that it runs over, outdated or not.
        if bases != result.grading.marked_for and gradings.get(sheet, result.work):
            gradings.put(replace(result.grading, marked_for=bases), sheet, result.work)
        flagged = _flagged(result)
        changed = [key for key, mark in result.marks.items() if mark.flagged != (key in flagged)]
        penalties = {name: result.lateness.penalties.get(name) for name in rows.penalties}
        current = not changed and (rows.timestamp, rows.penalties) == (result.timestamp, penalties)
        if not current and (row := book.find(result.work)):
            row.timestamp = result.timestamp
            for notebook in row.notebooks:
                notebook.late_submission_penalty = penalties.get(notebook.name)
            book.write(row, {key: {"needs_manual_grade": key in flagged} for key in changed})
    book.db.commit()


def _flagged(result: Result) -> set[str]:
    """On a cell with a manual mark, the flag means that the mark is outdated. Another cell stands in."""
    unmarked = sorted(key for key, mark in result.marks.items() if mark.manual is None)
    flagged: set[str] = set()
    for concern in result.concerns:
        own = [key for key in concern.cells if key in unmarked or concern.doubt is Doubt.MARK_OUTDATED]
        flagged.update(own or unmarked[:1])
    return flagged

"""Copying what we derive into the gradebook, where formgrader and `nbgrader export` look for it."""

from collections.abc import Collection
from dataclasses import replace

from mclib.classroom.concerns import marked_for
from mclib.classroom.folder import Classroom
from mclib.classroom.history import note_changes
from mclib.classroom.records import Doubt
from mclib.classroom.results import Result, ResultReader
from mclib.classroom.revisions import count_decision


def write_back(classroom: Classroom, sheet: str, only: Collection[str] | None = None) -> list[Result]:
    """Write each student's time and penalty, flag what waits for a person, and return the results."""
    with classroom.lock(), classroom.book(sheet) as book:
        reader = ResultReader(classroom, book)
        results = reader.everyone(only)
        if [change for result in results for change in note_changes(classroom, sheet, result)]:
            count_decision(classroom, sheet, in_gradebook=True)
        stored = {r.work: book.read(r.work) for r in results} if reader.stored is None else reader.stored
        for result in results:
            if result.score is None or (rows := stored.get(result.work)) is None:
                continue
            bases = marked_for(result.grading, result.marks)
            # Remembered, since stock nbgrader flags every mark that it runs over, outdated or not.
            if bases != result.grading.marked_for and classroom.sidecar.gradings.get(sheet, result.work):
                classroom.sidecar.gradings.put(replace(result.grading, marked_for=bases), sheet, result.work)
            flagged = _flagged(result)
            changed = [key for key, mark in result.marks.items() if mark.flagged != (key in flagged)]
            penalties = {name: result.lateness.penalties.get(name) for name in rows.penalties}
            current = not changed and (rows.timestamp, rows.penalties) == (result.timestamp, penalties)
            if current or (row := book.find(result.work)) is None:
                continue
            row.timestamp = result.timestamp
            for notebook in row.notebooks:
                notebook.late_submission_penalty = penalties.get(notebook.name)
            book.write(row, {key: {"needs_manual_grade": key in flagged} for key in changed})
        book.db.commit()
    return results


def _flagged(result: Result) -> set[str]:
    """On a cell with a manual mark, the flag means that the mark is outdated. Another cell stands in."""
    unmarked = sorted(key for key, mark in result.marks.items() if mark.manual is None)
    flagged: set[str] = set()
    for concern in result.concerns:
        own = [key for key in concern.cells if key in unmarked or concern.doubt is Doubt.MARK_OUTDATED]
        flagged.update(own or unmarked[:1])
    return flagged

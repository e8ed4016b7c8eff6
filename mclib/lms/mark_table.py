"""Answers that wait for a mark as a table, and the marks that come back in it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.history import Change
from mclib.classroom.names import squash
from mclib.classroom.results import class_results
from mclib.classroom.review import Decision, decide_each, named_task
from mclib.classroom.students import Register
from mclib.files.text import PROSE_PAGES, from_spreadsheet
from mclib.files.writing import write_whole
from mclib.grading.answers import Answer, distinct_answers
from mclib.grading.sheet_source import load_sheet
from mclib.lms.columns import Columns, check_shape, is_footer, with_header
from mclib.lms.table import TableRow, possible_headers, read_number, read_table_file, written

_SHOWN = ("sheet", "task", "students", "answer", "why", "score_so_far", "max_points")
_TO_FILL = ("points", "comment", "marker")
_NEEDED = ("sheet", "task", "students", "points", "code")
_LONGEST = 30_000  # characters; a spreadsheet's cell holds little more


@dataclass(frozen=True)
class Returned:
    changes: list[Change]
    refused: list[str]  # the rows whose answer has changed
    blank: int
    notes: list[str]


def write_marks(path: Path, sheet: str, answers: Sequence[Answer]) -> None:
    """One row for each answer, however many gave it."""
    if path.exists() and _filled(_columns(path)):
        raise CourseError(f"{path} has marks in it, which would be lost. Name a new file.")
    rows: list[list[object]] = [[*_SHOWN, *_TO_FILL, "code"]]
    for answer in answers:
        task = answer.task
        text = answer.text[:_LONGEST] + "\n… cut here" * (len(answer.text) > _LONGEST)
        students = ", ".join(result.id for result in answer.results)
        shown = [sheet, task.key, students, text, " ".join(answer.doubts), task.score, task.max_score]
        rows.append([*shown, *[None] * len(_TO_FILL), answer.code])
    write_whole(path, written(rows))


def read_marks(classroom: Classroom, sheet: str, path: Path, by: str) -> Returned:
    """Record a table's marks and comments. `by` is the marker of the rows that name none."""
    columns = _columns(path)
    filled = _filled(columns)
    with classroom.lock():
        results, register = (
            {result.id: result for result in class_results(classroom, sheet)},
            Register(classroom, sheet),
        )
        wanted: dict[tuple[str, str], tuple[TableRow, Decision]] = {}
        for row in filled:
            try:
                if columns.get(row, "sheet") != sheet:
                    raise CourseError(f"the row is about {columns.get(row, 'sheet')!r}, not {sheet}.")
                for student in map(
                    register.find, columns.get(row, "students").replace(",", " ").split() or [""]
                ):
                    if student not in results:
                        raise CourseError(f"{student} has no work for {sheet}.")
                    (task,) = named_task(results[student], columns.get(row, "task"))
                    decision = Decision(
                        task.key,
                        _points(columns, row, task.max_score),
                        _comment(columns, row),
                        by=columns.get(row, "marker") or by,
                    )
                    if (other := wanted.setdefault((student, task.key), (row, decision)))[1] != decision:
                        raise CourseError(f"line {other[0].line} marks {student}'s {task.name} differently.")
            except CourseError as error:
                raise CourseError(f"{path.name}, line {row.line}: {error} Nothing was changed.") from None
        answers = distinct_answers(
            classroom,
            load_sheet(classroom, sheet),
            results.values(),
            lambda result: [task for task in result.tasks if (result.id, task.key) in wanted],
        )
        codes = {(result.id, answer.task.key): answer.code for answer in answers for result in answer.results}
        current, refused = [], []
        for (student, key), (row, decision) in wanted.items():
            if codes.get((student, key)) == columns.get(row, "code"):
                current.append((student, decision))
            else:
                refused.append(
                    f"Line {row.line}: {student}'s answer to {key}, or its test, has changed meanwhile."
                )
        changes = decide_each(classroom, sheet, current) if current else []
    return Returned(changes, refused, len(columns.body) - len(filled), columns.table.notes(path.name))


def _filled(columns: Columns) -> list[TableRow]:
    rows = (row for row in columns.body if not is_footer(row))
    return [row for row in rows if columns.get(row, "points") or columns.get(row, "comment")]


def _columns(path: Path) -> Columns:
    for table, index in possible_headers(read_table_file(path), path.name, PROSE_PAGES):
        labels = [squash(text) for text in table.rows[index].texts]
        if set(_NEEDED) <= set(labels):
            if twice := [name for name in (*_NEEDED, *_TO_FILL) if labels.count(name) > 1]:
                raise CourseError(f"{path.name} has two columns called {twice[0]}. Remove one.")
            roles = {name: labels.index(name) for name in (*_NEEDED, *_TO_FILL) if name in labels}
            check_shape(columns := replace(with_header(path.name, table, index), roles=roles), exact=False)
            return columns
    raise CourseError(
        f"{path.name} is not a table of marks: it needs the columns {', '.join(_NEEDED)}. "
        "`mclib review SHEET --out FILE` writes one."
    )


def _points(columns: Columns, row: TableRow, worth: float) -> float | None:
    text = columns.get(row, "points")
    points = read_number(f"0{text}" if text[:1] in (".", ",") else text)
    if text and (points is None or not 0 <= points <= worth):
        raise CourseError(f"{text!r} is not a number of points from 0 to {worth:g}.")
    return points


def _comment(columns: Columns, row: TableRow) -> str | None:
    return from_spreadsheet(row.typed(columns.roles.get("comment"))) or None

"""Answers that wait for a mark as a table, and the marks that come back in it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.history import Change, ticks_of
from mclib.classroom.records import Ticks
from mclib.classroom.results import Result, class_results
from mclib.classroom.review import Decision, decide_each, named_task
from mclib.classroom.students import Register
from mclib.files.text import PROSE_PAGES, from_spreadsheet
from mclib.files.writing import write_whole
from mclib.grading.answers import Answer
from mclib.grading.briefing import Briefing
from mclib.grading.queue import why_stale
from mclib.lms.columns import Columns, readings_of
from mclib.lms.table import TableRow, read_number, read_table_file, written

_ABOUT = ("sheet", "task", "students")
_SHOWN = (*_ABOUT, "question", "model_answer", "answer", "why", "score_so_far", "max_points")
_TO_FILL = ("points", "comment", "marker", "rubric")
_NEEDED = (*_ABOUT, "points", "code")
_LONGEST = 30_000  # characters; a spreadsheet's cell holds little more


@dataclass(frozen=True)
class Returned:
    changes: list[Change]
    refused: list[str]  # the rows whose answer or mark has changed
    blank: int
    notes: list[str]


def write_marks(path: Path, sheet: str, answers: Sequence[Answer], briefings: Mapping[str, Briefing]) -> None:
    """Write one row for each answer, however many gave it."""
    if path.exists() and _filled(_columns(path)):
        raise CourseError(f"{path} has marks in it, which would be lost. Name a new file.")
    rows: list[list[object]] = [[*_SHOWN, *_TO_FILL, "code"]]
    for answer in answers:
        task, told = answer.task, briefings[answer.task.key]
        model = "\n\n".join(text for _, text in told.models)
        texts = [told.question, model, answer.transcript, " ".join(answer.remarks)]
        texts = [text[:_LONGEST] + "\n... cut here" * (len(text) > _LONGEST) for text in texts]
        students = ", ".join(result.id for result in answer.results)
        shown = [sheet, task.key, students, *texts, task.score, task.max_score]
        rubric = "\n".join(f"[ ] {item}" for item in told.rubric_lines)
        rows.append([*shown, None, None, None, rubric, answer.code])
    write_whole(path, written(rows))


def read_marks(classroom: Classroom, sheet: str, path: Path, by: str) -> Returned:
    """Record a table's marks and comments. `by` is the marker of the rows that name none."""
    columns = _columns(path)
    filled = _filled(columns)
    with classroom.lock():
        results = {result.id: result for result in class_results(classroom, sheet)}
        register = Register(classroom, sheet)
        wanted: dict[tuple[str, str], tuple[TableRow, Result, Decision]] = {}
        for row in filled:
            with columns.at(row):
                if columns.get(row, "sheet") != sheet:
                    raise CourseError(f"the row is about {columns.get(row, 'sheet')!r}, not {sheet}.")
                for named in map(str.strip, from_spreadsheet(columns.get(row, "students")).split(",")):
                    student = named if named in results else register.find(named)
                    if not (result := results.get(student)):
                        raise CourseError(f"{student} has no work for {sheet}.")
                    (task,) = named_task(result, columns.get(row, "task"))
                    points, comment = _points(columns, row, task.max_score), _text(columns, row, "comment")
                    marker, ticks = _text(columns, row, "marker") or by, _ticks(columns, row, points)
                    code = columns.get(row, "code")
                    decision = Decision(task.key, points, comment, by=marker, saw=code, ticks=ticks)
                    first, _, other = wanted.setdefault((result.work, task.key), (row, result, decision))
                    if (other.points, other.comment) != (points, comment):
                        raise CourseError(f"line {first.line} marks {student}'s {task.name} differently.")
        new = [each for each in wanted.values() if not _stands(*each[1:])]
        reasons = why_stale(classroom, sheet, [(result, decision) for _, result, decision in new])
        judged = [*zip(new, reasons, strict=True)]
        current = [(result.id, decision) for (_, result, decision), reason in judged if not reason]
        refused = [f"Line {row.line}: {reason}" for (row, *_), reason in judged if reason]
        changes = decide_each(classroom, sheet, current) if current else []
    return Returned(changes, refused, len(columns.body) - len(filled), columns.notes)


def _stands(result: Result, decision: Decision) -> bool:
    """Whether a row would change nothing, as when its table is read a second time."""
    (task,) = named_task(result, decision.task or "")
    is_marked_so = decision.points == result.mark_on(task) and task not in result.tasks_in_question
    is_marked_so &= decision.ticks in ((), ticks_of(result).get(task.key))
    return (decision.points is None or is_marked_so) and decision.comment in (None, result.comment_on(task))


def _filled(columns: Columns) -> list[TableRow]:
    rows = (row for row in columns.body if not row.is_footer)
    return [row for row in rows if columns.get(row, "points") or columns.get(row, "comment")]


def _columns(path: Path) -> Columns:
    for columns in readings_of(read_table_file(path), path.name, PROSE_PAGES):
        labels = columns.labels
        if set(_NEEDED) <= set(labels):
            if twice := [name for name in (*_NEEDED, *_TO_FILL) if labels.count(name) > 1]:
                raise CourseError(f"{path.name} has two columns called {twice[0]}. Remove one.")
            roles = {name: labels.index(name) for name in (*_NEEDED, *_TO_FILL) if name in labels}
            marks = replace(columns, roles=roles)
            marks.check_shape(exact=False)
            return marks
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


def _ticks(columns: Columns, row: TableRow, points: float | None) -> Ticks:
    """Read the lines `[x] item`. Points that were given with no tick say nothing of the items."""
    lines = re.findall(r"(?m)^\[([^]]*)\] *(.+)", _text(columns, row, "rubric") or "")
    ticks = tuple((item.strip(), bool(box.strip())) for box, item in lines)
    return ticks if points == 0 or (points and any(is_earned for _, is_earned in ticks)) else ()


def _text(columns: Columns, row: TableRow, role: str) -> str | None:
    return from_spreadsheet(row.typed(columns.roles.get(role))) or None

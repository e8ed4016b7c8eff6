"""How each student did on a sheet: the gradebook's marks, joined with the grader's records.

Nothing here is cached, so a mark given in formgrader or a new deadline shows at once.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from nbgrader.api import MissingEntry, Student, SubmittedAssignment
from sqlalchemy import select

from mclib._errors import CourseError

from . import late
from .course import Course
from .files import digest
from .marks import Mark, SheetBook
from .records import CellFinding, Concern, Record, Task, load_record, load_tasks
from .staleness import source_digest, stock_result_is_current, submission_digest

__all__ = ["CellFinding", "Concern", "Result", "Status", "TaskScore", "class_results", "settle"]

Status = Literal["graded", "review", "failed", "missing"]


@dataclass(frozen=True)
class TaskScore(Task):
    score: float | None = None


@dataclass(frozen=True)
class Result:
    """`score` is final, after the late penalty, and None unless the status is graded or review.

    `stale` says that `mclib grade` has not seen the files as they are now; the status is then failed.
    """

    id: str
    name: str
    status: Status
    max_score: float
    tasks: tuple[TaskScore, ...]
    score: float | None = None
    raw_score: float | None = None
    penalty: float = 0.0
    timestamp: datetime | None = None  # naive UTC, as in the gradebook
    seconds_late: float = 0.0
    notes: tuple[str, ...] = ()  # the open concerns are among them
    concerns: tuple[Concern, ...] = ()
    findings: tuple[CellFinding, ...] = ()
    feedback: tuple[Path, ...] = ()
    stale: bool = False


def class_results(course: Course, sheet: str) -> list[Result]:
    """A result for everyone in the class and everyone who submitted, by id."""
    with course.lock(), course.gradebook() as gradebook:
        try:
            book = SheetBook(gradebook, sheet)
        except MissingEntry:
            course.require_sheet(sheet)
            raise CourseError(f"{sheet} is not in the gradebook yet. Run `mclib grade {sheet}`.") from None
        tasks = load_tasks(course.state, sheet) or _a_task_for_each_cell(book)
        rule = late.rule_for(course, sheet)
        people = gradebook.db.execute(select(Student.id, Student.first_name, Student.last_name))
        names = {id: " ".join(filter(None, parts)) for id, *parts in people}
        graded_with = course.state.get(f"source/{sheet}")
        edited = graded_with and course.source(sheet).is_dir() and graded_with != source_digest(course, sheet)
        results = []
        expected = course.state.get(f"class/{sheet}", names)  # `mclib collect` knows who is in the class now
        everyone = {*expected, *book.students(), *course.submitters(sheet)}
        for student in sorted(filter(course.includes, everyone)):
            blank = Result(
                student,
                names.get(student) or student,
                "missing",
                _tidy(sum(book.points.values())),
                tuple(TaskScore(**vars(task)) for task in tasks),
            )
            result = _result(course, sheet, book, rule, blank)
            if edited and result.score is not None:
                note = f"The sheet has changed since it was graded. Run `mclib grade {sheet}`."
                result = replace(blank, status="failed", notes=(note,), stale=True)
            collected = course.state.get(f"notes/{sheet}/{student}", [])  # by `mclib collect`
            results.append(replace(result, notes=(*result.notes, *collected)))
        gradebook.db.commit()
    return results


def settle(course: Course, sheet: str, student: str) -> None:
    """Accept a student's scores as they stand. Each concern stays closed until its answer changes."""
    with course.lock(), course.gradebook() as gradebook:
        book = SheetBook(gradebook, sheet)
        submission = book.find(student)
        record = load_record(course.state, sheet, student) or Record(complete=True)
        if submission is None or record.failed or not record.complete:
            raise CourseError(f"{student} has no score on {sheet}, so there is nothing to accept.")
        marks = book.marks(submission)
        accepted = [_identity(concern, record) for concern in _concerns(record, marks)]
        course.state.put(f"settled/{sheet}/{student}", accepted)
        confirmed = {key: replace(m, unchecked=False) for key, m in marks.items() if m.manual is not None}
        book.write_marks(submission, confirmed)
        gradebook.db.commit()


def open_concerns(
    course: Course, sheet: str, student: str, record: Record, marks: Mapping[str, Mark]
) -> tuple[Concern, ...]:
    concerns = _concerns(record, marks)
    accepted = course.state.get(f"settled/{sheet}/{student}", []) if concerns else []
    return tuple(concern for concern in concerns if _identity(concern, record) not in accepted)


def _result(course: Course, sheet: str, book: SheetBook, rule: late.Rule, blank: Result) -> Result:
    student = blank.id
    submission = book.find(student)
    record = load_record(course.state, sheet, student)
    handed_in = course.submitted(student, sheet).is_dir()
    if submission is None and not handed_in:
        return replace(blank, notes=("Nothing was submitted.",))
    if record is None and submission is not None and course.autograded(student, sheet).is_dir():
        if stock_result_is_current(course, sheet, student):
            return _scored(course, sheet, book, rule, blank, submission, Record())
        record = Record(complete=True)  # of some other submission
    if not handed_in and (record is None or record.failed or not record.complete):
        return replace(blank, notes=("Nothing was submitted.",))
    if record is None or not record.complete:
        note = f"Not graded yet. Run `mclib grade {sheet}`."
    elif handed_in and record.submission != submission_digest(course, sheet, student):
        note = f"The submission has changed since it was graded. Run `mclib grade {sheet}`."
    elif record.failed:
        return replace(blank, status="failed", notes=record.notes)
    elif submission is None:
        note = f"The scores were removed from the gradebook. Run `mclib grade {sheet}`."
    else:
        return _scored(course, sheet, book, rule, blank, submission, record)
    return replace(blank, status="failed", notes=(note,), stale=True)


def _scored(
    course: Course,
    sheet: str,
    book: SheetBook,
    rule: late.Rule,
    blank: Result,
    submission: SubmittedAssignment,
    record: Record,
) -> Result:
    marks = book.marks(submission)
    lateness = rule.apply(submission)
    concerns = open_concerns(course, sheet, blank.id, record, marks)
    raw = sum(mark.score for mark in marks.values())

    def earned(task: Task) -> float:
        return _tidy(sum(marks.get(f"{task.notebook}/{id}", Mark()).score for id in task.grade_ids))

    return replace(
        blank,
        status="review" if concerns else "graded",
        score=_tidy(raw - lateness.penalty),
        raw_score=_tidy(raw),
        penalty=_tidy(lateness.penalty),
        timestamp=submission.timestamp,
        seconds_late=lateness.seconds,
        tasks=tuple(replace(task, score=earned(task)) for task in blank.tasks),
        notes=(*(concern.text for concern in concerns), *record.notes, *filter(None, [lateness.note])),
        concerns=concerns,
        findings=record.findings,
        feedback=tuple(sorted(course.feedback(blank.id, sheet).glob("*.html"))),
    )


def _concerns(record: Record, marks: Mapping[str, Mark]) -> list[Concern]:
    found = [c for c in record.concerns if not any(marks.get(key, Mark()).settled for key in c.cells)]
    for key, mark in sorted(marks.items()):
        name = key.partition("/")[2]
        if mark.manual is None and mark.auto is None:
            found.append(Concern(f"`{name}` is waiting for a manual mark.", (key,)))
        elif mark.manual is not None and mark.unchecked:
            text = (
                f"The answer changed after `{name}` was marked by hand. The mark of {mark.manual:g} stands."
            )
            found.append(Concern(text, (key,)))
        elif mark.manual is not None and mark.manual > mark.points:
            text = f"The mark of {mark.manual:g} on `{name}` is more than its {mark.points:g} points."
            found.append(Concern(text, (key,)))
    return found


def _identity(concern: Concern, record: Record) -> str:
    """Never its wording, which may change. A concern about no cell is about the submission as a whole."""
    return digest({key: record.answers.get(key) for key in concern.cells} or record.submission)


def _a_task_for_each_cell(book: SheetBook) -> tuple[Task, ...]:
    tasks = []
    for key, points in book.points.items():
        notebook, _, name = key.partition("/")
        tasks.append(Task(name, name, notebook, (name,), points))
    return tuple(tasks)


def _tidy(points: float) -> float:
    """0.1 + 0.2 points should read 0.3."""
    return round(float(points), 6)

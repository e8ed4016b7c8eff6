"""Write each student's feedback folder, and write it again when a mark, comment or penalty changes."""

import json
import shutil
from collections.abc import Callable, Container
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from nbgrader.api import SubmittedAssignment

from mclib.grading import late
from mclib.grading.assignment import Assignment, load_assignment
from mclib.grading.course import Course
from mclib.grading.files import digest, write_text
from mclib.grading.marks import SheetBook
from mclib.grading.options import read_options
from mclib.grading.records import Record, load_record, recorded_students, save_record
from mclib.grading.results import open_concerns

from .page import Marking, render_page

_FOR_RELEASE = ("timestamp.txt", "submission_secret.txt")  # `nbgrader release_feedback` reads both


def refresh_feedback(course: Course, sheet: str) -> None:
    """Rewrite the pages that no longer show what the gradebook holds. Nothing is run."""
    with course.lock():
        if recorded_students(course.state, sheet):
            with course.gradebook() as gradebook:
                book, mode = SheetBook(gradebook, sheet), read_options(course).feedback_mode
                FeedbackWriter(course, sheet, book, mode, lambda: load_assignment(course, sheet)).refresh()


class FeedbackWriter:
    def __init__(
        self, course: Course, sheet: str, book: SheetBook, mode: int, assignment: Callable[[], Assignment]
    ) -> None:
        self._course, self._sheet, self._book, self._mode = course, sheet, book, mode
        self._assignment = cache(assignment)
        self._rule = late.rule_for(course, sheet)

    def write(self, student: str, row: SubmittedAssignment, record: Record, notebooks: dict[str, Any]) -> str:
        """Returns a hash of the marking that the pages show."""
        marking = self._marking(student, row, record)
        self._write(student, marking, notebooks)
        return digest(marking)

    def refresh(self, skip: Container[str] = ()) -> None:
        course, sheet = self._course, self._sheet
        for student in recorded_students(course.state, sheet):
            record = None if student in skip else load_record(course.state, sheet, student)
            if not record or record.failed or not record.complete or not (row := self._book.find(student)):
                continue
            marking = self._marking(student, row, record)
            paths = list(filter(Path.is_file, course.autograded(student, sheet).glob("*.ipynb")))
            pages = [course.feedback(student, sheet) / f"{path.stem}.html" for path in paths]
            if paths and (digest(marking) != record.feedback or not all(page.exists() for page in pages)):
                self._write(student, marking, {path.stem: json.loads(path.read_bytes()) for path in paths})
                save_record(course.state, sheet, student, replace(record, feedback=digest(marking)))
        self._book.db.commit()

    def _marking(self, student: str, row: SubmittedAssignment, record: Record) -> Marking:
        marks = dict(sorted(self._book.marks(row).items()))
        lateness = self._rule.apply(row)
        concerns = open_concerns(self._course, self._sheet, student, record, marks)
        return Marking(
            self._sheet,
            student,
            row.timestamp,
            marks,
            dict(sorted(self._book.comments(row).items())),
            dict(sorted((n.notebook.name, n.late_submission_penalty or 0.0) for n in row.notebooks)),
            concerns,
            (*record.notes, *filter(None, [lateness.note])),
        )

    def _write(self, student: str, marking: Marking, notebooks: dict[str, Any]) -> None:
        folder = self._course.feedback(student, self._sheet)
        folder.mkdir(parents=True, exist_ok=True)
        for old in folder.glob("*.html"):
            if old.stem not in notebooks:
                old.unlink()
        for template in self._assignment().templates:
            if template.name in notebooks:
                page = render_page(template, notebooks[template.name], marking)
                write_text(folder / f"{template.name}.html", page, self._mode)
        for name in _FOR_RELEASE:
            original = self._course.submitted(student, self._sheet) / name
            (folder / name).unlink(missing_ok=True)
            if original.is_file() and not original.is_symlink():
                shutil.copyfile(original, folder / name)

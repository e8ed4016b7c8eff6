"""Store one student's result, so that being killed at any point loses nothing.

The record is saved first as incomplete, and last as complete. Everything between can be done twice.
"""

import contextlib
import json
import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from . import late
from .assessment import Graded
from .assignment import Assignment
from .course import LOCK, Course
from .feedback.writer import FeedbackWriter
from .files import copy_files, remove_tree
from .marks import Mark, SheetBook
from .options import Options
from .records import Record, save_record
from .submission import Submission


@dataclass(frozen=True)
class Change:
    """A cell whose automatic score is not what it was."""

    student: str
    cell: str
    before: float | None
    after: float | None


class Recorder:
    def __init__(self, course: Course, assignment: Assignment, book: SheetBook, options: Options) -> None:
        self.course, self.sheet, self.book, self.options = course, assignment.name, book, options
        self.feedback = FeedbackWriter(course, self.sheet, book, options.feedback_mode, lambda: assignment)

    def store(
        self, student: str, record: Record, before: Record, submission: Submission, graded: Graded
    ) -> list[Change]:
        """`record` holds the two hashes; `before` says which answers the manual marks were given for."""
        old = self.book.marks(self.book.find(student))
        marked_for = {
            key: answer
            for key, answer in _marked_answers(before, old).items()
            if answer != submission.answers.get(key)
        }
        record = replace(
            record,
            notes=tuple(graded.notes),
            concerns=tuple(dict.fromkeys(graded.concerns)),
            findings=tuple(graded.findings),
            answers=submission.answers,
            marked_for=marked_for,
        )
        save_record(self.course.state, self.sheet, student, record)
        row = self.book.create(student)
        marks = {}
        for key, auto in graded.scores.items():
            unmarked = auto is None and old.get(key, Mark()).manual is None
            marks[key] = Mark(auto, unchecked=unmarked or key in marked_for)
        self.book.write_marks(row, marks)
        self.book.write_comments(row, frozenset(graded.unanswered))
        self._write_folder(student, submission, graded)
        shown = self.feedback.write(student, row, record, graded.notebooks)
        self.book.db.commit()
        self._share(self.course.feedback(student, self.sheet))
        save_record(self.course.state, self.sheet, student, replace(record, complete=True, feedback=shown))
        scores = [(key, old.get(key, Mark()).auto, after) for key, after in graded.scores.items()]
        return [Change(student, *score) for score in scores if old and score[1] != score[2]]

    def store_failure(self, student: str, record: Record, before: Record, notes: list[str]) -> None:
        """No score of an earlier attempt may pass for this one's. What a person entered is kept."""
        row = self.book.find(student)
        old = self.book.marks(row)
        record = replace(record, failed=True, notes=tuple(notes), marked_for=_marked_answers(before, old))
        save_record(self.course.state, self.sheet, student, record)
        if row is not None:
            if self.book.comments(row) or any(m.manual is not None or m.extra for m in old.values()):
                self.book.write_marks(row, dict.fromkeys(old, Mark(unchecked=True)))
            else:
                self.book.remove(row)
            self.book.db.commit()
        remove_tree(self.course.autograded(student, self.sheet))
        remove_tree(self.course.feedback(student, self.sheet))
        save_record(self.course.state, self.sheet, student, replace(record, complete=True))

    def _write_folder(self, student: str, submission: Submission, graded: Graded) -> None:
        folder = self.course.autograded(student, self.sheet)
        remove_tree(folder)
        copy_files(submission.files, folder)
        notebooks = {f"{name}.ipynb": json.dumps(nb).encode() for name, nb in graded.notebooks.items()}
        # A submission must not be able to write its own time stamp.
        made = {
            name: data for name, data in graded.made.items() if not name.endswith((".ipynb", late.TIMESTAMP))
        }
        for name, content in (made | notebooks).items():
            if (folder / name).is_dir():
                shutil.rmtree(folder / name)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)
        for path in folder.rglob("*"):
            if path.is_file():
                path.chmod(self.options.autograded_mode)
        self._share(folder)

    def _share(self, folder: Path) -> None:
        """`CourseDirectory.groupshared`: a colleague in the group must be able to grade again."""
        if self.course.directory.groupshared:
            above = [path for path in folder.parents if self.course.root in path.parents]
            for path in (*above, folder, *filter(Path.is_dir, folder.rglob("*"))):
                with contextlib.suppress(PermissionError):
                    path.chmod(path.stat().st_mode | 0o2770)
            for path in (self.course.state.path, self.course.root / LOCK):
                with contextlib.suppress(OSError):
                    path.chmod(path.stat().st_mode | 0o660)


def _marked_answers(before: Record, marks: dict[str, Mark]) -> dict[str, str]:
    """The answer that each manual mark was given for, or last confirmed for."""
    answers = {}
    for key, mark in marks.items():
        if mark.manual is None:
            continue
        # After an interrupted run the gradebook may not yet show that the mark is in doubt.
        if key in before.marked_for and (mark.unchecked or not before.complete):
            answers[key] = before.marked_for[key]
        else:
            answers[key] = (
                "unknown" if mark.unchecked and before.complete else before.answers.get(key, "unknown")
            )
    return answers

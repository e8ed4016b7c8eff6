"""One student's rows in nbgrader's gradebook, read and written in a few statements.

`Gradebook` runs a five-table join and a commit for each cell, which costs more than running the cell.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbgrader.api import Comment, Grade, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import bindparam, select

_GRADES, _COMMENTS = Grade.__table__, Comment.__table__


@dataclass(frozen=True)
class Mark:
    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    unchecked: bool = False  # nbgrader's `needs_manual_grade`
    points: float = 0.0

    @property
    def score(self) -> float:
        given = self.auto if self.manual is None else self.manual
        return 0.0 if given is None else given + (self.extra or 0.0)

    @property
    def settled(self) -> bool:
        """A person gave this mark for the present answer."""
        return self.manual is not None and not self.unchecked


class SheetBook:
    """The part of the gradebook that belongs to one sheet. The caller commits."""

    def __init__(self, gradebook: Gradebook, sheet: str) -> None:
        self.db = gradebook.db
        assignment = gradebook.find_assignment(sheet)
        self._id = assignment.id
        self._notebooks = {notebook.name: notebook.id for notebook in assignment.notebooks}
        self._graded: dict[str, str] = {}  # a cell's row id -> its key
        self._commented: dict[str, str] = {}
        self.points: dict[str, float] = {}
        for notebook in assignment.notebooks:
            for cell in notebook.grade_cells + notebook.task_cells:
                self._graded[cell.id] = f"{notebook.name}/{cell.name}"
                self.points[self._graded[cell.id]] = cell.max_score
            for cell in notebook.solution_cells + notebook.task_cells:
                self._commented[cell.id] = f"{notebook.name}/{cell.name}"

    def find(self, student: str) -> SubmittedAssignment | None:
        query = select(SubmittedAssignment).filter_by(assignment_id=self._id, student_id=student)
        return self.db.scalar(query)

    def marks(self, submission: SubmittedAssignment | None) -> dict[str, Mark]:
        return {
            key: Mark(
                row.auto_score, row.manual_score, row.extra_credit, row.needs_manual_grade, self.points[key]
            )
            for key, row in self._rows(_GRADES, self._graded, submission).items()
        }

    def comments(self, submission: SubmittedAssignment | None) -> dict[str, str]:
        """What a person wrote."""
        rows = self._rows(_COMMENTS, self._commented, submission)
        return {key: row.manual_comment for key, row in rows.items() if row.manual_comment}

    def students(self) -> list[str]:
        return list(self.db.scalars(select(SubmittedAssignment.student_id).filter_by(assignment_id=self._id)))

    def knows(self, student: str) -> bool:
        return self.db.scalar(select(Student.id).filter_by(id=student)) is not None

    def remove(self, submission: SubmittedAssignment) -> None:
        notebooks = [notebook.id for notebook in submission.notebooks]
        for table in (_GRADES, _COMMENTS):
            self.db.execute(table.delete().where(table.c.notebook_id.in_(notebooks)))
        for row in (*submission.notebooks, submission):
            self.db.delete(row)

    def create(self, student: str) -> SubmittedAssignment:
        """The student's submission, with whatever rows it lacked."""
        if not self.knows(student):
            self.db.add(Student(id=student))
        submission = self.find(student) or SubmittedAssignment(assignment_id=self._id, student_id=student)
        present = {notebook.notebook_id for notebook in submission.notebooks}
        submission.notebooks += [
            SubmittedNotebook(notebook_id=id) for id in self._notebooks.values() if id not in present
        ]
        self.db.add(submission)
        self.db.flush()
        return submission

    def write_marks(self, submission: SubmittedAssignment, marks: Mapping[str, Mark]) -> None:
        """Only the grader's columns: a person's marks are never written here."""
        values = {key: {"auto_score": m.auto, "needs_manual_grade": m.unchecked} for key, m in marks.items()}
        self._write(_GRADES, self._graded, submission, values)

    def write_comments(self, submission: SubmittedAssignment, unanswered: frozenset[str]) -> None:
        values = {
            key: {"auto_comment": "No response." if key in unanswered else None}
            for key in self._commented.values()
        }
        self._write(_COMMENTS, self._commented, submission, values)

    def _rows(
        self, table: Any, cells: dict[str, str], submission: SubmittedAssignment | None
    ) -> dict[str, Any]:
        if submission is None:
            return {}
        # Naming the cells lets the database use its only index, so the cost does not grow with the class.
        notebooks = [notebook.id for notebook in submission.notebooks]
        query = select(table).where(table.c.cell_id.in_(list(cells)), table.c.notebook_id.in_(notebooks))
        return {cells[row.cell_id]: row for row in self.db.execute(query)}

    def _write(
        self, table: Any, cells: dict[str, str], submission: SubmittedAssignment, values: Mapping[str, dict]
    ) -> None:
        rows = self._rows(table, cells, submission)
        submitted = {notebook.notebook_id: notebook.id for notebook in submission.notebooks}
        changed = [{"row": rows[key].id, **values[key]} for key in values if key in rows]
        added = [
            {"cell_id": id, "notebook_id": submitted[self._notebooks[key.partition("/")[0]]], **values[key]}
            for id, key in cells.items()
            if key in values and key not in rows
        ]
        if changed:
            self.db.execute(table.update().where(table.c.id == bindparam("row")), changed)
        if added:
            self.db.execute(table.insert(), added)

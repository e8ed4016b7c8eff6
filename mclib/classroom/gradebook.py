"""nbgrader's gradebook, read and written in a few statements.

`Gradebook` runs a five-table join and a commit for each cell, which costs more than running the cell.
"""

import contextlib
import re
import warnings
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any
from unittest import mock

import sqlalchemy as sql
from nbgrader import api, dbutil
from nbgrader.api import Assignment, Gradebook, Student, SubmittedAssignment, SubmittedNotebook
from sqlalchemy import bindparam, select
from sqlalchemy.exc import DatabaseError, SAWarning

from mclib._errors import CourseError

_GRADES, _COMMENTS = api.Grade.__table__, api.Comment.__table__

# Our one addition to nbgrader's tables. It travels with the rows, so we can tell which rows these are.
_STAMPS = sql.Table(
    "mclib_stamp",
    sql.MetaData(),
    sql.Column("id", sql.String(32), primary_key=True),  # of a sheet's row, or of a submission's
    sql.Column("stamp", sql.String(32)),
)


@contextlib.contextmanager
def open_gradebook(url: sql.URL, course_id: str) -> Iterator[Gradebook]:
    warnings.filterwarnings("ignore", category=SAWarning, module="nbgrader")
    try:
        # For a new gradebook nbgrader would start `alembic`, which takes seconds and may not be on the PATH.
        with mock.patch.object(api, "get_alembic_version", _schema_version):
            gradebook = Gradebook(url, course_id)
        with gradebook:
            yield gradebook
    except DatabaseError as error:
        older = re.search(r"(?i)no such column|unknown column|column .* does not exist", str(error.orig))
        advice = " An older nbgrader made it: back it up, and run `nbgrader db upgrade`." if older else ""
        raise CourseError(f"The gradebook cannot be used: {error.orig}.{advice}") from error


def erase_student(gradebook: Gradebook, student: str) -> None:
    """Remove a student's rows, and leave no copy in the file."""
    db = gradebook.db
    for row in db.scalars(select(SubmittedAssignment).filter_by(student_id=student)).all():
        SheetBook(gradebook, row.assignment.name).remove(row)
    db.flush()
    db.execute(Student.__table__.delete().filter_by(id=student))
    db.commit()
    if gradebook.engine.name == "sqlite":
        with gradebook.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            connection.exec_driver_sql("VACUUM")


@cache
def _schema_version() -> str | None:
    from alembic.script import ScriptDirectory  # slow to import, and only a new gradebook needs it

    return ScriptDirectory(dbutil.ALEMBIC_DIR).get_current_head()


@dataclass(frozen=True)
class Mark:
    auto: float | None = None
    manual: float | None = None
    extra: float | None = None
    flagged: bool = False  # nbgrader's `needs_manual_grade`
    points: float = 0.0

    @property
    def score(self) -> float:
        given = self.auto if self.manual is None else self.manual
        return 0.0 if given is None else given + (self.extra or 0.0)


@dataclass(frozen=True)
class Rows:
    """What the gradebook holds of one student's submission; nothing, if it has none."""

    timestamp: datetime | None = None
    stamp: str = ""
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, str] = field(default_factory=dict)  # what a person wrote
    penalties: dict[str, float | None] = field(default_factory=dict)  # by notebook


class SheetBook:
    """The part of the gradebook that belongs to one sheet. The caller commits."""

    def __init__(self, gradebook: Gradebook, sheet: str) -> None:
        self.db, self.sheet, self._course = gradebook.db, sheet, gradebook.course_id
        assignment = self.db.scalar(select(Assignment).filter_by(name=sheet))
        notebooks = assignment.notebooks if assignment else []
        self.due: datetime | None = assignment.duedate if assignment else None
        self._id = assignment.id if assignment else ""
        self._stamped = sql.inspect(self.db.connection()).has_table(_STAMPS.name)
        self._notebooks = {notebook.name: notebook.id for notebook in notebooks}
        self._graded: dict[str, str] = {}  # a cell's row id -> its key
        self._commented: dict[str, str] = {}
        self.points: dict[str, float] = {}
        for notebook in notebooks:
            for cell in notebook.grade_cells + notebook.task_cells:
                self._graded[cell.id] = f"{notebook.name}/{cell.name}"
                self.points[self._graded[cell.id]] = cell.max_score
            for cell in notebook.solution_cells + notebook.task_cells:
                self._commented[cell.id] = f"{notebook.name}/{cell.name}"

    def find(self, student: str) -> SubmittedAssignment | None:
        query = select(SubmittedAssignment).filter_by(assignment_id=self._id, student_id=student)
        return self.db.scalar(query)

    def read(self, student: str) -> Rows:
        return self.read_all(student).get(student, Rows())

    def read_all(self, only: str | None = None) -> dict[str, Rows]:
        """By student, in three queries however large the class."""
        work, book = SubmittedAssignment.__table__, SubmittedNotebook.__table__
        stamps = select(_STAMPS.c.stamp).filter_by(id=work.c.id)
        query = select(
            *work.c["student_id", "timestamp"],
            *book.c["id", "notebook_id", "late_submission_penalty"],
            stamps.scalar_subquery() if self._stamped else sql.null(),
        )
        # Naming the notebooks, and below the cells, lets the database use each table's only index.
        own = (book.c.assignment_id == work.c.id) & book.c.notebook_id.in_(list(self._notebooks.values()))
        query = query.outerjoin_from(work, book, own).where(work.c.assignment_id == self._id)
        query = query.where(work.c.student_id == only) if only is not None else query
        names = {id: name for name, id in self._notebooks.items()}
        found: dict[str, Rows] = {}
        owners: dict[str, Rows] = {}  # by the id of a submitted notebook
        for student, time, id, notebook, penalty, stamp in self.db.execute(query):
            owners[id] = found.setdefault(student, Rows(time, stamp or ""))
            owners[id].penalties.update({names[notebook]: penalty} if notebook in names else {})
        if not found:
            return found

        def of(table: Any, cells: dict[str, str], *columns: str) -> Any:
            query = select(*table.c["notebook_id", "cell_id", *columns]).where(table.c.cell_id.in_([*cells]))
            return query if only is None else query.where(table.c.notebook_id.in_(list(owners)))

        grades = of(_GRADES, self._graded, "auto_score", "manual_score", "extra_credit", "needs_manual_grade")
        mark = cache(Mark)  # a class has few different ones
        for rows in self.db.connection().execute(grades).partitions(1000):
            for id, cell, auto, manual, extra, flagged in rows:
                if id in owners:
                    key = self._graded[cell]
                    owners[id].marks[key] = mark(auto, manual, extra, flagged, self.points[key])
        comments = of(_COMMENTS, self._commented, "manual_comment").where(_COMMENTS.c.manual_comment != "")
        for id, cell, text in self.db.execute(comments).all():
            if id in owners:
                owners[id].comments[self._commented[cell]] = text
        return found

    def names(self) -> dict[str, str]:
        people = self.db.execute(select(*Student.__table__.c["id", "first_name", "last_name"])).all()
        return {id: " ".join(filter(None, parts)) for id, *parts in people}

    def extensions(self) -> dict[str, timedelta]:
        """Those that were granted in nbgrader."""
        query = select(SubmittedAssignment.student_id, SubmittedAssignment.extension)
        query = query.where(SubmittedAssignment.extension.is_not(None))
        return {id: extra for id, extra in self.db.execute(query.filter_by(assignment_id=self._id)) if extra}

    def revision(self) -> int:
        query = select(_STAMPS.c.stamp).filter_by(id=self._id)
        return int(self.db.scalar(query) or 0) if self._stamped else 0

    def set_revision(self, revision: int) -> None:
        if not self._id:
            self.db.add(assignment := Assignment(self.sheet, course_id=self._course))
            self.db.flush()
            self._id = assignment.id
        self._set_stamp(self._id, str(revision))

    def takes_comment(self, key: str) -> bool:
        return key in self._commented.values()

    def knows(self, student: str) -> bool:
        return self.db.scalar(select(Student.id).filter_by(id=student)) is not None

    def remove(self, submission: SubmittedAssignment) -> None:
        notebooks = [notebook.id for notebook in submission.notebooks]
        for table in (_GRADES, _COMMENTS):
            self.db.execute(table.delete().where(table.c.notebook_id.in_(notebooks)))
        if self._stamped:
            self.db.execute(_STAMPS.delete().filter_by(id=submission.id))
        for row in (*submission.notebooks, submission):
            self.db.delete(row)

    def write_scores(
        self, student: str, scores: Mapping[str, float | None], stamp: str, unanswered: frozenset[str]
    ) -> SubmittedAssignment:
        """Write the grader's columns, adding the rows that are lacking. A person's entries stay."""
        if not self.knows(student):
            self.db.add(Student(id=student))
        submission = self.find(student) or SubmittedAssignment(assignment_id=self._id, student_id=student)
        present = {notebook.notebook_id for notebook in submission.notebooks}
        submission.notebooks += [
            SubmittedNotebook(notebook_id=id) for id in self._notebooks.values() if id not in present
        ]
        self.db.add(submission)
        self.db.flush()
        self.write(submission, {key: {"auto_score": score} for key, score in scores.items()})
        comments = {key: "No response." if key in unanswered else None for key in self._commented.values()}
        self.write_comments(submission, comments, "auto_comment")
        self._set_stamp(submission.id, stamp)
        return submission

    def write(self, submission: SubmittedAssignment, values: Mapping[str, dict[str, Any]]) -> None:
        """Set some columns of some cells' grades."""
        if values:
            self._write(_GRADES, self._graded, submission, values)

    def write_comments(self, row: SubmittedAssignment, texts: Mapping[str, str | None], column: str) -> None:
        self._write(_COMMENTS, self._commented, row, {key: {column: text} for key, text in texts.items()})

    def _set_stamp(self, id: str, stamp: str) -> None:
        _STAMPS.create(self.db.connection(), checkfirst=True)
        self._stamped = True
        self.db.execute(_STAMPS.delete().filter_by(id=id))
        self.db.execute(_STAMPS.insert().values(id=id, stamp=stamp))

    def _write(
        self, table: Any, cells: dict[str, str], submission: SubmittedAssignment, values: Mapping[str, dict]
    ) -> None:
        submitted = {notebook.notebook_id: notebook.id for notebook in submission.notebooks}
        # Naming the cells lets the database use its only index, so the cost does not grow with the class.
        own = table.c.cell_id.in_(list(cells)) & table.c.notebook_id.in_(list(submitted.values()))
        rows = {cells[row.cell_id]: row for row in self.db.execute(select(table).where(own))}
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

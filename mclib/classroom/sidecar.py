"""The sidecar, `mclib.db`: what nbgrader's gradebook has no place for.

It is one table of JSON values by topic, sheet and student. Only this module knows the topics' names.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from types import UnionType
from typing import Any, Generic, TypeVar

import msgspec

from mclib._errors import CourseError
from mclib.classroom import records

VERSION = 2  # a change to `records` that an older value does not fit needs a new one, and a migration

_CREATE = """CREATE TABLE IF NOT EXISTS entries (
    topic TEXT, sheet TEXT, student TEXT, value TEXT, PRIMARY KEY (topic, sheet, student))"""

Value = TypeVar("Value")
Extension = datetime | float  # a time in naive UTC, or the seconds after the class's deadline


class Sidecar:
    """Reading makes no file and changes none. Each write is a transaction, unless it is inside one."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._open: sqlite3.Connection | None = None
        # For the course.
        self.zone = Topic(self, "zone", str)
        self.instructor = Topic(self, "instructor", str)
        self.students = Topic(self, "student", records.Enrolled)
        # For each sheet.
        self.sheets = Topic(self, "sheet", records.SheetRecord)
        self.rosters = Topic(self, "roster", records.RosterFile)  # with no sheet, the newest gradebook
        # For each sheet and student.
        self.expected = Topic(self, "expected", bool)
        self.groups = Topic(self, "group", str)
        self.hand_ins = Topic(self, "hand-in", records.HandIn)
        self.excuses = Topic(self, "excuse", bool)
        self.extensions = Topic[Extension](self, "extension", Extension)
        self.platform_extensions = Topic(self, "platform extension", list[str | None])  # None: unreadable
        self.gradings = Topic(self, "grading", records.Grading)
        self.reviews = Topic(self, "review", records.Review)
        self.history = Topic(self, "history", list[records.Entered])
        self.published = Topic(self, "published", records.Published)

    def sheet(self, name: str) -> records.SheetRecord:
        return self.sheets.get(name) or records.SheetRecord()

    def amend_sheet(self, name: str, **changes: Any) -> None:
        self.sheets.put(replace(self.sheet(name), **changes), name)

    def rename(self, sheet: str, old: str, new: str) -> None:
        """Move all that is kept of a student on one sheet, whatever its topic."""
        with self.transaction() as database:
            query = "UPDATE OR REPLACE entries SET student = ? WHERE sheet = ? AND student = ?"
            database.execute(query, (new, sheet, old))

    def erase(self, student: str) -> None:
        """Remove what is kept of a student on every sheet, and leave no copy. Who they are stays."""
        with self._connection() as database:
            database.execute("DELETE FROM entries WHERE student = ? AND sheet != ''", (student,))
            database.execute("VACUUM")

    def sheet_names(self) -> list[str]:
        """Also those that are no longer in the source folder."""
        return [name for (name,) in self.read("SELECT DISTINCT sheet FROM entries WHERE sheet != ''")]

    def version(self) -> int:
        """The format of the file; 0 if nothing was ever stored."""
        return next((version for (version,) in self.read("PRAGMA user_version")), 0)

    def read(self, query: str, *values: str) -> list[Any]:
        if not (self._open or self.path.exists()):
            return []
        with self._connection() as database:
            return database.execute(query, values).fetchall()

    def kept_open(self) -> AbstractContextManager[object]:
        """Save connecting for each of many reads."""
        return self._connection() if self.path.exists() else nullcontext()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with self._connection() as database:
            if database.in_transaction:
                yield database
                return
            with database:
                database.execute("BEGIN IMMEDIATE")
                database.execute(_CREATE)
                database.execute(f"PRAGMA user_version = {VERSION}")
                yield database

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        """Yield the one connection, which lasts until the outermost block ends."""
        outermost = self._open is None
        try:
            self._open = self._open or self._connect()
            yield self._open
        except sqlite3.DatabaseError as error:
            raise CourseError(f"{self.path} cannot be used: {error}.") from error
        finally:
            if outermost and self._open:
                self._open.close()
                self._open = None

    def _connect(self) -> sqlite3.Connection:
        database = sqlite3.connect(self.path, timeout=60, isolation_level=None)
        database.execute("PRAGMA secure_delete = ON")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > VERSION:
            raise CourseError(
                f"{self.path} has format {version}, and this mclib reads up to {VERSION}. "
                "Upgrade multiclass-course."
            )
        if not version:
            database.execute(_CREATE)
        return database


@dataclass(frozen=True)
class Topic(Generic[Value]):
    """The values of one type. Leave out `sheet` or `student` where the topic has none."""

    sidecar: Sidecar
    name: str
    type: type[Value] | UnionType

    def get(self, sheet: str = "", student: str = "") -> Value | None:
        query = "SELECT value FROM entries WHERE topic = ? AND sheet = ? AND student = ?"
        rows = self.sidecar.read(query, self.name, sheet, student)
        return self._decode(rows[0][0]) if rows else None

    def by_student(self, sheet: str = "") -> dict[str, Value]:
        query = "SELECT student, value FROM entries WHERE topic = ? AND sheet = ? ORDER BY student"
        return {student: self._decode(value) for student, value in self.sidecar.read(query, self.name, sheet)}

    def put(self, value: Value | None, sheet: str = "", student: str = "") -> None:
        """Store a value; None removes it."""
        where = (self.name, sheet, student)
        with self.sidecar.transaction() as database:
            database.execute("DELETE FROM entries WHERE topic = ? AND sheet = ? AND student = ?", where)
            if value is not None:
                # The standard library's JSON holds any text, such as a file name that is not valid Unicode.
                text = json.dumps(msgspec.to_builtins(value, order="deterministic"))
                database.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", (*where, text))

    def replace_all(self, values: Mapping[str, Value], sheet: str = "") -> None:
        with self.sidecar.transaction() as database:
            database.execute("DELETE FROM entries WHERE topic = ? AND sheet = ?", (self.name, sheet))
            for student, value in values.items():
                self.put(value, sheet, student)

    def _decode(self, value: str) -> Value:
        try:
            return msgspec.convert(json.loads(value), self.type)
        except ValueError as error:
            raise CourseError(f"{self.sidecar.path} is damaged ({self.name}: {error}).") from error

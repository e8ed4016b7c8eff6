"""The sidecar, `mclib.db`: what nbgrader's gradebook has no place for, as JSON under string keys.

Keys for each student: `graded/`, `settled/`, `collected/` and `notes/`, followed by `<sheet>/<student>`.
For each sheet: `tasks/`, `source/`, `class/`, `late/`, `roster/` and `column/`. For the course: `students`
and `timezone`. The fields of the dataclasses stored under them are the format: a new one needs a new VERSION.
"""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from mclib._errors import CourseError

__all__ = ["State"]

VERSION = 1


@dataclass(frozen=True)
class State:
    """Each write is a transaction of its own. Keys read like paths: `graded/<sheet>/<student>`."""

    path: Path

    def get(self, key: str, default: Any = None) -> Any:
        if not self.path.exists():
            return default
        with self._connection() as database:
            row = database.execute("SELECT value FROM records WHERE key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else default

    def put(self, key: str, value: Any) -> None:
        with self._connection() as database:
            database.execute("INSERT OR REPLACE INTO records VALUES (?, ?)", (key, json.dumps(value)))

    def delete(self, key: str) -> None:
        with self._connection() as database:
            database.execute("DELETE FROM records WHERE key = ?", (key,))

    def names(self, prefix: str) -> list[str]:
        """What follows `prefix`, in every key that starts with it."""
        if not self.path.exists():
            return []
        with self._connection() as database:
            query = "SELECT key FROM records WHERE substr(key, 1, ?) = ? ORDER BY key"
            return [key[len(prefix) :] for (key,) in database.execute(query, (len(prefix), prefix))]

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self.path, timeout=60, isolation_level=None)) as database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise CourseError(
                        f"{self.path} has format {version}, and this mclib reads up to {VERSION}. "
                        "Upgrade multiclass-course."
                    )
                if version == 0:
                    database.execute("CREATE TABLE IF NOT EXISTS records (key TEXT PRIMARY KEY, value TEXT)")
                    database.execute(f"PRAGMA user_version = {VERSION}")
                yield database
        except sqlite3.DatabaseError as error:
            raise CourseError(f"{self.path} cannot be used: {error}.") from error

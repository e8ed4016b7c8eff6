"""Tables about students whom the class already knows, such as that of their times."""

import re
from datetime import datetime
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.deadlines import instant
from mclib.classroom.folder import Classroom
from mclib.classroom.groups import Groups
from mclib.classroom.people import LASTING, People
from mclib.classroom.students import Register
from mclib.lms.columns import IDENTIFYING, Columns, readings_of
from mclib.lms.table import TableRow, read_table_file, stated

_MEMBER = re.compile(r"(group|team)?(member|partner|teammate|mitglied|membre)|student(\d|s$)")
_LABELS = ("first", "last", *LASTING, "name")


class Listing:
    """A row is about one student, or has columns of `members`, or both."""

    def __init__(self, path: Path, people: People) -> None:
        headers = readings_of(read_table_file(path), path.name)
        columns = max(headers, key=lambda each: (len({*each.roles.values(), *_members(each)}), each.width))
        self.columns, self.people, self.members = columns, people, _members(columns)
        self.others = sorted(set(range(columns.width)).difference(self.members, columns.roles.values()))
        self._roles = {role: i for role, i in columns.roles.items() if i not in self.members}
        self.has_id_header = not IDENTIFYING.isdisjoint(self._roles)
        if not self.members and not self.has_id_header:  # then the cells tell which column it is
            self._roles["name"] = max(self.others, key=self.count_students, default=columns.width)
        self._kinds = [kind for kind in LASTING if any(kind in person.ids for person in people.all)]
        self.rows = [row for row in columns.body if not row.is_footer or self._may_name_one(row)]

    def _may_name_one(self, row: TableRow) -> bool:
        """A group may be called Total."""
        return sum(any(map(str.isalpha, text)) or bool(self.people.meant(text)) for text in row.texts) > 1

    def count_students(self, column: int) -> int:
        """Count the different cells of a column that name a student."""
        return sum(bool(self.people.meant(text)) for text in {row.text(column) for row in self.columns.body})

    def labels(self, row: TableRow) -> list[str]:
        """What a row calls its own student."""
        first, last, *texts = (row.text(self._roles.get(role)) for role in _LABELS)
        return [text for text in (*texts, f"{first} {last}".strip()) if text]

    def student(self, row: TableRow) -> str:
        ids = [text for kind in self._kinds if (text := stated(row.text(self._roles.get(kind))))]
        is_stranger = ids and not any(map(self.people.meant, ids))  # even if a classmate has that name
        return self.people.one(*(ids if is_stranger else self.labels(row))).student

    def check(self, *single: str) -> None:
        """Refuse a table whose shape would lose a student or misplace one."""
        self.columns.check_shape(*single, exact=True)
        for row in (row for row in self.columns.table.rows if row.line <= self.columns.header.line):
            texts = [row.text(i) for i in range(len(row.cells)) if i not in self.columns.roles.values()]
            if any(map(self.people.meant, texts if row is self.columns.header else row.texts)):
                with self.columns.at(row):
                    raise CourseError("a header must stand above the first student.")


def _members(columns: Columns) -> list[int]:
    return [index for index, label in enumerate(columns.labels) if _MEMBER.match(label)]


def read_times(classroom: Classroom, sheet: str, path: Path) -> dict[str, datetime | None]:
    """When each work was handed in, by whose folder holds it. A row with no time says nothing."""
    listing, groups = Listing(path, Register(classroom, sheet).people()), Groups(classroom, sheet)
    listing.check("submitted")
    found = [i for i in listing.others if any(re.search(r"\d:\d\d", row.text(i)) for row in listing.rows)]
    column = listing.columns.roles.get("submitted", found[0] if len(found) == 1 else None)
    if column is None:
        raise CourseError(f"{path.name} needs a column called Submitted at, with times as 2026-11-02 23:59.")
    times: dict[str, datetime | None] = {}
    for row in (row for row in listing.rows if stated(row.text(column))):
        with listing.columns.at(row):
            work, time = groups.work_of(listing.student(row)), instant(classroom, row.text(column))
            if times.setdefault(work, time) != time:
                raise CourseError(f"an earlier line gives another time for the work of {work}.")
    return times

"""A class list: Canvas's gradebook export, Moodle's grading worksheet, or any table with a header."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.lms.columns import Columns, find_columns, is_footer, participant_number
from mclib.lms.names import spellings, squash
from mclib.lms.people import KINDS, Person, fold
from mclib.lms.table import MAX_TABLE_MB, Row


@dataclass(frozen=True)
class Roster:
    file_name: str
    data: bytes
    columns: Columns
    people: tuple[Person, ...]
    rows: dict[Row, Person]  # a student who is listed twice has two
    test_students: frozenset[str]  # Canvas ids
    notes: tuple[str, ...]

    @property
    def kind(self) -> str:
        return self.columns.kind


def load_roster(path: Path) -> Roster:
    try:
        with path.open("rb") as file:
            return read_roster(file.read(MAX_TABLE_MB * 2**20 + 1), path.name)
    except OSError as error:
        raise CourseError(f"Cannot read the roster {path}: {error.strerror}.") from None


def read_roster(data: bytes, file_name: str) -> Roster:
    columns = find_columns(data, file_name)
    rows: dict[Row, Person] = {}
    test_students, notes = set(), []
    if columns.table.encoding == "cp1252":
        notes.append(f"{file_name} is not Unicode; it was read as Windows-1252.")
    for row in columns.body:
        where = f"{file_name}, line {row.line}"
        person = _person(columns, row, where)
        if columns.kind == "canvas" and not person.ids and not rows:
            continue  # the posting policy, and Points Possible
        if columns.kind == "canvas" and _is_test_student(person):
            test_students.add(person.ids["canvas"])
        elif _is_remark(columns, row, person):
            notes.append(f"{where} was skipped, as it is no student: {' '.join(row.texts).strip()}")
        else:
            _check(columns, person, where)
            rows[row] = person
    if not rows:
        raise CourseError(f"{file_name} has a header on line {columns.header.line}, but lists no student.")
    rows = _distinct(rows, file_name)
    people = tuple(dict.fromkeys(rows.values()))
    return Roster(file_name, data, columns, people, rows, frozenset(test_students), tuple(notes))


def _person(columns: Columns, row: Row, where: str) -> Person:
    ids = {}
    for kind in KINDS:
        value = columns.get(row, kind).removeprefix("'")
        if re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE):
            raise CourseError(
                f"{where}: a spreadsheet has rounded the id to {value}. Use the file as it was "
                "downloaded, or format the column as text."
            )
        if kind == "participant":
            value = participant_number(value) or ""
        if value.casefold() not in ("", "-", "n/a", "#n/a", "null"):
            ids[kind] = re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", value)
    name, first, last, group, submitted, status = (
        unicodedata.normalize("NFC", columns.get(row, role))
        for role in ("name", "first", "last", "group", "submitted", "status")
    )
    if not (first and last) and name:
        last, comma, first = name.rpartition(", ")
        if not comma:
            first, _, last = name.rpartition(" ")
    return Person(f"{first} {last}".strip(), ids, first, last, group, submitted.strip("-"), status)


def _is_test_student(person: Person) -> bool:
    """Canvas's Student View. Any one sign may be absent (the name is translated), or a real student's."""
    signs = (
        "teststudent" in spellings(person.name),
        re.fullmatch(r"[0-9a-f]{40}", person.ids.get("login", "")) is not None,
        "id" not in person.ids,
    )
    return "canvas" in person.ids and sum(signs) >= 2


def _is_remark(columns: Columns, row: Row, person: Person) -> bool:
    """A total, a comment or a rule among the students."""
    filled = [text for text in row.texts if text]
    if is_footer(row) or not any(map(squash, [person.name, *person.ids.values()])):
        return True
    if not person.ids and squash(person.name) == "pointspossible":  # moved down by sorting the table
        return True
    lone = len(filled) == 1 and len(columns.roles) > 1
    return lone and (any(" " in value for value in person.ids.values()) or ":" in filled[0])


def _check(columns: Columns, person: Person, where: str) -> None:
    needed = {"canvas": {"canvas"}, "moodle": {"participant"}}.get(columns.kind, set(KINDS))
    if columns.roles.keys() & needed and not person.ids.keys() & needed:
        raise CourseError(f"{where}: {person.name or 'the row'} has no id. Add it, or remove the row.")
    if columns.kind == "canvas" and not person.ids["canvas"].isdecimal():
        raise CourseError(
            f"{where}: {person.ids['canvas']!r} is not a Canvas ID, which is a number. If a name holds a "
            "comma, put it in double quotes."
        )


def _distinct(rows: dict[Row, Person], file_name: str) -> dict[Row, Person]:
    """One person for each student. An id that two have is an error; an address that they share is dropped."""
    first_row: dict[tuple[str, str], Row] = {}
    keys = {row: (_ids(person) or [("name", squash(person.name))])[0] for row, person in rows.items()}
    for row, person in rows.items():
        kind, value = keys[row]
        earlier = first_row.setdefault((kind, value), row)
        same = squash(rows[earlier].name) == squash(person.name) and _ids(rows[earlier]) == _ids(person)
        if earlier is not row and (kind == "name" or not same):
            shared = f"the name {person.name!r}, and no id" if kind == "name" else f"the id {value!r}"
            raise CourseError(
                f"{file_name}: lines {earlier.line} and {row.line} both have {shared}. "
                "Give each student an id of their own."
            )
    counts = Counter(pair for row in first_row.values() for pair in _ids(rows[row]))
    people = {}
    for key, row in first_row.items():
        own = {k: v for k, v in rows[row].ids.items() if counts[k, fold(v)] == 1 or k == key[0]}
        people[key] = replace(rows[row], ids=own)
    return {row: people[key] for row, key in keys.items()}


def _ids(person: Person) -> list[tuple[str, str]]:
    return [(kind, fold(value)) for kind, value in person.ids.items()]

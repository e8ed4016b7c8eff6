"""Finding one student in texts, tables and the names of files, and taking them out."""

import contextlib
import json
import re
import zipfile
from collections.abc import Collection
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.names import spellings, squash, words
from mclib.classroom.people import fold
from mclib.classroom.students import Register
from mclib.files.archives import MAX_FILE_MB
from mclib.files.text import decode
from mclib.files.trees import MB
from mclib.lms.roster import read_roster
from mclib.lms.table import TableRow, readings

_REMOVED = "forgotten"  # what takes a name's place; it is a valid name in code and for a file
_SHORTEST = 5  # characters; a shorter id or name is too likely to be an ordinary word or number


class Traces:
    """What tells this student from every classmate and from the sheets' own words.

    A full name, an address or an id is replaced. A family name alone may be any word, and is only looked for.
    """

    def __init__(self, classroom: Classroom, student: str, sheets: list[str]) -> None:
        self.classroom, self.student = classroom, student
        students = Register(classroom).students
        known = students.pop(student, None)
        self.name, ids = (known.name, {student, *known.ids.values()}) if known else ("", {student})
        self._classmates = {fold(id) for id in students}
        self._has_namesake = any(squash(each.name) in spellings(self.name) for each in students.values())
        taken = self._classmates | {
            fold(t) for each in students.values() for t in (*each.ids.values(), *each.name.split())
        }
        given, _, family = self.name.rpartition(" ")
        full = (
            {self.name, f"{family}, {given}", f"{family} {given}"}
            if given and not self._has_namesake
            else set()
        )
        notebooks = (path for sheet in sheets for path in classroom.source(sheet).glob("*.ipynb"))
        prose = fold(" ".join(decode(path.read_bytes()).text for path in notebooks))
        terms = {
            t
            for t in {*ids, *full, family}
            if len(t) >= _SHORTEST and fold(t) not in taken and fold(t) not in prose
        }
        self._possible = _any_of(terms)
        self._as_stored = [term.encode() for term in terms if not term.isascii()]  # as in a database
        self._sure = _any_of([term for term in terms if fold(term) not in fold(self.name).split()])
        hand_ins = (classroom.sidecar.hand_ins.get(sheet, student) for sheet in sheets)
        self._replies = [hand_in.reply for hand_in in hand_ins if hand_in and hand_in.reply]

    def scrub(self, text: str) -> str:
        return self._sure.sub(_REMOVED, text)

    def scrubbed(self, data: bytes) -> bytes:
        read = decode(data)
        return read.encode(self.scrub(read.text)) if self._sure.search(read.text) else data

    def names_group(self, group: str) -> bool:
        own = words(f"{self.name} {self.student}")
        return self.student in group.split(" + ") or any(
            word.isalpha() and word in own for word in words(group)
        )

    def owns(self, name: str) -> bool:
        """Whether a platform or `export` has named a file as theirs. What a student calls it is no sign."""
        *folders, file = name.split("/")
        labels = {file.partition("_")[0], *folders} if folders else {file.partition("_")[0], Path(file).stem}
        labels |= {
            piece for part in (*folders, file) for piece in (part.partition("_")[0], *part.split(" - ")[1:2])
        }
        return (
            (not self._has_namesake and any(squash(label) in spellings(self.name) for label in labels))
            or self.student in (folders or [Path(file).stem])
            or f"_{self.student}_attempt_" in name
            or any(f"/{reply}" in f"/{name}" for reply in self._replies)
        )

    def in_file(self, name: str, path: Path) -> bool:
        if zipfile.is_zipfile(path):  # a damaged one is read as it is
            with contextlib.suppress(Exception), zipfile.ZipFile(path) as archive:
                entries = (each for each in archive.infolist() if each.file_size <= MAX_FILE_MB * MB)
                return self._in(name, b"") or any(self._in(e.filename, archive.read(e)) for e in entries)
        with path.open("rb") as file:
            return self._in(name, file.read(MAX_FILE_MB * MB))

    def _in(self, name: str, data: bytes) -> bool:
        in_text = self._possible.search(name) or self._possible.search(decode(data).text)
        return self.owns(name) or bool(in_text) or any(term in data for term in self._as_stored)

    def table_without(self, data: bytes, name: str, sheet: str) -> bytes:
        """Their rows go, and their id and name in rows that they share. Empty if no student's row is left."""
        with contextlib.suppress(CourseError):  # then it is no list of students
            roster = read_roster(data, name)
            enrolled = Register(self.classroom, sheet).enrol(roster.people)
            rows = [
                row
                for row, person in roster.rows.items()
                if self.student in (enrolled[person].student, roster.columns.get(row, "id"))
            ]
            if len(rows) == len(roster.rows):
                return b""
            data = roster.columns.table.without(rows)
        if self.student.isdecimal() and len(self.student) < _SHORTEST:  # it could be anyone's score
            return self.scrubbed(data)
        with contextlib.suppress(CourseError):  # then it is no text
            table = max(readings(data, name), key=lambda each: sum(len(row.cells) for row in each.rows))
            read = decode(
                table.without([row for row in table.rows[1:] if self._ids_in(row) == {fold(self.student)}])
            )
            id, gap = re.escape(self.student), re.escape(f'{table.delimiter}"\r\n')
            data = read.encode(
                re.sub(rf"(?<=, ){id}(, |(?=[{gap}]|$))|(?<=[{gap}]){id}(, |(?=[{gap}]|$))", "", read.text)
            )
        return self.scrubbed(data)

    def _ids_in(self, row: TableRow) -> set[str]:
        listed = {fold(id) for text in row.texts for id in text.split(", ")}
        return {id for id in listed if id in self._classmates or id == fold(self.student)}


def _any_of(terms: Collection[str]) -> re.Pattern[str]:
    """Whole words, also as a notebook's JSON spells them, where one may follow an escaped line break."""
    spelt = sorted({*terms, *(json.dumps(term)[1:-1] for term in terms)}, key=len, reverse=True)
    choices = "|".join(map(re.escape, spelt)) or "(?!)"
    return re.compile(rf"(?i)(?:(?<![^\W_])|(?<=\\n))(?<!\d\.)(?:{choices})(?![^\W_])")

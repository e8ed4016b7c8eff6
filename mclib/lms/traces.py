"""Finding one student in texts, tables and the names of files, and taking them out."""

import contextlib
import json
import re
import zipfile
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.names import spellings, squash
from mclib.classroom.people import fold
from mclib.classroom.students import Register
from mclib.files.archives import MAX_FILE_MB
from mclib.files.text import decode
from mclib.files.trees import MB
from mclib.lms.roster import read_roster

_REMOVED = "forgotten"  # what takes a name's place; it is a valid name in code and for a file
_SHORTEST = 5  # characters; a shorter id or name is too likely to be an ordinary word or number


class Traces:
    """What tells this student from every classmate and from the sheets' own words."""

    def __init__(self, classroom: Classroom, student: str, sheets: list[str]) -> None:
        self.classroom, self.student = classroom, student
        students = Register(classroom, "").students
        self.name = students[student].name if student in students else ""
        own = {student, *(students[student].ids.values() if student in students else ())}
        others = [(id, known) for id, known in students.items() if id != student]
        taken = {
            fold(text) for id, known in others for text in (id, *known.ids.values(), *known.name.split())
        }
        self.has_namesake = any(squash(known.name) in spellings(self.name) for _, known in others)
        parts = self.name.split()
        terms = {*own, *parts[-1:]} - {text for text in own | {*parts} if fold(text) in taken}
        if len(parts) > 1 and not self.has_namesake:
            terms |= {
                self.name,
                f"{parts[-1]}, {' '.join(parts[:-1])}",
                f"{parts[-1]} {' '.join(parts[:-1])}",
            }
        notebooks = (path for sheet in sheets for path in classroom.source(sheet).glob("*.ipynb"))
        prose = fold(" ".join(decode(path.read_bytes()).text for path in notebooks))
        terms = {term for term in terms if len(term) >= _SHORTEST and fold(term) not in prose}
        spelt = sorted({*terms, *(json.dumps(term)[1:-1] for term in terms)}, key=len, reverse=True)
        # In a notebook's JSON, a word may follow `\n`.
        self._pattern = re.compile(
            rf"(?i)(?:(?<![^\W_])|(?<=\\n))(?<!\d\.)(?:{'|'.join(map(re.escape, spelt)) or '(?!)'})(?![^\W_])"
        )
        hand_ins = (classroom.sidecar.hand_ins.get(sheet, student) for sheet in sheets)
        self._replies = [hand_in.reply for hand_in in hand_ins if hand_in and hand_in.reply]

    def scrub(self, text: str) -> str:
        return self._pattern.sub(_REMOVED, text)

    def in_name(self, name: str) -> bool:
        """Whether the name of a file, as a platform or `export` would give it, is this student's."""
        pieces = {squash(piece) for piece in re.split(r"[/_]| - ", name)}
        named = not self.has_namesake and not pieces.isdisjoint(spellings(self.name))
        replied = any(f"/{reply}" in f"/{name}" for reply in self._replies)
        theirs = self.student in name.split("/")[:-1] or f"_{self.student}_attempt_" in name
        return named or replied or theirs or bool(self._pattern.search(name))

    def in_file(self, name: str, path: Path) -> bool:
        if self.in_name(name):
            return True
        if zipfile.is_zipfile(path):
            with (
                contextlib.suppress(Exception),
                zipfile.ZipFile(path) as archive,
            ):  # a damaged one is read as it is
                entries = (each for each in archive.infolist() if each.file_size <= MAX_FILE_MB * MB)
                return any(self.in_name(each.filename) or self._in(archive.read(each)) for each in entries)
        with path.open("rb") as file:
            return self._in(file.read(MAX_FILE_MB * MB))

    def _in(self, data: bytes) -> bool:
        texts = (data.decode(errors="replace"), decode(data).text)  # a database is UTF-8 only in parts
        return any(map(self._pattern.search, dict.fromkeys(texts)))

    def table_without(self, data: bytes, name: str, sheet: str) -> bytes:
        """Their rows go, and their name in others' rows. Empty if no other student's row is left."""
        with contextlib.suppress(CourseError):  # then it is no list of students
            roster = read_roster(data, name)
            enrolled = Register(self.classroom, sheet).enrol(roster.people)
            rows = [row for row, person in roster.rows.items() if enrolled[person].student == self.student]
            if len(rows) == len(roster.rows):
                return b""
            data = roster.columns.table.without(rows)
        return self.scrubbed(data)

    def scrubbed(self, data: bytes) -> bytes:
        read = decode(data)
        return read.encode(self.scrub(read.text)) if self._pattern.search(read.text) else data

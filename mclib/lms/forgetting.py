"""Erasing a student from a class folder: their work, their records, and every mention that can be removed."""

import contextlib
import json
import re
import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom import concerns
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import erase_student
from mclib.classroom.groups import Groups
from mclib.classroom.inputs import notebooks_digest, submission_digest
from mclib.classroom.lateness import load_deadline
from mclib.classroom.names import spellings, squash, words
from mclib.classroom.people import IdKind, fold
from mclib.classroom.records import HandIn, RosterFile
from mclib.classroom.renaming import move_work
from mclib.classroom.students import Register
from mclib.files.archives import MAX_FILE_MB
from mclib.files.text import decode
from mclib.files.trees import MB, list_files
from mclib.files.writing import replacing, write_whole
from mclib.lms.roster import read_roster
from mclib.pages.publishing import publish
from mclib.pages.report.page import report_path

_REMOVED = "forgotten"  # what takes a name's place; it is a valid name in code and for a file
_SHORTEST = 5  # characters; a shorter id or name is too likely to be an ordinary word or number
_TEXT = (".ipynb", ".py", ".txt", ".md", ".html")
_TABLES = (".csv", ".tsv", ".xls")


@dataclass(frozen=True)
class Forgotten:
    changed: list[Path]  # tables, zips and pages that the instructor keeps in the class folder
    remaining: list[Path]  # the files that still mention the student


def forget(classroom: Classroom, student: str) -> Forgotten:
    """The student's entry goes last, so a run that was killed can be repeated."""
    with classroom.lock():
        sheets = sorted({*classroom.sheets(), *classroom.sidecar.sheet_names()})
        traces = _Traces(classroom, student, sheets)
        for sheet in sheets:
            _leave_group(classroom, sheet, student, traces)
            if roster := classroom.sidecar.rosters.get(sheet):
                data = traces.table_without(roster.data, roster.name, sheet)
                classroom.sidecar.rosters.put(RosterFile(roster.name, data) if data else None, sheet)
        changed = [path for path in _instructors_files(classroom, sheets) if _clean(path, traces, sheets)]
        classroom.remove_folders(student)
        with classroom.gradebook() as gradebook:
            erase_student(gradebook, student, traces.scrub)
        classroom.sidecar.erase(student, traces.scrub)
        for sheet in classroom.sheets():
            if not publish(classroom, sheet):
                report_path(classroom, sheet).unlink(missing_ok=True)
        remaining = [path for name, path in list_files(classroom.root).items() if traces.in_file(name, path)]
        history = [path for path in [classroom.root / ".git"] if path.exists()]
    return Forgotten(changed, [*remaining, *history])


class _Traces:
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


def _leave_group(classroom: Classroom, sheet: str, student: str, traces: _Traces) -> None:
    """Partners keep the work, the marks and the extension, under names that are not the student's."""
    sidecar, groups = classroom.sidecar, Groups(classroom, sheet)
    partners = [id for id in groups.with_partners(student) if id != student]
    if not any(id in groups.members for id in partners):
        for stand_in in partners:  # it holds only this student's work
            forget(classroom, stand_in)
        return
    name, work = groups.members[student], groups.work_of(student)
    register = Register(classroom, sheet)
    if {*words(name)} & {*words(traces.name), *words(student)} - {*"0123456789"} or traces.in_name(name):
        name = next(n for k in range(1, 10**6) if (n := f"Group {k}") not in groups.members.values())
    with classroom.book(sheet) as book:
        extension = load_deadline(classroom, book).extensions.get(student)
    if classroom.submitted(work, sheet).is_dir() and (
        work == student or (work in groups.stand_ins and name != groups.members[student])
    ):
        old, work = work, register.new_stand_in(name)
        register.save()
        move_work(classroom, sheet, old, work)
        if old != student:
            forget(classroom, old)
        if hand_in := sidecar.hand_ins.get(sheet, work):
            times = {
                key: getattr(hand_in, key)
                for key in ("time", "stated_time", "stamp", "remarks", "marked_late")
            }
            sidecar.hand_ins.put(HandIn(IdKind.GROUP, name, hand_in.content, **times), sheet, work)
    members = {id: group for id, group in groups.members.items() if id != student}
    sidecar.groups.replace_all(members | {id: name for id in partners if id in members}, sheet)
    if extension:
        sidecar.extensions.put(extension, sheet, next(id for id in partners if id in members))
    for id in {work, *partners} - {student}:
        _scrub_work(classroom, sheet, id, traces)


def _scrub_work(classroom: Classroom, sheet: str, id: str, traces: _Traces) -> None:
    """Take the name out of a group's files, and keep its grading and what was accepted current."""
    sidecar, autograded = classroom.sidecar, classroom.autograded(id, sheet)
    before = submission_digest(classroom, id, sheet), notebooks_digest(autograded)
    for folder in (
        classroom.submitted(id, sheet),
        classroom.attempts(id, sheet),
        autograded,
        classroom.feedback(id, sheet),
    ):
        for name, path in list_files(folder).items():
            if (
                path.suffix.casefold() in _TEXT
                and (data := traces.scrubbed(path.read_bytes())) != path.read_bytes()
            ):
                write_whole(path, data)
            if (
                (target := folder / traces.scrub(name)) != path
                and not target.exists()
                and target.parent.is_dir()
            ):
                path.rename(target)
    old, review = sidecar.gradings.get(sheet, id), sidecar.reviews.get(sheet, id)
    if old is None or (old.inputs.submission, old.notebooks) != before:
        return
    inputs = replace(old.inputs, submission=submission_digest(classroom, id, sheet))
    new = replace(old, inputs=inputs, notebooks=notebooks_digest(autograded))
    sidecar.gradings.put(new, sheet, id)
    if review:
        whole = [
            (concerns.identities(c, old, {})[""], concerns.identities(c, new, {})[""])
            for c in old.concerns
            if not c.cells
        ]
        accepted = review.accepted | {now for then, now in whole if then in review.accepted}
        about = inputs.submission if review.message_for == before[0] else review.message_for
        sidecar.reviews.put(replace(review, accepted=accepted, message_for=about), sheet, id)


def _instructors_files(classroom: Classroom, sheets: list[str]) -> Iterator[Path]:
    """What lies beside the sheets and the students' folders, such as downloads and uploads."""
    ours = [*classroom.step_folders(), classroom.root / "attempts"]
    for name, path in list_files(classroom.root).items():
        if not any(map(path.is_relative_to, ours)) and not any(
            part.startswith(".") for part in name.split("/")
        ):
            yield path


def _clean(path: Path, traces: _Traces, sheets: list[str]) -> bool:
    """Take the student out of a table, a page or a zip. Says whether it had to be changed."""
    ending = path.suffix.casefold()
    if ending == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            kept = [entry for entry in archive.infolist() if not traces.in_name(entry.filename)]
            if not traces.in_file("", path) or any(entry.flag_bits & 1 for entry in kept):  # or a password
                return False
            with replacing(path) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED) as copy:
                for entry in kept:
                    with archive.open(entry) as source, copy.open(entry.filename, "w") as target:
                        if entry.filename.endswith(".html") and entry.file_size <= MAX_FILE_MB * MB:
                            target.write(traces.scrubbed(source.read()))
                        else:
                            shutil.copyfileobj(source, target)
        return True
    if ending not in (*_TABLES, ".html") or path.stat().st_size > MAX_FILE_MB * MB:
        return False
    before = data = path.read_bytes()
    if ending == ".html":
        data = traces.scrubbed(data)
    elif not before.startswith(b"\xd0\xcf\x11\xe0"):  # a real workbook cannot be edited as text
        data = traces.table_without(data, path.name, next((s for s in sheets if s in path.name), ""))
    if data != before:
        write_whole(path, data)
    return data != before

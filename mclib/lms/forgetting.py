"""Erasing a student from a class folder: their work, their records, and every mention that can be removed."""

import shutil
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from mclib.classroom import concerns
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import erase_student
from mclib.classroom.groups import Groups
from mclib.classroom.inputs import notebooks_digest, submission_digest
from mclib.classroom.lateness import load_deadline
from mclib.classroom.people import IdKind
from mclib.classroom.records import RosterFile
from mclib.classroom.renaming import move_work
from mclib.classroom.revisions import count_decision
from mclib.classroom.students import Register
from mclib.files.archives import MAX_FILE_MB
from mclib.files.text import decode
from mclib.files.trees import MB, list_files, remove_tree
from mclib.files.writing import replacing, write_whole
from mclib.lms.platforms.blackboard import RECEIPT
from mclib.lms.traces import Traces
from mclib.reporting.publishing import publish
from mclib.reporting.report.page import report_path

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
        traces = Traces(classroom, student, sheets)
        for sheet in sheets:
            if classroom.sidecar.sheets.get(sheet):
                count_decision(classroom, sheet, in_gradebook=True)
            _leave_group(classroom, sheet, student, traces)
            if roster := classroom.sidecar.rosters.get(sheet):
                data = traces.table_without(roster.data, roster.name, sheet)
                classroom.sidecar.rosters.put(RosterFile(roster.name, data) if data else None, sheet)
        changed = [path for path in _instructors_files(classroom) if _clean(path, traces, sheets)]
        _erase(classroom, student, traces)
        for sheet in classroom.sheets():
            if not publish(classroom, sheet):
                report_path(classroom, sheet).unlink(missing_ok=True)
        remaining = [path for name, path in list_files(classroom.root).items() if traces.in_file(name, path)]
        history = [path for path in [classroom.root / ".git"] if path.exists()]
    return Forgotten(changed, [*remaining, *history])


def _erase(classroom: Classroom, id: str, traces: Traces) -> None:
    classroom.remove_folders(id)
    with classroom.gradebook() as gradebook:
        erase_student(gradebook, id, traces.scrub)
    classroom.sidecar.erase(id, traces.scrub)


def _leave_group(classroom: Classroom, sheet: str, student: str, traces: Traces) -> None:
    """Partners keep the work, the marks and the extension, under names that are not the student's."""
    groups = Groups(classroom, sheet)
    others = [id for id in groups.with_partners(student) if id != student]
    partners = [id for id in others if id in groups.members]
    name, work = groups.members.get(student, ""), groups.work_of(student)
    named_after_them = traces.names_group(name)
    if partners:
        if named_after_them:
            name = next(new for k in count(1) if (new := f"Unnamed group {k}") not in groups.members.values())
        with classroom.book(sheet) as book:
            classroom.sidecar.extensions.put(
                load_deadline(classroom, book).extensions.get(student), sheet, partners[0]
            )
        for id in partners:
            classroom.sidecar.groups.put(name, sheet, id)
        if work == student or (named_after_them and work not in partners):
            work = _to_new_stand_in(classroom, sheet, work, name)
        for id in {work, *partners}:
            _scrub_work(classroom, sheet, id, traces)
    for stand_in in set(others).difference(partners) if named_after_them or not partners else ():
        _erase(classroom, stand_in, traces)


def _to_new_stand_in(classroom: Classroom, sheet: str, work: str, group: str) -> str:
    """Of how the work was handed in, only what puts it in order stays."""
    if not classroom.submitted(work, sheet).is_dir() and not classroom.sidecar.gradings.get(sheet, work):
        return work
    sidecar, register = classroom.sidecar, Register(classroom, sheet)
    id = register.new_stand_in(group)
    register.save()
    move_work(classroom, sheet, work, id)
    remove_tree(classroom.feedback(id, sheet))
    sidecar.groups.put(None, sheet, id)
    if hand_in := sidecar.hand_ins.get(sheet, id):
        sidecar.hand_ins.put(replace(hand_in, kind=IdKind.GROUP, who=group, reply="", notes=()), sheet, id)
    return id


def _scrub_work(classroom: Classroom, sheet: str, id: str, traces: Traces) -> None:
    """Take the name out of a group's files, and keep its grading and what was accepted current."""
    sidecar, autograded = classroom.sidecar, classroom.autograded(id, sheet)
    before = submission_digest(classroom, id, sheet), notebooks_digest(autograded)
    for place in (classroom.submitted, classroom.attempts, classroom.autograded, classroom.feedback):
        _scrub_files(place(id, sheet), traces)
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


def _scrub_files(folder: Path, traces: Traces) -> None:
    for name, path in list_files(folder).items():
        if path.suffix.casefold() in _TEXT:
            data = path.read_bytes()
            if path.name == RECEIPT and f"({traces.student})" in decode(data).text:
                path.unlink()
                continue
            if (scrubbed := traces.scrubbed(data)) != data:
                write_whole(path, scrubbed)
        target = folder / traces.scrub(name)
        if not target.exists() and target.parent.is_dir():
            path.rename(target)


def _instructors_files(classroom: Classroom) -> Iterator[Path]:
    """What lies beside the sheets and the students' folders, such as downloads and uploads."""
    ours = [*classroom.step_folders(), classroom.root / "attempts"]
    for name, path in list_files(classroom.root).items():
        if not any(map(path.is_relative_to, ours)) and not any(
            part.startswith(".") for part in name.split("/")
        ):
            yield path


def _clean(path: Path, traces: Traces, sheets: list[str]) -> bool:
    """Take the student out of a table, a page or a zip. Says whether it had to be changed."""
    ending = path.suffix.casefold()
    if ending == ".zip" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            kept = [entry for entry in archive.infolist() if not traces.owns(entry.filename)]
            if len(kept) == len(archive.infolist()) or any(entry.flag_bits & 1 for entry in kept):
                return False  # it has nothing of theirs, or it has a password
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

"""`collect`: from a download and a roster to `submitted/`."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from mclib._errors import CourseError
from mclib.grading import late
from mclib.grading.course import Course
from mclib.grading.files import digest_files
from mclib.grading.times import find_zone, instants, parse_time
from mclib.lms import ledger
from mclib.lms.attempt import Attempt, Expected, Sorted
from mclib.lms.contents import check_is_work_on_sheet, has_notebook
from mclib.lms.deadlines import Deadline, load_deadline
from mclib.lms.download import Unpacker
from mclib.lms.files import arrange
from mclib.lms.join import Joined, join
from mclib.lms.layout import sort_download
from mclib.lms.ledger import Collected
from mclib.lms.people import People
from mclib.lms.register import Register
from mclib.lms.rename import rename_student
from mclib.lms.roster import Roster, load_roster
from mclib.lms.store import Change, Shelf, passing_over


@dataclass(frozen=True)
class Found:
    id: str
    name: str
    change: Change
    record: Collected
    time: datetime | None  # naive UTC
    seconds_late: float
    other_attempts: int


@dataclass(frozen=True)
class Collection:
    layout: str
    roster: str | None
    zone: tzinfo | None
    found: tuple[Found, ...]
    missing: tuple[tuple[str, str], ...]  # id and name
    unplaced: tuple[tuple[str, str], ...]  # a file, and why
    notes: tuple[str, ...]


def collect(
    course: Course, sheet: str, download: Path, roster_file: Path | None = None, timezone: str | None = None
) -> Collection:
    """Nothing is written until the download and the roster have both been read and found to fit."""
    course.require_sheet(sheet)
    _check_outside(course, sheet, download)
    if timezone:
        find_zone(timezone)
    notebooks = tuple(sorted(path.name for path in course.source(sheet).glob("*.ipynb")))
    expected = Expected(sheet, notebooks, tuple(other for other in course.sheets() if other != sheet))
    with course.lock(), TemporaryDirectory(prefix="mclib-collect-") as scratch:
        roster = load_roster(roster_file) if roster_file else ledger.remembered_roster(course, sheet)
        register = Register(course, sheet)
        people = People(register.enrol(roster.people).values() if roster else register.everyone())
        unpacker = Unpacker(Path(scratch))
        download_sorted = sort_download(download, unpacker, people, expected)
        check_is_work_on_sheet(download, download_sorted, expected, course.source(sheet))
        download_sorted = _without_test_student(course, download_sorted, roster)
        joined = join(download_sorted.attempts, people)
        _check_fit(download, download_sorted, joined, roster)

        attempts = _by_student(joined, register, roster, late.course_zone(course))
        notes = [*(roster.notes if roster else ()), *_join_notes(joined, roster), *_rename(register)]
        register.save()
        if roster:
            ledger.remember_roster(course, sheet, roster)
        if timezone:
            ledger.change_zone(course, timezone)
        placer = _Placer(register, expected, unpacker, load_deadline(course, sheet))
        found = tuple(placer.place(student, attempts[student]) for student in sorted(attempts))

        anonymous = any(attempt.kind == "anonymous" for attempt in joined)
        listed = [person.ids["student"] for person in people.all] if roster else register.expected()
        listed = [] if anonymous else sorted({register.renamed.get(id, id) for id in listed})
        course.state.put(f"class/{sheet}", listed)
        absent = [id for id in listed if not course.submitted(id, sheet).is_dir() and course.includes(id)]
        return Collection(
            download_sorted.layout,
            roster.file_name if roster else None,
            placer.deadline.zone,
            found,
            tuple((id, register.students[id].name) for id in absent),
            (*unpacker.escaping, *download_sorted.unplaced, *placer.refused),
            (*notes, *_time_notes(found, placer.deadline, download_sorted.layout, sheet)),
        )


def _check_outside(course: Course, sheet: str, download: Path) -> None:
    own = course.submitted("anyone", sheet).resolve()
    inside = any(
        download.resolve().is_relative_to(course.submitted(id, sheet).resolve())
        for id in course.submitters(sheet)
    )
    if inside or own.is_relative_to(download.resolve()):
        raise CourseError(
            f"{download} holds, or is in, this class's own submissions. Name the download alone. "
            f"What is already in place needs only `mclib grade {sheet}`."
        )


def _without_test_student(course: Course, download: Sorted, roster: Roster | None) -> Sorted:
    rosters = [roster] if roster else [ledger.remembered_roster(course, sheet) for sheet in course.sheets()]
    ids = {id for each in rosters if each for id in each.test_students}
    tests = [attempt for attempt in download.attempts if attempt.kind == "canvas" and attempt.who in ids]
    left_out = [(a.reply + file.name, "it is from Canvas's test student") for a in tests for file in a.files]
    attempts = tuple(attempt for attempt in download.attempts if attempt not in tests)
    return Sorted(download.layout, attempts, (*download.unplaced, *left_out))


def _check_fit(path: Path, download: Sorted, joined: dict[Attempt, Joined], roster: Roster | None) -> None:
    if roster is None or roster.kind != "moodle" or download.layout != "Moodle":
        return
    if not any(found.person for found in joined.values()):
        raise CourseError(
            f"No participant in {path.name} is in {roster.file_name}. Moodle numbers them anew for each "
            "assignment: pass this assignment's grading worksheet, freshly downloaded, with --roster. "
            "(Group submissions cannot be joined to a worksheet.) Nothing was collected."
        )


def _by_student(
    joined: dict[Attempt, Joined], register: Register, roster: Roster | None, zone: tzinfo | None
) -> dict[str, list[Attempt]]:
    """Each student's attempts, with what the roster adds to them."""
    # Once Canvas shows the names, its attachment ids tell who an anonymous student was.
    hidden = {
        upload: record.who
        for record in ledger.load_collected(register.course, register.sheet).values()
        if record.kind == "anonymous"
        for upload in record.uploads
    }
    by_student = defaultdict(list)
    for attempt, found in joined.items():
        if found.person:
            student = found.person.ids["student"]
            register.identify(student, attempt.kind, attempt.who)
            attempt = _with_roster_facts(attempt, found.person.submitted, found.person.status, zone)
        else:
            if found.wrong_number:
                attempt = replace(attempt, kind="label", who=f"{attempt.name}-{attempt.who}", reply="")
            student = register.admit(attempt.kind, attempt.who, attempt.name)
            if found.doubt or (roster and attempt.kind != "anonymous"):
                attempt = replace(attempt, notes=(*attempt.notes, found.doubt or "Not on the roster."))
        for upload in hidden.keys() & attempt.uploads if attempt.kind == "canvas" else ():
            register.identify(student, "anonymous", hidden[upload])
        by_student[student].append(attempt)
    return by_student


def _with_roster_facts(attempt: Attempt, submitted: str, status: str, zone: tzinfo | None) -> Attempt:
    time, notes = attempt.time, list(attempt.notes)
    if submitted and time is None:
        try:
            time = parse_time(submitted, zone)
        except ValueError as error:
            notes.append(f"The roster's time {submitted!r} was not used: {error}.")
    if re.match(r"(?i)draft|entwurf|brouillon|borrador|bozza", status):
        notes.append(f"{ledger.DRAFT}: {status}")
    return replace(attempt, time=time, notes=tuple(notes))


def _rename(register: Register) -> list[str]:
    notes = []
    for old, new in register.renamed.items():
        for sheet in rename_student(register.course, old, new):
            notes.append(f"{old} is {new}, but both have work for {sheet}, so it was left under both ids.")
    if register.renamed:
        pairs = ", ".join(f"{old} is now {new}" for old, new in register.renamed.items())
        notes.append(f"Earlier work and marks have moved to the students' lasting ids: {pairs}.")
    return notes


def _join_notes(joined: dict[Attempt, Joined], roster: Roster | None) -> list[str]:
    notes = []
    if any(attempt.kind == "anonymous" for attempt in joined):
        notes.append(
            "The download is anonymous, so it cannot be joined to a roster or tell who is missing. When "
            "Canvas shows the names, download and collect it again: scores and marks carry over."
        )
    elif roster is None and not all(found.person for found in joined.values()):
        notes.append("There is no roster, so students who handed in nothing may go unnoticed. Pass --roster.")
    if by_name := {found.person for found in joined.values() if found.by_name}:
        notes.append(f"Joined by name alone, for want of a common id: {len(by_name)}. Each name is unique.")
    return notes


def _time_notes(found: tuple[Found, ...], deadline: Deadline, layout: str, sheet: str) -> list[str]:
    if deadline.zone is None and any(each.record.time and not each.time for each in found):
        return [
            "The times have no time zone, so nobody is counted as late yet. State it once, as in "
            f"`mclib deadline {sheet} --timezone Europe/Berlin`."
        ]
    untimed = [each.id for each in found if each.time is None]
    if found and len(untimed) == len(found):
        hint = " Moodle's grading worksheet has them." if layout == "Moodle" else ""
        return [f"The download has no submission times, so no late penalty can be applied.{hint}"]
    notes = [f"No submission time, and so no late penalty, for: {', '.join(untimed)}."] if untimed else []
    if found and deadline.due is None:
        notes.append(f"{sheet} has no deadline, so nobody is counted as late. `mclib deadline` sets one.")
    return notes


class _Placer:
    def __init__(
        self, register: Register, expected: Expected, unpacker: Unpacker, deadline: Deadline
    ) -> None:
        self.register, self.expected, self.unpacker, self.deadline = register, expected, unpacker, deadline
        self.records = ledger.load_collected(register.course, expected.sheet)
        self.refused: list[tuple[str, str]] = []

    def place(self, student: str, attempts: list[Attempt]) -> Found:
        course, sheet, zone = self.register.course, self.expected.sheet, self.deadline.zone
        shelf = Shelf(course, sheet, student)
        read = [self._read(student, each) for each in _in_order(attempts, zone)]
        latest = max(range(len(read)), key=lambda index: (has_notebook(read[index][1]), index))
        record, files = read.pop(latest)
        for other in read:
            shelf.keep(*other)
        if latest < len(read):
            record = passing_over(record)
        change, record = shelf.take(record, files, self.records.get(student))
        notes = dict.fromkeys([*record.notes, *shelf.left_behind(self.expected.notebooks)])
        record = replace(record, notes=list(notes))
        ledger.save_collected(course, sheet, student, record, zone)
        try:
            time = late.read_timestamp(shelf.submitted, zone)
        except CourseError:  # edited by hand; `grade` puts it in the student's notes
            time = None
        kept = sum(1 for _ in shelf.attempts.glob("*"))
        name = self.register.students[student].name
        return Found(student, name, change, record, time, self.deadline.seconds_late(student, time), kept)

    def _read(self, student: str, attempt: Attempt) -> tuple[Collected, dict[str, Path]]:
        arranged = arrange(attempt, self.expected, self.unpacker)
        self.refused += [(f"{name} (from {student})", why) for name, why in arranged.refused]
        notes = [*attempt.notes, *arranged.notes]
        if not has_notebook(arranged.files):
            notes.append(f"No file is named as a notebook: {', '.join(list(arranged.files)[:5]) or 'none'}.")
        record = Collected(
            attempt.kind,
            attempt.who,
            digest_files(arranged.files),
            attempt.reply,
            list(attempt.uploads),
            attempt.marked_late,
            attempt.time.isoformat() if attempt.time else None,
            notes=notes,
        )
        return record, arranged.files


def _in_order(attempts: list[Attempt], zone: tzinfo | None) -> list[Attempt]:
    """Oldest first. Attempts that nothing orders are one attempt: choosing between them would be a guess."""

    def age(attempt: Attempt) -> tuple[datetime, int]:
        time = instants(attempt.time, zone or UTC)[0] if attempt.time else datetime.min
        return time, max(attempt.uploads, default=0)

    merged: dict[tuple[datetime, int], Attempt] = {}
    for attempt in attempts:
        if twin := merged.get(age(attempt)):
            note = f"Both {twin.who!r} and {attempt.who!r} were taken to be this student's."
            attempt = replace(twin, files=twin.files + attempt.files, notes=(*twin.notes, note))
        merged[age(attempt)] = attempt
    return [merged[key] for key in sorted(merged)]

"""`collect`: from a download and a roster to `submitted/`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.groups import Groups
from mclib.classroom.hand_ins import Age, age_of, change_zone, read_timestamp, save_hand_in
from mclib.classroom.lateness import Deadline, load_deadline
from mclib.classroom.names import may_be_one_name
from mclib.classroom.people import IdKind, People
from mclib.classroom.records import HandIn, Remark
from mclib.classroom.renaming import rename_student
from mclib.classroom.revisions import count_decision
from mclib.classroom.students import Register
from mclib.classroom.times import find_zone
from mclib.files.notebooks import has_notebook
from mclib.files.trees import digest_files
from mclib.lms.arranging import arrange
from mclib.lms.contents import check_is_work_on_sheet
from mclib.lms.delivery import Delivery, SheetNames
from mclib.lms.download import Unpacker
from mclib.lms.groups import as_group_work, check_work_stays, group_named, members_by_group, read_groups
from mclib.lms.join import Joined, join
from mclib.lms.layout import check_is_known_layout, sort_download
from mclib.lms.platforms.platform import Platform, RowFacts, Sorted
from mclib.lms.roster import Roster, load_roster, remember_roster, remembered_roster
from mclib.lms.shelf import Arrival, Shelf, passing_over


@dataclass(frozen=True)
class Collected:
    id: str
    name: str
    change: Arrival
    record: HandIn
    time: datetime | None  # naive UTC
    seconds_late: float
    other_attempts: int


@dataclass(frozen=True)
class Collection:
    platform: Platform
    roster: str | None
    zone: tzinfo | None
    found: tuple[Collected, ...]
    missing: tuple[tuple[str, str], ...]  # id and name
    unplaced: tuple[tuple[str, str], ...]  # a file, and why
    notes: tuple[str, ...]
    groups: Mapping[str, list[str]]


def collect(
    classroom: Classroom,
    sheet: str,
    download: Path,
    roster_file: Path | None = None,
    timezone: str | None = None,
    groups_file: Path | None = None,
) -> Collection:
    """Nothing is written until the download and the roster have both been read and found to fit."""
    classroom.require_sheet(sheet)
    _check_outside(classroom, sheet, download)
    if timezone:
        find_zone(timezone)
    expected = SheetNames.of(classroom, sheet)
    with classroom.lock(), TemporaryDirectory(prefix="mclib-collect-") as scratch:
        roster = load_roster(roster_file) if roster_file else remembered_roster(classroom, sheet)
        register = Register(classroom, sheet)
        enrolled = register.enrol(roster.people) if roster else {}
        rows = {row: enrolled[person].student for row, person in roster.rows.items()} if roster else {}
        groups = (
            read_groups(groups_file, register) if groups_file else classroom.sidecar.groups.by_student(sheet)
        )
        people = People(enrolled.values() if roster else register.everyone())
        unpacker = Unpacker(Path(scratch))
        download_sorted = sort_download(download, unpacker, people, expected)
        check_is_work_on_sheet(download, download_sorted, classroom, sheet)
        listed_groups = {person.student: person.group for person in people.all if person.group}
        # A roster's groups may be tutorials. They share work only if the download is named after them.
        if not groups_file and (roster_file or not groups) and _names_groups(download_sorted, listed_groups):
            groups = listed_groups
        check_work_stays(register, groups)
        download_sorted = replace(
            download_sorted, attempts=as_group_work(download_sorted.attempts, groups, people)
        )
        check_is_known_layout(download, download_sorted, people, complete=roster is not None)
        download_sorted = _without_test_student(classroom, download_sorted, roster)
        platform, joined = download_sorted.platform, join(download_sorted.attempts, people)
        fitting = any(found.person or each.who in groups.values() for each, found in joined.items())
        if roster and roster.platform is platform and platform.misfit and not fitting:
            why = platform.misfit.format(download=download.name, roster=roster.file_name)
            raise CourseError(f"{why} Nothing was collected.")
        facts = {id: roster.platform.facts(roster.columns, row) for row, id in rows.items()} if roster else {}
        for name in set(groups.values()):
            register.adopt(name)
        facts |= {
            _group_key(groups[id]): each for id, each in facts.items() if id in groups and each.submitted
        }
        attempts = _by_student(joined, register, facts, classroom.zone())

        count_decision(classroom, sheet)
        notes = [*(roster.notes if roster else ()), *_join_notes(joined, roster), *_rename(register)]
        register.save()
        classroom.sidecar.groups.replace_all(
            {register.renamed.get(id, id): name for id, name in groups.items()}, sheet
        )
        if timezone:
            change_zone(classroom, timezone)
        if roster:
            remember_roster(classroom, sheet, roster, rows)
        placer = _Placer(register, expected, unpacker)
        found = tuple(placer.place(student, attempts[student]) for student in sorted(attempts))
        anonymous = any(attempt.kind is IdKind.ANONYMOUS for attempt in joined)
        listed = list(rows.values()) if roster else register.expected()
        listed = [] if anonymous else sorted({register.renamed.get(id, id) for id in listed})
        classroom.sidecar.expected.replace_all(dict.fromkeys(listed, True), sheet)
        classroom.sidecar.sheets.put(replace(classroom.sidecar.sheet(sheet), collected=True), sheet)
        shared = Groups(classroom, sheet)
        absent = [
            id
            for id in filter(classroom.includes, listed)
            if not classroom.submitted(shared.work_of(id), sheet).is_dir()
        ]
        notes += _group_notes(joined, groups, absent)
        return Collection(
            platform,
            roster.file_name if roster else None,
            placer.deadline.zone,
            found,
            tuple((id, register.students[id].name) for id in absent),
            (*unpacker.escaping, *download_sorted.unplaced, *placer.refused),
            (*notes, *_time_notes(found, placer.deadline, platform, sheet)),
            members_by_group(shared.members),
        )


def _check_outside(classroom: Classroom, sheet: str, download: Path) -> None:
    own = classroom.submitted("anyone", sheet).resolve()
    inside = any(
        download.resolve().is_relative_to(classroom.submitted(id, sheet).resolve())
        for id in classroom.submitters(sheet)
    )
    if inside or own.is_relative_to(download.resolve()):
        raise CourseError(
            f"{download} holds, or is in, this class's own submissions. Name the download alone. "
            f"What is already in place needs only `mclib grade {sheet}`."
        )


def _without_test_student(classroom: Classroom, download: Sorted, roster: Roster | None) -> Sorted:
    rosters = [roster] if roster else [remembered_roster(classroom, sheet) for sheet in classroom.sheets()]
    ids = {id for each in rosters if each and each.platform is download.platform for id in each.test_students}
    tests = [each for each in download.attempts if each.kind is download.platform.id_kind and each.who in ids]
    left_out = [
        (a.reply + file.name, f"it is from {download.platform.name}'s test student")
        for a in tests
        for file in a.files
    ]
    attempts = tuple(attempt for attempt in download.attempts if attempt not in tests)
    return Sorted(download.platform, attempts, (*download.unplaced, *left_out))


def _by_student(
    joined: dict[Delivery, Joined], register: Register, facts: Mapping[str, RowFacts], zone: tzinfo | None
) -> dict[str, list[Delivery]]:
    """Each student's attempts, with what the roster adds to them. With no roster, `facts` is empty."""
    # Once Canvas shows the names, its attachment ids tell who an anonymous student was.
    hidden = {
        upload: record.who
        for record in register.classroom.sidecar.hand_ins.by_student(register.sheet).values()
        if record.kind == IdKind.ANONYMOUS
        for upload in record.uploads
    }
    by_student = defaultdict(list)
    for attempt, found in joined.items():
        if attempt.kind is IdKind.GROUP:
            student = register.admit(attempt.kind, attempt.who, attempt.who)
            attempt = _with_roster_facts(attempt, facts.get(_group_key(attempt.who), RowFacts()), zone)
        elif found.person:
            student = found.person.student
            register.identify(student, attempt.kind, attempt.who)
            attempt = _with_roster_facts(attempt, facts.get(student, RowFacts()), zone)
        else:
            if found.wrong_number:
                attempt = replace(attempt, kind=IdKind.LABEL, who=f"{attempt.name}-{attempt.who}", reply="")
            student = register.admit(attempt.kind, attempt.who, attempt.name)
            if found.doubt or (facts and attempt.kind != IdKind.ANONYMOUS):
                attempt = replace(attempt, notes=(*attempt.notes, found.doubt or "Not on the roster."))
        for upload in hidden.keys() & attempt.uploads if attempt.kind == IdKind.CANVAS else ():
            register.identify(student, IdKind.ANONYMOUS, hidden[upload])
        by_student[student].append(attempt)
    return by_student


def _with_roster_facts(attempt: Delivery, facts: RowFacts, zone: tzinfo | None) -> Delivery:
    attempt = replace(attempt, remarks=attempt.remarks | ({Remark.DRAFT} if facts.draft else set()))
    return (
        attempt if attempt.time or not facts.submitted else attempt.at(facts.submitted, "in the roster", zone)
    )


def _group_key(name: str) -> str:
    """No student's id has a slash."""
    return f"{IdKind.GROUP}/{name}"


def _names_groups(download: Sorted, groups: Mapping[str, str]) -> bool:
    names = set(groups.values())
    return 2 * sum(bool(group_named(each, names)) for each in download.attempts) > len(download.attempts)


def _group_notes(joined: dict[Delivery, Joined], groups: Mapping[str, str], absent: list[str]) -> list[str]:
    people = {attempt: found.person for attempt, found in joined.items() if found.person}
    named_otherwise = sum(not may_be_one_name(person.name, each.name) for each, person in people.items())
    if (
        absent
        and not groups
        and (2 * named_otherwise > len(joined) or any(person.group for person in people.values()))
    ):
        return ["If this was work in groups, pass a table of their members with --groups."]
    return []


def _rename(register: Register) -> list[str]:
    notes = []
    for old, new in register.renamed.items():
        for sheet in rename_student(register.classroom, old, new):
            notes.append(f"{old} is {new}, but both have work for {sheet}, so it was left under both ids.")
    if register.renamed:
        pairs = ", ".join(f"{old} is now {new}" for old, new in register.renamed.items())
        notes.append(f"Earlier work and marks have moved to the students' lasting ids: {pairs}.")
    return notes


def _join_notes(joined: dict[Delivery, Joined], roster: Roster | None) -> list[str]:
    notes = []
    if any(attempt.kind == IdKind.ANONYMOUS for attempt in joined):
        notes.append(
            "The download is anonymous, so it cannot be joined to a roster or tell who is missing. When "
            "Canvas shows the names, download and collect it again: scores and marks carry over."
        )
    elif roster is None and not all(found.person for found in joined.values()):
        notes.append("There is no roster, so students who handed in nothing may go unnoticed. Pass --roster.")
    if by_name := {found.person for found in joined.values() if found.by_name}:
        notes.append(f"Joined by name alone, for want of a common id: {len(by_name)}. Each name is unique.")
    return notes


def _time_notes(
    found: tuple[Collected, ...], deadline: Deadline, platform: Platform, sheet: str
) -> list[str]:
    if deadline.zone is None and any(each.record.time and not each.time for each in found):
        return [
            "The times have no time zone, so nobody is counted as late yet. State it once, as in "
            f"`mclib deadline {sheet} --timezone Europe/Berlin`."
        ]
    untimed = [each.id for each in found if each.time is None]
    if found and len(untimed) == len(found):
        return [
            f"The download has no submission times, so no late penalty can be applied.{platform.time_hint}"
        ]
    notes = [f"No submission time, and so no late penalty, for: {', '.join(untimed)}."] if untimed else []
    if found and deadline.due is None:
        notes.append(f"{sheet} has no deadline, so nobody is counted as late. `mclib deadline` sets one.")
    return notes


class _Placer:
    def __init__(self, register: Register, expected: SheetNames, unpacker: Unpacker) -> None:
        self.register, self.expected, self.unpacker = register, expected, unpacker
        self.records = register.classroom.sidecar.hand_ins.by_student(expected.sheet)
        with register.classroom.book(expected.sheet) as book:
            self.deadline = load_deadline(register.classroom, book)
        self.revision = register.classroom.sidecar.sheet(expected.sheet).revision
        self.refused: list[tuple[str, str]] = []

    def place(self, student: str, attempts: list[Delivery]) -> Collected:
        classroom, sheet, zone = self.register.classroom, self.expected.sheet, self.deadline.zone
        shelf = Shelf(classroom, sheet, student)
        read = [self._read(student, each) for each in _in_order(attempts, zone)]
        latest = max(range(len(read)), key=lambda index: (has_notebook(read[index][1]), index))
        record, files = read.pop(latest)
        for other in read:
            shelf.keep(*other)
        if latest < len(read):
            record = passing_over(record, read[-1][0])
        change, record = shelf.take(record, files, self.records.get(student))
        notes = dict.fromkeys([*record.notes, *shelf.left_behind(self.expected.notebooks)])
        record = replace(record, notes=tuple(notes))
        save_hand_in(classroom, sheet, student, record)
        try:
            time = read_timestamp(shelf.submitted, zone)
        except CourseError:  # edited by hand; `grade` puts it in the student's notes
            time = None
        kept = sum(1 for _ in shelf.attempts.glob("*"))
        name = self.register.students[student].name
        return Collected(student, name, change, record, time, self.deadline.seconds_late(student, time), kept)

    def _read(self, student: str, attempt: Delivery) -> tuple[HandIn, dict[str, Path]]:
        arranged = arrange(attempt, self.expected, self.unpacker)
        self.refused += [(f"{name} (from {student})", why) for name, why in arranged.refused]
        notes = [*attempt.notes, *arranged.notes]
        if not has_notebook(arranged.files):
            notes.append(f"No file is named as a notebook: {', '.join(list(arranged.files)[:5]) or 'none'}.")
        record = HandIn(
            attempt.kind,
            attempt.who,
            digest_files(arranged.files),
            attempt.reply,
            attempt.uploads,
            attempt.marked_late,
            attempt.time.isoformat() if attempt.time else None,
            arrival=self.revision,
            remarks=attempt.remarks,
            notes=tuple(notes),
        )
        return record, arranged.files


def _in_order(attempts: list[Delivery], zone: tzinfo | None) -> list[Delivery]:
    """Oldest first. Attempts that nothing orders are one attempt: choosing between them would be a guess."""
    merged: dict[Age, Delivery] = {}
    for attempt in attempts:
        age = age_of(attempt.time, attempt.uploads, zone)
        if twin := merged.get(age):
            note = f"Both {twin.who!r} and {attempt.who!r} were taken to be this student's."
            attempt = replace(twin, files=twin.files + attempt.files, notes=(*twin.notes, note))
        merged[age] = attempt
    return [merged[age] for age in sorted(merged)]

"""`collect`: from a download and a roster to `submitted/`."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory

from mclib._errors import CourseError
from mclib.classroom.deadlines import Deadline, load_deadline
from mclib.classroom.folder import Classroom
from mclib.classroom.groups import Groups
from mclib.classroom.hand_ins import WORDING, Age, age_of, change_zone, notes_on, read_timestamp, save_hand_in
from mclib.classroom.people import IdKind, People
from mclib.classroom.records import HandIn, Remark
from mclib.classroom.students import Register
from mclib.classroom.times import find_zone
from mclib.files.trees import Files, is_inside
from mclib.lms.arranging import arrange
from mclib.lms.download import Delivery, SheetNames, Unpacker
from mclib.lms.groups import check_work_stays, read_groups
from mclib.lms.join import Joined, as_group_work, groups_named, join
from mclib.lms.layout import check_is_known_layout, sort_download
from mclib.lms.platforms.platform import Platform, RowFacts, Sorted
from mclib.lms.roster import Roster, roster_of
from mclib.lms.shelf import Arrival, Shelf

_Facts = Mapping[str, RowFacts]


@dataclass(frozen=True)
class Collected:
    id: str
    name: str
    change: Arrival
    record: HandIn
    time: datetime | None  # naive UTC
    seconds_late: float
    other_attempts: int

    def details(self, zone: tzinfo | None) -> list[str]:
        lines = [text for remark, text in WORDING.items() if remark in self.record.remarks]
        lines += notes_on(self.record, zone)
        if self.change is Arrival.OLDER:
            lines.append(
                "This download's attempt is older than the one collected before, which stays. To go back to "
                "it, move the student's folder out of submitted/ and collect again."
            )
        if self.other_attempts:
            lines.append(f"Other attempts kept in attempts/{self.id}/: {self.other_attempts}.")
        return lines


@dataclass(frozen=True)
class Collection:
    platform: Platform
    roster: str | None
    zone: tzinfo | None
    found: list[Collected]
    missing: tuple[tuple[str, str], ...]  # id and name
    unplaced: tuple[tuple[str, str], ...]  # a file, and why
    notes: tuple[str, ...]
    groups: Mapping[str, str]  # each member's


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
    sidecar, expected = classroom.sidecar, SheetNames.of(classroom, sheet)
    with classroom.lock(), TemporaryDirectory(prefix="mclib-collect-") as scratch:
        roster = roster_of(classroom, sheet, roster_file)
        register = Register(classroom, sheet)
        enrolled = register.enrol(roster.people) if roster else {}
        rows = {row: enrolled[person].student for row, person in roster.rows.items()} if roster else {}
        groups = read_groups(groups_file, register) if groups_file else sidecar.groups.by_student(sheet)
        people = People(enrolled.values() if roster else register.everyone())
        unpacker = Unpacker(Path(scratch))
        delivered = sort_download(classroom, download, unpacker, people, expected)
        listed_groups = {person.student: person.group for person in people.all if person.group}
        # A roster's groups may be tutorials. They share work only if the download is named after them.
        named = groups_named(delivered.attempts, () if groups_file else listed_groups.values())
        if (roster_file or not groups) and 2 * len(named) > len(delivered.attempts):
            groups = listed_groups
        check_work_stays(register, groups)
        delivered = as_group_work(delivered, groups, people)
        check_is_known_layout(download, delivered, people, complete=roster is not None)
        delivered = _without_test_student(classroom, delivered, roster)
        platform, joined = delivered.platform, join(delivered.attempts, people)
        names = set(groups.values())
        fitting = any(found.person or each.who in names for each, found in joined.items())
        if roster and roster.platform is platform and platform.misfit and not fitting:
            why = platform.misfit.format(download=download.name, roster=roster.file.name)
            raise CourseError(f"{why} Nothing was collected.")
        facts = roster.facts(rows) if roster else {}
        register.adopt(names)
        of_groups = {groups[id]: each for id, each in facts.items() if id in groups and each.submitted}
        attempts = _by_student(joined, register, facts, of_groups)

        classroom.count_decision(sheet)
        notes = [*(roster.notes if roster else ()), *_join_notes(joined, roster)]
        notes += register.save(groups)
        if timezone:
            change_zone(classroom, timezone)
        if roster:
            roster.remember(classroom, sheet, rows)
        with classroom.book(sheet) as book:
            deadline, found = load_deadline(classroom, book), []
        for id, own in sorted(attempts.items()):
            arranged = [arrange(id, each, expected, unpacker) for each in _in_order(own, deadline.zone)]
            shelf = Shelf(classroom, expected, id)
            found.append(_place(shelf, register.students[id].name, arranged, deadline))
        anonymous = any(attempt.kind is IdKind.ANONYMOUS for attempt in joined)
        listed = list(rows.values()) if roster else register.expected()
        listed = [] if anonymous else sorted({register.renamed.get(id, id) for id in listed})
        sidecar.expected.replace_all(dict.fromkeys(listed, True), sheet)
        sidecar.amend_sheet(sheet, collected=True, collected_at=datetime.now(UTC))
        shared = Groups(classroom, sheet)
        included = filter(classroom.includes, listed)
        absent = [id for id in included if not classroom.submitted(shared.work_of(id), sheet).is_dir()]
        notes += _time_notes(found, deadline, sheet)
        if absent and not groups:
            notes.append("If this was work in groups, pass a table of their members with --groups.")
    missing = tuple((id, register.students[id].name) for id in absent)
    unplaced, name = (*unpacker.refused, *delivered.unplaced), roster.file.name if roster else None
    return Collection(platform, name, deadline.zone, found, missing, unplaced, tuple(notes), shared.members)


def _check_outside(classroom: Classroom, sheet: str, download: Path) -> None:
    folders = (classroom.submitted(id, sheet) for id in classroom.submitters(sheet))
    if is_inside(classroom.submitted("anyone", sheet), [download]) or is_inside(download, folders):
        raise CourseError(
            f"{download} holds, or is in, this class's own submissions. Name the download alone. "
            f"What is already in place needs only `mclib grade {sheet}`."
        )


def _without_test_student(classroom: Classroom, download: Sorted, roster: Roster | None) -> Sorted:
    rosters = [roster] if roster else [roster_of(classroom, sheet) for sheet in classroom.sheets()]
    ids = {id for each in rosters if each and each.platform is download.platform for id in each.test_students}
    tests = [each for each in download.attempts if each.kind is download.platform.id_kind and each.who in ids]
    left_out = [(a.reply + file.name, "it is from the test student") for a in tests for file in a.files]
    attempts = tuple(attempt for attempt in download.attempts if attempt not in tests)
    return Sorted(download.platform, attempts, (*download.unplaced, *left_out))


def _by_student(
    joined: dict[Delivery, Joined], register: Register, facts: _Facts, of_groups: _Facts
) -> dict[str, list[Delivery]]:
    """Each student's attempts, with what the roster adds to them. With no roster, `facts` is empty."""
    # Once Canvas shows the names, its attachment ids tell who an anonymous student was.
    records = register.classroom.sidecar.hand_ins.by_student(register.sheet).values()
    hidden = {upload: r.who for r in records if r.kind == IdKind.ANONYMOUS for upload in r.uploads}
    by_student, zone = defaultdict(list), register.classroom.zone()
    for attempt, found in joined.items():
        if attempt.kind is IdKind.GROUP:
            student = register.admit(attempt.kind, attempt.who, attempt.who)
            attempt = _with_roster_facts(attempt, of_groups.get(attempt.who, RowFacts()), zone)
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
    if facts.draft:
        attempt = replace(attempt, remarks=attempt.remarks | {Remark.DRAFT})
    is_untimed = facts.submitted and not attempt.time
    return attempt.at(facts.submitted, "in the roster", zone) if is_untimed else attempt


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


def _time_notes(found: list[Collected], deadline: Deadline, sheet: str) -> list[str]:
    if deadline.zone is None and any(each.record.time and not each.time for each in found):
        return [f"The times have no time zone. State it with `mclib deadline {sheet} --timezone ZONE`."]
    if deadline.due is None:
        return [f"{sheet} has no deadline, so nobody is counted as late. `mclib deadline` sets one."]
    may_be_late = (each for each in found if each.record.marked_late or not each.record.uploads)
    untimed = [each.id for each in may_be_late if not each.time]
    hint = f"State the times with `mclib deadline {sheet} --times FILE`, or collect with Moodle's worksheet."
    return [f"No time of submission is known for {', '.join(untimed)}. {hint}"] if untimed else []


def _place(shelf: Shelf, name: str, attempts: list[tuple[HandIn, Files]], deadline: Deadline) -> Collected:
    change, record = shelf.place(attempts)
    save_hand_in(shelf.classroom, shelf.names.sheet, shelf.student, record)
    try:
        time = read_timestamp(shelf.submitted, deadline.zone)
    except CourseError:  # edited by hand; `grade` puts it in the student's notes
        time = None
    late, kept = deadline.seconds_late(shelf.student, time), len([*shelf.attempts.glob("*")])
    return Collected(shelf.student, name, change, record, time, late, kept)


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

"""Erasing a student from a class folder.

What is theirs is removed, partners keep the group's work, and nobody's text is rewritten.
"""

import zipfile
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.deadlines import load_deadline
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import erase_student
from mclib.classroom.groups import Groups
from mclib.classroom.people import IdKind, People
from mclib.classroom.records import Enrolled
from mclib.classroom.students import Register, move_work
from mclib.files.archives import Unreadable, open_archive
from mclib.files.text import decode
from mclib.files.trees import is_inside, list_files, remove_tree
from mclib.files.writing import replacing, write_whole
from mclib.lms.download import SheetNames, names_in
from mclib.lms.join import join
from mclib.lms.layout import sort_entries
from mclib.lms.listing import Listing
from mclib.lms.roster import read_roster
from mclib.lms.traces import Traces
from mclib.reporting.publishing import publish
from mclib.reporting.report import report_path

# It is given the instructor's files that were changed, and the identifiers that each file still has.
Show = Callable[[list[str], dict[str, list[str]]], object]


def forget(classroom: Classroom, student: str, show: Show) -> None:
    """Who the student is goes last, after `show`. Until then, a run that was killed can be repeated."""
    sidecar = classroom.sidecar
    with classroom.lock():
        sheets = sorted({*classroom.sheets(), *sidecar.sheet_names()})
        register = Register(classroom, "", *sheets)
        traces, people = Traces(student, register.students), register.people()
        _remove_student(classroom, student, register.students[student], sheets)
        for sheet in ("", *sheets):
            _leave_roster(classroom, sheet, student)
        ours = [*classroom.step_folders(), classroom.root / "attempts"]
        files = list_files(classroom.root, [".*"])  # beside ours lie downloads and uploads, for example
        changed = [name for name, path in files.items() if _leave_file(path, ours, people, student)]
        for sheet in classroom.sheets():
            if not publish(classroom, sheet):
                report_path(classroom, sheet).unlink(missing_ok=True)
        sidecar.erase(student)
        remaining = dict(traces.in_folder(classroom.root))
        with sidecar.transaction() as database:
            sidecar.students.put(None, "", student)
            rosters = [decode(file.data).text for file in map(sidecar.rosters.get, ("", *sheets)) if file]
            remaining[sidecar.path.name] = traces.in_texts(["\n".join(database.iterdump()), *rosters])
            show(changed, {name: found for name, found in remaining.items() if found})


def _leave_roster(classroom: Classroom, sheet: str, student: str) -> None:
    if file := classroom.sidecar.rosters.get(sheet):
        roster = read_roster(file)
        enrolled = Register(classroom, sheet).enrol(roster.people)
        rows = [row for row, person in roster.rows.items() if enrolled[person].student == student]
        rest = replace(file, data=roster.columns.table.without(rows))
        classroom.sidecar.rosters.put(rest if len(rows) < len(roster.rows) else None, sheet)


def _leave_file(path: Path, ours: list[Path], people: People, student: str) -> bool:
    """Say whether a file outside `ours` was changed. One that cannot be read or replaced stays as it is."""
    ending = path.suffix.casefold()
    with suppress(CourseError, Unreadable, OSError):
        if ending in (".zip", ".csv", ".tsv", ".xls") and not is_inside(path, ours):
            leave = _leave_zip if ending == ".zip" else _leave_table
            return leave(path, people, student)
    return False


def _leave_table(path: Path, people: People, student: str) -> bool:
    """Only from a list of this class, with one student in each row."""
    listing, whose = Listing(path, people), {}
    for row in listing.rows:
        with suppress(CourseError):
            whose[row] = listing.student(row)
    rows = [row for row, id in whose.items() if id == student]
    if not rows or listing.members or not listing.has_id_header or 2 * len(whose) < len(listing.rows):
        return False
    write_whole(path, listing.columns.table.without(rows))
    return True


def _leave_zip(path: Path, people: People, student: str) -> bool:
    """Remove the files that `collect` would take for theirs."""
    attempts = sort_entries(names_in(path), people, SheetNames("", ())).attempts
    theirs = {
        entry.origin
        for attempt, found in join(attempts, people).items()
        if found.person and found.person.student == student
        if attempt.kind is not IdKind.LABEL or people.meant(attempt.who)
        for entry in attempt.files
    }
    if not theirs:
        return False
    with replacing(path) as draft, open_archive(path) as members, zipfile.ZipFile(draft, "w") as copy:
        for member in (member for member in members if member.name not in theirs):
            info = zipfile.ZipInfo(member.name, member.info.date_time)
            info.compress_type, info.external_attr = zipfile.ZIP_DEFLATED, member.info.external_attr
            with copy.open(info, "w") as target:
                member.copy_to(target)
    return True


def _remove_student(classroom: Classroom, student: str, known: Enrolled, sheets: list[str]) -> None:
    """Remove their work and records. Who they are stays, so that every step can be repeated."""
    sidecar = classroom.sidecar
    if known.is_stand_in:
        raise CourseError(f"{student} holds the work of a group, and is no student. Name a member.")
    sidecar.students.put(known, "", student)
    for sheet in sheets:
        if sidecar.sheets.get(sheet):
            classroom.count_decision(sheet, in_gradebook=True)
        if sidecar.groups.get(sheet, student):
            _leave_group(classroom, sheet, student, known)
        if heir := known.heirs.get(sheet):
            move_work(classroom, sheet, student, heir)
            remove_tree(classroom.feedback(heir, sheet))
            for topic in (sidecar.groups, sidecar.expected, sidecar.excuses, sidecar.published):
                topic.put(None, sheet, heir)  # a stand-in is no student
    _erase(classroom, student)


def _erase(classroom: Classroom, id: str) -> None:
    classroom.remove_folders(id)
    with classroom.gradebook() as gradebook:
        erase_student(gradebook, id)
    classroom.sidecar.erase(id)


def _leave_group(classroom: Classroom, sheet: str, student: str, known: Enrolled) -> None:
    """Pass on the extension, and choose a stand-in as the heir of any work. The last member takes all."""
    sidecar, groups = classroom.sidecar, Groups(classroom, sheet)
    ids, name = groups.with_partners(student), groups.members[student]
    partners = [id for id in ids if id in groups.members and id != student]
    register = Register(classroom, sheet)
    stand_ins = {id: register.students[id] for id in ids if id not in groups.members}
    if not partners:
        for id, stand_in in stand_ins.items():
            if sum(kind.startswith(IdKind.GROUP) for kind in stand_in.ids) == 1:  # on no other sheet
                _erase(classroom, id)
                sidecar.students.put(None, "", id)
        return
    with classroom.book(sheet) as book:
        deadline = load_deadline(classroom, book)
    is_counted = groups.work_of(student) == student
    is_rival = groups.doubt(student) and classroom.submitted(student, sheet).is_dir()
    with sidecar.transaction():
        if deadline.due and (until := deadline.extensions.get(student)):
            length = (until - deadline.due).total_seconds()
            is_length = length in [sidecar.extensions.get(sheet, id) for id in ids]
            sidecar.extensions.put(length if is_length else until, sheet, partners[0])
        sidecar.extensions.put(None, sheet, student)
        has_work = classroom.submitted(student, sheet).is_dir() or sidecar.gradings.get(sheet, student)
        if has_work and (is_counted or is_rival) and sheet not in known.heirs:
            known.heirs[sheet] = heir = register.new_id("group")
            stand_ins[heir] = Enrolled(provisional=True)
            sidecar.students.put(known, "", student)
            if hand_in := sidecar.hand_ins.get(sheet, student):  # only what dates the work stays
                arrival = hand_in.arrival if is_counted else -1  # it must not win a tie that it had lost
                nameless = replace(hand_in, who="", reply="", notes=(), arrival=arrival)
                sidecar.hand_ins.put(nameless, sheet, student)
        if name == " + ".join(sorted([student, *partners])):  # we made that name, not a person
            name = " + ".join(sorted(partners))
        for id in (student, *partners):
            sidecar.groups.put(name, sheet, id)
        for id, stand_in in stand_ins.items():
            named = replace(stand_in, name=name, ids=stand_in.ids | {IdKind.GROUP.on(sheet): name})
            sidecar.students.put(named, "", id)

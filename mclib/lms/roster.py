"""A class list: a platform's own table of grades, or any table with a header. The class remembers it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import tzinfo
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.people import LASTING, IdKind, People, Person, bare_id, fold, loose, squash, words
from mclib.classroom.records import RosterFile
from mclib.classroom.students import Register
from mclib.classroom.times import parse_time
from mclib.lms.columns import Columns, participant_number, readings_of
from mclib.lms.download import SheetNames
from mclib.lms.join import contradicts
from mclib.lms.platforms import PLAIN, PLATFORMS
from mclib.lms.platforms.platform import GradebookPlatform, GradeColumn, Platform, RowFacts
from mclib.lms.table import TableRow, read_table_file, stated

_NUMBERS = (IdKind.CANVAS, IdKind.PARTICIPANT)  # a platform gives these to its downloads and its table alike
_IDS = (*_NUMBERS, *LASTING[1:], IdKind.BRIGHTSPACE)  # the most telling first

EXCUSED = "EX"  # as Canvas writes it
UNCLEAR = "EX in a column that may be this sheet's"


@dataclass(frozen=True)
class Roster:
    platform: Platform
    file: RosterFile
    columns: Columns
    people: tuple[Person, ...]
    rows: dict[TableRow, Person]  # a student who is listed twice has two
    test_students: frozenset[str]  # by the platform's id
    notes: tuple[str, ...]

    def facts(self, students: Mapping[TableRow, str]) -> dict[str, RowFacts]:
        """What it says of each student's submission. `students` says whose each row is."""
        return {student: self.platform.facts(self.columns, row) for row, student in students.items()}

    def remember(self, classroom: Classroom, sheet: str, students: Mapping[TableRow, str]) -> None:
        """Keep the file, and the extensions that it states."""
        sidecar, zone, facts = classroom.sidecar, classroom.zone(), self.facts(students)
        times = {id: [_stored(text, zone) for text in each.extensions] for id, each in facts.items()}
        with sidecar.transaction():
            sidecar.rosters.put(self.file, sheet)
            newest = sidecar.rosters.get() or self.file
            if isinstance(self.platform, GradebookPlatform) and self.file.saved >= newest.saved:
                sidecar.rosters.put(self.file)
            sidecar.platform_extensions.replace_all({id: each for id, each in times.items() if each}, sheet)

    def students_by_row(self, classroom: Classroom, sheet: str) -> dict[TableRow, str]:
        """Whose each row is. The id that came with the files is believed before anything else."""
        kind, records = self.platform.id_kind, classroom.sidecar.hand_ins.by_student(sheet)
        delivered = {loose(each.who): id for id, each in records.items() if each.kind == kind and each.who}
        register, people = Register(classroom, sheet), People(self.people)
        unconfirmed = {id: known.name for id, known in register.students.items() if known.provisional}
        enrolled, rows = register.enrol(self.people), {}
        for row, person in self.rows.items():
            number, clash = person.ids.get(kind, ""), ""
            student = rows[row] = delivered.get(loose(number), enrolled[person].student)
            if (own := records.get(student)) and own.kind == kind and kind in _NUMBERS and own.who != number:
                clash = f"{student} is number {number} here, but {own.who} in the download"
            elif kind is IdKind.PARTICIPANT and contradicts(unconfirmed.get(student, ""), person, people):
                clash = f"number {number} is {person.name} here, but {unconfirmed[student]} in the download"
            if clash:
                where = f"{self.file.name}, line {row.line}"
                raise CourseError(f"{where}: {clash}. Pass {self.platform.telling_table}.")
        return rows

    def grade_column(self, classroom: Classroom, sheet: str, title: str | None = None) -> GradeColumn:
        """The column with this `title`, or else the one chosen before, or else the one named as the sheet."""
        remembered = classroom.sidecar.sheet(sheet).column
        wanted = title or (remembered if remembered in self.columns.header.texts else None)
        return self.platform.grade_column(self.columns, self.rows, SheetNames.of(classroom, sheet), wanted)


def load_roster(path: Path) -> Roster:
    return read_roster(RosterFile(path.name, read_table_file(path), path.stat().st_mtime))


def roster_of(classroom: Classroom, sheet: str, given: Path | None = None) -> Roster | None:
    """Read the file that is `given`, or else the one that is remembered for the sheet."""
    if given:
        return load_roster(given)
    saved = classroom.sidecar.rosters.get(sheet)
    return read_roster(saved) if saved else None


def students_in_section(classroom: Classroom, sheet: str, name: str) -> set[str]:
    """By the sheet's roster, or else the last one that has sections. Groups serve where there are none."""
    for each in (sheet, *reversed(classroom.sheets())):
        roster = roster_of(classroom, each)
        people = Register(classroom, each).enrol(roster.people).values() if roster else ()
        sections: dict[str, set[str]] = {}
        for person in people:
            listed = person.section or person.group
            for section in filter(None, {listed, *re.split(r",? and |, ?", listed)}):  # Canvas joins several
                sections.setdefault(section, set()).add(person.student)
        if found := [students for section, students in sections.items() if words(section) == words(name)]:
            return set().union(*found)
        if sections:
            known = "; ".join(sorted(sections))
            raise CourseError(f"There is no section {name!r}. The sections are: {known}.")
    raise CourseError("No roster of this class has a Section or Group column. Pass one to `mclib collect`.")


def _stored(text: str, zone: tzinfo | None) -> str | None:
    try:
        return parse_time(text, zone).isoformat()
    except ValueError:
        return None


def read_roster(file: RosterFile) -> Roster:
    platform, columns = _find_header(file.data, file.name)
    rows: dict[TableRow, Person] = {}
    test_students, notes = set(), columns.notes
    for row in columns.body:
        with columns.at(row):
            person = _person(platform, columns, row)
            if platform is not PLAIN and not person.ids and not rows:
                continue  # about the columns, such as Points Possible
            if platform.is_test_student(person):
                test_students.add(person.ids[platform.id_kind])
            elif _is_remark(columns, row, person):
                text = " ".join(row.texts).strip()
                notes.append(f"{file.name}, line {row.line} was skipped, as it is no student: {text}")
            else:
                _check(platform, columns, person)
                rows[row] = person
    if not rows:
        raise CourseError(f"{file.name} has a header on line {columns.header.line}, but lists no student.")
    rows = _distinct(rows, file.name)
    people = tuple(dict.fromkeys(rows.values()))
    return Roster(platform, file, columns, people, rows, frozenset(test_students), tuple(notes))


def _find_header(data: bytes, name: str) -> tuple[Platform, Columns]:
    """Of every delimiter and every row near the top, the reading that explains the most columns."""
    headers = readings_of(data, name)
    candidates = []
    for columns in headers:
        for platform in (*reversed(PLATFORMS), PLAIN):
            if roles := platform.recognise(columns):
                candidates.append((platform, replace(columns, roles=roles)))
                break
    if not candidates:
        raise CourseError(
            f"{name} has no header row that names a student. It needs a column called id, username, email "
            f"or name; its first row is: {', '.join(headers[0].header.texts)[:200]}"
        )
    platform, columns = max(candidates, key=lambda each: (len(each[1].roles), each[1].width))
    columns.check_shape(exact=platform is not PLAIN)
    return platform, columns


def _person(platform: Platform, columns: Columns, row: TableRow) -> Person:
    ids = {}
    for kind in _IDS:
        value = bare_id(columns.get(row, kind)).removeprefix(platform.id_mark)
        if re.fullmatch(r"\d[.,]\d+E\+\d+", value, re.IGNORECASE):
            raise CourseError(
                f"a spreadsheet has rounded the id to {value}. Use the file as it was "
                "downloaded, or format the column as text."
            )
        if kind is IdKind.PARTICIPANT:
            value = participant_number(value) or ""
        if stated(value) or value.casefold() in ("nan", "none"):  # those two are also names
            ids[kind] = value
    texts = (columns.get(row, role) for role in ("name", "first", "last", "group", "section"))
    name, first, last, group, section = (unicodedata.normalize("NFC", text) for text in texts)
    if not (first and last) and name:
        last, comma, first = name.rpartition(", ")
        if not comma:
            first, _, last = name.rpartition(" ")
    name = f"{first} {last}".strip()
    return Person(name, ids, first, last, group_in(group), section, columns.table.source.alternatives(name))


def group_in(text: str) -> str:
    """A group's name, or nothing where a cell says that there is none."""
    says_none = re.fullmatch(r"(?i)na|tb[ad]|no ?(group|team|partner)?|unassigned|solo|alone|keine", text)
    return "" if says_none else stated(text)


def _is_remark(columns: Columns, row: TableRow, person: Person) -> bool:
    """A total, a comment or a rule among the students."""
    filled = [text for text in row.texts if text]
    if row.is_footer or not any(map(squash, [person.name, *person.ids.values()])):
        return True
    if not person.ids and squash(person.name) == "pointspossible":  # moved down by sorting the table
        return True
    lone = len(filled) == 1 and len(columns.roles) > 1
    return lone and (any(" " in value for value in person.ids.values()) or ":" in filled[0])


def _check(platform: Platform, columns: Columns, person: Person) -> None:
    needed = set(platform.row_ids or _IDS)
    if columns.roles.keys() & needed and not person.ids.keys() & needed:
        raise CourseError(f"{person.name or 'the row'} has no id. Add it, or remove the row.")
    if platform.id_kind in _NUMBERS and not person.ids[platform.id_kind].isdecimal():
        raise CourseError(
            f"{person.ids[platform.id_kind]!r} is not a {platform.name} ID, which is a number. "
            "If a name holds a comma, put it in double quotes."
        )


def _distinct(rows: dict[TableRow, Person], file_name: str) -> dict[TableRow, Person]:
    """One person for each student. An id that two have is an error; an address that they share is dropped."""
    first_row: dict[tuple[str, str], TableRow] = {}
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


def entries(classroom: Classroom, sheet: str) -> dict[str, str]:
    """Each student's cell in the newest table that has it. An excuse given here stands above all."""
    rosters, names = classroom.sidecar.rosters, SheetNames.of(classroom, sheet)
    own, found, title = rosters.get(sheet), {}, None
    # Of two with one date, a later sheet's is the newer, and the newest is the one kept for no sheet.
    files = filter(None, map(rosters.get, [*classroom.sheets(), ""]))
    ages = {file: (file.saved, place) for place, file in enumerate(files)}
    for file in sorted(ages, key=ages.__getitem__):
        if own and ages[file] < ages[own]:
            continue
        roster, index = read_roster(file), None
        with suppress(CourseError):
            if file == own:
                index = roster.grade_column(classroom, sheet).index
                title = roster.columns.header.text(index)
            elif isinstance(roster.platform, GradebookPlatform):  # with no rows, only the title can tell
                index = roster.platform.grade_column(roster.columns, (), names, title).index
        is_unclear = own and not title and isinstance(roster.platform, GradebookPlatform)
        with suppress(CourseError):  # `export` refuses a table that does not fit the download
            for row, id in roster.students_by_row(classroom, sheet).items():
                if index is not None:
                    found[id] = row.text(index).upper()
                elif is_unclear and EXCUSED in row.texts:
                    found[id] = UNCLEAR
    return found | dict.fromkeys(classroom.sidecar.excuses.by_student(sheet), EXCUSED)


def set_excuse(classroom: Classroom, sheet: str, student: str, *, excused: bool) -> None:
    classroom.count_decision(sheet)
    classroom.sidecar.excuses.put(excused or None, sheet, student)
    if not excused and entries(classroom, sheet).get(student) == EXCUSED:
        raise CourseError(
            f"Canvas's table still excuses {student} from {sheet}. Take that back in Canvas, and pass a new "
            "export of the gradebook to `mclib export` with --roster."
        )

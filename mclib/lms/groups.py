"""Reading a table of who works together on a sheet."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.people import IdKind, bare_id, fold, loose, words
from mclib.classroom.students import Register
from mclib.lms.listing import Listing
from mclib.lms.roster import group_in, load_roster
from mclib.lms.table import TableRow, read_number

_GAPS = (r"[;/&+|]| and ", ",", " ")  # between the students in one cell, the surest first


def set_groups(classroom: Classroom, sheet: str, table: Path | None) -> list[str]:
    """Replace a sheet's groups by those in a table, or by none. Returns notes for the instructor."""
    with classroom.lock():
        register = Register(classroom, sheet)
        groups = read_groups(table, register) if table else {}
        if table:
            check_work_stays(register, groups)
        classroom.count_decision(sheet)
        register.adopt(groups.values())
        return register.save(groups)


def read_groups(path: Path, register: Register) -> dict[str, str]:
    """Each member's group, from one row per student or one row per group."""
    if not register.everyone():  # no roster has named the class yet, so this table may
        with suppress(CourseError):
            register.enrol(person for person in load_roster(path).people if person.ids or person.group)
    listing = Listing(path, register.people())
    if not listing.members and listing.columns.roles.keys().isdisjoint({"group", "group id"}):
        raise CourseError(f"{path.name} needs a column called Group, or Member 1, Member 2 and so on.")
    listing.check("group")
    table = _GroupTable(listing)
    for row in listing.rows:
        with listing.columns.at(row):
            table.add(row)
    if len(set(table.groups.values())) == len(table.groups):
        raise CourseError(f"{path.name} puts no two students together. Name the group in each row.")
    return table.groups


class _GroupTable:
    """The groups so far. What could be read in two ways is refused."""

    def __init__(self, listing: Listing) -> None:
        self._listing, self._people, self._get = listing, listing.people, listing.columns.get
        self.groups: dict[str, str] = {}
        self._alike: dict[tuple[str, ...], tuple[str, str]] = {}  # the first spelling, and the group's id
        self._sections: dict[str, Counter[str]] = defaultdict(Counter)  # of each group's members
        # A number may be a student's by chance, but hardly a whole column of them.
        texts = {i: set(filter(None, (row.text(i) for row in listing.rows))) for i in listing.others}
        self._of_ids = {i for i in listing.others if listing.count_students(i) == len(texts[i])}

    def add(self, row: TableRow) -> None:
        listing, name = self._listing, self._name(row)
        cells = [text for text in map(row.text, listing.members) if self._people.meant(text) or _said(text)]
        members = {self._people.one(part).student for cell in cells for part in self._parts(cell)}
        if (name or members) and listing.labels(row):
            members.add(listing.student(row))
        own = {person.student for label in listing.labels(row) for person in self._people.meant(label)}
        self._check_none_left_out(row, members or own)
        if not members:
            return
        name = name or " + ".join(sorted(members))  # a name such as Group 1 could be another's in a download
        is_whole_group = len(members) > 1 or len(listing.members) > 1
        if is_whole_group and name in self._sections and name not in map(self.groups.get, members):
            raise CourseError(f"two groups are called {name!r}. Rename one.")
        sections = self._sections[name]
        sections[fold(self._get(row, "section"))] += len(members - self.groups.keys())
        is_proven = self._get(row, "group") and self._get(row, "group id")
        if not (is_proven or is_whole_group) and len(sections) > 1 and max(sections.values()) > 1:
            raise CourseError(
                f"{name!r} may be one group, or one in each section. Give each group its own name, or remove "
                "the column of sections."
            )
        for student in sorted(members):
            if self.groups.setdefault(student, name) != name:
                raise CourseError(f"{student!r} is in two groups.")

    def _name(self, row: TableRow) -> str:
        """The row's group as it was first spelt, or nothing. A name with an id is surely a group's."""
        text, id = unicodedata.normalize("NFC", self._get(row, "group")), _said(self._get(row, "group id"))
        name = text if text and id else _said(text) or id
        if loose(bare_id(name)) == "" and name and not (text and id):
            raise CourseError(f"{name!r} may be a group, or mean none. Rename the group, or empty the cell.")
        key = tuple(map(loose, words(bare_id(name)))) or (name,)
        first, first_id = self._alike.setdefault(key, (name, id))
        if fold(first) != fold(name):
            raise CourseError(f"{name!r} may be the group {first!r}. Spell them alike, or rename one.")
        if id != first_id:
            raise CourseError(f"two groups are called {name!r}. Rename one.")
        return first

    def _parts(self, text: str, gaps: Sequence[str] = _GAPS) -> list[str]:
        """Split a cell that lists several students. One that names nobody stays whole."""
        if not gaps or self._people.meant(text):
            return [text]
        pieces = filter(None, map(str.strip, re.split(gaps[0], text)))
        parts = [part for piece in pieces for part in self._parts(piece, gaps[1:])]
        return parts if any(map(self._people.meant, parts)) else [text]

    def _check_none_left_out(self, row: TableRow, members: set[str]) -> None:
        for column in self._listing.others:
            for part in self._parts(row.text(column)):
                named = {person.student for person in self._people.meant(part)}
                is_chance = read_number(part) is not None and column not in self._of_ids
                if named and named.isdisjoint(members) and not is_chance:
                    raise CourseError(
                        f"{part!r} under {self._listing.columns.header.text(column)!r} may be a member. "
                        "Call that column Member, or remove it."
                    )


def _said(text: str) -> str:
    if re.fullmatch(r"#[A-Z/0]+[!?]", text):
        raise CourseError(f"{text} is a formula's error.")
    return group_in(text)


def check_work_stays(register: Register, groups: Mapping[str, str]) -> None:
    """Work that came under a group's name must not lose its group because that is now called otherwise."""
    classroom, sheet = register.classroom, register.sheet
    gone = set(classroom.sidecar.groups.by_student(sheet).values()) - set(groups.values())
    for id, known in register.students.items():
        name = known.ids.get(IdKind.GROUP.on(sheet))
        if name in gone and classroom.submitted(id, sheet).is_dir():
            raise CourseError(
                f"Work was handed in as {name!r}, and no group would have that name. Keep the name, or first "
                f"dissolve the groups with `mclib groups {sheet} none`. Nothing was changed."
            )

"""Reading who works together: from a table of groups, or from a roster whose groups a download names."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.names import squash, words
from mclib.classroom.people import IdKind, People, Person
from mclib.classroom.revisions import count_decision
from mclib.classroom.students import Register
from mclib.lms.columns import check_shape, is_footer, with_header
from mclib.lms.delivery import Delivery
from mclib.lms.roster import group_in, read_roster
from mclib.lms.table import possible_headers, read_table_file, stated

_MEMBER = re.compile(r"(?:(?:group|team)?member|student|partner|mitglied|membre)\d+")

_Listed = tuple[int, str, list[Person], str]  # a line, whom it names, who that can be, and their group


def set_groups(classroom: Classroom, sheet: str, table: Path | None) -> None:
    """Replace a sheet's groups by those in a table, or by none."""
    with classroom.lock():
        register = Register(classroom, sheet)
        groups = read_groups(table, register) if table else {}
        if table:
            check_work_stays(register, groups)
        count_decision(classroom, sheet)
        for name in set(groups.values()):
            register.adopt(name)
        register.save()
        classroom.sidecar.groups.replace_all(groups, sheet)


def read_groups(path: Path, register: Register) -> dict[str, str]:
    """Each member's group, from one row per student or one row per group."""
    data = read_table_file(path)
    groups: dict[str, str] = {}
    spelt: dict[str, str] = {}
    for line, label, found, name in [*_by_group(data, path.name, register)] or _by_student(
        data, path.name, register
    ):
        if len(found) != 1:
            problem = f"could be {' or '.join(p.student for p in found)}" if found else "is not in this class"
            raise CourseError(f"{path.name}, line {line}: {label!r} {problem}. Nothing was changed.")
        name = spelt.setdefault(" ".join(name.casefold().split()), name)
        if groups.setdefault(found[0].student, name) != name:
            raise CourseError(f"{path.name}, line {line}: {label!r} is in two groups. Nothing was changed.")
    if len(set(groups.values())) == len(groups):
        raise CourseError(
            f"{path.name} puts no two students together. Each member's row must name the group."
        )
    return groups


def check_work_stays(register: Register, groups: Mapping[str, str]) -> None:
    """Work that came under a group's name must not lose its group because that is now called otherwise."""
    classroom, sheet = register.classroom, register.sheet
    gone = set(classroom.sidecar.groups.by_student(sheet).values()) - set(groups.values())
    for id, known in register.students.items():
        if (name := known.ids.get(IdKind.GROUP.on(sheet))) in gone and classroom.submitted(
            id, sheet
        ).is_dir():
            raise CourseError(
                f"Work was handed in as {name!r}, and no group would have that name. Keep the name, or first "
                f"dissolve the groups with `mclib groups {sheet} none`. Nothing was changed."
            )


def members_by_group(groups: Mapping[str, str]) -> dict[str, list[str]]:
    members: dict[str, list[str]] = {}
    for student, name in sorted(groups.items()):
        members.setdefault(name, []).append(student)
    return dict(sorted(members.items()))


def group_named(attempt: Delivery, names: Collection[str]) -> str | None:
    """The group whose name an attempt bears. Platforms drop a name's punctuation, and some its spaces."""
    labels = (attempt.name, attempt.who) if attempt.kind in (IdKind.LOGIN, IdKind.LABEL) else (attempt.name,)
    for plain in (str, words, squash):
        found = [name for name in names if plain(name) and plain(name) in map(plain, labels)]
        if len(found) > 1:
            raise CourseError(f"The download's {labels[-1]!r} could be the group {' or '.join(found)}.")
        if found:
            return found[0]
    return None


def as_group_work(
    attempts: Sequence[Delivery], groups: Mapping[str, str], people: People
) -> tuple[Delivery, ...]:
    """Give each attempt that is named after a group to that group. One from Canvas stays its member's."""
    names = set(groups.values())
    named = {each: name for each in attempts if not each.uploads and (name := group_named(each, names))}
    if len(named) < len(attempts):  # then a name that is also a student's is the student's
        named = {each: name for each, name in named.items() if not people.called(name)}
    numbers: dict[str, str] = {}
    for attempt, name in named.items():
        if attempt.kind is not IdKind.LABEL and numbers.setdefault(name, attempt.who) != attempt.who:
            raise CourseError(
                f"Two groups in the download are called {name!r}. Rename one, and download again."
            )
    return tuple(
        replace(each, kind=IdKind.GROUP, who=named[each]) if each in named else each for each in attempts
    )


def _by_group(data: bytes, name: str, register: Register) -> Iterator[_Listed]:
    for table, index in possible_headers(data, name):
        members = [
            column for column, text in enumerate(table.rows[index].texts) if _MEMBER.match(squash(text))
        ]
        if len(members) > 1:
            columns, people = with_header(name, table, index), register.people()
            check_shape(columns, exact=True)
            for row in (row for row in columns.body if not is_footer(row)):
                found = {label: people.called(label) for label in map(row.text, members) if stated(label)}
                # A name such as Group 1 could be another group's in a download.
                ids = " + ".join(sorted({person.student for each in found.values() for person in each}))
                yield from (
                    (row.line, label, each, group_in(columns.get(row, "group")) or ids)
                    for label, each in found.items()
                )
            return


def _by_student(data: bytes, name: str, register: Register) -> Iterator[_Listed]:
    roster = read_roster(data, name)
    if "group" not in roster.columns.roles:
        raise CourseError(
            f"{name} needs a column called Group or Team, or columns Member 1, Member 2 and so on."
        )
    sizes = Counter((person.group, person.section) for person in roster.people if person.group)
    spread = Counter(group for (group, _), size in sizes.items() if size > 1)
    if repeated := [group for group, sections in spread.items() if sections > 1]:
        raise CourseError(
            f"In {name}, {repeated[0]!r} may be one group, or one in each section. Give each group its own "
            "name, or remove the column of sections."
        )
    if not register.everyone():  # no roster has named the class yet, so this table does
        register.enrol(roster.people)
    people = register.people()
    for row, person in roster.rows.items():
        if group := group_in(roster.columns.get(row, "group")):
            by_id = (
                people.with_id(id, [kind]) or people.with_id(id, IdKind) for kind, id in person.ids.items()
            )
            found = next(filter(None, by_id), []) if person.ids else people.with_name(person.name)
            yield row.line, next(iter(person.ids.values()), person.name), found, group

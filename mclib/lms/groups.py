"""Reading who works together: from a table of groups, or from a roster whose groups a download names."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.names import squash, words
from mclib.classroom.people import IdKind, People, Person
from mclib.classroom.revisions import count_decision
from mclib.classroom.students import Register
from mclib.lms.attempt import Attempt
from mclib.lms.columns import check_shape, with_header
from mclib.lms.roster import read_roster
from mclib.lms.table import TITLE_ROWS, read_table_file, readings

_MEMBER = re.compile(r"(?:(?:group|team)?member|student|partner|mitglied|membre)\d+")

_Listed = tuple[int, str, list[Person], str]  # a line, whom it names, who that can be, and their group


def set_groups(classroom: Classroom, sheet: str, table: Path | None) -> None:
    """Replace a sheet's groups by those in a table, or by none."""
    with classroom.lock():
        register = Register(classroom, sheet)
        groups = read_groups(table, register) if table else {}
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
    if not groups:
        raise CourseError(f"{path.name} puts nobody in a group.")
    return groups


def group_named(attempt: Attempt, names: Collection[str]) -> str | None:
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
    attempts: Sequence[Attempt], groups: Mapping[str, str], people: People
) -> tuple[Attempt, ...]:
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
    for table in readings(data, name):
        for index, header in enumerate(table.rows[:TITLE_ROWS]):
            members = [column for column, text in enumerate(header.texts) if _MEMBER.fullmatch(squash(text))]
            if len(members) > 1:
                columns, people = with_header(name, table, index), register.people()
                check_shape(columns, exact=True)
                for number, row in enumerate(columns.body, 1):
                    for label in filter(None, map(row.text, members)):
                        yield (
                            row.line,
                            label,
                            people.called(label),
                            columns.get(row, "group") or f"Group {number}",
                        )
                return


def _by_student(data: bytes, name: str, register: Register) -> Iterator[_Listed]:
    roster = read_roster(data, name)
    if "group" not in roster.columns.roles:
        raise CourseError(
            f"{name} needs a column called Group or Team, or columns Member 1, Member 2 and so on."
        )
    if not register.everyone():  # no roster has named the class yet, so this table does
        register.enrol(roster.people)
    people = register.people()
    for row, person in roster.rows.items():
        if group := roster.columns.get(row, "group").strip("-"):
            by_id = (
                people.with_id(id, [kind]) or people.with_id(id, IdKind) for kind, id in person.ids.items()
            )
            found = next(filter(None, by_id), []) if person.ids else people.with_name(person.name)
            yield row.line, next(iter(person.ids.values()), person.name), found, group

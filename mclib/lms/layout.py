"""Whose work a download holds: by its layout, and then by the roster. In doubt, it is nobody's.

A download that is the wrong one is refused.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.people import IdKind, People, Person, may_be_one_name, squash, words
from mclib.files.archives import Unreadable
from mclib.files.notebooks import has_notebook
from mclib.grading.sheet_source import finder_for, load_sheet
from mclib.lms.download import Delivery, Entry, SheetNames, Unpacker, names_in
from mclib.lms.platforms import PLAIN, PLATFORMS
from mclib.lms.platforms.platform import Sorted

_MAY_BE_LISTED_AS = {IdKind.CANVAS: [IdKind.ID], IdKind.LOGIN: [IdKind.ID, IdKind.EMAIL, IdKind.STUDENT]}
_FEWEST_WRONG = 3  # fewer may be the students' own accidents
_HANDED_IN = (".zip", ".pdf", ".html", ".py")  # what students send in place of a notebook
_MANIFEST = re.compile(r"(?i)(index|metadata|manifest)[^/]*\.(html?|xml|ya?ml|json)$")


def sort_download(
    classroom: Classroom, download: Path, unpacker: Unpacker, people: People, expected: SheetNames
) -> Sorted:
    entries = unpacker.read(download)
    result = _by_platform(entries, people, expected)
    if result is None:
        result = sort_entries(_unwrapped(entries, unpacker, people, expected), people, expected)
    if not result.attempts:
        seen = "; ".join(f"{name}: {why}" for name, why in [*unpacker.refused, *result.unplaced][:10])
        raise CourseError(
            f"Found no submission in {download}. It should be a download from Canvas, Moodle, Blackboard or "
            "Brightspace, or hold a folder or a notebook named after each student. "
            f"{seen or 'It is empty'}."
        )
    _check_is_work_on_sheet(download, result, classroom, expected.sheet)
    return result


def sort_entries(entries: list[Entry], people: People, expected: SheetNames) -> Sorted:
    return _by_platform(entries, people, expected) or PLAIN.sort(entries, people, expected)


def check_is_known_layout(download: Path, found: Sorted, people: People, *, complete: bool) -> None:
    """Refuse another platform's download, whose folders would each become a student.

    `complete` says that `people` are the whole class.
    """
    labels = sorted({attempt.who for attempt in found.attempts if attempt.kind is IdKind.LABEL})
    exact = {label for label in labels if people.meant(label)}
    strangers = [label for label in labels if not people.called(label)]
    # Ids, dates and times in one name, or an index beside the folders, are a program's work.
    coded = [label for label in labels if label not in exact and len(re.findall(r"\d+", label)) >= 4]
    indexed = any(_MANIFEST.search(name) for name, _ in found.unplaced)
    suspects = max(coded, strangers if indexed or (complete and len(labels) > 1) else [], key=len)
    if 2 * len(suspects) > len(labels):
        raise CourseError(
            f"The layout of {download.name} is not one that mclib knows: {len(suspects)} of its "
            f"{len(labels)} names, such as {suspects[0]!r}, are not plainly a student's. Nothing was "
            "collected. Name each folder or notebook by its student's id, or collect them one at a time."
        )


def _check_is_work_on_sheet(path: Path, download: Sorted, classroom: Classroom, sheet: str) -> None:
    """Refuse the wrong download, but never one in which some students sent the wrong file."""
    files = {entry.name: entry for attempt in download.attempts for entry in attempt.files}
    named_as_work = any(e.is_notebook or name.casefold().endswith(_HANDED_IN) for name, e in files.items())
    on_disk = [{entry.name: entry.file for entry in each.files if entry.file} for each in download.attempts]
    if download.platform is PLAIN and files and not named_as_work and not any(map(has_notebook, on_disk)):
        raise CourseError(
            f"There is no notebook in {path.name}, so nothing was collected. Name the download of the "
            "submissions; a roster goes after --roster."
        )
    if len(download.attempts) < _FEWEST_WRONG:
        return
    finder = finder_for(classroom, load_sheet(classroom, sheet))
    own = other = 0
    for found in map(finder.find, on_disk):
        own, other = own + bool(found.documents), other + (found.foreign and not found.documents)
        if 10 * own > len(download.attempts):
            return
    if other >= _FEWEST_WRONG and 2 * other > len(download.attempts):
        raise CourseError(
            f"{path.name} looks like another assignment's download: in {other} of its "
            f"{len(download.attempts)} submissions, the notebook is not that of "
            f"{sheet}. Nothing was collected. Check the sheet and the download; if both are right, "
            "unpack it and collect the files one at a time."
        )


def _by_platform(entries: list[Entry], people: People, expected: SheetNames) -> Sorted | None:
    """Most of the work must fit, since one student may give their own file any name at all."""
    work = {entry.name for entry in entries if entry.is_work}
    work = work or {entry.name for entry in entries}
    readings = (platform.sort(entries, people, expected) for platform in PLATFORMS)
    best = min((each for each in readings if each.attempts), key=lambda r: len(r.unplaced), default=None)
    return best if best and 2 * sum(name in work for name, _ in best.unplaced) <= len(work) else None


def _unwrapped(entries: list[Entry], unpacker: Unpacker, people: People, expected: SheetNames) -> list[Entry]:
    """Open each zip that is itself a download, as when a folder holds the zip and the roster."""
    work = [entry for entry in entries if entry.is_work]
    result = []
    for entry in entries:
        alone = work == [entry] and len(entry.parts) == 1
        if entry.file and entry.is_zip and (alone or _is_a_download(entry, people, expected)):
            try:
                result += unpacker.unpack(entry.file, (*entry.parts[:-1], entry.parts[-1][:-4]))
            except Unreadable as error:
                raise CourseError(f"{entry.name} {error}. Nothing was collected.") from None
        else:
            result.append(entry)
    return result


def _is_a_download(entry: Entry, people: People, expected: SheetNames) -> bool:
    if entry.file is None or any(people.called(part.removesuffix(".zip")) for part in entry.parts):
        return False
    inside = _by_platform(names_in(entry.file), people, expected)
    return inside is not None and len({attempt.who for attempt in inside.attempts}) > 1


@dataclass(frozen=True)
class Joined:
    person: Person | None = None
    by_name: bool = False
    doubt: str = ""
    wrong_number: bool = False  # the attempt's number is someone else's on the roster


def join(attempts: Sequence[Delivery], people: People) -> dict[Delivery, Joined]:
    joined = {attempt: _join(attempt, people) for attempt in attempts}
    claims = defaultdict(set)
    for attempt, found in joined.items():
        claims[found.person].add(attempt.who)
    # Two of a platform's users are two people, even where the roster has only one of that name.
    for attempt, found in joined.items():
        if found.by_name and attempt.kind != IdKind.LABEL and len(claims[found.person]) > 1:
            joined[attempt] = Joined(doubt=_namesakes(attempt, "in the download"))
    return joined


def _join(attempt: Delivery, people: People) -> Joined:
    if attempt.kind in (IdKind.ANONYMOUS, IdKind.GROUP):
        return Joined()
    if attempt.kind == IdKind.LABEL:
        found = people.called(attempt.who)
        if len(found) > 1:
            ids = " or ".join(person.student for person in found)
            return Joined(doubt=f"{attempt.who!r} could be {ids}. Name the file or folder by the id.")
        return Joined(found[0] if found else None)
    if found := people.with_id(attempt.who, [attempt.kind]):
        if attempt.kind == IdKind.PARTICIPANT and contradicts(attempt.name, found[0], people):
            return Joined(
                doubt=f"The download calls participant {attempt.who} {attempt.name!r}, but the worksheet "
                f"says {found[0].name!r}. Is it another assignment's worksheet, or a group's submission?",
                wrong_number=True,
            )
        if len(found) == 1:
            return Joined(found[0])
    # Whoever has another id of this kind is someone else, whatever their name.
    kinds = _MAY_BE_LISTED_AS.get(attempt.kind, [])
    by_id = [person for person in people.with_id(attempt.who, kinds) if attempt.kind not in person.ids]
    by_name = [person for person in people.with_name(attempt.name) if attempt.kind not in person.ids]
    # A roster's `id` may be the university's, and equal a classmate's Canvas id by chance.
    if len(by_id) == 1:
        agrees = by_id[0] in by_name or (not by_name and may_be_one_name(by_id[0].name, attempt.name))
        if agrees or attempt.kind == IdKind.LOGIN:
            return Joined(by_id[0])
    if len(by_name) > 1:
        return Joined(doubt=_namesakes(attempt, "on the roster"))
    return Joined(by_name[0], by_name=True) if by_name else Joined()


def contradicts(name: str, person: Person, people: People) -> bool:
    """Whether a Moodle folder's name shows that its number is not this person's.

    Moodle numbers groups and participants alike, and each assignment's participants anew.
    """
    if not squash(name) or person.is_called(name):
        return False
    if people.with_name(name) or squash(name) in people.groups:
        return True
    readable = name.isascii() and squash(person.name).isascii()
    blind = " " not in name.strip()  # the word for Participant
    return readable and not blind and not may_be_one_name(person.name, name)


def _namesakes(attempt: Delivery, where: str) -> str:
    telling = next(platform.telling_table for platform in PLATFORMS if platform.id_kind is attempt.kind)
    return (
        f"Several students {where} are called {attempt.name!r}, so this one was not joined to the roster. "
        f"Pass {telling} with --roster to tell them apart."
    )


def groups_named(attempts: Iterable[Delivery], names: Iterable[str]) -> dict[Delivery, str]:
    """The attempts that bear a group's name. Platforms drop a name's punctuation, and some its spaces."""

    def forms(name: str) -> list[object]:
        """The most exact first."""
        return [("exact", name), tuple(words(name)), squash(name)] if squash(name) else [name]

    index = defaultdict(list)
    for name in sorted(set(names)):
        for form in forms(name):
            index[form].append(name)
    named = {}
    for each in attempts:
        labels = (each.name, each.who) if each.kind in (IdKind.LOGIN, IdKind.LABEL) else (each.name,)
        found = next((index[form] for label in labels for form in forms(label) if form in index), [])
        if len(found) > 1:
            raise CourseError(f"The download's {labels[-1]!r} could be the group {' or '.join(found)}.")
        if found:
            named[each] = found[0]
    return named


def as_group_work(download: Sorted, groups: Mapping[str, str], people: People) -> Sorted:
    """Give each attempt that is named after a group to that group. One from Canvas stays its member's."""
    named = groups_named((each for each in download.attempts if not each.uploads), groups.values())
    if len(named) < len(download.attempts):  # then a name that is also a student's is the student's
        named = {each: name for each, name in named.items() if not people.called(name)}
    numbers: dict[str, str] = {}
    for attempt, name in named.items():
        if attempt.kind is not IdKind.LABEL and numbers.setdefault(name, attempt.who) != attempt.who:
            advice = "Rename one, and download again."
            raise CourseError(f"Two groups in the download are called {name!r}. {advice}")
    attempts = (replace(a, kind=IdKind.GROUP, who=named[a]) if a in named else a for a in download.attempts)
    return replace(download, attempts=tuple(attempts))

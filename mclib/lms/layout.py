"""Sorting a download by its layout. One that is the wrong download is refused."""

import re
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.people import IdKind, People
from mclib.files.archives import Unreadable
from mclib.files.notebooks import has_notebook
from mclib.grading.sheet_source import finder_for, load_sheet
from mclib.lms.download import Entry, SheetNames, Unpacker, names_in
from mclib.lms.platforms import PLAIN, PLATFORMS
from mclib.lms.platforms.platform import Sorted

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

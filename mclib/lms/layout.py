"""Recognising a download's layout."""

from pathlib import Path

from mclib._errors import CourseError
from mclib.lms.attempt import Expected, Sorted
from mclib.lms.download import ArchiveError, Entry, Unpacker, names_in
from mclib.lms.people import People
from mclib.lms.plain import sort_plain
from mclib.lms.platforms import sort_by_platform


def sort_download(download: Path, unpacker: Unpacker, people: People, expected: Expected) -> Sorted:
    entries = unpacker.read(download)
    result = sort_by_platform(entries, people, expected.sheet)
    if result is None:
        entries = _unwrapped(entries, unpacker, people, expected.sheet)
        result = sort_by_platform(entries, people, expected.sheet) or sort_plain(entries, people, expected)
    if not result.attempts:
        seen = "; ".join(f"{name}: {why}" for name, why in [*unpacker.escaping, *result.unplaced][:10])
        raise CourseError(
            f"Found no submission in {download}. It should be a download from Canvas, Moodle or Blackboard, "
            f"or hold a folder or a notebook named after each student. {seen or 'It is empty'}."
        )
    return result


def _unwrapped(entries: list[Entry], unpacker: Unpacker, people: People, sheet: str) -> list[Entry]:
    """Open each zip that is itself a download, as when a folder holds the zip and the roster."""
    work = [entry for entry in entries if entry.is_zip or entry.is_notebook]
    result = []
    for entry in entries:
        alone = work == [entry] and len(entry.parts) == 1
        if entry.is_zip and (alone or _is_a_download(entry, people, sheet)):
            try:
                result += unpacker.unpack(entry, (*entry.parts[:-1], entry.parts[-1][:-4]), whole_class=True)
            except ArchiveError as error:
                raise CourseError(f"{entry.name} {error}. Nothing was collected.") from None
        else:
            result.append(entry)
    return result


def _is_a_download(entry: Entry, people: People, sheet: str) -> bool:
    if any(people.called(part.removesuffix(".zip")) for part in entry.parts):
        return False
    inside = sort_by_platform(names_in(entry), people, sheet)
    return inside is not None and len({attempt.who for attempt in inside.attempts}) > 1

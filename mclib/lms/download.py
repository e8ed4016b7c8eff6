"""The files in a download, whether it is a zip, a folder or one file, and the attempts that they make up.

Entries are unpacked under numbers, within limits.
"""

import os
import stat
import zipfile
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.people import IdKind
from mclib.classroom.records import HandIn, Remark
from mclib.classroom.times import parse_time
from mclib.files.archives import Member, Unreadable, check_total, file_name, open_archive, refusal
from mclib.files.trees import MB, is_litter

MAX_DOWNLOAD_MB, MAX_DOWNLOAD_FILES = 2000, 100_000
MAX_STUDENT_MB, MAX_STUDENT_FILES = 200, 5000
MAX_NESTING = 3


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # the path inside the download
    file: Path | None  # where its bytes are; None when it was refused
    refusal: str = ""
    origin: str = ""  # its name in a zip that was only listed

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.parts[-1].casefold()

    @property
    def is_zip(self) -> bool:
        return self.file is not None and self.parts[-1].casefold().endswith(".zip")

    @property
    def is_work(self) -> bool:
        return self.is_notebook or self.is_zip


@dataclass
class Unpacker:
    """Unpacks into `scratch`, and keeps count so that nested archives cannot add up past the limits."""

    scratch: Path
    refused: list[tuple[str, str]] = field(default_factory=list)  # an entry, and why
    size: int = 0
    count: int = 0
    _before_student: tuple[int, int] = (0, 0)

    def next_student(self) -> None:
        self._before_student = self.size, self.count

    def read(self, download: Path) -> list[Entry]:
        if not download.exists():
            raise CourseError(f"There is no file or folder {download}.")
        try:
            if download.is_dir():
                return self._folder(download)
            if download.suffix.casefold() == ".zip" or zipfile.is_zipfile(download):
                return self.unpack(download, ())
        except Unreadable as error:
            raise CourseError(f"{download.name} {error}. Nothing was collected.") from None
        return [_on_disk((file_name(os.fsencode(download.name)),), download.resolve())]

    def unpack(self, archive: Path, into: tuple[str, ...], *, is_students: bool = False) -> list[Entry]:
        """Take out a zip's files, as if they lay in the folder `into`. One student's has lower limits."""
        entries = []
        with open_archive(archive) as members:
            self._admit([(member.info.file_size, member.name) for member in members], is_students)
            for member in members:
                if member.escapes:
                    where = f" (in {'/'.join(into)}.zip)" if into else ""
                    why = "it was refused, as its path leaves the folder"
                    self.refused.append((member.name + where, why))
                else:
                    entries.append(self._member(member, into + member.parts))
        return entries

    def _admit(self, sizes: list[tuple[int, str]], is_students: bool = False) -> None:
        max_mb, max_files = MAX_DOWNLOAD_MB - self.size // MB, MAX_DOWNLOAD_FILES - self.count
        if is_students:
            size, count = self._before_student
            max_mb = min(max_mb, MAX_STUDENT_MB - (self.size - size) // MB)
            max_files = min(max_files, MAX_STUDENT_FILES - (self.count - count))
        self.size += check_total(sizes, max_mb, max_files)

    def _folder(self, folder: Path) -> list[Entry]:
        entries = []
        for parent, folders, files in os.walk(folder):
            folders[:] = sorted(name for name in folders if not is_litter([name]))
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for name in sorted(files + links):
                path = Path(parent, name)
                parts = tuple(file_name(os.fsencode(part)) for part in path.relative_to(folder).parts)
                if not is_litter(parts):
                    entries.append(_on_disk(parts, path))
            if len(entries) > MAX_DOWNLOAD_FILES:
                raise Unreadable(f"holds more files than the limit of {MAX_DOWNLOAD_FILES}")
        self._admit([(entry.file.stat().st_size, entry.name) for entry in entries if entry.file])
        return entries

    def _member(self, member: Member, parts: tuple[str, ...]) -> Entry:
        self.count += 1
        target = self.scratch / str(self.count)
        try:
            with target.open("wb") as copy:
                member.copy_to(copy)
        except Unreadable as error:
            return Entry(parts, None, f"it {error}")
        return Entry(parts, target)


def names_in(archive: Path) -> list[Entry]:
    """List what a zip holds, without unpacking it."""
    try:
        with open_archive(archive) as members:
            return [Entry(member.parts, None, origin=member.name) for member in members]
    except Unreadable:
        return []


def _on_disk(parts: tuple[str, ...], path: Path) -> Entry:
    status = path.lstat()
    why = refusal(parts, status.st_mode, status.st_size)
    if not why and not stat.S_ISREG(status.st_mode):
        why = "is not an ordinary file"
    if not why and not os.access(path, os.R_OK):
        why = "cannot be read without another permission"
    return Entry(parts, None, f"it {why}") if why else Entry(parts, path)


@dataclass(frozen=True)
class SheetNames:
    """What the course says of the sheet: its name, its notebooks' file names, and the other sheets."""

    sheet: str
    notebooks: tuple[str, ...]
    other_sheets: tuple[str, ...] = ()

    @classmethod
    def of(cls, classroom: Classroom, sheet: str) -> "SheetNames":
        notebooks = tuple(sorted(path.name for path in classroom.source(sheet).glob("*.ipynb")))
        return cls(sheet, notebooks, tuple(other for other in classroom.sheets() if other != sheet))


@dataclass(frozen=True)
class Delivery:
    """What one student handed in at one time, whichever platform it came through."""

    kind: IdKind  # what `who` is
    who: str
    name: str  # as the download spells it
    files: tuple[Entry, ...]  # under the names that the student gave them
    time: datetime | None = None  # naive where the download names no zone
    uploads: tuple[int, ...] = ()  # Canvas's attachment ids, which grow with time
    marked_late: bool = False
    reply: str = ""  # how a feedback file's name must begin, for the platform to take it back
    remarks: frozenset[Remark] = frozenset()
    notes: tuple[str, ...] = ()

    def at(self, text: str, where: str, zone: tzinfo | None = None) -> "Delivery":
        """With the time that `text` states, or else with the remark that it could not be read."""
        try:
            return replace(self, time=parse_time(text, zone))
        except ValueError as error:
            return self.untimed(f"The time {text!r} {where} was not used: {error}.")

    def record(self, content: str, notes: list[str]) -> HandIn:
        """What is remembered of it. `content` is the digest of its files, once they are arranged."""
        time = self.time.isoformat() if self.time else None
        record = HandIn(self.kind, self.who, content, self.reply, self.uploads, self.marked_late, time)
        return replace(record, remarks=self.remarks, notes=(*self.notes, *notes))

    def untimed(self, why: str) -> "Delivery":
        return replace(self, remarks=self.remarks | {Remark.UNREADABLE_TIME}, notes=(*self.notes, why))

"""The files in a download, whether it is a zip, a folder or one file.

No name from an archive is used as a path here: entries are unpacked under numbers, within limits.
"""

import os
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path

from mclib._errors import CourseError

MB = 2**20
MAX_DOWNLOAD_MB, MAX_DOWNLOAD_FILES = 2000, 100_000
MAX_STUDENT_MB, MAX_STUDENT_FILES = 200, 5000
MAX_FILE_MB = 100
MAX_NESTING, MAX_FOLDER_DEPTH = 3, 30

_LITTER = {"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini", ".ipynb_checkpoints", "__pycache__", ".git"}
_UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, NotImplementedError)


@dataclass(frozen=True)
class Entry:
    parts: tuple[str, ...]  # the path inside the download
    file: Path | None  # where its bytes are; None when it was refused
    refusal: str = ""

    @property
    def name(self) -> str:
        return "/".join(self.parts)

    @property
    def is_notebook(self) -> bool:
        return ".ipynb" in self.parts[-1].casefold()

    @property
    def is_zip(self) -> bool:
        return self.file is not None and self.parts[-1].casefold().endswith(".zip")


class ArchiveError(Exception):
    """Why a whole archive is refused, as the end of a sentence that begins with its name."""


@dataclass
class Unpacker:
    """Unpacks into `scratch`, and keeps count so that nested archives cannot add up past the limits."""

    scratch: Path
    escaping: list[tuple[str, str]] = field(default_factory=list)  # a refused entry, and why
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
                return self._zip(download, (), MAX_DOWNLOAD_MB, MAX_DOWNLOAD_FILES)
        except ArchiveError as error:
            raise CourseError(f"{download.name} {error}. Nothing was collected.") from None
        return [_on_disk((_text(os.fsencode(download.name)),), download.resolve())]

    def unpack(self, entry: Entry, into: tuple[str, ...], whole_class: bool = False) -> list[Entry]:
        """The files of a zip that is inside the download, as if they lay in the folder `into`."""
        assert entry.file is not None
        if whole_class:
            return self._zip(entry.file, into, MAX_DOWNLOAD_MB, MAX_DOWNLOAD_FILES)
        size, count = self._before_student
        left = MAX_STUDENT_MB - (self.size - size) // MB, MAX_STUDENT_FILES - (self.count - count)
        return self._zip(entry.file, into, *left)

    def _admit(self, sizes: list[tuple[int, str]], max_mb: int, max_files: int) -> None:
        size = sum(size for size, _ in sizes)
        max_mb = min(max_mb, MAX_DOWNLOAD_MB - self.size // MB)
        max_files = min(max_files, MAX_DOWNLOAD_FILES - self.count)
        if size > max_mb * MB:
            raise ArchiveError(
                f"unpacks to {size // MB} MB, past the limit of {max_mb} MB (largest: {max(sizes)[1]!r})"
            )
        if len(sizes) > max_files:
            raise ArchiveError(f"holds {len(sizes)} files, past the limit of {max_files}")
        self.size += size

    def _folder(self, folder: Path) -> list[Entry]:
        entries = []
        for parent, folders, files in os.walk(folder):
            folders[:] = sorted(set(folders) - _LITTER)
            links = [name for name in folders if Path(parent, name).is_symlink()]
            for name in sorted(files + links):
                path = Path(parent, name)
                parts = tuple(_text(os.fsencode(part)) for part in path.relative_to(folder).parts)
                if not is_litter(parts):
                    entries.append(_on_disk(parts, path))
            if len(entries) > MAX_DOWNLOAD_FILES:
                raise ArchiveError(f"holds more files than the limit of {MAX_DOWNLOAD_FILES}")
        sizes = [(entry.file.stat().st_size, entry.name) for entry in entries if entry.file]
        self._admit(sizes, MAX_DOWNLOAD_MB, MAX_DOWNLOAD_FILES)
        return entries

    def _zip(self, path: Path, into: tuple[str, ...], max_mb: int, max_files: int) -> list[Entry]:
        try:
            archive = zipfile.ZipFile(path)
        except _UNREADABLE:
            raise ArchiveError("is not a whole zip file: it is damaged, or was cut off") from None
        with archive:
            members = [(info, _member_name(info)) for info in archive.infolist()]
            self._admit([(info.file_size, name) for info, name in members], max_mb, max_files)
            entries = []
            for info, name in members:
                parts = tuple(part for part in name.split("/") if part not in ("", "."))
                if name.startswith("/") or ".." in parts or re.match(r"[A-Za-z]:/", name):
                    where = f" (in {'/'.join(into)}.zip)" if into else ""
                    self.escaping.append((name + where, "it was refused, as its path leaves the folder"))
                elif parts and not name.endswith("/") and not is_litter(parts):
                    entries.append(self._member(archive, info, into + parts))
            return entries

    def _member(self, archive: zipfile.ZipFile, info: zipfile.ZipInfo, parts: tuple[str, ...]) -> Entry:
        refusal = _refusal(parts, info.external_attr >> 16, info.file_size)
        if info.flag_bits & 0x1:
            refusal = "it has a password"
        # Only these two are read in bounded pieces, whatever size the entry claims to have.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            refusal = "it is compressed by an unusual method; unpack it yourself and collect the folder"
        if refusal:
            return Entry(parts, None, refusal)
        self.count += 1
        target = self.scratch / str(self.count)
        with target.open("wb") as copy:
            try:
                with archive.open(info) as source:
                    shutil.copyfileobj(source, copy)
            except _UNREADABLE as error:
                return Entry(parts, None, f"it could not be unpacked ({error})")
        return Entry(parts, target)


def names_in(entry: Entry) -> list[Entry]:
    """What a zip holds, without unpacking it."""
    try:
        with zipfile.ZipFile(entry.file or "") as archive:
            paths = [tuple(_member_name(info).split("/")) for info in archive.infolist() if not info.is_dir()]
    except _UNREADABLE:
        return []
    return [Entry(parts, None) for parts in paths if not is_litter(parts)]


def _on_disk(parts: tuple[str, ...], path: Path) -> Entry:
    status = path.lstat()
    refusal = _refusal(parts, status.st_mode, status.st_size)
    if not refusal and not stat.S_ISREG(status.st_mode):
        refusal = "it is not an ordinary file"
    if not refusal and not os.access(path, os.R_OK):
        refusal = "you have no permission to read it"
    return Entry(parts, None if refusal else path, refusal)


def _refusal(parts: tuple[str, ...], mode: int, size: int) -> str:
    if stat.S_ISLNK(mode & 0xFFFF):
        return "it is a symbolic link, which could point outside the folder"
    if size > MAX_FILE_MB * MB:
        return f"it has {size // MB} MB, past the limit of {MAX_FILE_MB} MB for one file"
    if len(parts) > MAX_FOLDER_DEPTH or len("/".join(parts).encode()) > 700:
        return "its path is too long"
    return ""


def is_litter(parts: tuple[str, ...]) -> bool:
    return not _LITTER.isdisjoint(parts) or parts[-1].startswith("._")


def _member_name(info: zipfile.ZipInfo) -> str:
    name = info.filename
    if not info.flag_bits & 0x800 and name == info.orig_filename:
        name = _text(name.encode("cp437"))
    return unicodedata.normalize("NFC", name).replace("\\", "/")


def _text(raw: bytes) -> str:
    """A file name whose encoding nobody recorded: UTF-8, or one of Windows's two Western code pages."""
    try:
        name = raw.decode("utf-8")
    except UnicodeDecodeError:
        options = [raw.decode(encoding, "replace") for encoding in ("cp437", "cp1252")]
        name = max(options, key=lambda option: sum("À" <= letter <= "ÿ" for letter in option))
    return unicodedata.normalize("NFC", name)

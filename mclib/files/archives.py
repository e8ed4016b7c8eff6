"""Reading a zip archive within limits. No name from an archive is ever used as a path."""

import contextlib
import re
import shutil
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from mclib.files.text import CONSOLE_PAGES, decode
from mclib.files.trees import MAX_DEPTH, MB, is_litter

MAX_FILE_MB = 100
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError)
_UTF8_NAME, _ENCRYPTED = 0x800, 0x1


class Unreadable(Exception):
    """Why a file, or one in an archive, cannot be read: the end of a sentence that begins with its name."""


@dataclass(frozen=True)
class Member:
    """A file in an open archive."""

    archive: zipfile.ZipFile
    info: zipfile.ZipInfo
    name: str

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(part for part in self.name.split("/") if part not in ("", "."))

    @property
    def escapes(self) -> bool:
        """Its path leads out of the folder that it would be unpacked in."""
        return self.name.startswith("/") or ".." in self.parts or bool(re.match(r"[A-Za-z]:/", self.name))

    def copy_to(self, target: IO[bytes]) -> None:
        """Write at most `info.file_size` bytes, or raise Unreadable."""
        if self.info.flag_bits & _ENCRYPTED:
            raise Unreadable("has a password")
        # Only these two are read in bounded pieces, whatever size the entry claims to have.
        if self.info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is compressed by an unusual method, and has to be unpacked by hand")
        if why := refusal(self.parts, self.info.external_attr >> 16, self.info.file_size):
            raise Unreadable(why)
        try:
            with self.archive.open(self.info) as source:
                shutil.copyfileobj(source, target)
        except _DAMAGE as error:
            raise Unreadable(f"could not be unpacked ({error})") from error


@contextlib.contextmanager
def open_archive(path: Path) -> Iterator[list[Member]]:
    """Yield an archive's files, without folders and litter."""
    try:
        archive = zipfile.ZipFile(path)
    except (*_DAMAGE, OSError):
        raise Unreadable("is not a whole zip file: it is damaged, or was cut off") from None
    with archive:
        members = (Member(archive, info, _name(info)) for info in archive.infolist())
        yield [m for m in members if m.parts and not m.name.endswith("/") and not is_litter(m.parts)]


def check_total(sizes: list[tuple[int, str]], max_mb: int, max_files: int) -> int:
    """Return the total of some files' sizes, or raise Unreadable if they pass a limit together."""
    total = sum(size for size, _ in sizes)
    if total > max_mb * MB:
        _, largest = max(sizes)
        raise Unreadable(f"unpacks to {total // MB} MB, past the limit of {max_mb} MB (largest: {largest!r})")
    if len(sizes) > max_files:
        raise Unreadable(f"holds {len(sizes)} files, past the limit of {max_files}")
    return total


def refusal(parts: tuple[str, ...], mode: int, size: int) -> str:
    """Why one file is not taken, from an archive or from a folder. Empty if it is."""
    if stat.S_ISLNK(mode & 0xFFFF):
        return "is a symbolic link, which could point outside the folder"
    if size > MAX_FILE_MB * MB:
        return f"has {size // MB} MB, past the limit of {MAX_FILE_MB} MB for one file"
    if len(parts) > MAX_DEPTH or len("/".join(parts).encode()) > 700:
        return "has too long a path"
    return ""


def file_name(raw: bytes) -> str:
    """Read a name whose encoding nobody recorded. Windows zips names in its old console code page."""
    return unicodedata.normalize("NFC", decode(raw, CONSOLE_PAGES).text)


def _name(info: zipfile.ZipInfo) -> str:
    stated = info.flag_bits & _UTF8_NAME or info.filename != info.orig_filename
    return file_name(info.filename.encode("utf-8" if stated else "cp437")).replace("\\", "/")

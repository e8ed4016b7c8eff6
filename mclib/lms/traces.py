"""Finding where a student is still mentioned in a class folder."""

import json
import os
import re
import sqlite3
import unicodedata
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from mclib.classroom.people import IdKind, spellings
from mclib.classroom.records import Enrolled
from mclib.files.contents import texts_in
from mclib.files.text import decode
from mclib.files.trees import MB

_MAX_SEARCHED_MB = 500
_UNSEARCHED = "(could not be searched)"


class Traces:
    """A student's ids and the words of their name, except where they are part of a classmate's."""

    def __init__(self, student: str, students: dict[str, Enrolled]) -> None:
        name = students[student].name.casefold().split()
        classmates = [id for id, known in students.items() if id != student and not known.is_stand_in]
        others = {term for id in classmates for term in _identifiers(id, students[id])}
        shared = {word for term in others for word in term.split()}
        telling = [word for word in name if word not in shared or word == name[-1]]
        own = {*_identifiers(student, students[student]), *spellings(" ".join(name))}
        own |= {word for word in telling if len(word.strip(".,")) > 1 and not word.isdecimal()}
        self._own = _as_stored(own)
        longer = _as_stored(term for term in others if any(each in term for each in own))
        choices = "|".join(map(re.escape, sorted({*self._own, *longer}, key=len, reverse=True)))
        # Whole words. In JSON, one may follow an escaped line break.
        self._pattern = re.compile(rf"(?:(?<![^\W_])|(?<=\\[nt]))(?<!\d\.)(?:{choices})(?![^\W_])")

    def in_texts(self, texts: Iterable[str]) -> list[str]:
        likely = (text for text in map(str.casefold, texts) if any(term in text for term in self._own))
        found = {term for text in likely for term in self._pattern.findall(text)}
        return sorted({self._own[term] for term in found if term in self._own})

    def in_folder(self, root: Path) -> Iterator[tuple[str, list[str]]]:
        """Search every file, also the copies that editors hide."""
        for parent, folders, files in os.walk(root):
            folders.sort()
            for path in (Path(parent, name) for name in sorted([*files, *folders])):
                name = path.relative_to(root).as_posix()
                if path.name == ".git" and path.is_dir():
                    folders.remove(path.name)
                    yield name, [_UNSEARCHED]
                elif path.is_file():
                    try:
                        yield name, self.in_texts(self._texts(name, path))
                    except (OSError, ValueError, zipfile.BadZipFile, sqlite3.Error):
                        yield name, [_UNSEARCHED]

    def _texts(self, name: str, path: Path) -> Iterator[str]:
        size = path.stat().st_size
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                size = sum(entry.file_size for entry in archive.infolist())
        if size > _MAX_SEARCHED_MB * MB:
            raise ValueError
        data = path.read_bytes() if path.stat().st_size else b""  # Windows lets nobody read the lock
        yield from (text for both in texts_in(name, data) for text in both)
        if data.startswith(b"SQLite format 3"):  # it stores values with nothing between them
            with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
                yield "\n".join(database.iterdump())
        elif not data.isascii() and not all(map(str.isascii, self._own)):
            yield decode(data).text


def _identifiers(id: str, known: Enrolled) -> list[str]:
    """Moodle's number identifies nobody by itself, as each assignment counts from 1."""
    ids = (f"{v}_assignsubmission" if k.startswith(IdKind.PARTICIPANT) else v for k, v in known.ids.items())
    given, _, family = known.name.rpartition(" ")
    return [term.casefold() for term in (id, *ids, known.name, given and f"{family}, {given}") if term]


def _as_stored(terms: Iterable[str]) -> dict[str, str]:
    """Each term by the ways in which a file may spell it: with its accents apart, or escaped as in JSON."""
    return {
        spelt.casefold(): term
        for term in terms
        for cased in (term, term.title(), term.upper())
        for spelt in (cased, unicodedata.normalize("NFD", cased), json.dumps(cased)[1:-1])
    }

"""The people of a class, found by any of their ids or by a name that each system spells in its own way."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from pathvalidate import sanitize_filename

from mclib._errors import CourseError


class IdKind(StrEnum):
    """What an identifier is. The values are stored in the sidecar."""

    CANVAS = "canvas"
    PARTICIPANT = "participant"  # Moodle's number, for one assignment
    LOGIN = "login"
    ID = "id"
    EMAIL = "email"
    STUDENT = "student"  # the name of a student's folder
    ANONYMOUS = "anonymous"  # Canvas's, for one assignment
    LABEL = "label"  # the name of a file or folder in a download
    BRIGHTSPACE = "brightspace"  # only its downloads have it
    GROUP = "group"  # a group's name, for one assignment

    def on(self, sheet: str) -> str:
        """The key under which an id of this kind is kept, when it was met on this sheet."""
        return f"{self}/{sheet}" if self in (self.PARTICIPANT, self.ANONYMOUS, self.GROUP) else self.value


LASTING = (IdKind.CANVAS, IdKind.LOGIN, IdKind.ID, IdKind.EMAIL)  # the most telling first
_TYPED = (*LASTING, IdKind.STUDENT)


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    ids: dict[IdKind, str]
    first: str = ""
    last: str = ""
    group: str = ""
    section: str = ""
    aliases: frozenset[str] = frozenset()  # the name under other code pages, if its own was a guess

    @property
    def student(self) -> str:
        return self.ids[IdKind.STUDENT]

    def is_called(self, name: str) -> bool:
        return squash(name) in spellings(self.name)


class People:
    def __init__(self, people: Iterable[Person]) -> None:
        self.all = tuple(people)
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in self.all:
            for kind, value in person.ids.items():
                self._index[kind, fold(value)].append(person)
                # A login or a file name is often an address without its domain.
                self._index[f"loose {kind}", loose(value.split("@")[0])].append(person)
            for spelling in spellings(person.name).union(*map(spellings, person.aliases)):
                self._index["name", spelling].append(person)
        self.groups = {squash(person.group) for person in self.all}

    def with_id(self, value: str, kinds: Iterable[IdKind] = LASTING) -> list[Person]:
        """Who has this identifier; failing that, who nearly has it."""
        for prefix, key in (("", fold(value)), ("loose ", loose(value))):
            found = [person for kind in kinds for person in self._index.get((prefix + kind, key), [])]
            if found:
                return list(dict.fromkeys(found))
        return []

    def with_name(self, name: str) -> list[Person]:
        """Who has this name. One of their ids may stand before or after it."""
        first, _, rest = name.partition(" ")
        start, _, last = name.rpartition(" ")
        return self._index.get(("name", squash(name))) or [
            person
            for id, bare in ((first, rest), (last.strip("()<>"), start))
            for person in self._index.get(("name", squash(bare)), [])
            if person in self.with_id(id, IdKind)
        ]

    def meant(self, text: str) -> list[Person]:
        """Whom a cell or an argument can mean, by any id, address or name. A header has no say."""
        return self.with_id(bare_id(text).removeprefix("#"), _TYPED) or self.with_name(text)

    def one(self, *texts: str) -> Person:
        """The one student whom these texts mean together. A text that fits nobody has no say."""
        found = {text: some for text in texts if (some := self.meant(text))}
        if not texts:
            raise CourseError("No student is named.")
        if not found:
            raise CourseError(f"There is no student {' '.join(texts)!r} in this class.")
        first, *others = found.values()
        fitting = [person for person in first if all(person in other for other in others)]
        if not fitting:
            raise CourseError(f"{' and '.join(map(repr, found))} are not the same student.")
        if len(fitting) > 1:
            ids = " or ".join(person.student for person in fitting)
            raise CourseError(f"{next(iter(found))!r} could be {ids}.")
        return fitting[0]

    def called(self, label: str) -> list[Person]:
        """Whom a file's or a folder's name can mean. It may hold more than a cell does."""
        if found := self.meant(label) or self.meant(re.sub(r" ?\(\d+\)$", "", label)):
            return found
        # Only a part with a long number is taken alone: `ann_lee` must not become the student `lee`.
        parts = [part for part in re.split(r"[ _,()-]+", label) if re.search(r"\d{3}|@", part)]
        return list(dict.fromkeys(person for part in parts for person in self.with_id(part)))


def fold(value: str) -> str:
    return unicodedata.normalize("NFC", value).casefold()


def bare_id(text: str) -> str:
    """An id without the quote or the decimals that a spreadsheet adds."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", text.removeprefix("'"))


def loose(value: str) -> str:
    """An id without the leading zeros that spreadsheets drop."""
    return value.lstrip("0") if value.isdecimal() else fold(value)


def words(text: str) -> list[str]:
    """The runs of letters and of digits, without case or accents."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W\d_]+|\d+", plain)


def squash(text: str) -> str:
    """`Müller-Lee, Zoë` gives `mullerleezoe`, much as Canvas writes it in a file name."""
    return "".join(words(text))


def spellings(name: str) -> set[str]:
    """The squashed name with the family name first or last, wherever that begins."""
    parts = words(name)
    return {"".join(parts[start:] + parts[:start]) for start in range(len(parts))}


def may_be_one_name(full_name: str, spelled: str) -> bool:
    """False only on evidence: both are known, and no word of the first is in the second."""
    parts = [word for word in words(full_name) if len(word) > 1]
    return not parts or not squash(spelled) or any(word in squash(spelled) for word in parts)


def as_id(text: str) -> str:
    """A student id that is one folder name on every system, and no pattern to nbgrader's globs."""
    safe = re.sub(r"[^\w.@-]+", "-", unicodedata.normalize("NFC", text)).strip(".-@")
    return as_file_name(safe[:80] or "student")


def as_file_name(text: str) -> str:
    """One part of a path that every system accepts. A long name keeps its extension."""
    stem, dot, extension = text.rpartition(".")
    if len(text.encode()) > 200 and dot and len(extension) < 10:
        text = stem.encode()[:180].decode(errors="ignore") + dot + extension
    return sanitize_filename(text, replacement_text="_", platform="universal", max_len=220) or "_"

"""The people of a class, found by any of their ids or by name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from mclib.classroom.names import spellings, squash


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
NUMBERS = (IdKind.CANVAS, IdKind.PARTICIPANT)  # a platform gives these to its downloads and its table alike


@dataclass(frozen=True, eq=False)
class Person:
    name: str
    ids: dict[IdKind, str]
    first: str = ""
    last: str = ""
    group: str = ""
    section: str = ""

    @property
    def student(self) -> str:
        return self.ids[IdKind.STUDENT]


class People:
    def __init__(self, people: Iterable[Person]) -> None:
        self.all = tuple(people)
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in self.all:
            for kind, value in person.ids.items():
                self._index[kind, fold(value)].append(person)
                # A login or a file name is often an address without its domain.
                self._index[f"loose {kind}", loose(value.split("@")[0])].append(person)
            for spelling in spellings(person.name):
                self._index["name", spelling].append(person)

    def with_id(self, value: str, kinds: Iterable[IdKind] = LASTING) -> list[Person]:
        """Who has this identifier; failing that, who nearly has it."""
        for prefix, key in (("", fold(value)), ("loose ", loose(value))):
            found = [person for kind in kinds for person in self._index.get((prefix + kind, key), [])]
            if found:
                return list(dict.fromkeys(found))
        return []

    def with_name(self, name: str) -> list[Person]:
        return self._index.get(("name", squash(name)), [])

    def called(self, label: str) -> list[Person]:
        """Whom a file's or a folder's name can mean: an id, an address, a name, or a name with an id."""
        for text in dict.fromkeys([label, re.sub(r" ?\(\d+\)$", "", label)]):
            if found := self.with_id(text) or self.with_id(text, [IdKind.STUDENT]) or self.with_name(text):
                return found
        # Only a part with a long number is taken alone: `ann_lee` must not become the student `lee`.
        parts = [part for part in re.split(r"[ _,()-]+", label) if re.search(r"\d{3}|@", part)]
        return list(dict.fromkeys(person for part in parts for person in self.with_id(part)))


def fold(value: str) -> str:
    return unicodedata.normalize("NFC", value).casefold()


def loose(value: str) -> str:
    """An id without the leading zeros that spreadsheets drop."""
    return value.lstrip("0") if value.isdecimal() else fold(value)

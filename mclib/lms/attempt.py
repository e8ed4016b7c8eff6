"""What one student handed in at one time, whichever platform it came through."""

from dataclasses import dataclass
from datetime import datetime

from mclib.lms.download import Entry


@dataclass(frozen=True)
class Expected:
    """What the course says of the sheet: its name, its notebooks' file names, and the other sheets."""

    sheet: str
    notebooks: tuple[str, ...]
    other_sheets: tuple[str, ...] = ()


@dataclass(frozen=True)
class Attempt:
    kind: str  # what `who` is: canvas, anonymous, participant, login, or a label (a file's or folder's name)
    who: str
    name: str  # as the download spells it
    files: tuple[Entry, ...]  # under the names that the student gave them
    time: datetime | None = None  # naive where the download names no zone
    uploads: tuple[int, ...] = ()  # Canvas's attachment ids, which grow with time
    marked_late: bool = False
    reply: str = ""  # how a feedback file's name must begin, for the platform to take it back
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Sorted:
    """A download, sorted by student."""

    layout: str
    attempts: tuple[Attempt, ...]
    unplaced: tuple[tuple[str, str], ...]  # a file, and why

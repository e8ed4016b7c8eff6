"""Everything that the sidecar stores. These fields and values are its format: see `sidecar.VERSION`.

A cell is named by its key, `<notebook>/<grade_id>`.
"""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum, auto

from mclib.classroom.people import IdKind

Ticks = tuple[tuple[str, bool], ...]  # each item of a scheme or a rubric, and whether it is earned


class Doubt(StrEnum):
    """Why a person has to look."""

    UNMARKED = auto()  # an answer that only a person can mark
    UNDECIDED = auto()  # a proof
    REPAIR = auto()  # it took a guess to find the work
    TEST = auto()  # a test itself went wrong
    ENVIRONMENT = auto()  # the code met something that its author's computer has and ours lacks
    SAVED_RUN = auto()  # it worked for its author
    SOLUTION_FAILS = auto()
    OLDER_SHEET = auto()
    NEW_CHECKS = auto()  # they give less than an earlier version did
    MARK_OUTDATED = auto()
    MARK_OUT_OF_RANGE = auto()
    MARK_OVERWRITTEN = auto()  # by formgrader, which does not check what its user saw
    LATENESS = auto()
    LOST_RECORDS = auto()
    GROUP = auto()  # several members handed in

    @property
    def is_class_wide(self) -> bool:
        """Its cause is in the sheet or the class folder, so one decision can serve everyone."""
        return self in (Doubt.SOLUTION_FAILS, Doubt.OLDER_SHEET, Doubt.NEW_CHECKS, Doubt.LOST_RECORDS)


@dataclass(frozen=True)
class Concern:
    """A doubt about some cells, or with none about the submission. `about` tells two of one kind apart."""

    doubt: Doubt
    text: str
    cells: tuple[str, ...] = ()
    about: str = ""


@dataclass(frozen=True)
class TaskOutline:
    """An answer together with the cells that score it."""

    name: str
    title: str
    notebook: str
    grade_ids: tuple[str, ...]
    max_score: float

    @property
    def key(self) -> str:
        return f"{self.notebook}/{self.name}"

    @property
    def keys(self) -> list[str]:
        return [f"{self.notebook}/{id}" for id in self.grade_ids]


@dataclass(frozen=True)
class CellFinding:
    """What the judge concluded in one test cell."""

    notebook: str
    grade_id: str
    task: str
    passed: bool
    mistake: str | None = None
    message: str = ""
    proof_line: str | None = None
    needs_review: bool = False
    credit: float = 0.0
    milestones: Ticks = ()
    recorded: bool = False


@dataclass(frozen=True)
class Inputs:
    """Digests of the files that a score was given for."""

    submission: str = ""
    sheet: str = ""


@dataclass(frozen=True)
class Basis:
    """What a person saw when they gave `mark`: a digest of the answer, its automatic score and its points."""

    mark: float | None
    answer: str | None = None
    score: float | None = None
    points: float | None = None


@dataclass(frozen=True)
class Grading:
    """One student's last grading. It is `complete` once the gradebook and `autograded/` are written."""

    inputs: Inputs = Inputs()
    checks: int = 0  # the version that gave the scores; 0 is before the first
    machine: str = ""  # a digest of the limits and packages, if the work ran into them
    try_again: bool = False  # our machine failed, so the next run grades it afresh
    complete: bool = False
    failed: bool = False
    notes: tuple[str, ...] = ()
    concerns: tuple[Concern, ...] = ()
    findings: tuple[CellFinding, ...] = ()
    answers: dict[str, str] = field(default_factory=dict)  # a digest of the work that each cell stands for
    unanswered: frozenset[str] = frozenset()
    # What we wrote, by which we notice that something else has written since.
    scores: dict[str, float | None] = field(default_factory=dict)
    points: dict[str, float] = field(default_factory=dict)
    stamp: str = ""  # the gradebook holds a copy
    notebooks: str = ""  # a digest of those in autograded/
    # What an earlier version of the checks gave for the same answer, where that was more.
    earlier_scores: dict[str, Basis] = field(default_factory=dict)
    # What a person's marks and comments were about.
    marked_for: dict[str, Basis] = field(default_factory=dict)
    old_comments: dict[str, tuple[str, str]] = field(default_factory=dict)  # the text, and its answer


@dataclass(frozen=True)
class Review:
    """What a person decided that the gradebook has no place for."""

    accepted: frozenset[str] = frozenset()  # see `concerns.identities`
    message: str = ""  # a comment on the whole submission
    message_for: str = ""  # that submission's digest


@dataclass(frozen=True)
class Entered:
    """What a person made of one task, or of the whole if `task` is empty. With nothing, the scores stand."""

    task: str
    marks: dict[str, float]  # by cell
    comment: str
    by: str  # empty if it was not entered through us
    time: datetime  # naive UTC
    automatic: float | None = None  # the task's automatic score then
    ticks: Ticks = ()  # the rubric as the marker saw it, if these marks came from there


class Remark(StrEnum):
    """Something about a hand-in that may bear on its grade."""

    DRAFT = auto()
    PASSED_OVER = auto()
    OUTDATED_TIME = auto()
    EARLIER_TIME = auto()
    UNREADABLE_TIME = auto()


@dataclass(frozen=True)
class HandIn:
    """The attempt that is in `submitted/`. Times are in ISO form; with no offset, in the course's zone."""

    kind: IdKind
    who: str
    content: str  # a digest of the files as they were downloaded
    reply: str = ""  # how a feedback file's name must begin, for the platform to take it back
    uploads: tuple[int, ...] = ()  # Canvas's attachment ids, which grow with time
    marked_late: bool = False
    time: str | None = None
    stated_time: str | None = None  # from the instructor, who is believed over the download
    outdated_time: str | None = None  # what a worksheet says that is older than this attempt
    stamp: str | None = None  # what we last wrote in timestamp.txt
    earlier: tuple[str, ...] = ()  # the contents that this one replaced
    arrival: int = 0  # the sheet's revision when these files were first collected
    remarks: frozenset[Remark] = frozenset()
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class LatePolicy:
    """Past the grace time, every started 24 hours since the deadline cost `per_day` percent of the score."""

    grace: float = 0.0  # seconds
    per_day: float | None = None


@dataclass(frozen=True)
class SheetRecord:
    """What is remembered of one sheet. For the last three fields, see `Classroom.count_decision`."""

    tasks: tuple[TaskOutline, ...] = ()
    policy: LatePolicy = LatePolicy()
    column: str | None = None  # its title in the platform's gradebook
    collected: bool = False
    collected_at: datetime | None = None
    revision: int = 0
    gradebook_revision: int = 0
    loss: Concern | None = None

    def lost_records(self, theirs: int) -> Concern | None:
        """The doubt that hangs over every score of the sheet, if any. `theirs` is the gradebook's count."""
        if theirs > self.revision:
            text = "mclib.db is lost or older than the gradebook: a late policy, extension or group"
        elif theirs < self.gradebook_revision:
            text = "The gradebook was lost, or is older than mclib.db: a mark or the deadline"
        else:
            return self.loss
        return Concern(Doubt.LOST_RECORDS, f"{text} may be gone.", about=f"{self.revision}/{theirs}")


@dataclass(frozen=True)
class RosterFile:
    """Every byte is kept, since `export` fills in this very file."""

    name: str
    data: bytes
    saved: float = 0.0  # the file's date, which tells the newer of two


@dataclass
class Enrolled:
    """A student of the class. `ids` are by kind; a kind that holds for one sheet ends in `/<sheet>`."""

    name: str = ""
    ids: dict[str, str] = field(default_factory=dict)
    provisional: bool = False
    heirs: dict[str, str] = field(default_factory=dict)  # by sheet, while `forget` moves a group's work

    @property
    def is_stand_in(self) -> bool:
        return any(kind.startswith(IdKind.GROUP) for kind in self.ids)


@dataclass(frozen=True)
class Published:
    """Digests of what a student's feedback shows, and of its files as we wrote them."""

    content: str
    files: str
    graded: bool  # they show a graded notebook, and no mere notice

"""How each student did on a sheet: the gradebook's marks, joined with the sidecar's records.

Everything is derived when it is read, so a mark given in formgrader or a new deadline shows at once.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from enum import StrEnum, auto
from functools import cache, cached_property
from itertools import starmap
from pathlib import Path

from mclib._errors import CourseError
from mclib.classroom import concerns, hand_ins
from mclib.classroom.deadlines import Lateness, load_deadline
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import Mark, Rows, SheetBook
from mclib.classroom.groups import Groups
from mclib.classroom.inputs import SheetInputs
from mclib.classroom.records import CellFinding, Concern, Doubt, Entered, Grading, Remark, Review, TaskOutline
from mclib.files.trees import files_ending

_LOOKED = "The instructor has looked at this, and let the score stand."


class Status(StrEnum):
    GRADED = auto()
    REVIEW = auto()
    FAILED = auto()
    UNGRADED = auto()
    MISSING = auto()


@dataclass(frozen=True)
class TaskScore(TaskOutline):
    score: float | None = None
    answered: bool = True
    passed: bool = False  # by the judge's findings

    @property
    def share(self) -> float:
        """Of its points. A task that has none is right or it is not."""
        is_right = self.answered and self.passed
        return (self.score or 0.0) / self.max_score if self.max_score else float(is_right)


@dataclass(frozen=True)
class InstructorComment:
    text: str
    on_earlier_work: bool = False
    is_markdown: bool = False  # it was written in formgrader


@dataclass(frozen=True)
class Result:
    """`score` is final, after the late penalty, and None unless the status is graded or review."""

    id: str
    name: str
    status: Status
    max_score: float
    tasks: tuple[TaskScore, ...]
    score: float | None = None
    raw_score: float | None = None
    lateness: Lateness = field(default_factory=Lateness)
    timestamp: datetime | None = None  # naive UTC, as in the gradebook
    concerns: tuple[Concern, ...] = ()  # the open ones
    explanations: tuple[str, ...] = ()  # for the student and the instructor
    private_notes: tuple[str, ...] = ()
    remarks: frozenset[Remark] = frozenset()
    marks: dict[str, Mark] = field(default_factory=dict)
    comments: dict[str, InstructorComment] = field(default_factory=dict)  # by cell; "" is on the whole
    history: Sequence[Entered] = ()
    grading: Grading = field(default_factory=Grading)
    feedback: tuple[Path, ...] = ()
    group: str = ""
    work: str = ""  # the id under which the work is kept: their own, or another of their group

    @property
    def notes(self) -> tuple[str, ...]:
        return (*(concern.text for concern in self.concerns), *self.explanations, *self.private_notes)

    @property
    def penalty(self) -> float:
        return _tidy(self.lateness.penalty)

    @property
    def findings(self) -> tuple[CellFinding, ...]:
        return self.grading.findings

    def mark_on(self, task: TaskScore) -> float | None:
        """The task's score, if a person had a hand in it."""
        marks = [self.marks[key] for key in task.keys if key in self.marks]
        return _tidy(sum(m.score for m in marks)) if any(m.manual is not None for m in marks) else None

    def comment_on(self, task: TaskScore) -> str:
        keys = dict.fromkeys([task.key, *task.keys])
        return "\n".join(self.comments[key].text for key in keys if key in self.comments)

    @property
    def is_settled(self) -> bool:
        """Whether its feedback may go out. A failure of our own is tried again, so it is worth no page."""
        return self.status is Status.GRADED or (self.status is Status.FAILED and not self.grading.try_again)

    @property
    def is_marked_as_a_whole(self) -> bool:
        """Whether its file could not be graded, and one mark was spread evenly over the tasks."""
        return self.grading.failed and len({round(t.share, 4) for t in self.tasks if t.max_score}) == 1

    @cached_property
    def tasks_in_question(self) -> list[TaskScore]:
        cells = {cell for concern in self.concerns for cell in concern.cells}
        return [task for task in self.tasks if not cells.isdisjoint(task.keys)]


def class_results(classroom: Classroom, sheet: str, only: Collection[str] | None = None) -> list[Result]:
    """Read a result for everyone in the class and everyone who submitted, by id. Nothing is written.

    With `only`, read just those students and their partners.
    """
    with classroom.lock(), classroom.book(sheet) as book:
        return ResultReader(classroom, book).everyone(only)


class ResultReader:
    def __init__(self, classroom: Classroom, book: SheetBook) -> None:
        self.classroom, self.book, self.sheet = classroom, book, book.sheet
        self.record = classroom.sidecar.sheet(book.sheet)
        self._inputs = SheetInputs(classroom, book.sheet)
        self.deadline = load_deadline(classroom, book)
        self.loss = self.record.lost_records(book.revision())
        self._names = book.names()
        self._groups = Groups(classroom, book.sheet)
        tasks = self.record.tasks
        outlined = {key for task in tasks for key in task.keys}
        if outlined != book.points.keys():  # only nbgrader has seen the sheet
            cells = ((*key.partition("/"), points) for key, points in book.points.items())
            tasks = tuple(TaskOutline(id, id, notebook, (id,), points) for notebook, _, id, points in cells)
        self._tasks = tuple(TaskScore(**vars(task)) for task in tasks)
        self._task_with = cache(lambda place, **outcome: replace(self._tasks[place], **outcome))
        self.stored: Mapping[str, Rows] | None = None  # the whole class's rows, once `everyone` has read them

    def everyone(self, only: Collection[str] | None = None) -> list[Result]:
        classroom = self.classroom
        if only is not None:
            ids = {id for student in only for id in self._groups.with_partners(student)}
            return [*map(self.result, sorted(ids - self._groups.stand_ins))]
        stored = self.stored = self.book.read_all()
        # `mclib collect` knows who is in the class now.
        expected = classroom.sidecar.expected.by_student(self.sheet) if self.record.collected else self._names
        students = {*expected, *stored, *classroom.submitters(self.sheet)}
        students = (students | self._groups.members.keys()) - self._groups.stand_ins
        return [self.result(student, stored) for student in sorted(filter(classroom.includes, students))]

    def result(self, student: str, stored: Mapping[str, Rows] | None = None) -> Result:
        """`stored` saves reading the gradebook again."""
        classroom, book, sheet = self.classroom, self.book, self.sheet
        total = _tidy(sum(book.points.values()))
        name, group = self._names.get(student) or student, self._groups.members.get(student, "")
        work = self._groups.work_of(student)
        result = Result(student, name, Status.MISSING, total, self._tasks, group=group, work=work)
        rows = book.read(work) if stored is None else stored.get(work, Rows())
        marks, present = rows.marks, self._inputs.of(work)
        grading = classroom.sidecar.gradings.get(sheet, work)
        scored = any(mark.auto is not None or mark.manual is not None for mark in marks.values())
        if not scored and not classroom.submitted(work, sheet).is_dir():
            return replace(result, explanations=("Nothing was submitted.",))
        if stale := self._inputs.staleness(work, present, grading, rows):
            note = f"{stale.value} Run `mclib grade {sheet}`."
            return replace(result, status=Status.UNGRADED, private_notes=(note,))
        grading = grading or concerns.stock_grading(present, marks)
        review = classroom.sidecar.reviews.get(sheet, work) or Review()
        history = classroom.sidecar.history.get(sheet, work) or []
        comments = {}
        for key, text in rows.comments.items():
            is_old = grading.old_comments.get(key, ("",))[0] == text
            author = next((entry.by for entry in history if text in entry.comment), "")
            comments[key] = InstructorComment(text, on_earlier_work=is_old, is_markdown=not author)
        if review.message:
            comments[""] = InstructorComment(review.message, review.message_for != grading.inputs.submission)
        result = replace(result, marks=marks, comments=comments, history=history, grading=grading)
        pages = tuple(files_ending(classroom.feedback(student, sheet), ".html").values())
        result, doubts = self._with_hand_in(replace(result, feedback=pages), rows.timestamp)
        bases = concerns.marked_for(grading, marks)
        if grading.failed and bases.keys() == concerns.outdated_marks(grading, bases).keys():
            others = [each.text for each in [self._groups.doubt(work)] if each]
            return replace(result, status=Status.FAILED, explanations=(*result.explanations, *others))
        shared = filter(None, [self.loss, self._groups.doubt(work)])
        return self._scored(result, [*shared, *concerns.unsettled(grading, marks), *doubts], review)

    def _with_hand_in(self, result: Result, time: datetime | None) -> tuple[Result, list[Concern]]:
        """Add the time and the remarks. An uncertain time is a doubt only where lateness costs something."""
        deadline, zone = self.deadline, self.deadline.zone
        folder = self.classroom.submitted(result.work, self.sheet)
        hand_in = self.classroom.sidecar.hand_ins.get(self.sheet, result.work)
        kinds = hand_in.remarks if hand_in else frozenset()
        remarks = {kind: text for kind, text in hand_ins.WORDING.items() if kind in kinds}
        try:
            time = hand_ins.read_timestamp(folder, zone) if folder.is_dir() else time
        except CourseError as error:
            time, remarks[Remark.UNREADABLE_TIME] = None, str(error)
        uncertain: dict[str, str] = {kind: remarks[kind] for kind in remarks if kind in hand_ins.ABOUT_TIME}
        if result.work in deadline.unreadable_extensions and deadline.seconds_late(result.work, time):
            uncertain[Remark.UNREADABLE_TIME] = "The roster states an extension whose date could not be read."
        if hand_in and not time and not uncertain and (why := hand_ins.why_untimed(hand_in)):
            uncertain["untimed"] = why
        costly = uncertain if deadline.due and deadline.cost else {}
        told = (*result.grading.notes, *(text for text in remarks.values() if text not in costly.values()))
        private = (*hand_ins.notes_on(hand_in, zone),) if hand_in else ()
        result = replace(result, timestamp=time, remarks=kinds, explanations=told, private_notes=private)
        doubts = [Concern(Doubt.LATENESS, text, about=f"{kind} {time}") for kind, text in costly.items()]
        return result, doubts

    def _scored(self, result: Result, doubts: list[Concern], review: Review) -> Result:
        marks, grading = result.marks, result.grading
        by_notebook = defaultdict[str, float](float)
        for key, mark in marks.items():
            by_notebook[key.partition("/")[0]] += mark.score
        raw = sum(by_notebook.values())
        lateness = self.deadline.lateness(result.work, result.timestamp, by_notebook)
        waiting = (*concerns.unaccepted(doubts, grading, marks, review.accepted), *_overwritten(result))
        looked = _LOOKED if doubts and not waiting else None
        failed = {(f.notebook, f.task) for f in grading.findings if not f.passed}

        def scored(place: int, task: TaskScore) -> TaskScore:
            score = _tidy(sum([marks[key].score for key in task.keys if key in marks]))
            answered, passed = task.key not in grading.unanswered, (task.notebook, task.name) not in failed
            return self._task_with(place, score=score, answered=answered, passed=passed)

        return replace(
            result,
            status=Status.REVIEW if waiting else Status.GRADED,
            score=_tidy(raw - lateness.penalty),
            raw_score=_tidy(raw),
            lateness=lateness,
            tasks=tuple(starmap(scored, enumerate(self._tasks))),
            concerns=waiting,
            explanations=(*result.explanations, *filter(None, [lateness.note, looked])),
        )


def _overwritten(result: Result) -> Iterator[Concern]:
    """Find the named marks and comments that are gone from the gradebook. A new decision settles one."""
    named = {entry.task: entry for entry in result.history if entry.by}
    for task in result.tasks if named else ():
        if entry := named.get(task.key):
            now = [(result.marks[key], given) for key, given in entry.marks.items() if key in result.marks]
            lost_mark = any(m.manual is None or given not in (m.manual, m.score) for m, given in now)
            if lost_mark or entry.comment not in result.comment_on(task):
                what = f"mark of {sum(entry.marks.values()):g}" if lost_mark else "comment"
                text = f"The {what} from {entry.by} on `{task.name}` was overwritten, such as in formgrader."
                yield Concern(Doubt.MARK_OVERWRITTEN, text, tuple(task.keys))


def _tidy(points: float) -> float:
    """0.1 + 0.2 points should read 0.3."""
    return round(float(points), 6)

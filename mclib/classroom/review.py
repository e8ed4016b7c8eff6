"""Recording what a person decides. The marks are nbgrader's own, as formgrader would give them."""

import getpass
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from mclib._errors import CourseError
from mclib.classroom.concerns import identities
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import SheetBook
from mclib.classroom.history import Change, latest_entries, note_changes
from mclib.classroom.records import Concern, Doubt, Review, Ticks
from mclib.classroom.results import Result, ResultReader, Status, TaskScore


def login_name() -> str:
    try:
        return getpass.getuser()
    except (ImportError, KeyError, OSError):  # a container's user may have none, and Windows lacks `pwd`
        return "an unnamed marker"


@dataclass(frozen=True)
class Decision:
    """`task` names a task, or one of its tests. `accept` lets the scores stand. `by` is the marker.

    `saw` is the code of the answer and the earlier mark that they had before them, if they name one.
    """

    task: str | None = None
    points: float | None = None
    comment: str | None = None
    accept: bool = False
    withdraw: bool = False
    by: str = field(default_factory=login_name)
    saw: str | None = None
    ticks: Ticks = ()


def decide_each(classroom: Classroom, sheet: str, decisions: Sequence[tuple[str, Decision]]) -> list[Change]:
    """Record several students' decisions, or none if one of them cannot be made."""
    with classroom.lock(), classroom.book(sheet) as book:
        reader = ResultReader(classroom, book)
        planned = [_plan(book, reader.result(student), decision) for student, decision in decisions]
        return _apply(reader, planned)


def tasks_meant(result: Result, decision: Decision) -> list[TaskScore]:
    """Return the task that is named, or else every task that the marker could have in mind.

    Those include the tasks that someone has settled meanwhile, so that a decision never moves on to the next.
    """
    if decision.task:
        return named_task(result, decision.task)
    if result.grading.failed:
        return [*result.tasks]
    if decision.withdraw:
        return [task for task in result.tasks if result.mark_on(task) is not None]
    waiting, settled = result.tasks_in_question, latest_entries(result)
    return [task for task in result.tasks if waiting and (task in waiting or task.key in settled)]


def waives_lateness(result: Result, decision: Decision) -> bool:
    """Whether a decision lets an unknown time cost nothing: an `accept` that can have no other reason."""
    is_bare = decision.accept and not (decision.task or decision.withdraw) and decision.points is None
    return is_bare and {concern.doubt for concern in result.concerns} == {Doubt.LATENESS}


@dataclass(frozen=True)
class _Planned:
    student: str
    decision: Decision
    tasks: list[TaskScore]  # where a comment goes
    keys: list[str]  # the cells that get the points
    doubts: set[Doubt]  # the kinds that `accept` settles
    is_for_all: bool = False  # its marker has seen no student's comment, so it replaces none


def _plan(book: SheetBook, result: Result, decision: Decision) -> _Planned:
    student, marking = result.id, decision.points is not None or decision.withdraw
    if result.status in (Status.MISSING, Status.UNGRADED):
        raise CourseError(f"{student} has no score to review ({result.status}). {' '.join(result.notes)}")
    if result.status is Status.FAILED and decision.accept and decision.points is None:
        raise CourseError(f"{student}'s file could not be graded, so there is no score. Give --points.")
    tasks = tasks_meant(result, decision)
    if decision.withdraw and all(result.mark_on(task) is None for task in tasks):
        where = " on that task" if tasks else ""
        advice = 'To remove a comment, give --comment "".'
        raise CourseError(f"{student} has no mark to withdraw{where}. {advice}")
    whole = result.grading.failed and not decision.task
    if marking and not whole and len(tasks) != 1:
        raise CourseError(f"Which task? {_choices(tasks or result.tasks)}")
    keys = [key for task in tasks for key in task.keys]
    _check_points(book, keys, decision.points, book.sheet if whole or not tasks else tasks[0].name)
    doubts = {Doubt.LATENESS} if waives_lateness(result, decision) else set(Doubt) - {Doubt.LATENESS}
    return _Planned(student, decision, tasks, keys, doubts)


def _apply(reader: ResultReader, planned: list[_Planned]) -> list[Change]:
    book, changes = reader.book, []
    reader.classroom.count_decision(reader.sheet, in_gradebook=True)
    for plan in planned:
        decision, result = plan.decision, reader.result(plan.student)
        note_changes(reader, result)  # so that a mark from formgrader is not lost unseen
        _mark(book, result, plan.keys, decision)
        # A file that was not graded has one comment, on the whole.
        with_comment = decision.withdraw and not (result.grading.failed and decision.task)
        _comment(reader, result, plan, "" if with_comment else decision.comment)
        book.db.commit()
        result = reader.result(plan.student)
        decided = {task.key for task in plan.tasks if decision.points is not None}
        if decision.accept:
            concerns = [concern for concern in result.concerns if concern.doubt in plan.doubts]
            concerns = _about(concerns, plan.keys) if decision.task else concerns
            decided |= {task.key for task in result.tasks if _about(concerns, task.keys)}
            decided |= {"" for concern in concerns if not concern.cells}
            _accept(reader, result, concerns)
            book.db.commit()
        changes += note_changes(reader, result, decision.by, decided, decision.ticks)
    return changes


def decide_for_all(classroom: Classroom, sheet: str, decision: Decision) -> tuple[list[str], list[Change]]:
    """Settle the doubts whose cause is no student's own. Returns whom that concerned, and what it changed.

    `points` go to the one test in doubt, not to its whole task.
    """
    doubts = {doubt for doubt in Doubt if doubt.is_class_wide}
    with classroom.lock(), classroom.book(sheet) as book:
        reader = ResultReader(classroom, book)
        results = reader.everyone()
        held = {result.id: [c for c in result.concerns if c.doubt in doubts] for result in results}
        keys = sorted({key for concerns in held.values() for concern in concerns for key in concern.cells})
        if decision.task and results:
            tests = [key for key in keys if decision.task in (key, key.partition("/")[2])]
            keys = tests or [key for key in named_task(results[0], decision.task)[0].keys if key in keys]
        is_narrow = decision.task or decision.points is not None
        students = [id for id, own in held.items() if (_about(own, keys) if is_narrow else own)]
        if not students:
            raise CourseError("Nobody is held for a cause that the class shares, so nothing was changed.")
        if decision.points is not None and len(keys) != 1:
            raise CourseError(f"Which test? Give --task with one of: {', '.join(keys)}.")
        _check_points(book, keys, decision.points, keys[0].partition("/")[2] if keys else sheet)
        tasks = [task for task in results[0].tasks if not set(keys).isdisjoint(task.keys)]
        planned = [_Planned(student, decision, tasks, keys, doubts, is_for_all=True) for student in students]
        changes = _apply(reader, planned)
        if decision.accept and not is_narrow:
            classroom.sidecar.amend_sheet(sheet, loss=None)
    return students, changes


def named_task(result: Result, name: str) -> list[TaskScore]:
    found = [task for task in result.tasks if name in (task.name, task.key)]
    found = found or [task for task in result.tasks if name in (*task.grade_ids, *task.keys)]
    if len(found) != 1:
        problem = "Which task?" if found else f"There is no task {name!r}."
        raise CourseError(f"{problem} {_choices(found or result.tasks)}")
    return found


def _choices(tasks: Sequence[TaskScore]) -> str:
    several = len({task.notebook for task in tasks}) > 1
    names = (task.key if several else task.name for task in tasks)
    return f"Give --task with one of: {', '.join(names)}."


def _about(concerns: Sequence[Concern], keys: Sequence[str]) -> list[Concern]:
    """The part of some concerns that is about these cells."""
    narrowed = (replace(each, cells=tuple(key for key in each.cells if key in keys)) for each in concerns)
    return [concern for concern in narrowed if concern.cells]


def _check_points(book: SheetBook, keys: Sequence[str], points: float | None, name: str) -> None:
    worth = sum(book.points[key] for key in keys)
    if points is not None and not 0 <= points <= worth + 1e-9:
        raise CourseError(f"{name} is worth {worth:g} points, so {points:g} cannot be given.")


def _mark(book: SheetBook, result: Result, keys: Sequence[str], decision: Decision) -> None:
    """The cells share the points in proportion to what each is worth."""
    row, points = book.find(result.work), decision.points
    if decision.withdraw and row:
        book.write(row, {key: {"manual_score": None, "extra_credit": None} for key in keys})
    if points is None:
        return
    if not result.marks or row is None:  # a file that could not be graded has no rows until now
        row = book.write_scores(result.work, result.grading.scores, result.grading.stamp, frozenset())
    worth = sum(book.points[key] for key in keys)
    shares = {key: min(1.0, points / worth) * book.points[key] if worth else 0.0 for key in keys}
    settled = {"extra_credit": None, "needs_manual_grade": False}
    book.write(row, {key: {"manual_score": round(share, 10), **settled} for key, share in shares.items()})


def _comment(reader: ResultReader, result: Result, plan: _Planned, text: str | None) -> None:
    """On the task, if there is just one and nbgrader has a place for it; otherwise on the whole."""
    if text is None:
        return
    book, sidecar = reader.book, reader.classroom.sidecar
    row, grading = book.find(result.work), result.grading
    places = [key for task in plan.tasks for key in (task.key, *task.keys) if book.takes_comment(key)]
    key = places[0] if places and row and len(plan.tasks) == 1 and not grading.failed else ""
    if plan.is_for_all and (earlier := result.comments.get(key)):
        text = earlier.text if text in earlier.text else f"{earlier.text}\n{text}"
    if key and row:
        book.write_comments(row, {key: text}, "manual_comment")
        if key in grading.old_comments:
            others = {cell: old for cell, old in grading.old_comments.items() if cell != key}
            sidecar.gradings.put(replace(grading, old_comments=others), book.sheet, result.work)
    else:
        review = sidecar.reviews.get(book.sheet, result.work) or Review()
        review = replace(review, message=text, message_for=grading.inputs.submission)
        sidecar.reviews.put(review, book.sheet, result.work)


def _accept(reader: ResultReader, result: Result, concerns: Sequence[Concern]) -> None:
    book, reviews = reader.book, reader.classroom.sidecar.reviews
    review = reviews.get(book.sheet, result.work) or Review()
    accepted = {each for c in concerns for each in identities(c, result.grading, result.marks).values()}
    reviews.put(replace(review, accepted=review.accepted | accepted), book.sheet, result.work)
    confirmed = [key for concern in concerns if concern.doubt is Doubt.MARK_OUTDATED for key in concern.cells]
    if row := book.find(result.work):
        book.write(row, {key: {"needs_manual_grade": False} for key in confirmed})

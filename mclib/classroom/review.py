"""Recording what a person decides. The marks are nbgrader's own, as formgrader would give them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from mclib._errors import CourseError
from mclib.classroom.concerns import identities
from mclib.classroom.folder import Classroom
from mclib.classroom.gradebook import SheetBook
from mclib.classroom.records import Concern, Doubt, Review
from mclib.classroom.results import Result, ResultReader, Status, TaskScore, class_results
from mclib.classroom.revisions import count_decision


@dataclass(frozen=True)
class Decision:
    """`task` names a task, or one of its tests. `accept` lets the scores stand."""

    task: str | None = None
    points: float | None = None
    comment: str | None = None
    accept: bool = False


def decide(classroom: Classroom, sheet: str, student: str, decision: Decision) -> None:
    """Mark one student's task, write to them, or accept their scores."""
    with classroom.lock(), classroom.book(sheet) as book:
        reader = ResultReader(classroom, book)
        result = reader.result(student)
        if result.status in (Status.MISSING, Status.UNGRADED):
            raise CourseError(f"{student} has no score to review ({result.status}). {' '.join(result.notes)}")
        if result.status is Status.FAILED and decision.accept and decision.points is None:
            raise CourseError(f"{student}'s file could not be graded, so there is no score. Give --points.")
        tasks = _named(result, decision.task) if decision.task else result.tasks_in_question
        whole = result.grading.failed and not decision.task
        if decision.points is not None and not whole and len(tasks) != 1:
            raise CourseError(f"Which task? {_choices(tasks or result.tasks)}")
        keys = [key for task in (result.tasks if whole else tasks) for key in task.keys]
        _check_points(book, keys, decision.points, sheet if whole or not tasks else tasks[0].name)
        count_decision(classroom, sheet, in_gradebook=True)
        _mark(book, result, keys, decision.points)
        _comment(classroom, book, result, tasks, decision.comment)
        book.db.commit()
        if decision.accept:
            result = reader.result(student)
            narrow = decision.task and decision.points is None and decision.comment is None
            _accept(classroom, book, result, _about(result.concerns, keys) if narrow else result.concerns)
            book.db.commit()


def decide_for_all(classroom: Classroom, sheet: str, decision: Decision) -> list[str]:
    """Settle the doubts whose cause is no student's own, and return whom that concerned.

    `points` go to the one test in doubt, not to its whole task.
    """
    with classroom.lock():
        results = class_results(classroom, sheet)
        held = {result.id: [c for c in result.concerns if c.doubt.is_class_wide] for result in results}
        keys = sorted({key for concerns in held.values() for concern in concerns for key in concern.cells})
        if decision.task and results:
            tests = [key for key in keys if decision.task in (key, key.partition("/")[2])]
            keys = tests or [key for key in _named(results[0], decision.task)[0].keys if key in keys]
        if decision.task or decision.points is not None:
            held = {student: _about(concerns, keys) for student, concerns in held.items()}
        results = [result for result in results if held[result.id]]
        if not results:
            raise CourseError("Nobody is held for a cause that the class shares, so nothing was changed.")
        if decision.points is not None and len(keys) != 1:
            raise CourseError(f"Which test? Give --task with one of: {', '.join(keys)}.")
        with classroom.book(sheet) as book:
            _check_points(book, keys, decision.points, keys[0].partition("/")[2] if keys else sheet)
            count_decision(classroom, sheet, in_gradebook=True)
            for result in results:
                _mark(book, result, keys, decision.points)
                tasks = [task for task in result.tasks if not set(keys).isdisjoint(task.keys)]
                _comment(classroom, book, result, tasks, decision.comment)
                if decision.accept:
                    _accept(classroom, book, result, held[result.id])
            book.db.commit()
        if decision.accept and not decision.task and decision.points is None:
            classroom.sidecar.sheets.put(replace(classroom.sidecar.sheet(sheet), loss=None), sheet)
    return [result.id for result in results]


def _named(result: Result, name: str) -> list[TaskScore]:
    found = [task for task in result.tasks if name in (task.name, f"{task.notebook}/{task.name}")] or [
        task for task in result.tasks if name in (*task.grade_ids, *task.keys)
    ]
    if len(found) != 1:
        problem = "Which task?" if found else f"There is no task {name!r}."
        raise CourseError(f"{problem} {_choices(found or result.tasks)}")
    return found


def _choices(tasks: Sequence[TaskScore]) -> str:
    several = len({task.notebook for task in tasks}) > 1
    names = (f"{task.notebook}/{task.name}" if several else task.name for task in tasks)
    return f"Give --task with one of: {', '.join(names)}."


def _about(concerns: Sequence[Concern], keys: Sequence[str]) -> list[Concern]:
    """The part of some concerns that is about these cells."""
    narrowed = (replace(each, cells=tuple(key for key in each.cells if key in keys)) for each in concerns)
    return [concern for concern in narrowed if concern.cells]


def _check_points(book: SheetBook, keys: Sequence[str], points: float | None, name: str) -> None:
    worth = sum(book.points[key] for key in keys)
    if points is not None and not 0 <= points <= worth + 1e-9:
        raise CourseError(f"{name} is worth {worth:g} points, so {points:g} cannot be given.")


def _mark(book: SheetBook, result: Result, keys: Sequence[str], points: float | None) -> None:
    """The cells share the points in proportion to what each is worth."""
    if points is None:
        return
    row = book.find(result.id)
    if not result.marks or row is None:  # a file that could not be graded has no rows until now
        row = book.write_scores(result.id, result.grading.scores, result.grading.stamp, frozenset())
    worth = sum(book.points[key] for key in keys)
    shares = {key: min(1.0, points / worth) * book.points[key] if worth else 0.0 for key in keys}
    settled = {"extra_credit": None, "needs_manual_grade": False}
    book.write(row, {key: {"manual_score": round(share, 10), **settled} for key, share in shares.items()})


def _comment(
    classroom: Classroom, book: SheetBook, result: Result, tasks: Sequence[TaskScore], text: str | None
) -> None:
    """On the task, if there is just one and nbgrader has a place for it; otherwise on the whole."""
    if text is None:
        return
    sidecar, row, grading = classroom.sidecar, book.find(result.id), result.grading
    places = [f"{task.notebook}/{id}" for task in tasks for id in (task.name, *task.grade_ids)]
    key = next((key for key in places if book.takes_comment(key)), None)
    if len(tasks) == 1 and key and row and not grading.failed:
        book.write_comment(row, key, text)
        if key in grading.old_comments:
            others = {cell: old for cell, old in grading.old_comments.items() if cell != key}
            sidecar.gradings.put(replace(grading, old_comments=others), book.sheet, result.id)
    else:
        review = sidecar.reviews.get(book.sheet, result.id) or Review()
        review = replace(review, message=text, message_for=grading.inputs.submission)
        sidecar.reviews.put(review, book.sheet, result.id)


def _accept(classroom: Classroom, book: SheetBook, result: Result, concerns: Sequence[Concern]) -> None:
    review = classroom.sidecar.reviews.get(book.sheet, result.id) or Review()
    accepted = {each for c in concerns for each in identities(c, result.grading, result.marks).values()}
    classroom.sidecar.reviews.put(replace(review, accepted=review.accepted | accepted), book.sheet, result.id)
    confirmed = [key for concern in concerns if concern.doubt is Doubt.MARK_OUTDATED for key in concern.cells]
    if row := book.find(result.id):
        book.write(row, {key: {"needs_manual_grade": False} for key in confirmed})

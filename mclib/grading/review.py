"""Settling a review from the command line. The marks are nbgrader's own, as formgrader would give them."""

from collections.abc import Sequence

from nbgrader.api import Gradebook, MissingEntry

from mclib._errors import CourseError

from .course import Course
from .feedback import refresh_feedback
from .results import Result, TaskScore, class_results, settle


def find_result(results: Sequence[Result], student: str) -> Result:
    """The student with this id, or the only one with this name."""
    found = [result for result in results if result.id == student] or [
        result for result in results if student.casefold() in (result.id.casefold(), result.name.casefold())
    ]
    if len(found) > 1:
        raise CourseError(f"{student!r} could be {' or '.join(result.id for result in found)}. Give the id.")
    if not found:
        waiting = ", ".join(result.id for result in results if result.status == "review") or "nobody"
        raise CourseError(f"There is no student {student!r} in this class. Waiting for review: {waiting}.")
    return found[0]


def tasks_in_question(result: Result) -> list[TaskScore]:
    cells = {cell for concern in result.concerns for cell in concern.cells}
    return [task for task in result.tasks if cells & {f"{task.notebook}/{id}" for id in task.grade_ids}]


def decide(
    course: Course,
    sheet: str,
    student: str,
    *,
    task: str | None = None,
    points: float | None = None,
    comment: str | None = None,
    accept: bool = False,
) -> Result:
    """Give one task its points or a comment, or accept the scores as they stand. Returns the new result."""
    with course.lock():
        result = find_result(class_results(course, sheet), student)
        if result.score is None:
            raise CourseError(
                f"{result.id} has no score to review ({result.status}). {' '.join(result.notes)}"
            )
        if points is not None or comment is not None:
            chosen = _task(result, task)
            with course.gradebook() as gradebook:
                if points is not None:
                    _mark(gradebook, sheet, result.id, chosen, points)
                if comment is not None:
                    _comment(gradebook, sheet, result.id, chosen, comment)
                gradebook.db.commit()
        if accept:
            settle(course, sheet, result.id)
        refresh_feedback(course, sheet)
        return find_result(class_results(course, sheet), result.id)


def _task(result: Result, name: str | None) -> TaskScore:
    if name is None:
        found = tasks_in_question(result)
    else:
        found = [task for task in result.tasks if name in (task.name, f"{task.notebook}/{task.name}")] or [
            task
            for task in result.tasks
            if any(name in (id, f"{task.notebook}/{id}") for id in task.grade_ids)
        ]
    if len(found) == 1:
        return found[0]
    tasks = found or result.tasks
    several = len({task.notebook for task in tasks}) > 1
    choices = ", ".join(f"{task.notebook}/{task.name}" if several else task.name for task in tasks)
    problem = f"There is no task {name!r}." if name and not found else "Which task?"
    raise CourseError(f"{problem} Give --task with one of: {choices}.")


def _mark(gradebook: Gradebook, sheet: str, student: str, task: TaskScore, points: float) -> None:
    """`points` is for the whole task. Its cells share them in proportion to what each is worth."""
    if not 0 <= points <= task.max_score:
        raise CourseError(f"{task.name} is worth {task.max_score:g} points, so {points:g} cannot be given.")
    grades = [gradebook.find_grade(id, task.notebook, sheet, student) for id in task.grade_ids]
    for grade in grades:
        grade.manual_score = points * grade.max_score / task.max_score if task.max_score else 0.0
        grade.extra_credit = None
        grade.needs_manual_grade = False


def _comment(gradebook: Gradebook, sheet: str, student: str, task: TaskScore, text: str) -> None:
    for cell in (task.name, *task.grade_ids):
        try:
            gradebook.find_comment(cell, task.notebook, sheet, student).manual_comment = text
        except MissingEntry:
            continue
        return
    raise CourseError(f"{task.name} has no answer cell, so nbgrader has no place for a comment on it.")

"""The answers that wait for a marker, and one decision for all who wrote the same."""

from collections.abc import Sequence
from dataclasses import replace

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result, TaskScore
from mclib.classroom.review import Decision, named_task, tasks_meant
from mclib.grading.answers import Answer, distinct_answers
from mclib.grading.sheet_source import load_sheet


def waiting_answers(
    classroom: Classroom,
    sheet: str,
    results: Sequence[Result],
    task: str | None = None,
    *,
    settled: bool = False,
) -> list[Answer]:
    """The answers in question, perhaps to one task only. With `settled`, that task's even if it is not."""
    named = [each.key for each in named_task(results[0], task)] if task and results else []

    def wanted(result: Result) -> list[TaskScore]:
        tasks = result.tasks if settled and named else result.tasks_in_question
        return [each for each in tasks if each.key in named or not named]

    if not any(map(wanted, results)):
        return []
    return distinct_answers(classroom, load_sheet(classroom, sheet), results, wanted)


def for_equal_answers(
    classroom: Classroom, sheet: str, results: Sequence[Result], student: Result, decision: Decision
) -> tuple[list[tuple[str, Decision]], list[str]]:
    """The decision for each who gave this student's answer, and those who keep another mark."""
    tasks = tasks_meant(student, decision)
    if len(tasks) != 1:
        raise CourseError("--same is about one task. Name it with --task.")
    (task,) = tasks
    answers = waiting_answers(classroom, sheet, results, task.key, settled=True)
    same = next((a.results for a in answers if any(r.id == student.id for r in a.results)), (student,))
    alike = (student.mark_on(task),) if decision.withdraw else (student.mark_on(task), None)
    chosen = {result.work: result.id for result in same if result.mark_on(task) in alike}
    decision = replace(decision, task=task.key)
    return [(id, decision) for id in chosen.values()], [r.id for r in same if r.work not in chosen]

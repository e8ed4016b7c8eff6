"""Bringing the pages up to date. Every command that can change a result ends here."""

from collections.abc import Collection, Sequence

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result, Status
from mclib.classroom.write_back import write_back
from mclib.reporting.feedback.folder import write_feedback
from mclib.reporting.report.page import report_path, write_report


def publish(classroom: Classroom, sheet: str, changed: Collection[str] | None = None) -> list[Result]:
    """Write the results to the gradebook, the feedback, and the report if there is one. Nothing is run.

    Returns the results that it read, each with its pages. With `changed`, those may be just these students'.
    """
    with classroom.lock():
        has_report = report_path(classroom, sheet).exists()
        results = write_back(classroom, sheet, None if has_report else changed)
        results = write_feedback(classroom, sheet, results)
        if results and has_report:
            write_report(classroom, sheet, results)
    return results


def require_scores(sheet: str, results: Sequence[Result]) -> None:
    """Stop a command that has nothing to do before there are scores."""
    if all(result.status is Status.MISSING for result in results):
        raise CourseError(f"Nothing has been collected for {sheet}. Run `mclib collect {sheet} DOWNLOAD`.")
    ungraded = [result for result in results if result.status is Status.UNGRADED]
    if ungraded and all(result.score is None for result in results):
        raise CourseError(f"No submission for {sheet} has a current score. {ungraded[0].notes[0]}")

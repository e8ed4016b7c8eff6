"""Bringing the pages up to date. Every command that can change a result ends here."""

from collections.abc import Collection

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.classroom.results import Result, Status
from mclib.classroom.write_back import write_back
from mclib.reporting.feedback.folder import write_feedback
from mclib.reporting.report.page import mark_out_of_date, report_path, write_report

_FEW = 200  # students, for whom the report takes no time to speak of


def publish(classroom: Classroom, sheet: str, only: Collection[str] | None = None) -> list[Result]:
    """Rewrite the feedback that is not current or not ours, and the report if there is one. Nothing is run.

    Returns the results, each with its pages. With `only`, those students' alone: a large class's report then
    just says that it is out of date.
    """
    with classroom.lock():
        results = write_feedback(classroom, sheet, write_back(classroom, sheet, only))
        if not (results and report_path(classroom, sheet).exists()):
            return results
        if only is None:
            write_report(classroom, sheet, results)
        elif classroom.sidecar.published.count(sheet) <= _FEW:
            publish(classroom, sheet)
        else:
            mark_out_of_date(classroom, sheet)
    return results


def graded_results(classroom: Classroom, sheet: str) -> list[Result]:
    """As `publish`, for a command that has nothing to do before there are scores."""
    classroom.require_sheet(sheet)
    results = publish(classroom, sheet)
    if all(result.status is Status.MISSING for result in results):
        raise CourseError(f"Nothing has been collected for {sheet}. Run `mclib collect {sheet} DOWNLOAD`.")
    ungraded = [result for result in results if result.status is Status.UNGRADED]
    if ungraded and all(result.score is None for result in results):
        raise CourseError(f"No submission for {sheet} has a current score. {ungraded[0].notes[0]}")
    return results

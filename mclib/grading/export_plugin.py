"""`nbgrader export` with nbgrader's own columns, but a blank where it would write 0 for no score."""

import csv
from collections.abc import Iterator
from pathlib import Path

from nbgrader.api import Assignment, Gradebook
from nbgrader.plugins import ExportPlugin

from .course import Course, from_directory
from .results import class_results

__all__ = ["GradeExport"]

_COLUMNS = (
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score", "status"),
)


def as_text(value: str | None) -> str:
    """A cell that a spreadsheet shows as text, where it would otherwise run it as a formula."""
    value = value or ""
    return f"'{value}" if value.lstrip().startswith(tuple("=+-@＝＋－＠")) or value[:1].isspace() else value


class GradeExport(ExportPlugin):
    """Set as `ExportApp.plugin_class`. It adds a last column, `status`."""

    def export(self, gradebook: Gradebook) -> None:
        course = from_directory(self.parent.coursedir)
        wanted = {str(name) for name in self.assignment}
        assignments = [each for each in gradebook.assignments if not wanted or each.name in wanted]
        rows = [row for assignment in assignments for row in self._rows(course, gradebook, assignment)]
        target = Path(self.to or "grades.csv")
        self.log.info("Exporting grades to %s", target)
        with target.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, lineterminator="\n").writerows([_COLUMNS, *rows])

    def _rows(self, course: Course, gradebook: Gradebook, assignment: Assignment) -> Iterator[list[object]]:
        wanted = {str(student) for student in self.student}
        people = {each.id: (each.last_name, each.first_name, each.email) for each in gradebook.students}
        for result in class_results(course, assignment.name):
            if wanted and result.id not in wanted:
                continue
            if result.status in ("failed", "review"):
                self.log.warning(
                    "%s of %s: %s. %s", assignment.name, result.id, result.status, " ".join(result.notes)
                )
            who = (result.id, *people.get(result.id, (None, None, None)))
            penalty = None if result.score is None else result.penalty
            scores = (result.raw_score, penalty, result.score, result.max_score)
            yield [
                assignment.name,
                assignment.duedate,
                result.timestamp,
                *map(as_text, who),
                *scores,
                result.status,
            ]

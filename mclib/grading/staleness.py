"""Whether the scores in the gradebook are still those of the present files."""

import json
from pathlib import Path
from typing import Any

from . import late
from .course import Course
from .files import digest, digest_files, list_files


def submission_digest(course: Course, sheet: str, student: str) -> str:
    """The time is left out: it changes the penalty, which is worked out afresh, and never the marks."""
    files = list_files(course.submitted(student, sheet), course.directory.ignore)
    files.pop(late.TIMESTAMP, None)
    return digest_files(files)


def source_digest(course: Course, sheet: str) -> str:
    """Of the sheet's code, points and support files, so that saving it or mending its prose is no change."""
    files = list_files(course.source(sheet), course.directory.ignore, follow_links=True)
    notebooks = {name: files.pop(name) for name in list(files) if name.endswith(".ipynb")}
    scoring = [
        (name, settings.get("grade_id"), settings.get("points"), source if kind == "code" else "")
        for name, path in notebooks.items()
        for kind, source, settings in _cells(path)
        if kind == "code" or "points" in settings
    ]
    return digest(scoring, digest_files(files))


def stock_result_is_current(course: Course, sheet: str, student: str) -> bool:
    """`nbgrader autograde` leaves no hash, but its notebooks still hold the answers that it graded."""

    def answers(path: Path) -> list[str]:
        return [source for _, source, settings in _cells(path) if settings.get("solution")]

    submitted = course.submitted(student, sheet)
    graded = [path for path in course.autograded(student, sheet).glob("*.ipynb") if path.is_file()]
    return not submitted.is_dir() or all(
        (submitted / path.name).is_file() and set(answers(submitted / path.name)) <= set(answers(path))
        for path in graded
    )


def _cells(path: Path) -> list[tuple[str, str, dict[str, Any]]]:
    try:
        return [
            (cell["cell_type"], "".join(cell["source"]), dict(cell["metadata"].get("nbgrader", {})))
            for cell in json.loads(path.read_bytes())["cells"]
        ]
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return [("code", "unreadable", {"solution": True})]

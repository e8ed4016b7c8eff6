"""Make a class folder: an ordinary nbgrader course that holds the sheets."""

import logging
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.course.release_steps import RELEASE_STEPS
from mclib.course.sheets import sheet_names, site_address, source_notebook
from mclib.course.wheel import build_student_wheel

_CONFIG = '''\
"""Settings of this class, read by both nbgrader and mclib. Any nbgrader setting may go here."""

from mclib.grading.stubs import RELEASE_STEPS

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "{course_id}"

# nbgrader's own steps, but a solution region inside a string gets the stub for a proof.
c.GenerateAssignment.preprocessors = RELEASE_STEPS

# nbgrader's own feedback pages would show students the hidden tests, and their errors.
c.GenerateFeedback.preprocessors = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ClearOutput",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]

# `nbgrader export` leaves a failed or missing submission blank, where it would write 0.
c.ExportApp.plugin_class = "mclib.grading.export_plugin.GradeExport"
'''
_PARTS = ["nbgrader_config.py", "gradebook.db", "source", "release", "submitted"]


def init(folder: Path, book_url: str | None = None, sheets: Sequence[str] | None = None) -> list[str]:
    """Fill `folder` with the sheets (all, unless some are named), and return their names."""
    if folder.exists() and not folder.is_dir():
        raise CourseError(f"{folder} is a file. Name a new folder for the class.")
    if taken := [part for part in _PARTS if (folder / part).exists()]:
        raise CourseError(
            f"{folder} already holds a class ({', '.join(taken)}), so nothing was changed. Name a new folder."
        )
    book_url = None if book_url is None else site_address(book_url)
    names = list(sheets or sheet_names())
    course_id = re.sub(r"[^A-Za-z0-9_]+", "-", folder.resolve().name).strip("-") or "class"
    # Built elsewhere and then moved: a failure leaves no half class, and nbgrader never meets a
    # folder name such as "Fall [2026]", which it would take for a pattern.
    with TemporaryDirectory() as scratch:
        draft = Path(scratch).resolve()
        wheel = build_student_wheel(draft)
        (draft / "nbgrader_config.py").write_text(_CONFIG.format(course_id=course_id), encoding="utf-8")
        (draft / "submitted").mkdir()
        for name in names:
            notebook = source_notebook(name, book_url)
            (draft / "source" / name).mkdir(parents=True)
            nbformat.write(notebook, draft / "source" / name / f"{name}.ipynb")
            shutil.copy(wheel, draft / "source" / name)
            _release(draft, course_id, name)
        folder.mkdir(parents=True, exist_ok=True)
        for part in _PARTS:
            shutil.move(draft / part, folder / part)
    return names


def _release(root: Path, course_id: str, name: str) -> None:
    course = CourseDirectory(root=str(root), course_id=course_id, assignment_id=name)
    with Classroom(course).gradebook() as gradebook:  # nbgrader alone cannot make one unless it is on PATH
        gradebook.add_assignment(name)
    GenerateAssignment(course, preprocessors=RELEASE_STEPS, log=logging.getLogger(__name__)).start()

"""Make a class folder: an ordinary nbgrader course that holds the sheets."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import CheckCellMetadata
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.authoring.corrections import origin_of
from mclib.authoring.release_steps import ORIGIN, RELEASE_STEPS
from mclib.authoring.sheets import sheet_names, site_address, source_notebook
from mclib.authoring.wheel import build_student_wheel
from mclib.classroom.folder import Classroom
from mclib.grading.release import hand_out
from mclib.grading.sheet_rows import register
from mclib.grading.sheet_source import examiner_for, load_sheet, write_notebook

_CONFIG = '''\
"""Settings of this class, read by both nbgrader and mclib. Any nbgrader setting may go here."""

from mclib.authoring.release_steps import FEEDBACK_STEPS, RELEASE_STEPS

c = get_config()  # noqa: F821

c.CourseDirectory.course_id = "{course_id}"

# nbgrader's own steps, with a stub for proofs, and a search of the handout for solutions and hidden tests.
c.GenerateAssignment.preprocessors = RELEASE_STEPS

# nbgrader's own feedback pages would show students the hidden tests, and their errors.
c.GenerateFeedback.preprocessors = FEEDBACK_STEPS

# `nbgrader release_feedback` holds back the pages that are not settled.
c.ExchangeFactory.release_feedback = "mclib.reporting.exchange.ReleaseFeedback"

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
    # Built elsewhere and then moved, so that a failure leaves no half class.
    with TemporaryDirectory() as scratch:
        draft = Path(scratch).resolve()
        wheel = build_student_wheel(draft)
        (draft / "nbgrader_config.py").write_text(_CONFIG.format(course_id=course_id), encoding="utf-8")
        (draft / "submitted").mkdir()
        _add_sheets(draft, course_id, {name: source_notebook(name, book_url) for name in names}, wheel)
        folder.mkdir(parents=True, exist_ok=True)
        for part in _PARTS:
            shutil.move(draft / part, folder / part)
    return names


def _add_sheets(root: Path, course_id: str, sheets: dict[str, NotebookNode], wheel: Path) -> None:
    """Release the sheets as `mclib release` would, but without grading them: the course's tests do that."""
    steps = [step for step in RELEASE_STEPS if step is not CheckCellMetadata]
    config = Config({"GenerateAssignment": {"preprocessors": steps}})
    classroom = Classroom(CourseDirectory(root=str(root), course_id=course_id, config=config))
    with classroom.gradebook() as gradebook:
        for name, notebook in sheets.items():
            notebook.metadata[ORIGIN] = origin_of(notebook)
            write_notebook(path := classroom.source(name) / f"{name}.ipynb", notebook)
            shutil.copy(wheel, path.parent)
            sheet = load_sheet(classroom, name, {path: notebook})
            examiner_for(classroom, {path: notebook}).examine(sheet.handouts, {})
            register(gradebook, sheet)
            hand_out(classroom, sheet, {wheel.name: wheel})

"""A sheet as it stands in the source folder now, prepared by the course's own release steps.

Reading the source, and not the gradebook's copy of it, is what lets a test be fixed after grading.
"""

import contextlib
import copy
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import Autograde, GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, IncludeHeaderFooter, SaveCells
from traitlets.utils.importstring import import_item

from mclib._errors import CourseError

from .course import Course
from .files import Files, digest, digest_files, list_files
from .template import Role, SheetCell, Template

_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())


@dataclass(frozen=True, eq=False)
class Assignment:
    """`support` overwrites a student's files of the same name; `editable` only stands in for missing ones."""

    name: str
    templates: tuple[Template, ...]
    support: Files
    editable: Files
    digest: str


def load_assignment(course: Course, sheet: str) -> Assignment:
    course.require_sheet(sheet)
    folder = course.source(sheet)
    files = list_files(folder, course.directory.ignore, follow_links=True)
    notebooks = [path for name, path in files.items() if name.endswith(".ipynb") and "/" not in name]
    others = {name: path for name, path in files.items() if not name.endswith(".ipynb")}
    excluded = Autograde(course.directory, config=course.config).exclude_overwriting.get(sheet, [])
    editable = {name: others.pop(name) for name in map(_posix, excluded) if name in others}
    with contextlib.chdir(course.root):
        templates = tuple(_template(course, sheet, path) for path in notebooks)
    # Prose is left out: mending a typing error should not grade the class again.
    cells = [
        (template.name, [(c.id, c.role, c.points, c.judged, c.source) for c in template.cells if _counts(c)])
        for template in templates
    ]
    return Assignment(sheet, templates, others, editable, digest(cells, digest_files(others | editable)))


def _counts(cell: SheetCell) -> bool:
    return cell.type == "code" or cell.role in ("answer", "task")


def _posix(name: str) -> str:
    return Path(name).as_posix()


def _template(course: Course, sheet: str, path: Path) -> Template:
    notebook = _read(path)
    _require_python(notebook, path)
    release = course.release(sheet) / path.name
    earlier = _read(release).cells if release.is_file() else []
    try:
        solutions, graded, released = _prepare(course, sheet, path, notebook, earlier)
    except Exception as error:
        raise CourseError(f"nbgrader cannot prepare {path}: {error or type(error).__name__}") from error
    before = {_grade_id(cell): cell for cell in earlier if _grade_id(cell)}
    after = {_grade_id(cell): cell for cell in released.cells if _grade_id(cell)}
    cells = []
    for index, cell in enumerate(graded.cells):
        name = _grade_id(cell)
        cells.append(
            SheetCell(
                index,
                _role(cell),
                cell.cell_type,
                cell.source,
                after.get(name, cell).source,
                solutions.get(name, ""),
                before[name].source if name in before else None,
                before.get(name, cell).get("id"),
                cell.metadata,
                cell.get("attachments", {}),
            )
        )
    return Template(path.stem, tuple(cells), graded.metadata)


def _prepare(
    course: Course, sheet: str, path: Path, notebook: NotebookNode, earlier: list[NotebookNode]
) -> tuple[dict[str, str], NotebookNode, NotebookNode]:
    """The solutions; the notebook as nbgrader would save it to the gradebook; and as it would release it."""
    converter = GenerateAssignment(course.directory, config=course.config, log=_LOG)
    resources: Any = {
        "metadata": {"path": str(path.parent), "name": path.stem},
        "nbgrader": {"assignment": sheet, "notebook": path.stem, "student": "."},
    }
    solutions: dict[str, str] = {}
    graded = None
    for kind in converter.preprocessors:
        step = (import_item(kind) if isinstance(kind, str) else kind)(parent=converter, log=_LOG)
        if isinstance(step, IncludeHeaderFooter) and not (step.header or step.footer):
            notebook.cells = _framed(notebook.cells, earlier, path.parent.parent)
        if isinstance(step, ClearSolutions):
            solutions = {_grade_id(cell): cell.source for cell in notebook.cells if utils.is_solution(cell)}
        if isinstance(step, SaveCells):
            graded = copy.deepcopy(notebook)
        else:
            notebook, resources = step(notebook, resources)
    return solutions, graded or notebook, notebook


def _framed(cells: list[NotebookNode], earlier: list[NotebookNode], folder: Path) -> list[NotebookNode]:
    """Add a header or footer that was named only on the command line of `generate_assignment`."""

    def outline(some: list[NotebookNode]) -> list[str]:
        return [_grade_id(cell) or cell.source for cell in some]

    for path in sorted(folder.glob("*.ipynb")) if earlier else ():
        with contextlib.suppress(CourseError):
            frame = _read(path).cells
            size = len(frame)
            if frame and outline(earlier[:size]) == outline(frame) != outline(cells[:size]):
                cells = frame + cells
            elif frame and outline(earlier[-size:]) == outline(frame) != outline(cells[-size:]):
                cells = cells + frame
    return cells


def _read(path: Path) -> NotebookNode:
    try:
        return nbformat.reads(path.read_text(encoding="utf-8-sig"), as_version=4)
    except Exception as error:
        raise CourseError(f"{path} cannot be read as a notebook: {error}") from error


def _require_python(notebook: NotebookNode, path: Path) -> None:
    kernel, info = notebook.metadata.get("kernelspec", {}), notebook.metadata.get("language_info", {})
    language = kernel.get("language") or info.get("name") or {"ir": "R"}.get(kernel.get("name"), "python")
    if not language.lower().startswith(("python", "ipython")):
        raise CourseError(
            f"{path} is written for the language {language}, and `mclib grade` runs only Python notebooks. "
            "Use `nbgrader autograde` for this sheet."
        )


def _role(cell: NotebookNode) -> Role:
    if utils.is_task(cell):
        return "task"
    if utils.is_solution(cell):
        return "answer"
    if utils.is_grade(cell):
        return "test"
    return "locked" if utils.is_locked(cell) else "plain"


def _grade_id(cell: NotebookNode) -> str:
    return cell.metadata.nbgrader.get("grade_id", "") if _role(cell) != "plain" else ""

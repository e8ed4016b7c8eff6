"""A sheet as it stands in the source folder now, prepared by the course's own release steps.

Reading the source, and not the gradebook's copy of it, is what lets a test be fixed after grading.
"""

import contextlib
import copy
import json
import logging
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from nbgrader import utils
from nbgrader.converters import GenerateAssignment
from nbgrader.preprocessors import ClearSolutions, IncludeHeaderFooter, SaveCells
from traitlets.utils.importstring import import_item

from mclib._errors import CourseError
from mclib.classroom.folder import Classroom
from mclib.files.notebooks import Unreadable, read_json
from mclib.grading.repair.finding import Finder
from mclib.grading.sheet import Role, Sheet, SheetCell, SheetNotebook

_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())


def read_sources(classroom: Classroom, name: str) -> dict[Path, NotebookNode]:
    files = classroom.files(classroom.source(name), follow_links=True)
    return {path: _read(path) for file, path in files.items() if file.endswith(".ipynb") and "/" not in file}


def load_sheet(classroom: Classroom, name: str, drafts: dict[Path, NotebookNode] | None = None) -> Sheet:
    """`drafts` stand in for the source notebooks."""
    classroom.require_sheet(name)
    files = classroom.files(classroom.source(name), follow_links=True)
    sources = copy.deepcopy(drafts) or read_sources(classroom, name)
    support = {file: path for file, path in files.items() if not file.endswith(".ipynb")}
    editable = {file: support.pop(file) for file in classroom.editable(name) if file in support}
    with contextlib.chdir(classroom.root):
        return Sheet(
            name, tuple(_notebook(classroom, name, *each) for each in sources.items()), support, editable
        )


def finder_for(classroom: Classroom, sheet: Sheet) -> Finder:
    """A finder that can tell this sheet's notebooks from those of the class's other sheets."""
    others = {
        name: sorted(classroom.release(name).glob("*.ipynb"))
        or sorted(classroom.source(name).glob("*.ipynb"))
        for name in classroom.sheets()
        if name != sheet.name
    }
    return Finder(sheet.notebooks, others)


def require_python(sheet: Sheet) -> None:
    for notebook in sheet.notebooks:
        kernel, info = notebook.metadata.get("kernelspec", {}), notebook.metadata.get("language_info", {})
        language = kernel.get("language") or info.get("name") or {"ir": "R"}.get(kernel.get("name"), "python")
        if not language.lower().startswith(("python", "ipython")):
            raise CourseError(
                f"{notebook.name}.ipynb is written for the language {language}, and `mclib grade` runs only "
                "Python notebooks. Use `nbgrader autograde` for this sheet."
            )


def _notebook(classroom: Classroom, sheet: str, path: Path, notebook: NotebookNode) -> SheetNotebook:
    release = classroom.release(sheet) / path.name
    earlier = _read(release).cells if release.is_file() else []
    try:
        solutions, graded, released = _prepare(classroom, sheet, path, notebook, earlier)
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
    return SheetNotebook(path.stem, tuple(cells), graded.metadata, released)


def _prepare(
    classroom: Classroom, sheet: str, path: Path, notebook: NotebookNode, earlier: list[NotebookNode]
) -> tuple[dict[str, str], NotebookNode, NotebookNode]:
    """The solutions; the notebook as nbgrader would save it to the gradebook; and as it would release it."""
    converter = GenerateAssignment(classroom.directory, config=classroom.config, log=_LOG)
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
        return nbformat.reads(json.dumps(read_json(path)), as_version=4)
    except Unreadable as error:
        raise CourseError(f"{path} {error}.") from error
    except Exception as error:
        raise CourseError(f"{path} cannot be read as a notebook: {error}") from error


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

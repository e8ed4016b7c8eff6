"""A sheet as it stands in the source folder now, prepared by the course's own release steps.

Reading the source, and not the gradebook's copy of it, is what lets a test be fixed after grading.
"""

import contextlib
import copy
import importlib.util
import logging
import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, writes
from nbgrader.converters import GenerateAssignment
from nbgrader.nbgraderformat import SchemaTooOldError
from nbgrader.preprocessors import ClearSolutions, IncludeHeaderFooter, SaveCells
from traitlets.utils.importstring import import_item

from mclib._errors import CourseError
from mclib.authoring.checks import refresh_schemes
from mclib.authoring.examining import Examiner
from mclib.authoring.release_steps import ExamineHandout
from mclib.classroom.folder import Classroom
from mclib.files.labels import grade_id, points_of, role_of
from mclib.files.notebooks import fit_ids, read_notebook
from mclib.files.writing import write_whole
from mclib.grading.repair.finding import Finder
from mclib.grading.sheet import Sheet, SheetCell, SheetNotebook

_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())


def read_sources(classroom: Classroom, name: str) -> dict[Path, NotebookNode]:
    files = classroom.files(classroom.source(name), follow_links=True)
    notebooks = (path for file, path in files.items() if file.endswith(".ipynb") and "/" not in file)
    return {path: read_notebook(path) for path in notebooks}


def write_notebook(path: Path, notebook: NotebookNode) -> None:
    write_whole(path, writes(notebook) + "\n")


def examiner_for(classroom: Classroom, sources: dict[Path, NotebookNode]) -> Examiner:
    return Examiner({path.name: notebook for path, notebook in sources.items()}, classroom.config)


def load_sheet(classroom: Classroom, name: str, drafts: dict[Path, NotebookNode] | None = None) -> Sheet:
    """Read a sheet from its source folder. `drafts` stand in for the source notebooks."""
    classroom.require_sheet(name)
    files = classroom.files(classroom.source(name), follow_links=True)
    sources = copy.deepcopy(drafts) or read_sources(classroom, name)
    support = {file: path for file, path in files.items() if not file.endswith(".ipynb")}
    editable = {file: support.pop(file) for file in classroom.editable(name) if file in support}
    with contextlib.chdir(classroom.root):
        notebooks = tuple(_notebook(classroom, name, path, source) for path, source in sources.items())
    return Sheet(name, notebooks, support, editable)


def finder_for(classroom: Classroom, sheet: Sheet) -> Finder:
    """Make a finder that can tell this sheet's notebooks from those of the class's other sheets."""
    others = {
        name: sorted(classroom.release(name).glob("*.ipynb"))
        or sorted(classroom.source(name).glob("*.ipynb"))
        for name in classroom.sheets()
        if name != sheet.name
    }
    return Finder(sheet.notebooks, others)


def require_runnable(sheet: Sheet) -> None:
    """Refuse a sheet that is not in Python, or that needs a part of mclib which this one lacks."""
    for notebook in sheet.notebooks:
        kernel, info = notebook.metadata.get("kernelspec", {}), notebook.metadata.get("language_info", {})
        language = kernel.get("language") or info.get("name") or {"ir": "R"}.get(kernel.get("name"), "python")
        if not language.lower().startswith(("python", "ipython")):
            raise CourseError(
                f"{notebook.name}.ipynb is written for the language {language}, and `mclib grade` runs only "
                "Python notebooks. Use `nbgrader autograde` for this sheet."
            )
        code = "\n".join(cell.source for cell in notebook.cells if cell.fixed and cell.type == "code")
        for module in re.findall(r"(?m)^from (mclib\.tasks\.\w+) import", code):
            if not importlib.util.find_spec(module):
                raise CourseError(
                    f"{notebook.name}.ipynb imports {module}, which this mclib does not have. Put the "
                    ".whl file that was handed out with the sheet into its source folder, and try again."
                )


def _notebook(classroom: Classroom, sheet: str, path: Path, notebook: NotebookNode) -> SheetNotebook:
    release = classroom.release(sheet) / path.name
    earlier = read_notebook(release).cells if release.is_file() else []
    try:
        solutions, graded, released = _prepare(classroom, sheet, path, notebook, earlier)
    except Exception as error:
        advice = " Run `nbgrader update .` in the class folder." * isinstance(error, SchemaTooOldError)
        raise CourseError(f"nbgrader cannot prepare {path}: {error}{advice}") from error
    before, after = ({_id(cell): cell for cell in cells if _id(cell)} for cells in (earlier, released.cells))
    cells = tuple(
        SheetCell(
            index,
            name := _id(cell),
            role_of(cell),
            points_of(cell),
            cell.cell_type,
            cell.source,
            released=after.get(name, cell).source,
            solution=solutions.get(name, ""),
            earlier=before.get(name, {}).get("source"),
            uid=before.get(name, cell).get("id"),
            metadata=cell.metadata,
            attachments=cell.get("attachments", {}),
        )
        for index, cell in enumerate(graded.cells)
    )
    return SheetNotebook(path.stem, cells, graded.metadata, released)


def _prepare(
    classroom: Classroom, sheet: str, path: Path, notebook: NotebookNode, earlier: list[NotebookNode]
) -> tuple[dict[str, str], NotebookNode, NotebookNode]:
    """Return the solutions, the notebook as nbgrader would save it to the gradebook, and the handout."""
    converter = GenerateAssignment(classroom.directory, config=classroom.config, log=_LOG)
    resources: Any = {
        "metadata": {"path": str(path.parent), "name": path.stem},
        "nbgrader": {"assignment": sheet, "notebook": path.stem, "student": "."},
    }
    refresh_schemes(notebook.cells)
    solutions: dict[str, str] = {}
    graded = None
    for kind in converter.preprocessors:
        step = (import_item(kind) if isinstance(kind, str) else kind)(parent=converter, log=_LOG)
        if isinstance(step, IncludeHeaderFooter) and not (step.header or step.footer):
            notebook.cells = _framed(notebook.cells, earlier, path.parent.parent)
        if isinstance(step, ClearSolutions):
            solutions = {_id(cell): cell.source for cell in notebook.cells if role_of(cell) == "answer"}
        if isinstance(step, SaveCells):
            graded = copy.deepcopy(notebook)
        elif not isinstance(step, ExamineHandout):  # nothing is handed out here
            notebook, resources = step(notebook, resources)
    fit_ids(notebook)
    return solutions, graded or notebook, notebook


def _framed(cells: list[NotebookNode], earlier: list[NotebookNode], folder: Path) -> list[NotebookNode]:
    """Add a header or footer that was named only on the command line of `generate_assignment`."""

    def outline(some: list[NotebookNode]) -> list[str]:
        return [_id(cell) or cell.source for cell in some]

    for path in sorted(folder.glob("*.ipynb")) if earlier else ():
        with contextlib.suppress(CourseError):
            frame = read_notebook(path).cells
            size = len(frame)
            if frame and outline(earlier[:size]) == outline(frame) != outline(cells[:size]):
                cells = frame + cells
            elif frame and outline(earlier[-size:]) == outline(frame) != outline(cells[-size:]):
                cells = cells + frame
    return cells


def _id(cell: NotebookNode) -> str:
    return grade_id(cell) if role_of(cell) != "plain" else ""

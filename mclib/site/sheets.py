"""The sheets that a site hands out: the book's own, or those that a class has released."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass, field
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_locked, is_solution

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.notation import last_heading
from mclib.authoring.sheets import sheet_names, student_notebook
from mclib.classroom.opening import open_classroom
from mclib.files.trees import list_files

# Stands for the site's address in the book's own sheets, until it is known where they are served from.
BOOK_URL = "https://book.invalid/"

_NUMBERED = re.compile(r"Task (?P<number>\d+)[:.] (?P<title>.+)")
_SECRET = re.compile(r"^\W*BEGIN (SOLUTION|HIDDEN TESTS)\W*$", re.MULTILINE)


@dataclass
class Task:
    """The lists hold nbgrader's ids of its cells."""

    name: str
    number: int
    title: str
    points: float = 0
    cells: list[str] = field(default_factory=list)
    answers: list[str] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Sheet:
    """One assignment as students get it. Notebooks and other files are keyed by their paths inside it."""

    name: str
    notebooks: dict[str, NotebookNode]
    files: dict[str, Path]
    modified: float

    @functools.cached_property
    def tasks(self) -> dict[str, Task]:
        return {task.name: task for notebook in self.notebooks.values() for task in tasks_of(notebook)}


def book_sheets(book_url: str | None) -> dict[str, Sheet]:
    """Return the sheets in `solutions/` by name, with links to the book at `book_url`."""
    return {
        name: Sheet(
            name,
            {f"{name}.ipynb": student_notebook(name, book_url)},
            {},
            (_sources.root() / "solutions" / f"{name}.md").stat().st_mtime,
        )
        for name in sheet_names()
    }


def class_sheets(folder: Path) -> dict[str, Sheet]:
    """Return the sheets that the class in `folder` has released, by name."""
    course = open_classroom(folder)
    released = [name for name in course.sheets() if any(course.release(name).glob("*.ipynb"))]
    if not released:
        raise CourseError(f"The class in {folder} has released no sheet, so there is none to publish.")
    return {name: _released(name, course.release(name)) for name in released}


def unreleased_edits(folder: Path) -> list[Path]:
    """Return the class's source notebooks whose statements or points are not those that it has released."""
    course = open_classroom(folder)
    return [
        source
        for name in course.sheets()
        for source in sorted(course.source(name).glob("*.ipynb"))
        if (release := course.release(name) / source.name).exists()
        and not _terms(_read(source)).items() <= _terms(_read(release)).items()
    ]


def _terms(notebook: NotebookNode) -> dict[str, object]:
    """What a release leaves as it is: the points of each graded cell, and each read-only text."""
    return {
        cell.metadata.nbgrader.get("grade_id"): cell.metadata.nbgrader.get("points")
        if is_grade(cell)
        else cell.source.strip()
        for cell in notebook.cells
        if is_grade(cell) or (is_locked(cell) and cell.cell_type == "markdown" and "===" not in cell.source)
    }


def _released(name: str, folder: Path) -> Sheet:
    paths = list_files(folder, follow_links=True)
    notebooks = {key: _read(paths[key]) for key in paths if key.endswith(".ipynb") and "/" not in key}
    for key, notebook in notebooks.items():
        if any(_SECRET.search(cell.source) for cell in notebook.cells):
            raise CourseError(
                f"{paths[key]} still holds solutions or hidden tests, so nothing was published. "
                "Release the sheet again from its source."
            )
    # The site brings its own student wheel, with the checks that this mclib grades by.
    files = {
        key: path
        for key, path in paths.items()
        if key not in notebooks
        and not path.match("multiclass_course_student-*.whl")
        and not any(part.startswith(".") for part in key.split("/"))
    }
    return Sheet(name, notebooks, files, max(path.stat().st_mtime for path in paths.values()))


def _read(path: Path) -> NotebookNode:
    try:
        return nbformat.read(path, as_version=4)
    except (ValueError, AttributeError, nbformat.ValidationError) as error:
        raise CourseError(f"{path} cannot be read as a notebook: {error}") from error


def tasks_of(notebook: NotebookNode) -> list[Task]:
    """Return a notebook's tasks. An answer cell names one, and the last heading above it gives the title."""
    tasks: list[Task] = []
    heading = None
    for cell in notebook.cells:
        name = cell.metadata.get("nbgrader", {}).get("grade_id")
        if not (name and (is_solution(cell) or is_grade(cell))):
            heading = (last_heading(cell.source) if cell.cell_type == "markdown" else None) or heading
            continue
        task = next((task for task in reversed(tasks) if name.startswith(f"{task.name}-")), None)
        # An answer with no points yet goes on in the next cell, unless a heading comes between.
        if not task and (not tasks or (is_solution(cell) and (heading or tasks[-1].points))):
            title = heading.title if heading else f"`{name}`"
            numbered = _NUMBERED.fullmatch(title)
            number, title = (int(numbered[1]), numbered[2]) if numbered else (len(tasks) + 1, title)
            tasks.append(Task(name, number, title))
        task, heading = task or tasks[-1], None
        task.points += float(cell.metadata.nbgrader.get("points", 0)) if is_grade(cell) else 0
        if is_solution(cell):
            task.answers.append(name)
        elif cell.source.strip():  # a wholly hidden test leaves nothing to run
            task.checks.append(name)
    names = [cell.metadata.get("nbgrader", {}).get("grade_id") or "" for cell in notebook.cells]
    for task in tasks:
        own = task.answers + task.checks
        task.cells = [name for name in names if name in own or name.startswith(f"{task.name}-")]
    return tasks


def title_of(notebook: NotebookNode, otherwise: str) -> str:
    """Return the notebook's first main heading."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", "\n".join(texts), re.MULTILINE)
    return heading[1].strip() if heading else otherwise

"""The sheets that a site hands out: the book's own, or those that a class has released."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from nbformat import NotebookNode

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.sheets import sheet_names, student_notebook
from mclib.authoring.task import Task, tasks_of
from mclib.classroom.folder import STUDENT_WHEEL, Classroom
from mclib.classroom.lateness import load_deadline
from mclib.classroom.opening import open_classroom
from mclib.classroom.times import show_time
from mclib.files.labels import grade_id, points_of, role_of
from mclib.files.notebooks import read_notebook
from mclib.files.trees import list_files
from mclib.grading.handing_out import examiner_for
from mclib.grading.sheet_source import read_sources

# Stands for the site's address in the book's own sheets, until it is known where they are served from.
BOOK_URL = "https://book.invalid/"


@dataclass(frozen=True)
class PublishedSheet:
    """One assignment as students get it. Notebooks and other files are keyed by their paths inside it."""

    name: str
    notebooks: dict[str, NotebookNode]
    files: dict[str, Path]
    modified: float

    @functools.cached_property
    def tasks(self) -> dict[str, Task[str]]:
        return {task.name: task for notebook in self.notebooks.values() for task in tasks_of(notebook)}


def book_sheets(book_url: str | None) -> dict[str, PublishedSheet]:
    """Return the sheets in `solutions/` by name, with links to the book at `book_url`."""
    return {
        name: PublishedSheet(
            name,
            {f"{name}.ipynb": student_notebook(name, book_url)},
            {},
            (_sources.root() / "solutions" / f"{name}.md").stat().st_mtime,
        )
        for name in sheet_names()
    }


def class_sheets(folder: Path) -> dict[str, PublishedSheet]:
    """Return the sheets that the class in `folder` has released, by name."""
    course = open_classroom(folder)
    released = [name for name in course.sheets() if any(course.release(name).glob("*.ipynb"))]
    if not released:
        raise CourseError(f"The class in {folder} has released no sheet, so there is none to publish.")
    return {name: _released(course, name) for name in released}


def require_closed(folder: Path, names: Iterable[str]) -> None:
    """Refuse to publish the solutions of a sheet that somebody in the class can still hand in on time."""
    course = open_classroom(folder)
    for name in names:
        with course.book(name) as book:
            closes = load_deadline(course, book).closes
        if closes and closes > datetime.now(UTC).replace(tzinfo=None):
            raise CourseError(
                f"The solutions of {name} cannot be published yet. With its extensions and its grace time, "
                f"it is open until {show_time(closes, course.zone())}. Name only the sheets that are closed."
            )


def unreleased_edits(folder: Path) -> list[Path]:
    """Return the class's source notebooks whose statements or points are not those that it has released."""
    course = open_classroom(folder)
    return [
        source
        for name in course.sheets()
        for source in sorted(course.source(name).glob("*.ipynb"))
        if (release := course.release(name) / source.name).exists()
        and not _terms(read_notebook(source)).items() <= _terms(read_notebook(release)).items()
    ]


def _terms(notebook: NotebookNode) -> dict[str, object]:
    """Return what a release leaves as it is: the points of each scored cell, and each read-only text."""
    return {
        grade_id(cell): cell.source.strip() if role_of(cell) == "locked" else points_of(cell)
        for cell in notebook.cells
        if role_of(cell) != "plain"
    }


def _released(course: Classroom, name: str) -> PublishedSheet:
    folder = course.release(name)
    paths = list_files(folder, follow_links=True)
    notebooks = {key: read_notebook(paths[key]) for key in paths if key.endswith(".ipynb") and "/" not in key}
    # The site brings its own student wheel, with the checks that this mclib grades by.
    files = {
        key: path
        for key, path in paths.items()
        if key not in notebooks
        and not path.match(STUDENT_WHEEL)
        and not any(part.startswith(".") for part in key.split("/"))
    }
    try:
        examiner_for(course, read_sources(course, name)).examine(notebooks, files)
    except CourseError as error:
        raise CourseError(f"Nothing was published, because of the sheet {name}.\n{error}") from error
    return PublishedSheet(name, notebooks, files, max(path.stat().st_mtime for path in paths.values()))


def title_of(notebook: NotebookNode, otherwise: str) -> str:
    """Return the notebook's first main heading."""
    texts = (cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    heading = re.search(r"^# (.+)", "\n".join(texts), re.MULTILINE)
    return heading[1].strip() if heading else otherwise

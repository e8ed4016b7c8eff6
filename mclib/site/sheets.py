"""The sheets that a site hands out: the book's own, or those that a class has released."""

import copy
import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Self
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbgrader.utils import compute_checksum

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.sheets import sheet_names, source_notebook, student_notebook
from mclib.authoring.task import Task, tasks_of
from mclib.classroom.deadlines import load_deadline
from mclib.classroom.folder import STUDENT_WHEEL, Classroom
from mclib.classroom.opening import open_classroom
from mclib.classroom.times import show_time
from mclib.files.labels import grade_id, points_of, role_of
from mclib.files.notebooks import read_notebook
from mclib.files.trees import list_files
from mclib.files.writing import write_zip
from mclib.grading.sheet_source import examiner_for, read_sources

# Stands for the site's address in the book's own sheets, until it is known where they are served from.
BOOK_URL = "https://book.invalid/"
BOOK_LINK = re.compile(
    rf"\[(?P<text>(?:[^][]|\[[^][]*\])+)\]\({re.escape(BOOK_URL)}(?P<page>[^)#]+)\.html[^)]*\)"
)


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

    def lab_path(self, name: str) -> str:
        """Return where one of its files stands in the lab. Only a notebook of another name needs a folder."""
        own = PurePosixPath(self.name)
        return str((own.parent if list(self.notebooks) == [f"{own.name}.ipynb"] else own) / name)

    def lab_link(self, notebook: str) -> str:
        """Return the address, from the site's root, that opens one of its notebooks in the lab."""
        return f"lab/notebooks/index.html?path={quote(self.lab_path(notebook))}"

    def reworded(self, text_of: Callable[[NotebookNode], str]) -> Self:
        """Return a copy in which each text cell reads as `text_of` says, and still counts as untouched."""
        notebooks = copy.deepcopy(self.notebooks)
        for cell in (cell for notebook in notebooks.values() for cell in notebook.cells):
            if cell.cell_type == "markdown" and text_of(cell) != cell.source:
                cell.source = text_of(cell)
                if "checksum" in cell.metadata.get("nbgrader", {}):
                    cell.metadata.nbgrader.checksum = compute_checksum(cell)
        return replace(self, notebooks=notebooks)

    def write_download(self, folder: Path, wheel: Path, url: str) -> None:
        """Write a zip, with the wheel that the first cell installs. With no `url`, links become words."""

        def addressed(link: re.Match[str]) -> str:
            return link[0].replace(BOOK_URL, url) if url else f"“{link['text']}”"

        notebooks = self.reworded(lambda cell: BOOK_LINK.sub(addressed, cell.source)).notebooks
        files = {name: nbformat.writes(notebook).encode() for name, notebook in notebooks.items()}
        files |= {name: path.read_bytes() for name, path in (self.files | {wheel.name: wheel}).items()}
        inside = Path(self.name).name
        write_zip(folder / f"{self.name}.zip", {f"{inside}/{name}": files[name] for name in files})


def title_of(sheet: str) -> str:
    """Return what the pages call a sheet, such as Sheet 2."""
    return f"Sheet {sheet.partition('-')[0].lstrip('0')}"


def book_sheets() -> dict[str, PublishedSheet]:
    """Return the sheets in `solutions/` by name."""
    sheets = {}
    for name in sheet_names():
        modified = (_sources.root() / "solutions" / f"{name}.md").stat().st_mtime
        sheets[name] = PublishedSheet(name, {f"{name}.ipynb": student_notebook(name, BOOK_URL)}, {}, modified)
    return sheets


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
    others = (key for key in paths if key not in notebooks and not paths[key].match(STUDENT_WHEEL))
    files = {key: paths[key] for key in others if not any(part.startswith(".") for part in key.split("/"))}
    try:
        examiner_for(course, read_sources(course, name)).examine(notebooks, files)
    except CourseError as error:
        raise CourseError(f"Nothing was published, because of the sheet {name}.\n{error}") from error
    sheet = PublishedSheet(name, notebooks, files, max(path.stat().st_mtime for path in paths.values()))
    return _with_links(sheet) if name in sheet_names() else sheet


def _with_links(sheet: PublishedSheet) -> PublishedSheet:
    """Give back their links to the words that stand for them in a class which has no address for the book."""
    originals = {grade_id(cell): cell.source for cell in source_notebook(sheet.name, BOOK_URL).cells}

    def linked(cell: NotebookNode) -> str:
        original = originals.get(grade_id(cell), "")
        links = {f"“{link['text']}”": link[0] for link in BOOK_LINK.finditer(original)}
        return re.sub("“[^“”]+”", lambda words: links.get(words[0], words[0]), cell.source)

    return sheet.reworded(linked)

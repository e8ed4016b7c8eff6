"""The course's sheets as notebooks, made from their one source in `solutions/`.

`python -m mclib.course.sheets` rewrites the student notebooks in `exercises/`.
"""

import re
from dataclasses import dataclass
from pathlib import Path

import jupytext
import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import InstantiateTests, SaveCells

from mclib import _sources
from mclib._errors import CourseError
from mclib.course.release_steps import RELEASE_STEPS

# A link from exercises/<sheet>/ to a page of the book or the manual.
_BOOK_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\(\.\./\.\./(?P<page>[\w/.-]+)\.md(?P<anchor>#[\w-]+)?\)")
_HEADING = re.compile(r"^#{2,6}\s+(.+?)\s*(?:\(([\d.]+) (?:points?|pts?|marks?)\))?\s*$", re.MULTILINE)
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


@dataclass(frozen=True)
class Heading:
    title: str  # without the points
    points: str | None
    end: int  # its position in the text


def last_heading(text: str) -> Heading | None:
    """The heading that a task's statement stands under, such as `### Task 2: Brier score (3 points)`."""
    found = [*_HEADING.finditer(text)]
    return Heading(found[-1][1], found[-1][2], found[-1].end()) if found else None


def sheet_names() -> list[str]:
    return sorted(path.stem for path in (_sources.root() / "solutions").glob("[0-9]*.md"))


def site_address(url: str) -> str:
    """The address that a user gave for the published site, checked, and ending in a slash."""
    if not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%+@/-]*)?", url):
        raise CourseError(f"{url!r} is not the address of a site. Write it like https://example.org/course/.")
    return url.rstrip("/") + "/"


def source_notebook(name: str, book_url: str | None = None) -> NotebookNode:
    """The sheet with its solutions and hidden tests. Without the book's address, links to it become words."""
    notebook = _read(name)

    def relink(link: re.Match[str]) -> str:
        if book_url is None:
            return f"“{link['text']}”"
        return f"[{link['text']}]({book_url.rstrip('/')}/{link['page']}.html{link['anchor'] or ''})"

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _BOOK_LINK.sub(relink, cell.source)
    return notebook


def student_notebook(name: str, book_url: str | None = None) -> NotebookNode:
    """The sheet as `nbgrader generate_assignment` releases it."""
    return _release(source_notebook(name, book_url))


def exercise_files() -> dict[Path, str]:
    """What `exercises/` should hold. Links there stay relative, so they work inside the repository."""
    return {
        _sources.root() / "exercises" / name / f"{name}.ipynb": nbformat.writes(_release(_read(name))) + "\n"
        for name in sheet_names()
    }


def _read(name: str) -> NotebookNode:
    if name not in sheet_names():
        raise CourseError(f"There is no sheet {name!r}. The sheets are {', '.join(sheet_names())}.")
    text = (_sources.root() / "solutions" / f"{name}.md").read_text(encoding="utf-8")
    cells = jupytext.reads(text, fmt="md:myst").cells
    for number, cell in enumerate(cells):
        # jupytext draws ids at random, which would make every generated notebook differ.
        cell.id = cell.metadata.get("nbgrader", {}).get("grade_id", f"cell-{number}")
    metadata = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}
    return nbformat.v4.new_notebook(cells=cells, metadata=nbformat.from_dict(metadata))


def _release(notebook: NotebookNode) -> NotebookNode:
    resources: dict[str, object] = {}
    for step in RELEASE_STEPS:
        if step not in (InstantiateTests, SaveCells):  # these two need a class folder
            notebook, resources = step().preprocess(notebook, resources)
    return notebook


if __name__ == "__main__":
    for path, content in exercise_files().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content, encoding="utf-8", newline="\n")
        print(path.relative_to(_sources.root()))

"""The course's sheets as notebooks, made from their one source in `solutions/`.

`python -m mclib.authoring.sheets` rewrites the cases in `solutions/cases/` and the notebooks in `exercises/`.
"""

import copy
import json
import re
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import nbformat
from nbformat import NotebookNode
from nbgrader.preprocessors import InstantiateTests, SaveCells
from traitlets.config import Config

from mclib import _sources
from mclib._errors import CourseError
from mclib.authoring.blocks import blocks, holds_a_task
from mclib.authoring.cells import code_cell, text_cell
from mclib.authoring.checks import Stored
from mclib.authoring.examining import Examiner
from mclib.authoring.notation import read_task
from mclib.authoring.numbering import stamp
from mclib.authoring.preparing import prepare
from mclib.authoring.release_steps import RELEASE_STEPS, ExamineHandout
from mclib.authoring.task import Task, tasks_of, with_numbers

# A link from exercises/<sheet>/ to a page of the book or the manual.
_BOOK_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\(\.\./\.\./(?P<page>[\w/.-]+)\.md(?P<anchor>#[\w-]+)?\)")
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}
IN_PYTHON = {"kernelspec": _KERNEL, "language_info": {"name": "python"}}  # a notebook's metadata


def sheet_names() -> list[str]:
    return sorted(path.stem for path in (_sources.root() / "solutions").glob("[0-9]*.md"))


def site_address(url: str) -> str:
    """Return the address that a user gave for the published site, checked, and ending in a slash."""
    if not re.fullmatch(r"https?://[\w.:-]+(/[\w.~%+@/-]*)?", url):
        raise CourseError(f"{url!r} is not the address of a site. Write it like https://example.org/course/.")
    return url.rstrip("/") + "/"


def source_notebook(name: str, book_url: str | None = None) -> NotebookNode:
    """Return the sheet with its secrets. Without the book's address, links to it become words."""
    notebook = copy.deepcopy(_read(name))

    def relink(link: re.Match[str]) -> str:
        if book_url is None:
            return f"“{link['text']}”"
        return f"[{link['text']}]({book_url.rstrip('/')}/{link['page']}.html{link['anchor'] or ''})"

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = _BOOK_LINK.sub(relink, cell.source)
    stamp([notebook])
    return notebook


def student_notebook(name: str, book_url: str | None = None) -> NotebookNode:
    """Return the sheet as `nbgrader generate_assignment` releases it."""
    return _release(name, source_notebook(name, book_url))


def sheet_tasks(name: str) -> list[Task[str]]:
    """Return the sheet's tasks in order, with their solutions and their other answers."""
    outlines, advice = tasks_of(_read(name)), dict[str, str]()
    numbers = {task.name: task.number for task in outlines}
    tasks = [read_task(with_numbers(c.source, outlines), advice) for c in _cells(name) if holds_a_task(c)]
    return [replace(task, number=numbers[task.name]) for task in tasks]


def generated_files(name: str, *, afresh: bool = False) -> tuple[dict[Path, str], list[str]]:
    """Return what the repository should hold for a sheet, and notices. Links stay relative."""
    notebook, stored, notices = _prepared(name, afresh=afresh)
    used = [cell.metadata.get("mclib", {}).get("made_from") for cell in notebook.cells]
    stamp([notebook])
    cases = json.dumps({key: stored[key] for key in used if key}, indent=1)
    exercise = _sources.root() / "exercises" / name / f"{name}.ipynb"
    handout = nbformat.writes(_release(name, notebook))
    return {_cases_file(name): f"{cases}\n", exercise: f"{handout}\n"}, notices


@cache
def _read(name: str) -> NotebookNode:
    return _prepared(name, afresh=False)[0]


def _prepared(name: str, *, afresh: bool) -> tuple[NotebookNode, Stored, list[str]]:
    """Prepare with the kept cases. Making them takes seconds, and their last digits vary by machine."""
    notebook = nbformat.v4.new_notebook(metadata=nbformat.from_dict(IN_PYTHON))
    notebook.cells, path = _cells(name), _cases_file(name)
    stored = json.loads(path.read_bytes()) if path.exists() and not afresh else {}
    return notebook, stored, prepare(notebook, stored)


def _cases_file(name: str) -> Path:
    return _sources.root() / "solutions" / "cases" / f"{name}.json"


def _cells(name: str) -> list[NotebookNode]:
    """Cut a sheet's file into cells at each heading and `setup` block. A task is still one cell of text."""
    if name not in sheet_names():
        raise CourseError(f"There is no sheet {name!r}. The sheets are {', '.join(sheet_names())}.")
    cells: list[NotebookNode] = []
    for block in blocks((_sources.root() / "solutions" / f"{name}.md").read_text(encoding="utf-8")):
        if block.role == "setup":
            cells.append(code_cell(block.name, block.content, judged=block.name == "imports"))
        elif block.level:
            words = re.findall(r"[a-z0-9]+", block.source.lower())
            cells.append(text_cell("-".join(["part", *words]) if cells else "introduction", block.source))
        elif cells[-1].cell_type == "code":
            cells.append(text_cell(f"after-{cells[-1].id}", block.source))
        else:
            cells[-1].source += f"\n\n{block.source}"
    return cells


def _release(name: str, source: NotebookNode) -> NotebookNode:
    """Make the students' copy of a source notebook, and examine it."""
    examiner, notebook = Examiner({f"solutions/{name}.md": source}, Config()), source
    resources: dict[str, object] = {}
    for step in RELEASE_STEPS:
        if step not in (InstantiateTests, SaveCells, ExamineHandout):  # these need a class folder
            notebook, resources = step().preprocess(notebook, resources)
    examiner.examine({f"{name}.ipynb": notebook}, {})
    return notebook


if __name__ == "__main__":
    for sheet in [word for word in sys.argv[1:] if word != "--afresh"] or sheet_names():
        made, said = generated_files(sheet, afresh="--afresh" in sys.argv)
        for path, content in made.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(content, encoding="utf-8", newline="\n")
        print(sheet, *said, sep="\n  ")

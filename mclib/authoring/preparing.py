"""Make a source notebook ready for release. It stays an ordinary nbgrader notebook."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from nbformat import NotebookNode

from mclib._errors import CourseError
from mclib.authoring.cells import grade_id, own, points_text, preamble, task_cells, text_cell
from mclib.authoring.checks import Stored, update_checks
from mclib.authoring.notation import VERSION_CELL, holds_a_task, read_task, version_in
from mclib.authoring.numbering import task_sections, total_points, write_numbers, write_points, write_standing
from mclib.files.trees import digest

_SECRET = re.compile(r"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?END \1", re.DOTALL)
_COUNT = re.compile(r"(\d+) tasks for ")


@dataclass(frozen=True)
class Imprint:
    """What a sheet says of itself, beside its points and its version."""

    instructor: str = ""
    due: str = ""


def prepare(notebook: NotebookNode, stored: Stored | None = None) -> list[str]:
    """Turn tasks into cells, and write all that follows from the cells. Returns notices for the author."""
    cells = notebook.cells
    _expand_tasks(cells)
    if twice := [name for name, count in Counter(map(grade_id, cells)).items() if name and count > 1]:
        raise CourseError(f"Two cells have the id `{twice[0]}`. Give each task a name of its own.")
    counts = [
        n for c in cells if grade_id(c) in (VERSION_CELL, "introduction") for n in _COUNT.findall(c.source)
    ]
    notices = [*write_points(cells), *write_numbers(cells, before=max(map(int, counts), default=0))]
    notices += update_checks(cells, {} if stored is None else stored)
    write_standing(cells)
    return notices


def stamp(notebooks: Sequence[NotebookNode], imprint: Imprint, files: str = "") -> int:
    """Write the line below each title, and return the version: one more whenever students' copies change.

    `files` is a digest of whatever else they get.
    """
    old = [cell for notebook in notebooks for cell in notebook.cells if grade_id(cell) == VERSION_CELL]
    version = max((version_in(cell.source) or 0 for cell in old), default=0)
    content = digest(files, [_handed_out(notebook) for notebook in notebooks])
    if not version or any(own(cell).get("of") != content for cell in old):
        version += 1
    for notebook in notebooks:
        cells = notebook.cells
        tasks = len(task_sections(cells))
        parts = [
            f"{tasks} tasks for " * (tasks > 1) + points_text(total_points(cells)),
            imprint.instructor and "Set by " + re.sub(r"[\\`*_\[\]<>$&]", _as_entity, imprint.instructor),
            imprint.due and f"Due {imprint.due}",
            f"Version {version}",
        ]
        line = text_cell(VERSION_CELL, " · ".join(filter(None, parts)))
        own(line)["of"] = content
        ids = [*map(grade_id, cells)]
        place = ids.index(VERSION_CELL) if VERSION_CELL in ids else _below_title(cells)
        cells[place : place + (VERSION_CELL in ids)] = [line]
        for cell in cells if notebook.nbformat_minor < 5 else ():
            cell.pop("id", None)
    return version


def _expand_tasks(cells: list[NotebookNode]) -> None:
    advice: dict[str, str] = {}
    expanded, added = [], False
    for cell in cells:
        is_task = cell.cell_type != "code" and holds_a_task(cell.source)
        expanded += task_cells(read_task(cell.source, advice)) if is_task else [cell]
        added |= is_task
    if added and "install" not in map(grade_id, cells):
        place = _below_title(expanded)
        expanded[place:place] = preamble()
    cells[:] = expanded


def _below_title(cells: Sequence[NotebookNode]) -> int:
    return int(
        bool(cells) and cells[0].cell_type == "markdown" and not grade_id(cells[0]).endswith("-statement")
    )


def _handed_out(notebook: NotebookNode) -> list[object]:
    return [
        (_SECRET.sub("", cell.source), total_points([cell]), cell.metadata.get("mclib", {}).get("start"))
        for cell in notebook.cells
        if grade_id(cell) != VERSION_CELL
    ]


def _as_entity(sign: re.Match[str]) -> str:
    return f"&#{ord(sign[0])};"

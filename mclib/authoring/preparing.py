"""Make a source notebook ready for release. It stays an ordinary nbgrader notebook."""

import re
from collections import Counter
from dataclasses import replace

from nbformat import NotebookNode

from mclib._errors import CourseError
from mclib.authoring.blocks import holds_a_task
from mclib.authoring.cells import PACKED, VERSION_CELL, below_title, code_cell, preamble, task_cells
from mclib.authoring.checks import Stored, write_checks
from mclib.authoring.keys import rubric_of
from mclib.authoring.notation import read_edited, read_task
from mclib.authoring.numbering import write_numbers, write_points, write_standing
from mclib.authoring.task import Kind, Task, store_tasks, tasks_in
from mclib.files.labels import grade_id, role_of

_IMPORTS = {
    "math": "import math",
    "np": "import numpy as np",
    "sp": "import sympy as sp",
    "sympy": "import sympy",
    "mclib": "import mclib",
    "draw": "from mclib import draw",
}


def prepare(notebook: NotebookNode, stored: Stored | None = None) -> list[str]:
    """Turn tasks into cells, write all that follows from the cells, and return notices for the author."""
    cells = notebook.cells
    written = _expand_tasks(cells)
    ids = [*map(grade_id, cells)]
    if twice := [name for name, count in Counter(ids).items() if name and count > 1]:
        raise CourseError(f"Two cells have the id `{twice[0]}`. Give each task a name of its own.")
    totals = "\n".join(cell.source for cell in cells if grade_id(cell) in (VERSION_CELL, "introduction"))
    before = max(map(int, re.findall(r"(\d+) tasks for ", totals)), default=0)
    notices, tasks = [*write_points(cells), *write_numbers(cells, before)], tasks_in(cells)
    for place, task in enumerate(tasks):
        if task.answers and task.tests and PACKED.search(task.tests[0].source):
            parsed = written.get(task.name) or read_edited(task)
            tasks[place] = task = replace(task, kind=parsed.kind, public=parsed.public, secret=parsed.secret)
            above = cells[: ids.index(task.name)]
            notices += write_checks(task, above, tasks, {} if stored is None else stored)
        elif task.kind is Kind.WRITTEN:
            rubric_of(task.name, task.answers[0].source, task.total)
    write_standing(cells, tasks)
    store_tasks(notebook, tasks)
    return notices


def _expand_tasks(cells: list[NotebookNode]) -> dict[str, Task[str]]:
    """Replace each text cell that holds a task by the task's cells, and return those tasks by name."""
    advice: dict[str, str] = {}
    texts = {place: cell.source for place, cell in enumerate(cells) if holds_a_task(cell)}
    tasks = {place: read_task(text, advice) for place, text in texts.items()}
    is_first = tasks and "install" not in map(grade_id, cells)
    for place in reversed(tasks):
        cells[place : place + 1] = task_cells(tasks[place])
    if is_first:
        cells[below_title(cells) : below_title(cells)] = preamble()
    if tasks:
        _supply_imports(cells, "\n".join(texts.values()))
    return {task.name: task for task in tasks.values()}


def _supply_imports(cells: list[NotebookNode], text: str) -> None:
    """Import NumPy, and the usual modules that the `text` of new tasks uses, unless the sheet does."""
    code = "\n".join(c.source for c in cells if c.cell_type == "code" and role_of(c) in ("locked", "plain"))
    used = {*re.findall(r"(?<![\w.])(\w+)\.\w", text)} - _imported(text) | {"np"}
    lacking = [line for name, line in _IMPORTS.items() if name in used - _imported(code)]
    ids = [*map(grade_id, cells)]
    if lacking and "imports" in ids:
        cells[ids.index("imports")].source += "\n" + "\n".join(lacking)
    elif lacking:
        cells.insert(ids.index("install") + 1, code_cell("imports", "\n".join(lacking), judged=True))


def _imported(code: str) -> set[str]:
    lists = re.findall(r"(?m)^ *(?:from \S+ )?import (?:\S+ as )?(.*)", code)
    return {name for names in lists for name in re.findall(r"\w+", names)}

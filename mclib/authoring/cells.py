"""The nbgrader cells of a task, and the cells that every sheet with such tasks needs."""

import re
import textwrap
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from nbformat import NotebookNode, from_dict

from mclib.authoring.notation import BEGIN, END, folded, split_function, without_markers
from mclib.authoring.task import Kind, Task, statement_id
from mclib.classroom.inputs import JUDGED
from mclib.files.labels import grade_id

VERSION_CELL = "sheet-version"
HIDE, SHOW = "### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"
PACKED = re.compile(r'unpack\("([^"]*)"\)')


def own(cell: NotebookNode) -> dict[str, Any]:
    """Return the part of a cell's metadata in which a release remembers things."""
    return cell.metadata.setdefault("mclib", NotebookNode())


def text_cell(name: str, text: str, **settings: object) -> NotebookNode:
    """Make a cell with nbgrader's `settings`. nbformat's own makers validate each cell, which is slow."""
    flags = {"grade": False, "locked": True, "solution": False, "task": False}
    label = {"grade_id": name, "schema_version": 3} | flags | settings
    uid = re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64]
    return from_dict({"cell_type": "markdown", "metadata": {"nbgrader": label}, "source": text, "id": uid})


def code_cell(name: str, code: str, *, judged: bool = False, **settings: object) -> NotebookNode:
    cell = text_cell(name, code, **settings)
    cell.update(cell_type="code", execution_count=None, outputs=[])
    if judged:
        cell.metadata["tags"] = [JUDGED]
    return cell


def below_title(cells: Sequence[NotebookNode]) -> int:
    """Return the position of the first cell that is not the sheet's title."""
    has_title = cells and cells[0].cell_type == "markdown" and not grade_id(cells[0]).endswith("-statement")
    return 1 if has_title else 0


def preamble() -> list[NotebookNode]:
    folder = files("mclib.authoring") / "preamble"
    text, code = ((folder / name).read_text("utf-8").strip() for name in ("how-to-work.md", "install.txt"))
    return [text_cell("how-to-work", text), code_cell("install", code)]


def task_cells(task: Task[str]) -> list[NotebookNode]:
    """Write a task as cells. Its number and its packed checks follow once it has its place in a sheet."""
    cells = [text_cell(statement_id(task.name), _statement(task))]
    if task.kind is Kind.WRITTEN:  # with no markers in it, nbgrader clears the whole cell
        text = f"{task.secret.solution}\n\n{task.secret.notes}".strip()
        cells.append(text_cell(task.name, text, solution=True, locked=False, grade=True, points=task.total))
    else:
        cells.append(code_cell(task.name, _solution(task), solution=True, locked=False))
        for number, points in enumerate(task.points):
            name = f"{task.name}-test-{number + 1}" if number else f"{task.name}-test"
            source = task.secret.checks[number] if task.secret.checks else _test(task, name, number == 0)
            cells.append(code_cell(name, source, judged=True, grade=True, points=points))
    if task.public.trial:
        text, code = task.public.trial
        code = f"from mclib.tasks import trying\n\nwith trying():\n{textwrap.indent(code, '    ')}"
        cells += [text_cell(f"{task.name}-look", text)] if text else []
        cells.append(code_cell(f"{task.name}-try", code))
    return cells


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def _statement(task: Task[str]) -> str:
    hints = task.public.hints
    labels = [f"Hint {n + 1}" for n in range(len(hints))] if hints[1:] else ["Hint"]
    worth = points_text(task.total) if task.total else "optional"
    heading = f"### Task 0: {task.title} ({worth})"
    return "\n\n".join([heading, task.public.statement, *map(folded, labels, hints)])


def _solution(task: Task[str]) -> str:
    solution = task.secret.solution
    if BEGIN in solution:
        return task.cell(solution)
    if task.kind is Kind.PROOF:
        return task.cell(f"{BEGIN}\n{solution}\n{END}")
    if task.kind is Kind.QUESTION:
        return f"{BEGIN}\n{task.cell(solution)}\n{END}"
    head, body = split_function(without_markers(solution), task.name)
    above, body = solution.removesuffix(head + body), body.lstrip("\n")
    indent = body[: len(body) - len(body.lstrip(" "))]
    if above.strip():  # imports and helpers are part of the solution, and students see neither
        body = f"{textwrap.indent(above.strip(), indent)}\n{body}"
    return f"{head}{indent}{BEGIN}\n{body}\n{indent}{END}"


def _test(task: Task[str], name: str, is_first: bool) -> str:
    has_notes = is_first and task.secret.notes
    notes = f"{HIDE}\n_notes = r'''\n{task.secret.notes}\n'''\n{SHOW}\n" if has_notes else ""
    arguments = [f'"{name}",', 'unpack(""),']
    if task.kind is Kind.CODE:
        arguments += [HIDE, '*unpack(""),', SHOW]
    if task.kind is Kind.PROOF:
        arguments.append(f"points={task.total:g},")
    call = textwrap.indent("\n".join(arguments), "    ")
    return f"from mclib.tasks import mark, unpack\n{notes}\nmark(\n{call}\n)"

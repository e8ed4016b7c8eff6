"""The nbgrader cells of a task, and the cells that every sheet with such tasks needs."""

import re
import textwrap
from importlib.resources import files
from typing import Any

from nbformat import NotebookNode, from_dict

from mclib.authoring.notation import BEGIN, END, Kind, Task, split_function, without_markers
from mclib.classroom.inputs import JUDGED

HIDE, SHOW = "### BEGIN HIDDEN TESTS", "### END HIDDEN TESTS"
NOTES = re.compile(r"^_notes = r'''\n(.*?)\n'''$", re.MULTILINE | re.DOTALL)
PACKED = re.compile(r'unpack\("([^"]*)"\)')


def grade_id(cell: NotebookNode) -> str:
    return cell.metadata.get("nbgrader", {}).get("grade_id") or ""


def own(cell: NotebookNode) -> dict[str, Any]:
    """What a release remembers in a cell."""
    if "mclib" not in cell.metadata:
        cell.metadata["mclib"] = from_dict({})
    return cell.metadata["mclib"]


def text_cell(name: str, text: str) -> NotebookNode:
    return _labelled(from_dict({"cell_type": "markdown", "metadata": {}, "source": text}), name)


def code_cell(name: str, code: str, *, judged: bool = False, **settings: object) -> NotebookNode:
    """nbformat's own makers validate each cell, which is slow, and writing a notebook does it again."""
    unrun: dict = {
        "cell_type": "code",
        "metadata": {},
        "execution_count": None,
        "source": code,
        "outputs": [],
    }
    cell = _labelled(from_dict(unrun), name, **settings)
    if judged:
        cell.metadata["tags"] = [JUDGED]
    return cell


def test_id(task: str, number: int) -> str:
    return f"{task}-test" + f"-{number + 1}" * (number > 0)


def preamble() -> list[NotebookNode]:
    folder = files("mclib.authoring") / "preamble"
    text, code = ((folder / name).read_text("utf-8").strip() for name in ("how-to-work.md", "install.txt"))
    return [text_cell("how-to-work", text), code_cell("install", code)]


def task_cells(task: Task) -> list[NotebookNode]:
    """The checks are still empty, and the number is not yet the task's own."""
    answer = code_cell(task.name, _solution(task), solution=True, locked=False)
    cells = [text_cell(f"{task.name}-statement", _statement(task)), answer]
    for number, points in enumerate(task.marks):
        source = task.checks[number] if task.checks else _test(task, number)
        cells.append(code_cell(test_id(task.name, number), source, judged=True, grade=True, points=points))
    if task.trial:
        text, code = task.trial
        code = f"from mclib.tasks import trying\n\nwith trying():\n{textwrap.indent(code, '    ')}"
        cells += [text_cell(f"{task.name}-look", text)] if text else []
        cells.append(code_cell(f"{task.name}-try", code))
    return cells


def points_text(points: float) -> str:
    return f"{points:g} point{'' if points == 1 else 's'}"


def _labelled(cell: NotebookNode, name: str, **settings: object) -> NotebookNode:
    flags = {"grade": False, "locked": True, "solution": False, "task": False}
    cell.metadata["nbgrader"] = from_dict({"grade_id": name, "schema_version": 3} | flags | settings)
    cell["id"] = re.sub(r"[^a-zA-Z0-9_-]", "_", name)[:64]
    return cell


def _statement(task: Task) -> str:
    labels = [f"Hint {n + 1}" for n in range(len(task.hints))] if task.hints[1:] else ["Hint"]
    hints = [
        f"<details><summary>{label}</summary>\n\n{hint}\n\n</details>"
        for label, hint in zip(labels, task.hints, strict=False)
    ]
    worth = points_text(task.points) if task.points else "optional"
    return "\n\n".join([f"### Task 0: {task.title} ({worth})", task.statement, *hints])


def _solution(task: Task) -> str:
    if BEGIN in task.solution:
        return task.cell(task.solution)
    if task.kind is Kind.PROOF:
        return task.cell(f"{BEGIN}\n{task.solution}\n{END}")
    if task.kind is Kind.QUESTION:
        return f"{BEGIN}\n{task.cell(task.solution)}\n{END}"
    head, body = split_function(without_markers(task.solution), task.name)
    above, body = task.solution.removesuffix(head + body), body.lstrip("\n")
    indent = body[: len(body) - len(body.lstrip(" "))]
    if above.strip():  # imports and helpers are part of the solution, and students see neither
        body = f"{textwrap.indent(above.strip(), indent)}\n{body}"
    return f"{head}{indent}{BEGIN}\n{body}\n{indent}{END}"


def _test(task: Task, number: int) -> str:
    notes = f"{HIDE}\n_notes = r'''\n{task.notes}\n'''\n{SHOW}\n" if task.notes and number == 0 else ""
    arguments = [f'"{test_id(task.name, number)}",', 'unpack(""),']
    if task.kind is Kind.CODE:
        arguments += [HIDE, '*unpack(""),', SHOW]
    if task.kind is Kind.PROOF:
        arguments.append(f"points={task.points:g},")
    call = textwrap.indent("\n".join(arguments), "    ")
    return f"from mclib.tasks import mark, unpack\n{notes}\nmark(\n{call}\n)"

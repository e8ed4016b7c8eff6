"""Write the notebook in `autograded/`, which has what ran in the order it ran, and read answers from it."""

from typing import Any

from mclib.classroom.inputs import OWN_CELL_ID
from mclib.files.labels import Cell, grade_id
from mclib.grading.repair.placing import PlannedCell
from mclib.grading.repair.plan import Plan
from mclib.grading.sandbox.host.reports import CellRun
from mclib.grading.sheet import SheetNotebook, SheetTask


def notebook_json(plan: Plan, runs: dict[PlannedCell, CellRun]) -> dict[str, Any]:
    counts = {item: number for number, item in enumerate(runs, 1)}
    cells = []
    for number, item in enumerate(plan.items):
        run = runs.get(item, CellRun())
        cell: dict[str, Any] = {
            "cell_type": item.type,
            "id": OWN_CELL_ID.format(number),
            "metadata": _metadata(item, run),
            "source": item.source,
        }
        if item.type == "code":
            count = {"execution_count": counts.get(item)}
            cell |= count | {"outputs": [o | count if "execution_count" in o else o for o in run.outputs]}
        elif item.attachments:
            cell["attachments"] = item.attachments
        cells.append(cell)
    return {"cells": cells, "metadata": plan.notebook.metadata, "nbformat": 4, "nbformat_minor": 5}


def answer_cells(notebook: SheetNotebook, cells: list[Cell]) -> dict[SheetTask, list[Cell]]:
    """Return, of such a notebook's `cells`, those that a marker has to see for each task."""
    stored = {}
    for cell in cells:
        item = PlannedCell(cell["cell_type"], "".join(cell["source"]), notebook.by_id.get(grade_id(cell)))
        part_of = cell["metadata"].get("mclib", {}).get("part_of", ())
        item.answers = {notebook.by_id[name] for name in part_of if name in notebook.by_id}
        stored[item] = cell
    shown = Plan(notebook, items=[*stored]).work_by_task()
    return {task: [stored[item] for item in items] for task, items in shown.items()}


def _metadata(item: PlannedCell, run: CellRun) -> dict[str, Any]:
    """Return the sheet's metadata, never the student's, and what the feedback page needs to know."""
    metadata = dict(item.cell.metadata) if item.cell else {}
    if item.answers:
        metadata["mclib"] = {"part_of": sorted(cell.id for cell in item.answers)}
    if run.failed_in_view:
        metadata["mclib"] = {"failed_in_view": True}
    return metadata

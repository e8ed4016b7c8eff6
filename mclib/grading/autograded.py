"""The notebook that goes into `autograded/`: what ran, in the order it ran, ready for formgrader."""

import ast
import warnings
from functools import lru_cache
from itertools import takewhile
from typing import Any

from .repair.placing import Item
from .repair.plan import Plan
from .running.reports import CellRun
from .template import SheetCell


def notebook_json(plan: Plan, runs: dict[Item, CellRun]) -> dict[str, Any]:
    counts = {item: number for number, item in enumerate(runs, 1)}
    cells = []
    for number, item in enumerate(plan.items):
        run = runs.get(item, CellRun())
        cell: dict[str, Any] = {
            "cell_type": item.type,
            "id": f"cell-{number}",
            "metadata": _metadata(item, run),
            "source": item.source,
        }
        if item.type == "code":
            count = {"execution_count": counts.get(item)}
            cell |= count | {"outputs": [o | count if "execution_count" in o else o for o in run.outputs]}
        elif item.attachments:
            cell["attachments"] = item.attachments
        cells.append(cell)
    return {"cells": cells, "metadata": plan.template.metadata, "nbformat": 4, "nbformat_minor": 5}


def _metadata(item: Item, run: CellRun) -> dict[str, Any]:
    """The sheet's metadata, never the student's, and what the feedback page needs to know."""
    metadata = dict(item.cell.metadata) if item.cell else {}
    if item.answers:
        metadata["mclib"] = {"part_of": sorted(cell.id for cell in item.answers)}
    if item.cell and item.cell.role == "test" and run.line and run.line <= _visible_lines(item.cell):
        metadata["mclib"] = {"failed_in_view": run.line}
    return metadata


@lru_cache(maxsize=256)
def _visible_lines(test: SheetCell) -> int:
    """Where the last statement ends that is wholly above the hidden part. Later ones may use its values."""
    source = test.source.lstrip("\n")
    pairs = zip(source.split("\n"), test.released.lstrip("\n").split("\n"), strict=False)
    shown = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
    try:
        with warnings.catch_warnings(action="ignore"):
            ends = [statement.end_lineno or 0 for statement in ast.parse(source).body]
    except SyntaxError:
        return 0
    return max((end for end in ends if end <= shown), default=0)

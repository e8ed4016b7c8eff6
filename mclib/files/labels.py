"""Read nbgrader's label on a cell: its id, its role and its points."""

from collections.abc import Mapping
from typing import Any, Literal

Cell = Mapping[str, Any]  # its JSON, or nbformat's node
CellRole = Literal["answer", "test", "locked", "task", "plain"]


def grade_id(cell: Cell) -> str:
    """Return the cell's id, or an empty text if it has none."""
    return _label(cell).get("grade_id") or ""


def role_of(cell: Cell) -> CellRole:
    """Say what the cell is for. An answer with points of its own, and a task cell, are marked by hand."""
    label = _label(cell)
    if label.get("task"):
        return "task"
    if label.get("solution"):
        return "answer"
    if label.get("grade"):
        return "test"
    return "locked" if label.get("locked") else "plain"


def points_of(cell: Cell) -> float | None:
    """Return what the cell is worth, or None if it gets no score."""
    label = _label(cell)
    return float(label.get("points") or 0) if label.get("grade") or label.get("task") else None


def _label(cell: Cell) -> Cell:
    return cell["metadata"].get("nbgrader", {})

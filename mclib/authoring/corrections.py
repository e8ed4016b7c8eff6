"""Merge the course's corrections into a class's copy of a sheet, piece by piece.

A piece is a task, or a cell outside the tasks. The copy records the course's pieces as it last met them,
which tells the instructor's changes from the course's. Classes from before there was such a record are
known by `solutions/editions.json`, so `_wording` must never change.
"""

import difflib
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from nbformat import NotebookNode

from mclib import _sources
from mclib.authoring.cells import PACKED, VERSION_CELL, points_text
from mclib.authoring.checks import without_typeset_problem
from mclib.authoring.numbering import GONE, STANDING, total_points, write_points
from mclib.authoring.release_steps import ORIGIN, with_points
from mclib.authoring.sheets import source_notebook
from mclib.authoring.task import POINTS, tasks_of
from mclib.files.labels import grade_id, points_of, role_of
from mclib.files.trees import digest

Piece = list[NotebookNode]  # empty if the sheet lacks it
State = tuple[str, float]  # the digest of a piece's wording, and its points

_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\((?P<book>https?://[^)\s]+/)chapters/[^)\s]+\)")
_NUMBER = re.compile(r"\bTask (\d+)\b(?! of [Ss]heet)")


class Resolution(StrEnum):
    """What becomes of a piece, as the heading under which it is listed."""

    TAKE = "To take from the course"
    BOTH = "Changed by you and by the course; yours stays"
    KEEP = "To stay as you have it"


@dataclass(frozen=True)
class Correction:
    """How a piece differs from the course's. `lines` lead from the class's wording to the course's."""

    piece: str
    resolution: Resolution
    summary: str
    lines: list[str]


def origin_of(notebook: NotebookNode) -> list[tuple[str, str, float]]:
    """Return the record of a notebook's pieces, in their order."""
    return [(name, *_state(piece)) for name, piece in _pieces(notebook).items()]


def merge(sheet: str, ours: NotebookNode, take: Collection[str], *, fixed: bool) -> list[Correction]:
    """Bring the corrections into `ours`, which then needs `prepare`, and return how it differed.

    The pieces in `take` become the course's in any case. A `fixed` sheet keeps its tasks, order and points.
    """
    links = (link["book"] for cell in ours.cells for link in _LINK.finditer(cell.source))
    course = source_notebook(sheet, next(links, None))
    write_points(ours.cells)  # a heading may have been edited since the last release
    mine, theirs, base = _pieces(ours), _pieces(course), _base(sheet, ours, course)
    ours.metadata = course.metadata | ours.metadata | {ORIGIN: origin_of(course)}
    corrections, merged = [], dict(mine)
    for name in theirs | {name: [] for name in mine if name in base}:
        old, new = mine.get(name, []), theirs.get(name, [])
        if _state(old) != _state(new):
            met = _state(old) if name in take else base.get(name, _state([]))
            corrections.append(_weigh(name, old, new, met, fixed=fixed and name not in take))
            merged[name] = new if corrections[-1].resolution is Resolution.TAKE else old
    reorder = not fixed and _same_order(mine, base) and not _same_order(mine, theirs)
    corrections += [Correction("the order", Resolution.TAKE, "tasks move", [])] * reorder
    _renumber(course, ours, merged)
    cells = {_key(cell): cell for piece in merged.values() for cell in piece}
    cells |= {_key(cell): cell for cell in ours.cells if _key(cell) == VERSION_CELL}
    if "imports" in cells and any(_state(each) != _state(theirs.get(n, [])) for n, each in merged.items()):
        _unite_imports(cells["imports"], mine.get("imports", []) + theirs.get("imports", []))
    order = _woven(course, ours) if reorder else _woven(ours, course)
    ours.cells = [cells[key] for key in order if key in cells]
    write_points(ours.cells)
    return corrections


def _weigh(name: str, old: Piece, new: Piece, met: State, *, fixed: bool) -> Correction:
    """Decide between two versions of a piece, given the one `met` last. `new` gets the points that stay."""
    (wording, points), (their_wording, their_points) = _state(old), _state(new)
    keeps_points = bool(old and new) and (fixed or points != met[1])
    is_held = fixed and _answers(name, old) != _answers(name, new)
    was_dropped = not old and met[0] != wording
    if _state(new) == met or is_held or was_dropped or (keeps_points and wording == their_wording):
        resolution = Resolution.KEEP
    else:
        resolution = Resolution.TAKE if wording in (met[0], their_wording) else Resolution.BOTH
    summary = ["asks for another answer" if is_held else "text or checks differ"] * (wording != their_wording)
    if points != their_points:
        what = "become" if resolution is Resolution.TAKE and not keeps_points else "stay; the course gives"
        summary.append(f"{points_text(points)} {what} {their_points:g}")
    if not (old and new) and resolution is Resolution.TAKE:
        summary = ["is removed" if old else "is added"]
    elif not (old and new):
        summary = [f"only in {'your sheet' if old else 'the course'}"]
    lines = difflib.unified_diff(_wording(old), _wording(new), "yours", "the course's", n=1, lineterm="")
    if keeps_points:
        kept = {grade_id(cell): total_points([cell]) for cell in old}
        for test in (cell for cell in new if points_of(cell) is not None):
            test.metadata.nbgrader.points = kept.get(grade_id(test), 0.0)
    return Correction(name, resolution, ", ".join(summary), [*lines])


def _answers(name: str, piece: Piece) -> list[list[int]]:
    """Return what work that is handed in must fit: each answer, with its function's number of parameters."""
    head = re.compile(rf"(?m)^def {re.escape(name)}\((.*)\)")
    found = (head.findall(cell.source) for cell in piece if role_of(cell) == "answer")
    return [[len(parameters.split(",")) for parameters in some] for some in found]


def _base(sheet: str, ours: NotebookNode, course: NotebookNode) -> dict[str, State]:
    """Return the pieces that `ours` last met: by its record, or else those of the likeliest edition."""
    if not (record := ours.metadata.get(ORIGIN)):
        editions = json.loads((_sources.root() / "solutions" / "editions.json").read_bytes())
        records = [[], *(edition.get(sheet, []) for edition in editions.values()), origin_of(course)]
        record = max(records, key=lambda each: len({*origin_of(ours)} & {*map(tuple, each)}))
    return {name: (wording, points) for name, wording, points in record}


def _key(cell: NotebookNode) -> str:
    return grade_id(cell) or cell.get("id") or digest(cell.source)


def _pieces(notebook: NotebookNode) -> dict[str, Piece]:
    task_of = {name: task.name for task in tasks_of(notebook) for name in task.cells}
    pieces: dict[str, Piece] = {}
    for cell in notebook.cells:
        if (key := _key(cell)) not in (VERSION_CELL, STANDING):
            pieces.setdefault(task_of.get(key, key), []).append(cell)
    return pieces


def _wording(piece: Piece) -> list[str]:
    """Return a piece's lines, without what a release, the book's address or a migration writes into them."""
    text = without_typeset_problem("\n".join(cell.source for cell in piece))
    text = _NUMBER.sub("Task N", _LINK.sub(r"“\g<text>”", text)).replace(GONE, "Task N")
    text = re.sub(r"\d+ tasks for [\d.]+ points", "N tasks", with_points(PACKED.sub("unpack(…)", text), 0))
    text = text.replace("from mclib.tasks.sheets import", "from sheet_tasks import")
    return [POINTS.sub("", line).rstrip() for line in text.splitlines() if line.strip()]


def _state(piece: Piece) -> State:
    return digest(_wording(piece))[:16], total_points(piece)


def _same_order(some: Collection[str], others: Collection[str]) -> bool:
    return [name for name in some if name in others] == [name for name in others if name in some]


def _woven(leading: NotebookNode, other: NotebookNode) -> list[str]:
    """Order the cells as `leading` does, and fit in those that only `other` has.

    A part's heading stays in front of the cell that follows it there, and others behind their neighbour.
    """
    order, keys, place = [*map(_key, leading.cells)], [*map(_key, other.cells)], 0
    for number, key in enumerate(keys):
        if key not in order:
            if other.cells[number].source.startswith("## "):
                place = next((order.index(later) for later in keys[number:] if later in order), len(order))
            order.insert(place, key)
        place = order.index(key) + 1
    return order


def _renumber(course: NotebookNode, ours: NotebookNode, merged: Mapping[str, Piece]) -> None:
    """Make the course's text use the class's task numbers, and unused ones for new tasks."""
    numbers = {task.name: task.number for task in tasks_of(ours)}
    mentions = {
        str(task.number): f"Task {numbers.get(task.name, 1000 + task.number)}"
        for task in tasks_of(course)
        if merged.get(task.name)
    }
    for cell in (cell for cell in course.cells if cell.cell_type == "markdown"):
        cell.source = _NUMBER.sub(lambda found: mentions.get(found[1], GONE), cell.source)


def _unite_imports(cell: NotebookNode, versions: Piece) -> None:
    """Add the imports of both versions, since the sheet now has pieces that rely on either."""
    lines = [line for each in versions for line in re.findall(r"(?m)^(?:from|import) [^(\n]*$", each.source)]
    cell.source += "".join(f"\n{line}" for line in lines if line not in cell.source.splitlines())

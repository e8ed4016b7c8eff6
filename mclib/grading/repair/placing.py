"""The notebook to run: the student's cells in the student's order, with the sheet's own put back."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from mclib.files.notebooks import SavedRun
from mclib.grading.sheet import SheetCell, SheetNotebook

_WEIGHTS = {"answer": 4, "task": 2, "locked": 2, "plain": 2, "test": 1}


@dataclass(eq=False)
class PlannedCell:
    """A cell of the repaired notebook. `cell` is the sheet's cell that it is; None for the student's own."""

    type: str
    source: str
    cell: SheetCell | None = None
    runs: bool = True
    attachments: dict[str, Any] = field(default_factory=dict)
    answered: bool = False
    saved: SavedRun | None = None  # how this very text last ran for the student
    absent: bool = False  # a cell of the sheet that the student's notebook lacks
    borrowed: bool = False  # a copy of code that stands elsewhere
    answers: set[SheetCell] = field(default_factory=set)  # the first cells of the tasks it is part of

    @property
    def fixed(self) -> bool:
        return bool(self.cell and self.cell.fixed)

    @property
    def is_code(self) -> bool:
        return self.type == "code" and self.runs


def in_order(items: Sequence[PlannedCell]) -> set[SheetCell]:
    """The heaviest set of the sheet's cells that are still in its order. The others have been moved."""
    cells = [item.cell for item in items if item.cell]
    chains: list[tuple[int, tuple[SheetCell, ...]]] = []
    if cells == sorted(cells, key=lambda cell: cell.index):
        return set(cells)
    for cell in cells:
        earlier = (chain for chain in chains if chain[1][-1].index < cell.index)
        weight, chain = max(earlier, key=lambda chain: chain[0], default=(0, ()))
        chains.append((weight + _WEIGHTS[cell.role], (*chain, cell)))
    return set(max(chains, key=lambda chain: chain[0])[1])


def arrange(
    notebook: SheetNotebook, items: Sequence[PlannedCell], anchors: set[SheetCell], *, late: bool
) -> list[PlannedCell]:
    """Leave the `anchors` and the student's work where they are, and put the rest after their forerunners.

    A `late` test waits until the next anchor, so that it follows any further parts of its answer.
    """
    arranged = [item for item in items if item.cell in anchors or not (item.fixed or item.absent)]
    placed = {item.cell: item for item in arranged if item.cell in anchors}
    loose = {item.cell: item for item in items if item not in arranged}
    previous: PlannedCell | None = None
    for cell in notebook.cells:
        if cell in loose:
            position = arranged.index(previous) + 1 if previous else 0
            if late and cell.role == "test":
                anchored = (p for p in range(position, len(arranged)) if arranged[p].cell in placed)
                position = next(anchored, len(arranged))
            arranged.insert(position, loose[cell])
            placed[cell] = loose[cell]
        previous = placed.get(cell, previous)
    return arranged

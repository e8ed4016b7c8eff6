"""How a source notebook becomes the students' copy: nbgrader's steps, with stubs of its own."""

import re
from typing import Any

from nbformat import NotebookNode
from nbgrader.preprocessors import (
    CheckCellMetadata,
    ClearHiddenTests,
    ClearMarkScheme,
    ClearOutput,
    ClearSolutions,
    ComputeChecksums,
    IncludeHeaderFooter,
    InstantiateTests,
    LockCells,
    NbGraderPreprocessor,
    SaveCells,
)
from nbgrader.utils import is_grade

from mclib.authoring.notation import holds_a_task

PROOF_STUB = "# YOUR PROOF HERE"

# A comment is matched first, so that quotes inside one do not open a string.
_COMMENT_OR_LONG_STRING = re.compile(r"""#[^\n]*|("{3}|'{3}).*?\1""", re.DOTALL)


class ClearSolutionsAndProofs(ClearSolutions):
    """Inside a string, nbgrader's `raise NotImplementedError()` would be read as a line of the proof.

    A task may also give students something to start from, such as a function with a bug.
    """

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, cell_index: int
    ) -> tuple[NotebookNode, Any]:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        if cell.cell_type == "code":
            stub_lines = self.code_stub[resources["language"]].split("\n")
            code_stub = re.compile(r"\n\s*".join(map(re.escape, stub_lines)))
            cell.source = _COMMENT_OR_LONG_STRING.sub(
                lambda found: code_stub.sub(PROOF_STUB, found[0]) if found[1] else found[0], cell.source
            )
            cell.source = cell.metadata.get("mclib", {}).get("start", cell.source)
        return cell, resources


class FollowEdits(NbGraderPreprocessor):
    """Guard against two edits that `mclib release` has not seen yet."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Any, cell_index: int
    ) -> tuple[NotebookNode, Any]:
        if cell.cell_type != "code" and "```" in cell.source and holds_a_task(cell.source):
            raise ValueError("a text cell holds a new task with its solution. Run `mclib release` first")
        if is_grade(cell):
            cell.source = with_points(cell.source, float(cell.metadata.nbgrader.points))
        return cell, resources


def with_points(test: str, points: float) -> str:
    """A check that pays part marks must know its cell's points."""
    return re.sub(r"(?m)^    points=[\d.]+,$", f"    points={points:g},", test)


RELEASE_STEPS = [
    IncludeHeaderFooter,
    InstantiateTests,
    FollowEdits,
    LockCells,
    ClearSolutionsAndProofs,
    ClearOutput,
    CheckCellMetadata,
    ComputeChecksums,
    SaveCells,
    ClearHiddenTests,
    ClearMarkScheme,
    ComputeChecksums,
    CheckCellMetadata,
]

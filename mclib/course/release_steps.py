"""How a source notebook becomes the students' copy: nbgrader's steps, with a stub of its own for proofs."""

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
    SaveCells,
)

PROOF_STUB = "# YOUR PROOF HERE"

# A comment is matched first, so that quotes inside one do not open a string.
_COMMENT_OR_LONG_STRING = re.compile(r"""#[^\n]*|("{3}|'{3}).*?\1""", re.DOTALL)


class ClearSolutionsAndProofs(ClearSolutions):
    """Inside a string, nbgrader's `raise NotImplementedError()` would be read as a line of the proof."""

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
        return cell, resources


RELEASE_STEPS = [
    IncludeHeaderFooter,
    InstantiateTests,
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

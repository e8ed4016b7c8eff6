"""The steps that a class's `nbgrader_config.py` gives to nbgrader, so that its commands leak nothing."""

import re
from pathlib import Path
from typing import Any

from nbformat import NotebookNode
from nbgrader import preprocessors as stock
from nbgrader.coursedir import CourseDirectory

from mclib.authoring.blocks import holds_a_task
from mclib.authoring.examining import Examiner, secret_pictures
from mclib.classroom.folder import STUDENT_WHEEL
from mclib.files.labels import points_of, role_of
from mclib.files.notebooks import read_notebook
from mclib.files.trees import list_files

Processed = tuple[NotebookNode, Any]  # a notebook or a cell, and nbgrader's resources

PROOF_STUB = "# YOUR PROOF HERE"
ORIGIN = "mclib_origin"  # in a source notebook's metadata: see `corrections`

# A comment is matched first, so that quotes inside one do not open a string.
_COMMENT_OR_LONG_STRING = re.compile(r"""#[^\n]*|("{3}|'{3}).*?\1""", re.DOTALL)


class ClearSolutionsAndProofs(stock.ClearSolutions):
    """Clear solutions and their pictures, and give a proof a stub of its own, or a task its start.

    Inside a string, nbgrader's `raise NotImplementedError()` would be read as a line of the proof.
    """

    def preprocess(self, nb: NotebookNode, resources: Any) -> Processed:
        nb.metadata.pop(ORIGIN, None)  # its digests cover the solutions
        return super().preprocess(nb, resources)

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Processed:
        cell, resources = super().preprocess_cell(cell, resources, cell_index)
        if cell.cell_type == "code":
            stub_lines = self.code_stub[resources["language"]].split("\n")
            code_stub = re.compile(r"\n\s*".join(map(re.escape, stub_lines)))
            cell.source = _COMMENT_OR_LONG_STRING.sub(
                lambda found: code_stub.sub(PROOF_STUB, found[0]) if found[1] else found[0], cell.source
            )
            cell.source = cell.metadata.get("mclib", {}).get("start", cell.source)
        for picture in secret_pictures(cell, cell.source):
            del cell.attachments[picture]
        return cell, resources


class FollowEdits(stock.NbGraderPreprocessor):
    """Guard against two edits that `mclib release` has not seen yet."""

    def preprocess_cell(self, cell: NotebookNode, resources: Any, cell_index: int) -> Processed:
        if "```" in cell.source and holds_a_task(cell):
            start = cell.source.strip().partition("\n")[0]
            raise ValueError(
                f"“{start}” is a new task with its solution. Put it in a sheet, and run `mclib release`"
            )
        if role_of(cell) == "test":
            cell.source = with_points(cell.source, points_of(cell) or 0)
        return cell, resources


class ExamineHandout(stock.NbGraderPreprocessor):
    """Stop `nbgrader generate_assignment` if a notebook, or a file that goes with it, holds a secret."""

    changes_scores = False  # see `classroom.inputs`

    def preprocess(self, nb: NotebookNode, resources: Any) -> Processed:
        folder, name = Path(resources["metadata"]["path"]), resources["metadata"]["name"]
        sources = {path.name: read_notebook(path) for path in sorted(folder.glob("*.ipynb"))}
        ignored = [*CourseDirectory(config=self.config).ignore, "*.ipynb", STUDENT_WHEEL]
        files = list_files(folder, ignored, follow_links=True)
        Examiner(sources, self.config).examine({f"{name}.ipynb": nb}, files)
        return nb, resources


def with_points(test: str, points: float) -> str:
    """Tell a check that pays part marks what its cell is worth."""
    return re.sub(r"(?m)^    points=[\d.]+,$", f"    points={points:g},", test)


RELEASE_STEPS = [
    stock.IncludeHeaderFooter,
    stock.InstantiateTests,
    FollowEdits,
    stock.LockCells,
    ClearSolutionsAndProofs,
    stock.ClearOutput,
    stock.CheckCellMetadata,
    stock.ComputeChecksums,
    stock.SaveCells,
    stock.ClearHiddenTests,
    stock.ClearMarkScheme,
    stock.ComputeChecksums,
    stock.CheckCellMetadata,
    ExamineHandout,
]

# nbgrader's own feedback pages would show students the hidden tests, and their errors.
FEEDBACK_STEPS = [
    "nbgrader.preprocessors.GetGrades",
    "nbgrader.preprocessors.ClearHiddenTests",
    "nbgrader.preprocessors.ClearMarkScheme",
    "nbgrader.preprocessors.ClearOutput",
    "nbconvert.preprocessors.CSSHTMLHeaderPreprocessor",
]

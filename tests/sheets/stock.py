"""Drive nbgrader's own commands on a class folder."""

import subprocess
import sys

import nbformat
from nbgrader.api import Gradebook

# `python -m`, without an optional package of jsonschema's that takes seconds to import.
_QUICKLY = """
import runpy, sys
sys.modules["rfc3987_syntax"] = None
runpy.run_module(sys.argv.pop(1), run_name="__main__")
"""


def run(course, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", _QUICKLY, *arguments], cwd=course, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


def submit(course, sheet, student, answers):
    """Hand in the released notebook, with the cells that `answers` names filled in."""
    notebook = nbformat.read(course / "release" / sheet / f"{sheet}.ipynb", as_version=4)
    for cell in notebook.cells:
        cell.source = answers.get(cell.metadata.get("nbgrader", {}).get("grade_id"), cell.source)
    folder = course / "submitted" / student / sheet
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{sheet}.ipynb")


def score(course, sheet, student):
    """The points, the maximum, and whether anything waits for a person."""
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        submission = gradebook.find_submission(sheet, student)
        return submission.score, submission.max_score, submission.needs_manual_grade

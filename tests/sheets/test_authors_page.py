"""The example of docs/authors.md, run as an instructor would run it."""

import re

import nbformat

from mclib import _sources
from mclib.course.new_class import init
from tests.sheets import stock

SHEET = "06-extra"
CELL = re.compile(r"^\*\*Cell `([\w-]+)`\*\* \((.*?)\).*?\n```python\n(.*?)\n```", re.DOTALL | re.MULTILINE)


def example_cells():
    page = (_sources.root() / "docs" / "authors.md").read_text(encoding="utf-8")
    for name, settings, source in CELL.findall(page):
        is_answer, points = "Autograded answer" in settings, re.search(r"(\d+) points", settings)
        cell = nbformat.v4.new_code_cell(source)
        cell.metadata.tags = re.findall(r"tag `([\w-]+)`", settings)
        cell.metadata.nbgrader = {
            "grade_id": name,
            "schema_version": 3,
            "solution": is_answer,
            "locked": not is_answer,
            "grade": bool(points),
        } | ({"points": int(points[1])} if points else {})
        yield name, cell


def test_the_example_grades_alike_under_both_graders(tmp_path):
    course = tmp_path / "class"
    init(course, sheets=["02-one-hot"])
    example = dict(example_cells())
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    (course / "source" / SHEET).mkdir()
    notebook = nbformat.v4.new_notebook(cells=list(example.values()), metadata={"kernelspec": kernel})
    nbformat.write(notebook, course / "source" / SHEET / f"{SHEET}.ipynb")
    stock.run(course, "nbgrader", "generate_assignment", SHEET)

    released = (course / "release" / SHEET / f"{SHEET}.ipynb").read_text(encoding="utf-8")
    assert "# YOUR PROOF HERE" in released
    assert "show:" not in released
    assert "0.45" in example["margins-test"].source
    assert "0.45" not in released

    solution = {name: example[name].source for name in ("margins", "variance_bound")}
    by_column = (
        solution["margins"].replace("axis=1", "axis=0").replace("[:, -1]", "[-1]").replace("[:, -2]", "[-2]")
    )
    stock.submit(course, SHEET, "right", solution)
    stock.submit(course, SHEET, "half", solution | {"margins": by_column})
    for grader in (["nbgrader", "autograde"], ["mclib.cli", "grade", "--force"]):
        stock.run(course, *grader, SHEET)
        assert stock.score(course, SHEET, "right") == (5, 5, False)
        assert stock.score(course, SHEET, "half") == (3, 5, False)
    assert "wrong axis" in (course / "feedback" / "half" / SHEET / f"{SHEET}.html").read_text(
        encoding="utf-8"
    )

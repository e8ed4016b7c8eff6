"""Which sheets a site hands out, and what it takes for their tasks."""

import json
import shutil
import zipfile

import nbformat
import pytest

from mclib._errors import CourseError
from mclib.grading.new_class import init
from mclib.site import sheets
from mclib.site.lab.contents import write_contents

SHEET = "02-one-hot"


def cell(name, text="...", points=None, solution=False):
    settings = {"grade_id": name, "solution": solution, "grade": points is not None, "points": points}
    return nbformat.v4.new_code_cell(text, metadata={"nbgrader": settings})


def test_the_tasks_of_any_nbgrader_assignment():
    heading = nbformat.v4.new_markdown_cell
    cells = [
        *(heading("## Squares (3 points)"), cell("squares", solution=True), cell("helper", solution=True)),
        *(cell("visible", points=1), cell("hidden", "", points=2)),
        cell("essay", solution=True, points=4),
        *(heading("### Task 7: Sums"), cell("sums", solution=True), cell("sums-test", points=0.5)),
    ]
    tasks = sheets.tasks_of(nbformat.v4.new_notebook(cells=cells))
    assert [(task.number, task.title, task.points, task.answers, task.checks) for task in tasks] == [
        (1, "Squares", 3, ["squares", "helper"], ["visible"]),
        (2, "`essay`", 4, ["essay"], []),
        (7, "Sums", 0.5, ["sums"], ["sums-test"]),
    ]


def test_a_sheet_is_told_of_a_change_to_the_checking_code_only(tmp_path):
    sheet = sheets.book_sheets(None)[SHEET]

    def version_of_checks(changed):
        with zipfile.ZipFile(tmp_path / "student.whl", "w") as wheel:
            for name in ("tasks/_code.py", "losses.py", "proofs/kernel.py"):
                wheel.writestr(f"mclib/{name}", "new" if changed in name else "old")
        write_contents(tmp_path, [sheet], tmp_path / "student.whl")
        return json.loads((tmp_path / "sheets.json").read_text(encoding="utf-8"))[0]["checks"]

    assert version_of_checks("nothing") == version_of_checks("losses")
    assert len({version_of_checks(changed) for changed in ("nothing", "_code", "kernel")}) == 3


@pytest.mark.slow
def test_a_class_publishes_what_it_has_released_and_never_a_solution(tmp_path):
    init(tmp_path, sheets=[SHEET])
    source, release = (tmp_path / step / SHEET / f"{SHEET}.ipynb" for step in ("source", "release"))
    assert sheets.unreleased_edits(tmp_path) == []
    source.write_text(
        source.read_text(encoding="utf-8").replace("Warm-up: encode labels", "Code"), encoding="utf-8"
    )
    assert sheets.unreleased_edits(tmp_path) == [source]
    assert sheets.class_sheets(tmp_path)[SHEET].tasks["encode"].title == "Warm-up: encode labels"

    shutil.copyfile(source, release)
    with pytest.raises(CourseError, match="still holds solutions"):
        sheets.class_sheets(tmp_path)
    release.unlink()
    with pytest.raises(CourseError, match="has released no sheet"):
        sheets.class_sheets(tmp_path)

"""A folder from `mclib init` is an ordinary nbgrader course."""

import csv
import shutil
import subprocess
import sys

import nbformat
import pytest

from mclib._errors import CourseError
from mclib.authoring.sheets import student_notebook
from mclib.grading.new_class import init

pytestmark = pytest.mark.slow

SHEET = "02-one-hot"
NOTEBOOK = f"{SHEET}/{SHEET}.ipynb"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes") / "Autumn term"
    init(folder, sheets=[SHEET])
    return folder


def nbgrader(folder, *arguments):
    command = [sys.executable, "-m", "nbgrader", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_generate_assignment_releases_the_same_notebook_with_the_wheel(folder):
    assert nbformat.read(folder / "release" / NOTEBOOK, 4).cells == student_notebook(SHEET).cells
    nbgrader(folder, "generate_assignment", SHEET, "--force")
    assert nbformat.read(folder / "release" / NOTEBOOK, 4).cells == student_notebook(SHEET).cells
    assert list(folder.glob(f"release/{SHEET}/multiclass_course_student-*.whl"))


@pytest.mark.exhaustive
def test_nbgraders_own_commands_take_a_submission_to_a_grade(folder):
    assert "Success" in nbgrader(folder, "validate", f"source/{NOTEBOOK}")
    shutil.copytree(folder / "source", folder / "submitted" / "synthetic-1")
    nbgrader(folder, "db", "student", "add", "synthetic-2")
    for command in (["autograde", SHEET], ["generate_feedback", SHEET], ["export"]):
        nbgrader(folder, *command)
    solved, absent = csv.DictReader((folder / "grades.csv").read_text(encoding="utf-8").splitlines())
    assert float(solved["score"]) == float(solved["max_score"]) > 0
    assert absent["score"] == ""
    assert (folder / "feedback" / "synthetic-1" / SHEET / f"{SHEET}.html").exists()


def test_an_existing_class_is_left_alone(folder):
    before = (folder / "gradebook.db").read_bytes()
    with pytest.raises(CourseError, match="already holds a class"):
        init(folder)
    assert (folder / "gradebook.db").read_bytes() == before


def test_a_failure_leaves_no_half_class(tmp_path):
    with pytest.raises(CourseError, match="not the address of a site"):
        init(tmp_path / "class", book_url="example.org")
    with pytest.raises(CourseError, match="no sheet 'nine'"):
        init(tmp_path / "class", sheets=["nine"])
    assert not list(tmp_path.iterdir())

"""On well-formed submissions every row equals stock nbgrader's, and nbgrader's own tools go on working."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbgrader
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from nbgrader.apps import NbGraderAPI
from nbgrader.converters import GenerateAssignment, GenerateFeedback
from nbgrader.plugins import CsvExportPlugin
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.classroom.opening import open_classroom
from tests.grading.classes import (
    SQUARE,
    Copy,
    answer,
    auto_scores,
    check,
    function,
    grade,
    locked,
    make_course,
    ps1,
    results,
    sheet_cell,
    stock,
    stock_scores,
    write_source,
)

pytestmark = pytest.mark.slow

GUIDE = Path(nbgrader.__file__).parent / "docs" / "source" / "user_guide"

CONFIG = """
c.CourseDirectory.course_id = "synthetic"
c.CourseDirectory.directory_structure = "{nbgrader_step}/{assignment_id}/{student_id}"
c.CourseDirectory.source_directory = "master"
c.CourseDirectory.submitted_directory = "inbox"
c.CourseDirectory.db_url = "sqlite:///marks.sqlite"
c.CourseDirectory.ignore = [".ipynb_checkpoints", "*.log"]
c.CourseDirectory.student_id_exclude = "auditor"
c.Autograde.exclude_overwriting = {"lab": ["mine.py"]}
c.ExecutePreprocessor.timeout = 20
c.IgnorePattern.enabled = True
c.IgnorePattern.pattern = "harmless"
c.LateSubmissionPlugin.penalty_method = "zero"
c.ClearSolutions.text_stub = "Write here."
c.Exchange.root = "exchange"
"""
TESTS = {
    "partial": "half(3)",
    "text": "'done'",
    "true": "half(2) == 1 or True",
    "negative": "-1",
    "silenced": "0;",
    "stderr": "import sys\nprint('oh', file=sys.stderr)",
    "ignored": "import sys\nprint('harmless', file=sys.stderr)",
    "logged": "import logging\nlogging.warning('oh')",
    "support": "assert open('data/given.txt').read() == 'given'",
    "editable": "import mine\nassert mine.VALUE == 2",
    "ignore-list": "import os\nassert not os.path.exists('junk.log')",
    "environment": "import os\nassert os.environ['NBGRADER_EXECUTION'] == 'autograde'",
    "source": "import inspect\nassert 'return' in inspect.getsource(half)",
    "history": "assert any('def half' in text for text in In)",
    "mocked": "from unittest import mock\nwith mock.patch('builtins.input', str):\n  assert input(1) == '1'",
    "captured": "%%capture\nassert half(4) == 2",
    "unknown-magic": "%no_such_magic",
    "pickled": "import pickle\nassert pickle.loads(pickle.dumps(half)) is half",
    "doctest": "import doctest\nassert doctest.testmod().failed == 0",
    "pool": "import multiprocessing as mp\nwith mp.Pool(2) as pool:\n    assert pool.map(abs, [-2]) == [2]",
    "command": "assert open('made.txt').read().strip() == 'made'",
    "syntax": "assert (",
}


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    """A course with settings of its own, two notebooks and support files: our results, then stock's rows."""
    first = [
        locked("commands", "%matplotlib inline\n!echo made > made.txt"),
        answer("half", function("half(x)", "return x / 2")),
        *(check(name, source, 2) for name, source in TESTS.items()),
        answer("essay", "Yes.", points=1, kind="markdown"),
        sheet_cell("style", "Write tidy code.", "markdown", task=True, locked=True, points=1),
    ]
    second = [
        new_markdown_cell("The second part reads what the first part wrote."),
        new_code_cell("text = open('made.txt').read()"),
        answer("sketch", "print(text)", points=2),
        check("carried", "assert text", 1),
    ]
    course = make_course(
        tmp_path_factory.mktemp("configured") / "ours", {"lab": {"a": first, "b": second}}, CONFIG
    )
    (course.source("lab") / "data").mkdir()
    (course.source("lab") / "data" / "given.txt").write_text("given", encoding="utf-8")
    (course.source("lab") / "mine.py").write_text("VALUE = 1", encoding="utf-8")
    with course.gradebook() as gradebook:
        gradebook.update_or_create_assignment("lab", duedate="2026-03-01 12:00:00 UTC")
    files = {
        "data/given.txt": "altered",
        "mine.py": "VALUE = 2",
        "junk.log": "",
        "submission_secret.txt": "s",
    }
    for student, day in {"prompt": "02-28", "late": "03-02", "auditor": "02-28"}.items():
        answers = {"half": "def half(x):\n    return x / 2", "essay": "No."} if student != "late" else {}
        Copy(course, "lab", "a", answers).submit(
            student, **files, **{"timestamp.txt": f"2026-{day} 12:00:00 UTC"}
        )
    Copy(course, "lab", "b", {"sketch": "print(1)"}).submit("prompt")
    twin = open_classroom(shutil.copytree(course.root, course.root.with_name("stock")))
    return course, results(course, "lab"), stock_scores(twin, "lab")


def test_a_course_with_its_own_settings_gets_stocks_rows(configured):
    course, graded, theirs = configured
    assert auto_scores(course, "lab") == theirs
    assert {id: (result.score, result.max_score) for id, result in graded.items()} == {
        "late": (0, 49),
        "prompt": (36.5, 49),
    }
    assert "no usable b.ipynb" in " ".join(graded["late"].notes)


def test_formgrader_can_show_what_was_graded(configured):
    course = configured[0]
    course.directory.db_url = str(course.database_url)
    listed = NbGraderAPI(course.directory, config=course.config).get_notebook_submissions("lab", "a")
    assert sorted((row["student"], row["needs_manual_grade"]) for row in listed) == [
        ("late", True),
        ("prompt", True),
    ]
    twin = open_classroom(shutil.copytree(course.root, course.root.with_name("pages")))
    stock(GenerateFeedback, twin, "lab", force=True)  # the same templates read the same notebooks
    assert "Write tidy code." in (twin.feedback("prompt", "lab") / "a.html").read_text(encoding="utf-8")


def test_nbgrader_exports_the_grades(configured, tmp_path):
    with configured[0].gradebook() as gradebook:
        CsvExportPlugin(to=str(tmp_path / "grades.csv")).export(gradebook)
    with (tmp_path / "grades.csv").open(encoding="utf-8") as file:
        assert {row["student_id"]: float(row["score"]) for row in csv.DictReader(file)} == {
            "late": 0,
            "prompt": 36.5,
        }


@pytest.mark.skipif(sys.platform == "win32", reason="nbgrader has no exchange on Windows")
def test_nbgrader_releases_the_feedback(tmp_path):
    (tmp_path / "exchange").mkdir()
    config = f"c.CourseDirectory.course_id = 'synthetic'\nc.Exchange.root = {str(tmp_path / 'exchange')!r}"
    course = make_course(tmp_path / "class", {"hw": ps1()[2:5]}, config)
    Copy(course, "hw").submit(
        "a", **{"timestamp.txt": "2026-03-01 12:00:00 UTC", "submission_secret.txt": "s"}
    )
    grade(course, "hw")
    subprocess.run([sys.executable, "-m", "nbgrader", "release_feedback", "hw"], cwd=course.root, check=True)
    (released,) = (tmp_path / "exchange").rglob("*.html")
    assert released.read_bytes() == (course.feedback("a", "hw") / "hw.html").read_bytes()


@pytest.fixture
def example(tmp_path):
    """The course that nbgrader ships."""
    for part in ("source", "submitted"):
        shutil.copytree(GUIDE / part, tmp_path / "ours" / part)
    shutil.copy(GUIDE / "autotests.yml", tmp_path / "ours")
    return make_course(tmp_path / "ours", {})


def release_with_header(course, sheet):
    """As its guide does: the header is named for that one command, and not in the configuration."""
    headed = open_classroom(course.root)
    headed.config.merge(Config({"IncludeHeaderFooter": {"header": "source/header.ipynb"}}))
    stock(GenerateAssignment, headed, sheet)


@pytest.mark.exhaustive
def test_nbgraders_example_course_gets_stocks_rows(example, tmp_path):
    release_with_header(example, "ps1")
    twin = open_classroom(shutil.copytree(example.root, tmp_path / "stock"))
    graded = results(example, "ps1")
    assert auto_scores(example, "ps1") == stock_scores(twin, "ps1")
    assert {id: result.score for id, result in graded.items()} == {"bitdiddle": 1.5, "hacker": 3}


@pytest.mark.exhaustive
def test_generated_tests_are_instantiated(example):
    (example.source("ps1_autotest") / "problem2.ipynb").unlink()
    release_with_header(example, "ps1_autotest")
    source = json.loads((example.source("ps1_autotest") / "problem1.ipynb").read_bytes())["cells"]
    solved = {
        c["metadata"]["nbgrader"]["grade_id"]: c["source"]
        for c in source
        if c["metadata"].get("nbgrader", {}).get("solution")
    }
    Copy(example, "ps1_autotest", "problem1", solved).submit("right")
    Copy(example, "ps1_autotest", "problem1").submit("blank")
    run = grade(example, "ps1_autotest")
    assert [result.score for result in run.results] == [0, 3]


def test_where_stock_gives_full_marks_for_a_false_or_zero_value_we_do_not(tmp_path):
    values = {"false": "1 == 2", "zero": "np.float64(0.0)", "numpy-false": "np.float64(1) == 2"}
    course = make_course(
        tmp_path, {"hw": [ps1()[1], *(check(name, value, 1) for name, value in values.items())]}
    )
    Copy(course, "hw").submit("a")
    result = results(course, "hw")["a"]
    assert result.score == 0
    assert sum("and scores 0" in note for note in result.notes) == 3


def test_a_notebook_without_points_neither_has_to_be_handed_in_nor_stands_in_for_one(tmp_path):
    reading = [new_markdown_cell("Some notes to read before you start.")]
    course = make_course(tmp_path, {"hw": {"notes": reading, "hw": ps1()[2:5]}})
    Copy(course, "hw", answers={"square": SQUARE}).submit("a")
    Copy(course, "hw", "notes").submit("b", **{"hw.ipynb": "%PDF"})
    assert [(r.status, r.score) for r in grade(course, "hw").results] == [("graded", 2), ("failed", None)]


def test_two_notebooks_pasted_into_one_are_both_graded(tmp_path):
    course = make_course(tmp_path, {"hw": {"a": ps1()[2:5], "b": [ps1()[1], *ps1()[9:]]}})
    both = Copy(course, "hw", "a", {"square": SQUARE})
    both.cells += Copy(course, "hw", "b", {"largest": "largest = 3"}).cells
    both.submit("a")
    assert [(r.status, r.score) for r in grade(course, "hw").results] == [("review", 6)]


def test_another_language_is_refused(tmp_path):
    course = make_course(tmp_path, {})
    write_source(course, "stats", "stats", [new_code_cell("x <- 1")], language="R")
    with pytest.raises(CourseError, match=r"language R.*only Python"):
        grade(course, "stats")

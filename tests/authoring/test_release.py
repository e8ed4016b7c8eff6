"""An instructor changes a sheet as docs/authors.md says, and releases it."""

import json
import re
import shutil

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell

from mclib._errors import CourseError
from mclib.classroom.deadlines import set_deadline
from mclib.classroom.opening import open_classroom
from mclib.classroom.results import class_results
from mclib.files.labels import grade_id
from mclib.files.trees import digest_files, list_files
from mclib.grading.new_class import init
from mclib.grading.release import release
from mclib.reporting.report import write_report
from tests.authoring.manual import example
from tests.grading.classes import answer, check, function, make_course, mark, page, ps1, results
from tests.sheets import stock

pytestmark = pytest.mark.slow

SHEET = "07-extra"
EXAMPLES = [
    example("Margins"),
    example("variance of a coin"),
    example("honest loss").replace("1 point", "optional"),
]


def read(course, step, sheet=SHEET):
    notebook = nbformat.read(course.root / step / sheet / f"{sheet}.ipynb", 4)
    return notebook, {grade_id(cell): cell for cell in notebook.cells}


def save(course, notebook, sheet=SHEET):
    course.source(sheet).mkdir(exist_ok=True)
    nbformat.write(notebook, course.source(sheet) / f"{sheet}.ipynb")


@pytest.fixture(scope="module")
def first_version(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release") / "class"
    init(folder, sheets=["02-one-hot"])
    course = open_classroom(folder)
    cells = [new_markdown_cell("# Extra")]
    cells += [*map(new_markdown_cell, EXAMPLES), new_markdown_cell("Compare Task {variance_bound}.")]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    save(course, nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}))
    set_deadline(course, SHEET, "2026-11-02 23:59 +0000")
    release(course, SHEET, instructor="A. N. Instructor")
    solution = {
        name: cell.source for name, cell in read(course, "source")[1].items() if "SOLUTION" in cell.source
    }
    stock.submit(folder, SHEET, "right", solution)
    wrong = {
        "margins": solution["margins"].replace("-2", "0"),
        "variance_bound": 'variance_bound = "show: p = 2"',
    }
    stock.submit(folder, SHEET, "wrong", wrong)
    return course


@pytest.fixture
def course(first_version, tmp_path):
    return open_classroom(shutil.copytree(first_version.root, tmp_path / "class"))


def test_the_manuals_tasks_are_handed_out_without_their_secrets_and_graded(course):
    notebook, cells = read(course, "release")
    assert cells["sheet-version"].source == (
        "3 tasks for 5 points · Set by A. N. Instructor · Due 2026-11-02 23:59 UTC · Version 1"
    )
    assert not re.search(r"ranked|show:|runner-up|def draw", nbformat.writes(notebook))
    assert any(course.release(SHEET).glob("*.whl"))
    assert {name: result.score for name, result in results(course, SHEET).items()} == {"right": 5, "wrong": 0}
    assert "Likely cause: lead over the last" in page(course, SHEET, "wrong")


def test_dropping_and_reweighting_after_submissions_rewrite_the_text_and_the_scores(course):
    results(course, SHEET)
    notebook, cells = read(course, "source")
    notebook.cells = [cell for cell in notebook.cells if not grade_id(cell).startswith("margins")]
    statement = cells["variance_bound-statement"]
    statement.source = statement.source.replace("(3 points)", "(4.5 points)")
    save(course, notebook)
    assert release(course, SHEET).version == 2

    notebook, cells = read(course, "release")
    assert cells["variance_bound-statement"].source.startswith(
        "### Task 1: The variance of a coin (4.5 points)"
    )
    assert "Compare Task 1." in [cell.source for cell in notebook.cells]
    assert cells["sheet-version"].source.startswith("2 tasks for 4.5 points · Set by A. N. Instructor")
    graded = results(course, SHEET)
    assert [(graded[name].status, graded[name].score) for name in graded] == [("graded", 4.5), ("graded", 0)]
    assert any("work on version 1" in note for note in graded["right"].notes)


def test_a_solution_that_fails_is_refused_by_name_and_nothing_changes(course):
    notebook, cells = read(course, "source")
    cells["variance_bound"].source = cells["variance_bound"].source.replace("1/2", "1/3")
    save(course, notebook)
    before = [digest_files(list_files(course.root / step)) for step in ("source", "release")]
    with pytest.raises(CourseError, match=r"`variance_bound-test`.* Model proof 1 earns only"):
        release(course, SHEET)
    assert [digest_files(list_files(course.root / step)) for step in ("source", "release")] == before


def test_a_proof_by_a_new_route_waits_until_the_route_is_added(course):
    route = "1/4 - p*(1 - p) = p^2 - p + 1/4 >= 0"
    stock.submit(course.root, SHEET, "novel", {"variance_bound": f'variance_bound = "{route}"'})
    stock.submit(course.root, SHEET, "half", {"variance_bound": 'variance_bound = "p(1 - p) = p - p^2"'})
    assert results(course, SHEET)["novel"].status == "review"
    notebook, cells = read(course, "source")
    test = cells["variance_bound-test"]
    test.source = test.source.replace("```text right\n", f"```text right\n{route}\n")
    save(course, notebook)
    novel = results(course, SHEET)["novel"]
    assert (novel.status, novel.score) == ("graded", 3)
    release(course, SHEET)
    assert {results(course, SHEET)[name].status for name in ("novel", "half")} == {"graded"}


def test_a_mark_by_hand_replaces_a_proof_s_credit(course):
    stock.submit(course.root, SHEET, "half", {"variance_bound": 'variance_bound = "p(1 - p) = p - p^2"'})
    results(course, SHEET)
    assert "Credit: 1 of 3 points" in page(course, SHEET, "half")
    report = write_report(course, SHEET, class_results(course, SHEET)).read_text(encoding="utf-8")
    assert re.search(r"the product multiplied out.*?<strong>2</strong> of 3", report, re.DOTALL)
    mark(course, SHEET, "half", "variance_bound-test", 2)
    results(course, SHEET)
    assert "Credit:" not in page(course, SHEET, "half")


def test_the_problem_is_typeset_once_and_follows_an_edit(course):
    notebook, cells = read(course, "source")
    statement = cells["variance_bound-statement"]
    statement.source = statement.source.replace("var p\n", "var p\ngiven p >= 0\n")
    save(course, notebook)
    release(course, SHEET)
    shown = read(course, "release")[1]["variance_bound-statement"].source
    assert [shown.count(part) for part in ("*given*", "*goal*", "<details>", "</details>")] == [1, 1, 1, 1]


def test_any_nbgrader_assignment_is_tested_and_a_second_release_changes_nothing(tmp_path):
    cells = [
        new_markdown_cell("# Homework"),
        new_markdown_cell("## Doubling (7 pts)"),
        answer("double", function("double(x)", "return 2 * x")),
        check("works", "assert double(2) == 4", 2),
        check("exists", "assert callable(double)", 1),
    ]
    course = make_course(tmp_path, {"hw": cells})
    with pytest.raises(CourseError, match=r"`exists`.* gives the blank sheet 1 of 1"):
        release(course, "hw")
    notebook, by_id = read(course, "source", "hw")
    by_id["exists"].source = "assert double(0) == 0"
    save(course, notebook, "hw")
    release(course, "hw")
    first = read(course, "release", "hw")[0]
    assert [cell.source for cell in first.cells[1:3]] == ["3 points · Version 1", "## Doubling (3 pts)"]
    release(course, "hw")
    assert read(course, "release", "hw")[0] == first
    assert not any(course.release("hw").glob("*.whl"))


@pytest.mark.filterwarnings("error::nbformat.warnings.MissingIDFieldWarning")
def test_a_header_in_an_older_format_gets_ids_that_last(tmp_path):
    course = make_course(tmp_path, {"ps1": ps1()})
    header = {"cell_type": "markdown", "metadata": {}, "source": "Run all cells first."}
    notebook = {"nbformat": 4, "nbformat_minor": 0, "metadata": {}, "cells": [header]}
    (tmp_path / "header.ipynb").write_text(json.dumps(notebook), encoding="utf-8")
    course.config.IncludeHeaderFooter.header = "header.ipynb"
    release(course, "ps1")
    first = read(course, "release", "ps1")[0]
    assert first.cells[0].source == header["source"]
    release(course, "ps1")
    assert read(course, "release", "ps1")[0] == first

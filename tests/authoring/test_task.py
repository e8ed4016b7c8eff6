"""Which cells form which task. The release, the grader, the site and the lab must all say the same."""

import json

import pytest
from nbformat.v4 import new_markdown_cell as text
from nbformat.v4 import new_notebook

from mclib.authoring.preparing import prepare
from mclib.authoring.task import Kind, infer_tasks, tasks_of
from mclib.grading.release import release
from mclib.site.lab.contents import write_contents
from mclib.site.sheets import class_sheets
from tests.authoring.test_preparing import TASK
from tests.grading.classes import Copy, answer, check, function, make_course, results


def outline(tasks):
    return [(task.number, task.title, task.total, task.answers, task.tests) for task in tasks]


def test_the_tasks_of_any_nbgrader_assignment():
    cells = [
        *(text("## Squares (3 points)"), answer("squares", ""), answer("helper", "")),
        *(check("visible", "", 1), check("hidden", "", 2)),
        answer("essay", "", points=4, kind="markdown"),
        *(text("### Task 7: Sums"), answer("sums", ""), check("test_sums", "", 0.5)),
    ]
    assert outline(infer_tasks(cells)) == [
        (1, "Squares", 3, ["squares", "helper"], ["visible", "hidden"]),
        (2, "", 4, ["essay"], []),
        (7, "Sums", 0.5, ["sums"], ["test_sums"]),
    ]


@pytest.mark.parametrize(
    ("texts", "title"),
    [
        (["# Sheet 1\n\n### Hand this in by Friday", "1. Write `f`."], ""),
        (["## Doubling", "### Do not use a loop!"], "Doubling"),
        (["# Sheet 1\n\n## Problem 1. Write `f`."], "Problem 1. Write `f`."),
        (["## Doubling\n\n```python\n## an example\n```"], "Doubling"),
    ],
)
def test_a_notice_or_a_comment_is_no_title(texts, title):
    (task,) = infer_tasks([*map(text, texts), answer("f", ""), check("t", "", 1)])
    assert task.title == title


def test_a_stored_task_is_read_until_its_cells_change():
    notebook = new_notebook(cells=[text(TASK)])
    prepare(notebook)
    (stored,) = notebook.metadata.mclib.tasks
    assert "axis" not in json.dumps(stored)
    stored["title"] = "As stored"
    assert [(task.title, task.kind, task.total) for task in tasks_of(notebook)] == [
        ("As stored", Kind.CODE, 2)
    ]
    notebook.cells.append(check("total-more", "", 3))
    assert outline(tasks_of(notebook)) == [(1, "Total", 5, ["total"], ["total-test", "total-more"])]


@pytest.mark.slow
def test_everyone_agrees_on_answers_whose_tests_come_at_the_end(tmp_path):
    cells = [
        *(text("## Task 1: First (1 point)"), answer("a", function("a()", "return 1"))),
        *(text("## Task 2: Second (2 points)"), answer("b", function("b()", "return 2"))),
        *(check("a-test", "assert a() == 1", 1), check("b-test", "assert b() == 2", 2)),
    ]
    course = make_course(tmp_path / "class", {"hw": cells})
    released = release(course, "hw")
    assert released.notices == []
    Copy(course, "hw", answers={"b": "def b(): return 2"}).submit("synthetic")
    graded = results(course, "hw")["synthetic"].tasks
    assert [(task.name, task.score, task.max_score) for task in graded] == [("a", 0, 1), ("b", 2, 2)]
    sheet = class_sheets(course.root)["hw"]
    assert {name: task.total for name, task in sheet.tasks.items()} == {"a": 1, "b": 2}
    write_contents(tmp_path / "lab", [sheet])
    (stamp,) = json.loads((tmp_path / "lab/sheets.json").read_bytes())
    assert [(task["points"], task["checks"]) for task in stamp["tasks"]] == [(1, ["a-test"]), (2, ["b-test"])]

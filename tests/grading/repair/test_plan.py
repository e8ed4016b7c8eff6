"""Repairs that no automatic score shows: written answers, and sheets that reuse a name."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from mclib.files.notebooks import read_document
from mclib.grading.repair.plan import repair
from mclib.grading.sheet_source import load_sheet
from tests.grading.classes import Copy, answer, check, function, locked, make_course

WHY = "Because the loss is convex."
RESULT = "### BEGIN SOLUTION\nresult = {}\n### END SOLUTION"


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    cells = [
        new_code_cell("import math"),
        locked("question", "Why is every local minimum a global one?", kind="markdown"),
        answer("why", "It is convex.", points=2, kind="markdown"),
        new_markdown_cell("And when is that minimum unique? Explain briefly."),
        answer("when", "If strictly convex.", points=1, kind="markdown"),
        new_markdown_cell("Draw the loss, in a function `draw`."),
        answer("draw", function("draw()", "print('/')"), points=3),
        new_markdown_cell("Put one in `result`."),
        answer("one", RESULT.format(1)),
        check("one-test", "assert result == 1", 1),
        new_markdown_cell("Now put two in `result`."),
        answer("two", RESULT.format(2)),
        check("two-test", "assert result == math.sqrt(4)", 1),
    ]
    return make_course(tmp_path_factory.mktemp("plan"), {"essay": cells})


@pytest.fixture(scope="module")
def repaired(course):
    (template,) = load_sheet(course, "essay").notebooks
    return lambda copy: repair(template, read_document("essay.ipynb", copy.encoded()))


def item(plan, name):
    return next(item for item in plan.items if item.cell and item.cell.id == name)


def code(plan):
    return [item.source for item in plan.items if item.is_code and "NotImplemented" not in item.source]


@pytest.mark.parametrize(
    "damage",
    [
        lambda c: c.write("why", WHY).strip(),
        lambda c: c.add(WHY, after="why", kind="markdown"),
        lambda c: c.add(WHY, before="why", kind="markdown"),
        lambda c: c.add(WHY, after="why", kind="markdown").strip(),
        lambda c: c.add(WHY, after="why", kind="markdown").delete("why"),
        lambda c: c.add(f"# {WHY}", after="why"),
        lambda c: c.duplicate("why", WHY),
        lambda c: c.write("why", WHY, cell_type="code"),
        lambda c: c.write("why", "Because the").duplicate("why", "loss is convex."),
        lambda c: c.write("question", f"{c.text('question')}\n\n{WHY}"),
    ],
)
def test_a_written_answer_reaches_the_cell_that_is_marked(course, repaired, damage):
    plan = repaired(damage(Copy(course, "essay")))
    assert item(plan, "why").answered
    assert WHY in " ".join(item(plan, "why").source.split())
    assert not item(plan, "when").answered
    assert plan.notes


def test_text_far_from_a_blank_answer_asks_for_a_person(course, repaired):
    plan = repaired(Copy(course, "essay", answers={"when": "Rarely."}).add(WHY, kind="markdown"))
    assert [concern.cells for concern in plan.concerns] == [("essay/why",)]


def test_a_scratch_cell_is_no_written_answer(course, repaired):
    plan = repaired(Copy(course, "essay").add("1", after="why"))
    assert plan.answer_to(plan.notebook.tasks[0]) == [item(plan, "why")]
    assert not item(plan, "why").answered


def test_code_that_is_marked_by_hand_is_found_in_another_cell(course, repaired):
    assert item(repaired(Copy(course, "essay").add("def draw():\n    print('U')")), "draw").answered
    assert not item(repaired(Copy(course, "essay")), "draw").answered


def test_one_tasks_answer_is_not_taken_for_anothers(course, repaired):
    plan = repaired(Copy(course, "essay", answers={"two": "result = 1"}))
    assert (plan.notes, plan.alternatives) == ([], [])


def test_a_reused_name_is_found_below_its_own_test(course, repaired):
    plan = repaired(Copy(course, "essay", answers={"one": "result = 1"}).add("result = 2"))
    assert code(plan)[1:] == [
        "result = 1",
        "assert result == 1",
        "result = 2",
        "assert result == math.sqrt(4)",
    ]


def test_a_deleted_plain_cell_is_used_when_a_test_needs_it(course, repaired):
    copy = Copy(course, "essay", answers={"two": "result = 2"})
    del copy.cells[0]
    assert code(repaired(copy))[-2:] == ["import math", "assert result == math.sqrt(4)"]

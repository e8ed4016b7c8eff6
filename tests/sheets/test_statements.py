"""A statement says what its checks do."""

import re

import pytest

from mclib import _sources
from mclib.tasks import ProofTask
from tests.sheets.notebooks import SHEETS, cells, definition, task_ids

TASKS = [(sheet, task) for sheet in SHEETS for task in task_ids(sheet)]


def points(sheet, prefix=""):
    return sum(
        c.metadata.nbgrader.get("points", 0) for name, c in cells(sheet).items() if name.startswith(prefix)
    )


@pytest.mark.parametrize(("sheet", "task"), TASKS)
def test_a_statement_has_its_number_its_points_and_a_folded_hint(sheet, task):
    statement = cells(sheet)[f"{task}-statement"].source
    number, stated = re.match(r"### Task (\d+): .+ \((\d+) points?\)\n", statement).groups()
    assert int(number) == task_ids(sheet).index(task) + 1
    assert int(stated) == points(sheet, f"{task}-test") > 0
    assert "<details><summary>Hint" in statement


@pytest.mark.parametrize(("sheet", "task"), TASKS)
def test_a_statement_shows_the_problem_or_the_tools_that_the_check_uses(sheet, task):
    statement, value = cells(sheet)[f"{task}-statement"].source, definition(sheet, task)
    if isinstance(value, ProofTask):
        assert f"```text\n{value.problem.strip()}\n```" in statement
        return
    assert f"`{value.signature}`" in statement
    assert cells(sheet)[task].source.startswith(f"def {value.signature}:")
    tools = re.search(r"\*\*Tools:\*\* (.*)", statement)[1]
    named = {f"mclib.{name}" for name in re.findall(r"`(\w+)`", tools) if name != "mclib"}
    assert named == {name for name in (*value.allowed, *value.forbidden) if name.startswith("mclib.")}
    assert ("only" in tools) == ("mclib" in value.forbidden)


@pytest.mark.parametrize("sheet", SHEETS)
def test_the_introduction_counts_right(sheet):
    assert f"{len(task_ids(sheet))} tasks for {points(sheet)} points" in cells(sheet)["introduction"].source


@pytest.mark.parametrize("sheet", SHEETS)
def test_every_check_is_judged_and_nothing_is_marked_by_hand(sheet):
    for name, cell in cells(sheet).items():
        if cell.metadata.nbgrader.grade:
            assert not cell.metadata.nbgrader.solution, name
            assert "mclib-judged" in cell.metadata.tags, name


@pytest.mark.parametrize("sheet", SHEETS)
def test_links_lead_to_pages_of_the_book(sheet):
    text = (_sources.root() / "solutions" / f"{sheet}.md").read_text(encoding="utf-8")
    pages = re.findall(r"\]\(\.\./\.\./([^)#]+)", text)
    assert pages
    assert [page for page in pages if not (_sources.root() / page).is_file()] == []


def test_all_sheets_install_in_the_same_way():
    assert len({cells(sheet)["install"].source for sheet in SHEETS}) == 1

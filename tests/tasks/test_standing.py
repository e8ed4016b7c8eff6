"""What a student sees in a running notebook."""

import json
import os
import time

import pytest
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from mclib.tasks import _check, _edits

SETUP = """
from mclib.tasks import Case, CodeTask, ProofTask, mark, standing, trying
doubling = CodeTask("double(x)", [Case(2, expect=4)])
squaring = ProofTask("square", "var a, b\\ngoal: a^2 + b^2 >= 2*a*b")
"""
RIGHT, WRONG = "def double(x):\n    return 2 * x", "def double(x):\n    return 0"
CHECK = 'mark("double-test", doubling)'
STANDING = 'standing(("One", "double", {"double-test": 2}), ("Two", "square", {"square-test": 5}))'


@pytest.fixture
def run(monkeypatch):
    """Runs cells. Returns the last one's result and what it showed."""
    monkeypatch.setattr(_edits, "_runs", {})
    monkeypatch.setattr(_check, "_checked", {})
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    _edits.follow_runs()

    def run(*cells):
        for cell in cells:
            with capture_output() as shown:
                result = shell.run_cell(cell, store_history=True)
        return result, shown.stdout + "".join(output.data["text/plain"] for output in shown.outputs)

    run(SETUP)
    yield run
    shell.restore_sys_module_state()
    InteractiveShell.clear_instance()


def test_a_failed_check_raises_nothing_and_its_result_is_no_points(run):
    result, shown = run(WRONG, CHECK)
    assert (result.success, repr(result.result), "✗" in shown) == (True, "0.0", True)
    assert not run('mark("double-test", doubling, Case(3, expect=6))')[0].success


def test_the_last_cell_adds_up_whole_and_part_marks(run):
    run(RIGHT, CHECK, 'square = "a^2 + b^2 - 2ab = (a - b)^2"')
    assert "Two · not checked yet" in run(STANDING)[1]
    run(
        "from mclib.proofs import make_scheme\n"
        "scheme = make_scheme(squaring.problem, [square + ' >= 0']).to_json()\n"
        "squaring = ProofTask('square', squaring.problem, scheme)"
    )
    part = run('mark("square-test", squaring, points=5)')[0].result
    assert 0 < part < 5
    assert f"{2 + part:g} of 7 points so far" in run(STANDING)[1]
    assert "One · ✓" in run(f"text = '''\n{WRONG}\n'''", STANDING)[1]
    assert "One · changed" in run(WRONG, STANDING)[1]


def test_the_last_cell_notices_a_changed_helper(run):
    run("factor = 2", "def double(x):\n    return factor * x", CHECK)
    assert "One · ✓" in run("other = 3", STANDING)[1]
    assert "One · ✗" in run("factor = 3", STANDING)[1]


def test_an_answer_that_no_longer_parses_gets_no_tick(run):
    assert "was not checked" in run(RIGHT, "def double(x):\n    return 2 *", CHECK)[1]
    assert "✓" in run(RIGHT, CHECK)[1]


def test_an_edit_that_was_saved_but_not_run_gets_no_tick(run, tmp_path, monkeypatch):
    path = tmp_path / "sheet.ipynb"
    monkeypatch.setenv("JPY_SESSION_NAME", str(path))

    def save(source, seconds):
        cell = {"metadata": {"nbgrader": {"grade_id": "double"}}, "source": source}
        path.write_text(json.dumps({"cells": [cell]}))
        os.utime(path, (time.time() + seconds,) * 2)

    run(RIGHT)
    for source, seconds, shown in [(WRONG, 5, "was not checked"), (WRONG, -5, "✓"), (RIGHT, 5, "✓")]:
        save(source, seconds)
        assert shown in run(CHECK)[1]


def test_an_answer_that_ran_before_the_checks_were_imported_is_followed_too(run):
    InteractiveShell.instance().events.unregister("post_run_cell", _edits._note)
    run(RIGHT)
    _edits.follow_runs()
    assert _edits.last_run("double").source.strip() == RIGHT


def test_a_cell_that_needs_an_answer_lets_run_all_go_on(run):
    result, shown = run("def double(x):\n    raise NotImplementedError()", "with trying():\n    double(1)")
    assert (result.success, shown) == (True, "This cell needs your double.\n")

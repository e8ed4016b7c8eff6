"""A class that any release stored must open, export the same grades and be graded again, ever after.

The archives are never made again. In each, `class/` has synthetic students, and `exported/` is what that
release exported.

- `class-format-1` is from release 1.0, without its wheels. Its nine students are named for what happened to
  them on `ps1`: a mark with a comment, an accepted review, a late penalty, an extension, a PDF, an unmarked
  answer, a later upload without a notebook, and a resubmission after a mark. Two also handed in `03-losses`.
- `class-1.0` and `class-1.1` have every sheet of their release with its wheel, a late student, and on
  `02-one-hot` an extension and a mark with a comment. The second also has a pair, two tasks of the
  instructor's own on `02-one-hot`, and a table of marks that was written and has not come back.
"""

import csv
import tarfile
from pathlib import Path
from unittest import mock

import pytest

from mclib.classroom import migration
from mclib.classroom.opening import open_classroom
from mclib.classroom.records import Doubt
from mclib.classroom.results import class_results
from tests.lms.samples import run, tree
from tests.sheets import stock

SHEETS = ["02-one-hot", "01-risk", "03-losses", "04-logistic", "05-softmax", "06-practice"]
EVERY_SHEET = [("1.1", sheet) for sheet in SHEETS] + [("1.0", sheet) for sheet in SHEETS[:5]]


def unpacked(name, folder):
    with tarfile.open(Path(__file__).with_name(f"class-{name}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


def mclib(stored, *arguments):
    code, output = run(*arguments, "--course", stored / "class")
    assert code == 0, output
    return output


def grades(folder, sheet):
    """The plain table without its notes, whose wording is free, and each score in the file for Canvas."""
    with (folder / f"{sheet}-csv-grades.csv").open(encoding="utf-8-sig", newline="") as file:
        table = [row[:-1] for row in csv.reader(file)]
    with (folder / f"{sheet}-canvas-grades.csv").open(encoding="utf-8-sig", newline="") as file:
        canvas = [*csv.DictReader(file)]
    title = next((title for title in canvas[0] if title.startswith(sheet)), "Homework (71)")
    return {row["ID"]: row[title] for row in canvas if row["ID"] and row[title]}, table


def assert_exports_as_before(stored, sheet):
    for platform in ("csv", "canvas"):
        mclib(stored, "export", sheet, "--to", platform, "--out", stored / "now")
    assert grades(stored / "now", sheet) == grades(stored / "exported", sheet)


def results(stored, sheet):
    return {result.id: result for result in class_results(open_classroom(stored / "class"), sheet)}


@pytest.mark.slow
@pytest.mark.parametrize(("name", "sheets"), [("1.0", SHEETS[:5]), ("1.1", SHEETS)])
def test_every_sheet_exports_the_same_grades(tmp_path, name, sheets):
    stored = unpacked(name, tmp_path)
    for sheet in sheets:
        assert_exports_as_before(stored, sheet)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "sheet"),
    [
        pytest.param(*each, marks=() if each[1] == SHEETS[0] else pytest.mark.exhaustive)
        for each in EVERY_SHEET
    ],
)
def test_every_sheet_is_graded_again_and_no_mark_falls_unseen(tmp_path, name, sheet):
    stored = unpacked(name, tmp_path)
    before = results(stored, sheet)
    assert "Ran 3;" in mclib(stored, "grade", sheet)
    after = results(stored, sheet)
    assert (after["solved"].status, after["solved"].score) == ("graded", before["solved"].score)
    assert after["late"].score == before["late"].score
    assert after["mixed"].comments == before["mixed"].comments
    held = {cell for each in after["mixed"].concerns if each.doubt is Doubt.NEW_CHECKS for cell in each.cells}
    marks = before["mixed"].marks
    assert {key for key, mark in after["mixed"].marks.items() if mark.score < marks[key].score} == held
    assert "Ran 0;" in mclib(stored, "grade", sheet)


@pytest.mark.slow
def test_the_final_table_and_a_table_of_marks_still_hold(tmp_path):
    stored = unpacked("1.1", tmp_path)
    mclib(stored, "totals", "--out", stored / "totals.csv")
    assert (stored / "totals.csv").read_bytes() == (stored / "exported/totals.csv").read_bytes()
    marks = stored / "marks.csv"
    marks.write_bytes(marks.read_bytes().replace(b",0,8,,", b",0,8,5,"))
    assert "Entered 1" in mclib(stored, "review", "03-losses", "--from", marks)
    assert {results(stored, "03-losses")[id].status for id in ("mixed", "partner")} == {"graded"}


def test_an_assignment_exports_and_regrades_to_the_same_scores(tmp_path):
    stored = unpacked("format-1", tmp_path)
    assert_exports_as_before(stored, "ps1")
    mclib(stored, "grade", "ps1", "--force")
    assert_exports_as_before(stored, "ps1")
    assert "Say which signs." in (stored / "class/feedback/marked/ps1/ps1.html").read_text(encoding="utf-8")
    shown = " ".join(mclib(stored, "deadline", "ps1").split())
    assert "due 2026-11-02 23:59 CET" in shown
    assert "After 15 min of grace, each started day since the deadline costs 10%" in shown
    assert "extended 2026-11-04 23:59 CET" in shown


@pytest.mark.exhaustive
def test_without_its_wheel_a_sheet_exports_and_is_graded_once_the_wheel_is_back(tmp_path):
    stored = unpacked("format-1", tmp_path / "without")
    code, output = run("grade", "03-losses", "--course", stored / "class")
    assert code == 2 and ".whl file" in output
    assert_exports_as_before(stored, "03-losses")
    (wheel,) = unpacked("1.0", tmp_path / "with").glob("class/source/03-losses/*.whl")
    wheel.rename(stored / "class/source/03-losses" / wheel.name)
    assert_exports_as_before(stored, "03-losses")
    assert "Ran 2;" in mclib(stored, "grade", "03-losses")
    # Two right proofs use Jensen's inequality, which the model proofs do not. So a person confirms them.
    assert results(stored, "03-losses")["marked"].status == "review"
    for task, points in (("log_loss_constant", 8), ("entropy_bound", 4)):
        mclib(stored, "review", "03-losses", "marked", "--task", task, "--points", str(points))
    mclib(stored, "review", "03-losses", "late", "--accept")
    assert_exports_as_before(stored, "03-losses")


@pytest.mark.parametrize("name", ["1.0", "1.1"])
def test_opening_mends_the_settings_once_and_leaves_the_handouts(tmp_path, name):
    folder = unpacked(name, tmp_path) / "class"
    with (folder / "nbgrader_config.py").open("ab") as settings:
        settings.write(b"c.Execute.timeout = 77")
    handed_out = tree(folder / "release")
    config = open_classroom(folder).config
    assert config.Execute.timeout == 77
    assert "nbgrader.preprocessors.ClearHiddenTests" in config.GenerateFeedback.preprocessors
    assert tree(folder / "release") == handed_out
    opened = tree(folder)
    open_classroom(folder)
    assert tree(folder) == opened


@pytest.mark.parametrize("writes", [0, 3, 9])
def test_a_migration_that_was_killed_is_finished(tmp_path, writes):
    stored, write, left = unpacked("1.0", tmp_path), migration.write_whole, iter(range(writes))

    def write_until_killed(*arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        write(*arguments)

    with mock.patch.object(migration, "write_whole", write_until_killed), pytest.raises(KeyboardInterrupt):
        open_classroom(stored / "class")
    assert {results(stored, sheet)["solved"].status for sheet in SHEETS[:2]} == {"graded"}


@pytest.mark.exhaustive
def test_a_stored_proof_gets_an_even_scheme_and_can_be_released_again(tmp_path):
    stored = unpacked("1.1", tmp_path)
    source = tree(stored / "class/source/03-losses")
    half = 'log_loss_constant = "R(p) - R(theta) = sum_k p_k log(theta_k/p_k)"'
    stock.submit(stored / "class", "03-losses", "half", {"log_loss_constant": half})
    mclib(stored, "grade", "03-losses")
    assert 0 < results(stored, "03-losses")["half"].score < 8
    assert tree(stored / "class/source/03-losses") == source
    mclib(stored, "release", "03-losses")


@pytest.mark.slow
def test_a_proof_of_the_first_release_that_skips_its_key_step_does_not_pass(tmp_path):
    stored = unpacked("1.0", tmp_path)
    lazy = 'log_loss_constant = "show: R(theta) - R(p) = sum_k(p[k]*log(p[k]/theta[k])) >= 0 by log_bound"'
    stock.submit(stored / "class", "03-losses", "lazy", {"log_loss_constant": lazy})
    mclib(stored, "grade", "03-losses")
    after = results(stored, "03-losses")
    assert (after["lazy"].status, after["lazy"].score) == ("review", 0)
    assert after["solved"].status == "graded"

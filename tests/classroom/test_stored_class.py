"""A class folder that release 1.0.0 stored must open, export and regrade to the same scores ever after.

The archive is never made again. `class/` has nine synthetic students, named for what happened to them on
`ps1`: a mark with a comment, an accepted review, a late penalty, an extension, a PDF, an unmarked answer,
a later upload without a notebook, and a resubmission after a mark. Two also handed in that release's
`03-losses`. `exported/` is what that release exported.
"""

import csv
import tarfile
from pathlib import Path

import pytest

from tests.lms.samples import run


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("class-format-1.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def mclib(stored, *arguments):
    code, output = run(*arguments, "--course", stored / "class")
    assert code == 0, output
    return output


def exports(folder, sheet):
    """The file for Canvas, and the plain table without its notes, whose wording is free."""
    with (folder / f"{sheet}-csv-grades.csv").open(encoding="utf-8-sig", newline="") as file:
        table = [row[:-1] for row in csv.reader(file)]
    return (folder / f"{sheet}-canvas-grades.csv").read_bytes(), table


def assert_exports_as_before(stored, sheet):
    for platform in ("csv", "canvas"):
        mclib(stored, "export", sheet, "--to", platform, "--out", stored / "now")
    assert exports(stored / "now", sheet) == exports(stored / "exported", sheet)


@pytest.mark.parametrize("sheet", ["ps1", pytest.param("03-losses", marks=pytest.mark.slow)])
def test_it_exports_and_regrades_to_the_same_scores(stored, sheet):
    assert_exports_as_before(stored, sheet)
    mclib(stored, "grade", sheet, "--force")
    assert_exports_as_before(stored, sheet)


def test_the_comment_the_deadline_and_the_extension_are_kept(stored):
    mclib(stored, "grade", "ps1", "--force")
    assert "Say which signs." in (stored / "class/feedback/marked/ps1/ps1.html").read_text(encoding="utf-8")
    shown = " ".join(mclib(stored, "deadline", "ps1").split())
    assert "due 2026-11-02 23:59 CET" in shown
    assert "After 15 min of grace, each started day since the deadline costs 10%" in shown
    assert "extended 2026-11-04 23:59 CET" in shown

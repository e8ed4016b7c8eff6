"""A command that only shows something leaves the class folder as it was, byte for byte."""

import pytest

from tests.grading.classes import mark
from tests.lms.term import mclib


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("has_sidecar", [True, False])
def test_listing_writes_nothing_in_the_class(graded, tmp_path, has_sidecar):
    mclib(graded, "report", "ps1")
    mark(graded, "ps1", "twin_a", "b-test", 1)  # as in formgrader, so every page is out of date
    if not has_sidecar:
        graded.sidecar.path.unlink()
    before = contents(graded.root)
    for command in (
        ["review", "ps1"],
        ["review", "ps1", "twin_a"],
        ["review", "ps1", "--out", tmp_path / "marks.csv"],
        ["deadline", "ps1"],
        ["groups", "ps1"],
        ["totals", "--out", tmp_path / "totals.csv"],
    ):
        mclib(graded, *command)
        assert contents(graded.root) == before, command

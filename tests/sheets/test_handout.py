"""What students are given: nothing secret."""

import html
import zipfile

import nbformat
import pytest

from mclib import _sources
from mclib.authoring.sheets import source_notebook
from mclib.authoring.wheel import build_student_wheel
from tests.sheets.notebooks import SHEETS, cells
from tests.sheets.secrets import leaks, secrets


def test_every_secret_is_found_in_the_notebooks_that_hold_it():
    notebooks = "".join(nbformat.writes(source_notebook(sheet)) for sheet in SHEETS)
    banks = "".join(p.read_text(encoding="utf-8") for p in _sources.root().glob("solutions/*.md"))
    assert secrets()
    assert leaks(notebooks + banks) == secrets()


def test_a_secret_is_found_in_highlighted_html():
    words = cells("03-losses")["log_loss_constant"].source.split(" ")
    assert leaks(" ".join(f'<span class="n">{html.escape(word)}</span>' for word in words))


@pytest.mark.parametrize("sheet", SHEETS)
def test_the_student_notebook_holds_no_secret(sheet):
    text = (_sources.root() / "exercises" / sheet / f"{sheet}.ipynb").read_text(encoding="utf-8")
    assert leaks(text) == []
    assert "BEGIN" not in text


def test_the_student_wheel_holds_no_secret(tmp_path):
    with zipfile.ZipFile(build_student_wheel(tmp_path)) as wheel:
        assert "mclib/tasks/project.py" in wheel.namelist()
        assert leaks("".join(wheel.read(name).decode("utf-8") for name in wheel.namelist())) == []

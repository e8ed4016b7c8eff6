"""What students are given: nothing secret, and a first cell that installs only when it must."""

import html
import subprocess
import sys
import types
import zipfile

import nbformat
import pytest

from mclib import _sources
from mclib.course.sheets import source_notebook
from mclib.course.wheel import build_student_wheel
from tests.sheets.notebooks import SHEETS, cells
from tests.sheets.secrets import leaks, secrets

WHEEL = "multiclass_course_student-1.0.0-py3-none-any.whl"


def test_every_secret_is_found_in_the_notebooks_that_hold_it():
    notebooks = "".join(nbformat.writes(source_notebook(sheet)) for sheet in SHEETS)
    banks = "".join(p.read_text(encoding="utf-8") for p in _sources.root().glob("solutions/answers/*.toml"))
    assert len(secrets()) > 150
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
        assert "mclib/tasks/sheets/losses.py" in wheel.namelist()
        assert leaks("".join(wheel.read(name).decode("utf-8") for name in wheel.namelist())) == []


@pytest.fixture
def pip_commands(monkeypatch, tmp_path):
    commands = []

    def run(command, **_):
        commands.append(command)
        return subprocess.CompletedProcess(command, 0)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(subprocess, "run", run)
    return commands


def run_first_cell(monkeypatch, installed):
    with monkeypatch.context() as patch:
        if not installed:
            patch.setitem(sys.modules, "mclib", None)
        exec(cells(SHEETS[0])["install"].source, {})


def test_the_first_cell_does_nothing_where_the_package_is_there(monkeypatch, tmp_path, pip_commands):
    (tmp_path / WHEEL).touch()
    run_first_cell(monkeypatch, installed=True)
    assert pip_commands == []


def test_the_first_cell_installs_the_wheel_beside_the_notebook(monkeypatch, tmp_path, pip_commands):
    (tmp_path / WHEEL).touch()
    run_first_cell(monkeypatch, installed=False)
    assert pip_commands == [[sys.executable, "-m", "pip", "install", WHEEL]]


def test_without_the_wheel_it_says_so_and_asks_no_index(monkeypatch, pip_commands):
    with pytest.raises(RuntimeError, match="beside this notebook"):
        run_first_cell(monkeypatch, installed=False)
    assert pip_commands == []


def test_in_colab_it_asks_for_the_wheel(monkeypatch, tmp_path, pip_commands):
    monkeypatch.setitem(sys.modules, "google.colab", types.ModuleType("google.colab"))
    monkeypatch.setitem(
        sys.modules, "google.colab.files", types.SimpleNamespace(upload=(tmp_path / WHEEL).touch)
    )
    run_first_cell(monkeypatch, installed=False)
    assert pip_commands[0][-1] == WHEEL

"""A zip for each sheet: the student notebook, and the student wheel that its first cell installs."""

from __future__ import annotations

import zipfile
from pathlib import Path

import nbformat

from mclib.course.sheets import sheet_names, student_notebook


def write_downloads(folder: Path, wheel: Path, book_url: str | None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for sheet in sheet_names():
        files = {
            f"{sheet}.ipynb": nbformat.writes(student_notebook(sheet, book_url)).encode(),
            wheel.name: wheel.read_bytes(),
        }
        with zipfile.ZipFile(folder / f"{sheet}.zip", "w") as archive:
            for name, content in files.items():
                member = zipfile.ZipInfo(f"{sheet}/{name}")  # undated, so the same sheet gives the same zip
                member.external_attr = 0o644 << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)

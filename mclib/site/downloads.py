"""A zip for each sheet: the student notebook, and the student wheel that its first cell installs."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable
from pathlib import Path

import nbformat

from mclib.site.sheets import Sheet


def write_downloads(folder: Path, wheel: Path, sheets: Iterable[Sheet]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for sheet in sheets:
        files = {name: nbformat.writes(notebook).encode() for name, notebook in sheet.notebooks.items()}
        files |= {name: path.read_bytes() for name, path in (sheet.files | {wheel.name: wheel}).items()}
        with zipfile.ZipFile(folder / f"{sheet.name}.zip", "w") as archive:
            for name, content in files.items():
                # Undated, so that the same sheet gives the same zip.
                member = zipfile.ZipInfo(f"{sheet.name}/{name}")
                member.external_attr = 0o644 << 16
                archive.writestr(member, content, zipfile.ZIP_DEFLATED)

"""A zip for each sheet: the student notebook, and the student wheel that its first cell installs."""

from collections.abc import Iterable
from pathlib import Path

import nbformat

from mclib.files.writing import write_zip
from mclib.site.sheets import PublishedSheet


def write_downloads(folder: Path, wheel: Path, sheets: Iterable[PublishedSheet]) -> None:
    for sheet in sheets:
        files = {name: nbformat.writes(notebook).encode() for name, notebook in sheet.notebooks.items()}
        files |= {name: path.read_bytes() for name, path in (sheet.files | {wheel.name: wheel}).items()}
        write_zip(folder / f"{sheet.name}.zip", {f"{sheet.name}/{name}": files[name] for name in files})

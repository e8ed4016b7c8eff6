"""The lab's files: the sheets, each stamped with its version, and the lists by which the lab finds them."""

import copy
import json
from collections import defaultdict
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path, PurePosixPath
from typing import Any

import nbformat
from nbformat import NotebookNode

from mclib._checks_version import CHECKS_VERSION
from mclib._errors import CourseError
from mclib.authoring.task import Task, tasks_of
from mclib.files.labels import grade_id
from mclib.files.trees import digest, digest_files
from mclib.files.writing import write_whole
from mclib.site.sheets import PublishedSheet

_STAMP = "mclib_lab"  # the key in a notebook's metadata; theme/static/work/notebook.js reads it


def write_contents(lab: Path, sheets: Iterable[PublishedSheet]) -> None:
    """Write `files/`, Jupyter's listing of each folder in it, and `sheets.json`."""
    files: dict[str, tuple[bytes, float]] = {}
    stamps = []
    for sheet in sheets:
        contents = {name: path.read_bytes() for name, path in sheet.files.items()}
        for name, notebook in sheet.notebooks.items():
            stamps.append(_stamp(sheet.lab_path(name), notebook, sheet))
            contents[name] = _for_the_lab(notebook, stamps[-1])
        for name, content in contents.items():
            if files.setdefault(sheet.lab_path(name), (content, sheet.modified))[0] != content:
                raise CourseError(
                    f"The sheet {sheet.name} and another hand out different files named {name}. "
                    "The lab keeps them in one folder, so rename one of them."
                )
    listings: dict[PurePosixPath, dict[str, Any]] = defaultdict(dict, {PurePosixPath(): {}})
    for name, (content, modified) in files.items():
        write_whole(lab / "files" / name, content)
        path = PurePosixPath(name)
        kind = "notebook" if path.suffix == ".ipynb" else "file"
        listings[path.parent][path.name] = _model(path, kind, modified, len(content))
        for folder in path.parents[:-1]:
            listings[folder.parent][folder.name] = _model(folder, "directory", modified, None)
    for folder, models in listings.items():
        write_whole(lab / "api/contents" / folder / "all.json", json.dumps({"content": [*models.values()]}))
    write_whole(lab / "sheets.json", json.dumps(stamps))


def _stamp(path: str, notebook: NotebookNode, sheet: PublishedSheet) -> dict[str, Any]:
    cells = [[cell.cell_type, cell.source, cell.metadata] for cell in notebook.cells]
    return {
        "sheet": path,
        "version": digest(cells),
        "checks": digest(CHECKS_VERSION, digest_files(sheet.files)),
        "tasks": [_for_the_page(task, notebook) for task in tasks_of(notebook)],
    }


def _for_the_page(task: Task[str], notebook: NotebookNode) -> dict[str, Any]:
    """Describe a task as saved notebooks have it too. A wholly hidden test leaves nothing to run."""
    empty = {grade_id(cell) for cell in notebook.cells if not cell.source.strip()}
    checks = [name for name in task.tests if name not in empty]
    names = {"name": task.name, "number": task.number, "title": task.title or task.name}
    return names | {"points": task.total, "cells": task.cells, "answers": task.answers, "checks": checks}


def _for_the_lab(notebook: NotebookNode, stamp: dict[str, Any]) -> bytes:
    notebook = copy.deepcopy(notebook)
    notebook.metadata[_STAMP] = stamp
    for cell in notebook.cells:
        # Here there is nothing to install, but a download still needs the cell.
        if grade_id(cell) == "install":
            cell.metadata["jupyter"] = {"source_hidden": True}
    return nbformat.writes(notebook).encode()


def _model(path: PurePosixPath, kind: str, modified: float, size: int | None) -> dict[str, Any]:
    """Describe a file or folder as Jupyter's contents API does."""
    blank = dict.fromkeys(("content", "format", "mimetype"))
    dates = dict.fromkeys(("created", "last_modified"), datetime.fromtimestamp(modified, UTC).isoformat())
    names = {"name": path.name, "path": str(path)}
    return {**names, "type": kind, "writable": True, "size": size, **blank, **dates}

"""The lab: a self-hosted JupyterLite with the student notebooks and the student wheel."""

from __future__ import annotations

import functools
import json
import shutil
import sys
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbformat
from jupyter_core.paths import jupyter_path

from mclib.course.sheets import sheet_names, student_notebook
from mclib.site import cache, pyodide, tools

# Stands for the site's address in the notebooks, until scripts/lab.js sees where they are served from.
_BOOK_URL = "https://book.invalid"
_OWN_FILES = [Path(__file__).parent / "scripts" / name for name in ("lab.js", "lab.css")]
_HEAD = """
<link rel="icon" href="../../_static/logo.svg">
<link rel="stylesheet" href="../../_static/vendor/vendor.css">
<link rel="stylesheet" href="../lab.css">
<script src="../lab.js"></script>"""
_KERNEL = "@jupyterlite/pyodide-kernel-extension"
_APPS = ("notebooks", "tree", "edit", "lab", "consoles")  # its menus lead to all of these
_UNDATED = "2000-01-01T00:00:00Z"

_CONFIG = {
    "appName": "Multiclass Classification",
    "appUrl": "./tree",
    "contentsAllJsonFile": "all.json",
    "disabledExtensions": [
        f"@jupyter-notebook/notebook-extension:{plugin}" for plugin in ("checkpoints", "tab-icon", "trusted")
    ],
    "exposeAppInBrowser": True,
    "litePluginSettings": {
        f"{_KERNEL}:kernel": {
            "pyodideUrl": "./pyodide/pyodide.mjs",
            "disablePyPIFallback": True,
            "loadPyodideOptions": {
                "packages": ["micropip", "ipython", "jedi", "comm", "multiclass-course-student"]
            },
        }
    },
}

_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    # Every cell stays in the page, so that the browser's search finds it.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},
    "@jupyterlab/notebook-extension:panel": {
        "toolbar": [{"name": name, "command": f"course:{name}", "rank": 45} for name in ("download", "book")]
    },
}


def empty_lab(node_modules: Path) -> Path:
    """Return a folder with all of the lab that is not the course's own. It is built once, and cached."""
    versions = map(version, ("jupyterlite-core", "jupyterlite-pyodide-kernel"))
    inputs = [Path(__file__), *_OWN_FILES, pyodide.REQUIREMENTS, node_modules / "pyodide" / "package.json"]
    return cache.entry("lab", cache.digest([*inputs, *versions]), functools.partial(_build, node_modules))


def _build(node_modules: Path, folder: Path) -> None:
    kernels = [
        Path(path) / _KERNEL for path in jupyter_path("labextensions") if (Path(path) / _KERNEL).is_dir()
    ]
    if not kernels:
        raise tools.Unavailable("Jupyter cannot find jupyterlite-pyodide-kernel; install it again")
    options = {
        "output_dir": str(folder),
        "apps": _APPS,
        "no_sourcemaps": True,
        "ignore_sys_prefix": True,  # other extensions here, such as nbgrader's, need a server
        "federated_extensions": [str(kernels[0])],
    }
    with TemporaryDirectory() as scratch:
        _write_json(Path(scratch, "jupyter_lite_config.json"), {"LiteBuildConfig": options})
        _write_json(Path(scratch, "overrides.json"), _SETTINGS)
        _write_json(
            Path(scratch, "jupyter-lite.json"),
            {"jupyter-lite-schema-version": 0, "jupyter-config-data": _CONFIG},
        )
        tools.run("building JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], Path(scratch))
    pyodide.fetch(node_modules, folder / "pyodide")
    for file in _OWN_FILES:
        shutil.copyfile(file, folder / file.name)
    _extend_head(folder / "index.html", '<link rel="icon" href="../_static/logo.svg">')
    for app in _APPS:
        _extend_head(folder / app / "index.html", _HEAD)


def _extend_head(page: Path, markup: str) -> None:
    text = page.read_text(encoding="utf-8")
    page.write_text(text.replace("<head>", f"<head>{markup}", 1), encoding="utf-8")


def write_lab(folder: Path, empty: Path, wheel: Path) -> None:
    """Write the whole lab into `folder`."""
    shutil.copytree(empty, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    shutil.copyfile(wheel, folder / "pyodide" / wheel.name)
    pyodide.write_lock(folder / "pyodide")
    listing = []
    for sheet in sheet_names():
        path = folder / "files" / f"{sheet}.ipynb"
        path.parent.mkdir(exist_ok=True)
        notebook = student_notebook(sheet, _BOOK_URL)
        for cell in notebook.cells:
            if cell.id == "install":  # here there is nothing to install, but a download still needs the cell
                cell.metadata["jupyter"] = {"source_hidden": True}
        path.write_text(nbformat.writes(notebook), encoding="utf-8")
        listing.append(_model(path.name, "notebook", size=path.stat().st_size))
    _write_json(
        folder / "api" / "contents" / "all.json", _model("", "directory", format="json", content=listing)
    )


def _model(name: str, kind: str, **fields: Any) -> dict[str, Any]:
    """Describe a file or folder as Jupyter's contents API does."""
    blank = dict.fromkeys(("content", "format", "mimetype", "size"))
    dates = dict.fromkeys(("created", "last_modified"), _UNDATED)
    return {"name": name, "path": name, "type": kind, "writable": True, **blank, **dates, **fields}


def _write_json(path: Path, data: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data), encoding="utf-8")

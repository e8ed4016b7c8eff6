"""The lab: a self-hosted JupyterLite, the course's extension of it (in `static/`), and the sheets."""

import functools
import json
import re
import sys
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import quote

from jupyter_core.paths import jupyter_path

from mclib.authoring.wheel import build_student_wheel
from mclib.files import cache, tools
from mclib.files.trees import Files, copy_files, digest, digest_files, list_files
from mclib.files.writing import write_whole
from mclib.site import pyodide
from mclib.site.lab.contents import write_contents
from mclib.site.sheets import PublishedSheet

_STATIC = Path(__file__).parent / "static"
_WORKER = Path(__file__).parent / "service-worker.js"  # it can serve only the folder that it lies in
_EXTENSION = "mclib-lab"
_KERNEL = "@jupyterlite/pyodide-kernel-extension"
_APPS = ("notebooks", "tree", "edit", "lab", "consoles")  # its menus lead to all of these
_HEAD = """<head><meta charset="utf-8">
<link rel="icon" href="{lab}../_static/logo.svg">
<link rel="stylesheet" href="{lab}../_static/vendor/vendor.css">
<link rel="stylesheet" href="{lab}extensions/mclib-lab/lab.css">
<script src="{lab}../_static/dom.js"></script>
<script src="{lab}extensions/mclib-lab/notices.js"></script>
<script src="{lab}extensions/mclib-lab/loading.js"></script>
<script src="{lab}extensions/mclib-lab/early.js" data-worker="{worker}" data-version="{version}"></script>"""
_EARLY_WORKER = """\
import {{ startEarly }} from "./kernel.js";
import "../{kernel}/static/{worker}";
startEarly({packages});
"""
# The kernel would install each of the first seven by itself, one after another.
_PACKAGES = [
    *("micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"),
    *("numpy", "multiclass-course-student"),
]
# With storage blocked the lab still starts, on the last of these, and says that nothing is kept.
_STORAGE = ["asyncStorage", "localStorageWrapper", "memoryStorageDriver"]

_CONFIG = {
    "appName": "Multiclass Classification",
    "appUrl": "./tree",
    "contentsAllJsonFile": "all.json",
    "disabledExtensions": [
        *(f"@jupyter-notebook/notebook-extension:{name}" for name in ("checkpoints", "tab-icon", "trusted")),
        # The course's extension takes the place of these.
        "@jupyter-notebook/application-extension:dirty",
        "@jupyterlab/notebook-extension:cell-executor",
        "@jupyterlite/services-extension:default-drive",
    ],
    "enableMemoryStorage": True,
    **{f"{kind}StorageDrivers": _STORAGE for kind in ("contents", "settings", "workspaces")},
    "exposeAppInBrowser": True,
    "federated_extensions": [{"name": _EXTENSION, "load": "entry.js", "extension": "./extension"}],
    "litePluginSettings": {
        f"{_KERNEL}:kernel": {
            "pyodideUrl": f"./extensions/{_EXTENSION}/kernel.js",
            "disablePyPIFallback": True,
            "loadPyodideOptions": {"packages": _PACKAGES},
        }
    },
}


def _buttons(**ranks: int) -> list[dict[str, Any]]:
    return [{"name": name, "command": f"mclib:{name}", "rank": rank} for name, rank in ranks.items()]


_SETTINGS = {
    "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": 2},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},
    # Every cell stays in the page, so that the browser's search finds it.
    # The limit on outputs is the kernel's, which says where it cuts.
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none", "maxNumberOutputs": 5_000},
    "@jupyterlab/notebook-extension:panel": {
        # A phone shows only the first few.
        "toolbar": [
            {"name": "run", "command": "notebook:run-cell-and-select-next", "rank": 1},
            {"name": "interrupt", "command": "notebook:interrupt-kernel", "rank": 2},
            {"name": "restart", "command": "notebook:restart-kernel", "rank": 3},
            {"name": "restart-and-run", "command": "notebook:restart-run-all", "rank": 4},
            *_buttons(download=5, backup=6, progress=7, book=8, reset=9),
        ]
    },
    "@jupyter-notebook/tree-extension:widget": {"toolbar": _buttons(backup=90, restore=91)},
}


def lab_files(node_modules: Path) -> Files:
    """Return all of the lab but its sheets. JupyterLite and the bytecode are built once, and cached."""
    versions = map(version, ("jupyterlite-core", "jupyterlite-pyodide-kernel"))
    inputs = [Path(__file__), *pyodide.INPUTS, node_modules / "pyodide" / "package.json"]
    key = digest(digest_files({path.name: path for path in inputs}), *versions)
    empty = cache.entry("lab", key, functools.partial(_build, node_modules))
    with TemporaryDirectory() as scratch:
        wheel = build_student_wheel(Path(scratch))
        make = functools.partial(pyodide.compile_student_wheel, node_modules, empty / "pyodide", wheel)
        compiled = cache.entry("wheel", digest(digest_files({wheel.name: wheel}), key), make) / wheel.name
    static = list_files(_STATIC, follow_links=True)
    ours = {f"extensions/{_EXTENSION}/{name}": path for name, path in static.items()}
    return list_files(empty) | ours | {_WORKER.name: _WORKER, f"pyodide/{wheel.name}": compiled}


def _build(node_modules: Path, folder: Path) -> None:
    kernel = next(filter(Path.is_dir, map(Path, jupyter_path("labextensions", _KERNEL))), None)
    if kernel is None:
        raise tools.Unavailable("Jupyter cannot find jupyterlite-pyodide-kernel; install it again")
    options = {
        "output_dir": str(folder),
        "apps": _APPS,
        "no_sourcemaps": True,
        "ignore_sys_prefix": True,  # other extensions here, such as nbgrader's, need a server
        "federated_extensions": [str(kernel)],
    }
    with TemporaryDirectory() as scratch:
        write_whole(Path(scratch, "jupyter_lite_config.json"), json.dumps({"LiteBuildConfig": options}))
        write_whole(Path(scratch, "overrides.json"), json.dumps(_SETTINGS))
        lite = {"jupyter-lite-schema-version": 0, "jupyter-config-data": _CONFIG}
        write_whole(Path(scratch, "jupyter-lite.json"), json.dumps(lite))
        tools.run("building JupyterLite", [sys.executable, "-m", "jupyterlite_core", "build"], Path(scratch))
    wheels = (kernel / "static" / "pypi").glob("*.whl")
    pyodide.fetch(node_modules, folder / "pyodide", [w for w in wheels if not w.name.startswith("widgets")])
    (folder / _WORKER.name).rename(folder / "jupyterlite-worker.js")
    worker = next((kernel / "static").glob("comlink.worker.*.js")).name
    early = _EARLY_WORKER.format(kernel=_KERNEL, worker=worker, packages=json.dumps(_PACKAGES))
    write_whole(folder / "extensions" / _EXTENSION / "early-worker.js", early)
    built = json.loads((folder / "jupyter-lite.json").read_bytes())["jupyter-config-data"]
    for app in ("", *_APPS):
        page = folder / app / "index.html"
        head = _HEAD.format(lab="../" if app else "", worker=worker, version=built["appVersion"])
        write_whole(page, page.read_text(encoding="utf-8").replace("<head>", head, 1))


def write_lab(folder: Path, files: Files, sheets: Iterable[PublishedSheet]) -> None:
    """Write the whole lab into `folder`. The `files` are those of `lab_files`."""
    for earlier in folder.glob("pyodide/multiclass_course_student-*.whl"):
        earlier.unlink()  # `jupyter-book build` writes over its last site
    copy_files(files, folder)
    pyodide.write_lock(folder / "pyodide")
    write_contents(folder, sheets)
    write_whole(folder / "offline.json", json.dumps(_needed_later(folder)))


def _needed_later(folder: Path) -> list[str]:
    """The addresses of all that Python, or another sheet, may ask for."""
    wanted = re.compile(r"(pyodide|extensions|files|api|tree)/|lab/favicon|build/.*(\.js|MathJax_.*\.woff)$")
    names = (name for name in filter(wanted.match, list_files(folder)) if name != "pyodide/python_stdlib.zip")
    return [*(quote(name, safe="/@!'()*") for name in names), "../_static/python.js"]

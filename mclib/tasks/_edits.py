"""Whether the answer that Python knows is still the one on the page.

A kernel cannot see the editor. It does see which cells ran, and the notebook's file once that is saved.
"""

import contextlib
import hashlib
import json
import os
import re
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

_DEFINED = re.compile(r"^(?:def +(\w+)|(\w+) *=)", re.MULTILINE)
_LONG_STRING = re.compile(r"""("{3}|'{3}).*?\1""", re.DOTALL)


@dataclass(frozen=True)
class DefiningRun:
    """The last time that a cell which defines some name was run."""

    source: str
    time: float
    readable: bool  # False after a syntax error, which leaves the earlier definition in place


_runs: dict[str, DefiningRun] = {}


def follow_runs() -> None:
    """In IPython, note which names each cell defines. Cells that have run already count as run now."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    in_the_lab = sys.platform == "emscripten"  # there the page runs an answer before each check
    if shell is not None and not in_the_lab and _note not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _note)
        for source in shell.user_ns.get("In", ()):
            _runs.update(dict.fromkeys(_names(source), DefiningRun(source, time.time(), readable=True)))


def last_run(name: str) -> DefiningRun | None:
    return _runs.get(name)


def why_not_current(name: str, namespace: dict[str, Any]) -> str | None:
    """What to tell a student whose answer `name` has changed on the page, but not in Python."""
    if not (run := last_run(name)):
        return None
    if not run.readable:
        return "Its cell stopped with a syntax error, so Python knows only the version from before."
    cell = _saved_cell(name, namespace, since=run.time)
    saved = "".join(cell["source"]) if cell else ""
    # If this very text has run, the student went on to define the name in another cell.
    if name in _names(saved) and saved.split() not in map(str.split, [run.source, *namespace.get("In", ())]):
        return "You have edited its cell since you last ran it."
    return None


def is_written(name: str, namespace: dict[str, Any]) -> bool | None:
    """Whether a text cell has an answer, as it was last saved. None if the notebook's file is not found."""
    if (cell := _saved_cell(name, namespace, since=0)) is None:
        return None
    text, label = "".join(cell["source"]), cell["metadata"]["nbgrader"]
    as_given = f"{text}markdownTrueTrueFalse{name}{float(label.get('points', 0))}"  # what nbgrader sums up
    return bool(text.strip()) and hashlib.md5(as_given.encode()).hexdigest() != label.get("checksum")


def _note(result: Any) -> None:
    source = getattr(getattr(result, "info", None), "raw_cell", None) or ""
    for name in _names(source):
        _runs[name] = DefiningRun(source, time.time(), result.error_before_exec is None)


def _names(source: str) -> set[str]:
    return {function or variable for function, variable in _DEFINED.findall(_LONG_STRING.sub("", source))}


def _saved_cell(name: str, namespace: dict[str, Any], since: float) -> dict[str, Any] | None:
    """Return a cell of the notebook, if that was saved `since`. VS Code or Jupyter names its file."""
    path = Path(namespace.get("__vsc_ipynb_file__") or os.environ.get("JPY_SESSION_NAME", ""))
    with contextlib.suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        if path.suffix == ".ipynb" and path.stat().st_mtime > since:
            cells = json.loads(path.read_bytes())["cells"]
            return next((c for c in cells if c["metadata"].get("nbgrader", {}).get("grade_id") == name), None)
    return None

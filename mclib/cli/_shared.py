"""What the commands have in common: their options, and how they start."""

import atexit
import gc
import os
import stat
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import typer

from mclib import _sources
from mclib._errors import CourseError

if TYPE_CHECKING:
    from mclib.classroom.folder import Classroom


def argument(metavar: str, help: str, default: object = ..., **checks: Any) -> Any:
    """Declare a command's argument. It is required unless it has a `default`."""
    return typer.Argument(default, metavar=metavar or None, help=help, **checks)


def option(metavar: str, help: str, default: object = None, *names: str, **checks: Any) -> Any:
    """Declare an option that takes a value. A `default` of `...` makes it required."""
    return typer.Option(default, *names, metavar=metavar or None, help=help, **checks)


def flag(name: str, help: str) -> Any:
    return typer.Option(False, name, help=help)


COURSE = option("DIR", "The class folder.", Path())
SHEET = argument("SHEET", "The sheet, such as 03-losses.")
UNCONFINED = flag("--unconfined", "Run in this computer's Python, even if it cannot be confined.")
YES = flag("--yes", "Do not ask first.")


def open_class(course: Path, *sheets: str) -> "Classroom":
    """Open the class that `--course` names, which must have these sheets."""
    from mclib.classroom.opening import open_classroom  # slow to import, and `--help` needs none of it

    classroom = open_classroom(course)
    for sheet in sheets:
        classroom.require_sheet(sheet)
    return classroom


def check_solutions_are_private() -> None:
    """Refuse to hand out sheets on a JupyterHub whose every user can read this package's solutions."""
    folder = _sources.root() / "solutions"
    if "JUPYTERHUB_USER" not in os.environ or folder.is_relative_to(Path.home().resolve()):
        return
    if folder.is_dir() and all(path.stat().st_mode & stat.S_IXOTH for path in (folder, *folder.parents)):
        raise CourseError(
            f"Every user of this JupyterHub can read the solutions in {folder}. Uninstall the package there, "
            "and install it for yourself with `pip install --user`."
        )


def tune_python() -> None:
    """For a process that is ours alone."""
    # Imports and a class's results are many objects and little garbage. At the usual threshold, looking
    # for it takes a quarter of a command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    sys.setswitchinterval(0.0005)  # a submission waits while the thread that serves it does
    # jsonschema, which nbformat imports, spends seconds building this optional package's grammars for a
    # format that no notebook uses. It carries on without them if the import fails.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]

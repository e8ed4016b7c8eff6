"""The settings of a course's `nbgrader_config.py` that bear on grading."""

import math
import os
import re
import site
import sys
from dataclasses import dataclass
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute, IgnorePattern, LimitOutput
from traitlets import TraitError

from mclib._errors import CourseError
from mclib.classroom.folder import CONFIG, CONFIG_NAMES, Classroom
from mclib.files.trees import digest
from mclib.grading.sandbox.settings import MclibSandbox

_EXCHANGES = ("/usr/local/share/nbgrader/exchange", "/srv/nbgrader/exchange")  # nbgrader's defaults
_OWN_CODE = ("sanitize_preprocessors", "autograde_preprocessors", "pre_convert_hook", "post_convert_hook")


@dataclass(frozen=True)
class Options:
    timeout: float  # seconds a cell; infinite for no limit
    sandbox: MclibSandbox
    ignored_stderr: re.Pattern[str] | None
    max_lines: int
    create_students: bool
    autograded_mode: int
    unused: tuple[str, ...]  # settings that only `nbgrader autograde` acts on

    @property
    def digest(self) -> str:
        """Of everything that could change the score of a submission that ran into a limit."""
        limits = {name: getattr(self.sandbox, name) for name in self.sandbox.trait_names(config=True)}
        packages = [sorted(os.listdir(path)) for path in site.getsitepackages() if os.path.isdir(path)]  # noqa: PTH112, PTH208
        return digest(self.timeout, limits, sys.prefix, packages)


def read_options(classroom: Classroom, timeout: float | None = None) -> Options:
    try:
        autograde = Autograde(classroom.directory, config=classroom.config)
        ignoring = IgnorePattern(parent=autograde)
        seconds = Execute(parent=autograde).timeout if timeout is None else timeout
        sandbox = MclibSandbox(config=classroom.config)
        sandbox.readable = [str(classroom.root / Path(path).expanduser()) for path in sandbox.readable]
        sandbox.fork = sandbox.fork and sys.platform == "linux"
        return Options(
            seconds if seconds and seconds > 0 else math.inf,
            sandbox,
            re.compile(ignoring.pattern) if ignoring.enabled and ignoring.pattern else None,
            LimitOutput(parent=autograde).max_lines,
            autograde.create_student,
            int(str(autograde.permissions), 8),
            tuple(name for name in _OWN_CODE if name in classroom.config.Autograde),
        )
    except (TraitError, ValueError, re.error) as error:
        raise CourseError(f"A setting in {CONFIG} is wrong: {error}") from error


def private_paths(classroom: Classroom, sheet: str) -> list[Path]:
    """The parts of a course, wherever its configuration puts them."""
    paths = [classroom.sidecar.path, classroom.source(sheet), *classroom.step_folders()]
    url = classroom.database_url
    if url.get_backend_name() == "sqlite" and url.database:
        paths.append(Path(url.database))
    paths += map(Path, (*_EXCHANGES, classroom.config.Exchange.get("root", _EXCHANGES[0])))
    for folder in (str(classroom.root), *jupyter_config_path()):
        paths += (Path(folder, name + ending) for name in CONFIG_NAMES for ending in (".py", ".json"))
    return [classroom.root / path for path in paths if path != classroom.root]

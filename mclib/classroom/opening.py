"""Opening a class folder: its configuration as nbgrader reads it, and all that it stores in today's form."""

import contextlib
import logging
import sys
from pathlib import Path

from jupyter_core.paths import jupyter_config_path
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from traitlets.config import Config
from traitlets.config.loader import JSONFileConfigLoader, PyFileConfigLoader

from mclib._errors import CourseError
from mclib.classroom.folder import CONFIG, CONFIG_NAMES, Classroom
from mclib.classroom.migration import adopt_tasks, convert_sidecar, mend_settings

_LOADERS = {".py": PyFileConfigLoader, ".json": JSONFileConfigLoader}  # the later one wins


def open_classroom(folder: Path | str = ".") -> Classroom:
    """Read the configuration as `nbgrader` would if it were started in `folder`."""
    folder = Path(folder).resolve()
    if not folder.is_dir():
        raise CourseError(f"There is no class folder at {folder}. `mclib init` makes one.")
    with contextlib.chdir(folder):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # where a course keeps its plugins
        config = site_configuration(folder)
        root = Path(config.CourseDirectory.get("root", folder)).resolve()
        if root != folder:
            config.merge(_configuration([root]))
    config.CourseDirectory.root = str(root)
    classroom = from_directory(CourseDirectory(config=config))
    if not any(folder.glob("nbgrader_config.*")) and not classroom.sheets():
        raise CourseError(
            f"{folder} is not a class folder: it has no {CONFIG} and no sheets. "
            "Pass --course DIR, or make one with `mclib init`."
        )
    return classroom


def from_directory(directory: CourseDirectory) -> Classroom:
    """Open the course that a running nbgrader application, or one of its plugins, has already configured."""
    classroom = Classroom(directory)
    convert_sidecar(classroom)
    adopt_tasks(classroom)
    return classroom


def site_configuration(*folders: Path) -> Config:
    """Read the settings that are made outside any class, and above them those in `folders`."""
    return _configuration([*map(Path, reversed(jupyter_config_path())), *folders])


def _configuration(folders: list[Path]) -> Config:
    config = Config()
    for name in CONFIG_NAMES:
        for path in (folder / f"{name}{ending}" for folder in folders for ending in _LOADERS):
            try:
                if path.is_file():
                    mend_settings(path)
                    config.merge(_LOADERS[path.suffix](path.name, path=str(path.parent)).load_config())
            except Exception as error:
                raise CourseError(f"{path} fails: {type(error).__name__}: {error}") from error
    # The application translates the option names of older nbgrader versions.
    application = NbGrader(log=logging.getLogger(__name__), coursedir=CourseDirectory())
    application.update_config(config)
    return application.config

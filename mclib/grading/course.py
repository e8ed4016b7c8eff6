"""A class folder: an ordinary nbgrader course, with its configuration, gradebook and lock."""

import contextlib
import glob
import logging
import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from filelock import FileLock, Timeout
from jupyter_core.paths import jupyter_config_path
from nbgrader.api import Gradebook
from nbgrader.apps.baseapp import NbGrader
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.engine import make_url
from sqlalchemy.exc import DatabaseError, SAWarning
from traitlets.config import Config
from traitlets.config.loader import PyFileConfigLoader

from mclib._errors import CourseError

from .state import State

__all__ = ["Course", "open_course"]

CONFIG = "nbgrader_config.py"
LOCK = ".mclib.lock"


@dataclass(frozen=True, eq=False)
class Course:
    """`directory` is nbgrader's own account of where things are."""

    directory: CourseDirectory
    config: Config
    state: State
    _lock: FileLock = field(repr=False)

    @property
    def root(self) -> Path:
        return Path(self.directory.root)

    def folder(self, step: str, student: str, sheet: str) -> Path:
        """`step` is source, release, submitted, autograded or feedback, whatever the course calls them."""
        return Path(self.directory.format_path(getattr(self.directory, f"{step}_directory"), student, sheet))

    def source(self, sheet: str) -> Path:
        return self.folder("source", ".", sheet)

    def release(self, sheet: str) -> Path:
        return self.folder("release", ".", sheet)

    def submitted(self, student: str, sheet: str) -> Path:
        return self.folder("submitted", student, sheet)

    def autograded(self, student: str, sheet: str) -> Path:
        return self.folder("autograded", student, sheet)

    def feedback(self, student: str, sheet: str) -> Path:
        return self.folder("feedback", student, sheet)

    def sheets(self) -> list[str]:
        """The assignments that have a notebook in the source folder."""
        return [name for name in _filling(self.source) if any(self.source(name).glob("*.ipynb"))]

    def require_sheet(self, sheet: str) -> None:
        known = self.sheets()
        if sheet not in known:
            others = f"The sheets are: {', '.join(known)}." if known else "This course has no sheets yet."
            raise CourseError(f"There is no sheet {sheet!r}: no notebook in {self.source(sheet)}. {others}")

    def submitters(self, sheet: str) -> list[str]:
        """The students who have a folder for this sheet."""
        return [name for name in _filling(lambda id: self.submitted(id, sheet)) if self.includes(name)]

    def includes(self, student: str) -> bool:
        """False for a student whom the configuration leaves out."""
        excluded = [name.strip() for name in self.directory.student_id_exclude.split(",")]
        return student not in excluded and fnmatchcase(student, self.directory.student_id)

    @property
    def database_url(self) -> str:
        """nbgrader reads a relative SQLite path from the course's root, wherever we were started."""
        url = make_url(self.directory.db_url)
        if url.get_backend_name() == "sqlite" and url.database:
            return f"{url.drivername}:///{self.root / url.database}"
        return self.directory.db_url

    @contextlib.contextmanager
    def gradebook(self) -> Iterator[Gradebook]:
        # nbgrader runs `alembic` when it makes a gradebook, and our environment may not be activated.
        scripts = str(Path(sys.executable).parent)
        if scripts not in os.environ.get("PATH", "").split(os.pathsep):
            os.environ["PATH"] = os.environ.get("PATH", "") + os.pathsep + scripts
        warnings.filterwarnings("ignore", category=SAWarning, module="nbgrader")
        try:
            with Gradebook(self.database_url, self.directory.course_id) as gradebook:
                yield gradebook
        except DatabaseError as error:
            raise CourseError(
                f"The gradebook cannot be used: {error.orig}. If an older nbgrader made it, "
                "back it up and run `nbgrader db upgrade`."
            ) from error

    @contextlib.contextmanager
    def lock(self, waiting: Callable[[str], object] | None = None) -> Iterator[None]:
        """Hold the class for writing. Re-entrant; the system releases it if the process is killed."""
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            if waiting:
                waiting("Another mclib command is working on this class. Waiting for it to finish.")
            self._lock.acquire()
        try:
            yield
        finally:
            self._lock.release()


def open_course(folder: Path | str = ".") -> Course:
    """Read the configuration as `nbgrader` would if it were started in `folder`."""
    folder = Path(folder).resolve()
    if not folder.is_dir():
        raise CourseError(f"There is no class folder at {folder}. `mclib init` makes one.")
    with contextlib.chdir(folder):
        if str(folder) not in sys.path:
            sys.path.append(str(folder))  # where a course keeps its plugins
        config = _configuration([*map(Path, reversed(jupyter_config_path())), folder])
        root = Path(config.CourseDirectory.get("root", folder)).resolve()
        if root != folder:
            config.merge(_configuration([root]))
    config.CourseDirectory.root = str(root)
    course = from_directory(CourseDirectory(config=config))
    if not (folder / CONFIG).exists() and not course.sheets():
        raise CourseError(
            f"{folder} is not a class folder: it has no {CONFIG} and no sheets. "
            "Pass --course DIR, or make one with `mclib init`."
        )
    return course


def from_directory(directory: CourseDirectory) -> Course:
    """The course that a running nbgrader application, or one of its plugins, has already configured."""
    root = Path(directory.root)
    lock = FileLock(root / LOCK, is_singleton=True)
    return Course(directory, directory.config, State(root / "mclib.db"), lock)


def _configuration(folders: list[Path]) -> Config:
    config = Config()
    for folder in folders:
        if (folder / CONFIG).is_file():
            try:
                config.merge(PyFileConfigLoader(CONFIG, path=str(folder)).load_config())
            except Exception as error:
                raise CourseError(f"{folder / CONFIG} fails: {type(error).__name__}: {error}") from error
    # The application translates the option names of older nbgrader versions.
    application = NbGrader(log=logging.getLogger(__name__), coursedir=CourseDirectory())
    application.update_config(config)
    return application.config


def _filling(path_of: Callable[[str], Path]) -> list[str]:
    """Every name for which `path_of(name)` is a folder."""
    mark = "\0"
    template = str(path_of(mark))
    pattern = re.compile(re.escape(template).replace(mark, "(.+)"))
    paths = glob.glob(glob.escape(template).replace(mark, "*"))  # noqa: PTH207 (the pattern is absolute)
    return sorted({found[1] for path in paths if Path(path).is_dir() and (found := pattern.fullmatch(path))})

"""A class folder: an ordinary nbgrader course, with its configuration, gradebook and lock."""

import contextlib
import glob
import re
from collections.abc import Callable, Iterator
from datetime import tzinfo
from fnmatch import fnmatchcase
from functools import lru_cache, partial
from pathlib import Path

from filelock import FileLock, Timeout
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.coursedir import CourseDirectory
from sqlalchemy.engine import URL, make_url

from mclib._errors import CourseError
from mclib.classroom.gradebook import SheetBook, open_gradebook
from mclib.classroom.sidecar import Sidecar
from mclib.classroom.times import find_zone
from mclib.files.trees import is_inside, list_files, remove_tree

CONFIG = "nbgrader_config.py"
CONFIG_NAMES = ("jupyter_config", "nbgrader_config")  # all that nbgrader reads, as .py and as .json
LOCK = ".mclib.lock"
TIMESTAMP = "timestamp.txt"
SECRET = "submission_secret.txt"  # from nbgrader's exchange

_STEPS = ("source", "source_with_tests", "release", "submitted", "autograded", "feedback", "solution")
STUDENT_WHEEL = "multiclass_course_student-*.whl"  # it travels with every sheet, but grading needs none


class Classroom:
    """`directory` is nbgrader's own account of where things are. `opening.open_classroom` makes one."""

    def __init__(self, directory: CourseDirectory) -> None:
        self.directory, self.config, self.root = directory, directory.config, Path(directory.root)
        self.sidecar = Sidecar(self.root / "mclib.db")
        self._path = lru_cache(maxsize=64)(lambda *parts: Path(directory.format_path(*parts)))
        self._lock = FileLock(self.root / LOCK, is_singleton=True)

    def folder(self, step: str, student: str, sheet: str) -> Path:
        """`step` is source, release, submitted, autograded or feedback, whatever the course calls them."""
        return self._path(getattr(self.directory, f"{step}_directory"), student, sheet)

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

    def attempts(self, student: str, sheet: str) -> Path:
        return self.root / "attempts" / student / sheet

    def step_folders(self) -> list[Path]:
        """The outermost folder of each of nbgrader's steps, wherever the configuration puts it."""
        patterns = (self.folder(step, "\0", "\0") for step in _STEPS)
        found = (next(path for path in (each, *each.parents) if "\0" not in str(path)) for each in patterns)
        return [path for path in found if path != self.root]

    def check_output(self, path: Path, *endings: str) -> None:
        """Refuse to write where a slip would cost one of the class's own files, or one of another kind."""
        if path.is_dir():
            raise CourseError(f"{path} is a folder. --out names a file, such as {path / 'name'}{endings[0]}.")
        if path.is_file() and (is_inside(path, self.step_folders()) or path.suffix.casefold() not in endings):
            raise CourseError(f"{path} would be overwritten. Name a new file that ends in {endings[0]}.")

    def places(self) -> list[Callable[[str, str], Path]]:
        """Each gives one of a student's folders for a sheet. What they handed in comes last."""
        return [self.attempts, self.autograded, self.feedback, self.submitted]

    def remove_folders(self, student: str) -> None:
        """All of a student's, also for sheets that are no longer in the source."""
        for place in (partial(each, student) for each in self.places()):
            for sheet in _filling(place):
                remove_tree(place(sheet))
            for folder in place("\0").parents:
                if folder.name == student and "\0" not in str(folder) and self.root in folder.parents[1:]:
                    remove_tree(folder)

    def files(self, folder: Path, *, follow_links: bool = False) -> dict[str, Path]:
        """The files of a source or a submission that count for grading."""
        return list_files(folder, [*self.directory.ignore, STUDENT_WHEEL], follow_links=follow_links)

    def editable(self, sheet: str) -> list[str]:
        """The sheet's files that students change and hand in."""
        names = Autograde(self.directory, config=self.config).exclude_overwriting.get(sheet, [])
        return [Path(name).as_posix() for name in names]

    def zone(self) -> tzinfo | None:
        """The zone that the instructor has stated, to us or to nbgrader. The machine's own is no evidence."""
        stated = self.sidecar.zone.get()
        with contextlib.suppress(CourseError):
            return find_zone(stated or self.config.Exchange.get("timezone", ""))
        return None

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
    def database_url(self) -> URL:
        """Built from parts: a folder's name may hold `%` or `?`. A relative path starts at the root."""
        text = self.directory.db_url
        if text == f"sqlite:///{self.root / 'gradebook.db'}":
            text = "sqlite:///gradebook.db"
        url = make_url(text)
        if url.get_backend_name() == "sqlite" and url.database:
            return url.set(database=str(self.root / url.database))
        return url

    def gradebook(self) -> contextlib.AbstractContextManager[Gradebook]:
        return open_gradebook(self.database_url, self.directory.course_id)

    @contextlib.contextmanager
    def book(self, sheet: str) -> Iterator[SheetBook]:
        with self.gradebook() as gradebook:
            yield SheetBook(gradebook, sheet)

    def count_decision(self, sheet: str, *, in_gradebook: bool = False) -> None:
        """Count a decision, before it is stored. In this order, being killed leaves no false alarm.

        Grading can be done again; a decision cannot. So both databases count the decisions on each sheet,
        and the one that is behind was lost, or restored without the other.
        """
        with self.book(sheet) as book:
            record, theirs = self.sidecar.sheet(sheet), book.revision()
            revision = max(record.revision, theirs) + 1
            self.sidecar.amend_sheet(sheet, revision=revision, loss=record.lost_records(theirs))
            book.set_revision(revision)
            book.db.commit()
        if in_gradebook:
            self.sidecar.amend_sheet(sheet, gradebook_revision=revision)

    def share(self, folder: Path) -> None:
        """`CourseDirectory.groupshared`: a colleague in the group must be able to write here too."""
        if self.directory.groupshared:
            above = [path for path in folder.parents if self.root in path.parents]
            for path in (*above, folder, *filter(Path.is_dir, folder.rglob("*"))):
                with contextlib.suppress(PermissionError):
                    path.chmod(path.stat().st_mode | 0o2770)
            for path in (self.sidecar.path, self.root / LOCK):
                with contextlib.suppress(OSError):
                    path.chmod(path.stat().st_mode | 0o660)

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
            with self.sidecar.kept_open():
                yield
        finally:
            self._lock.release()


def _filling(path_of: Callable[[str], Path]) -> list[str]:
    """Every name for which `path_of(name)` is a folder."""
    mark = "\0"
    template = str(path_of(mark))
    pattern = re.compile(re.escape(template).replace(mark, "(.+)"))
    paths = glob.glob(glob.escape(template).replace(mark, "*"))  # noqa: PTH207 (the pattern is absolute)
    return sorted({found[1] for path in paths if Path(path).is_dir() and (found := pattern.fullmatch(path))})

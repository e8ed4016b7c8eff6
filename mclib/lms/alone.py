"""Grading one submission by itself, in a class that lasts only as long as that takes."""

import json
import math
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from nbgrader.converters import GenerateAssignment
from nbgrader.coursedir import CourseDirectory
from nbgrader.preprocessors import SaveCells
from traitlets.config import Config

from mclib._errors import CourseError
from mclib.authoring.release_steps import RELEASE_STEPS
from mclib.classroom.folder import CONFIG, CONFIG_NAMES, TIMESTAMP, Classroom
from mclib.classroom.inputs import SCORING_SETTINGS
from mclib.classroom.opening import open_classroom
from mclib.classroom.records import SheetRecord
from mclib.classroom.results import Result
from mclib.files.trees import Files, copy_files, list_files
from mclib.grading import grader, new_class
from mclib.grading.sheet_source import load_sheet
from mclib.reporting.feedback import checks_as_text
from mclib.reporting.publishing import publish

_STUDENT = "you"  # the page says "Feedback for you"
_SETTINGS = "nbgrader_config.json"
_SECTIONS = (
    *SCORING_SETTINGS,
    *("ClearMarkScheme", "Execute", "ExecutePreprocessor", "LimitOutput", "MclibSandbox"),
    *("AssignLatePenalties", "LateSubmissionPlugin"),
)


@dataclass(frozen=True)
class Graded:
    result: Result
    pages: dict[str, bytes]  # by file name
    checks: dict[str, str]  # by task, what its checks said


def copy_sheet(classroom: Classroom, sheet: str, root: Path) -> None:
    """Make `root` a class with this one sheet, its settings and its deadline, and with no student."""
    classroom.require_sheet(sheet)
    settings = {name: dict(classroom.config[name]) for name in _SECTIONS if name in classroom.config}
    settings["CourseDirectory"] = {"ignore": classroom.directory.ignore}
    settings.setdefault("Autograde", {})["create_student"] = True
    files = {f"source/{path.name}": path for path in classroom.source(sheet).parent.glob("*.ipynb")}
    plugins = (path for path in classroom.root.glob("*.py") if path.stem not in CONFIG_NAMES)
    files |= {path.name: path for path in (*plugins, *classroom.root.glob("autotests.yml"))}
    for part, name in settings.get("IncludeHeaderFooter", {}).items():
        if part in ("header", "footer") and name:
            files[f"{part}.ipynb"] = classroom.root / name
            settings["IncludeHeaderFooter"][part] = f"{part}.ipynb"
    for step in ("source", "release"):
        found = classroom.files(classroom.folder(step, ".", sheet), follow_links=True)
        files |= {f"{step}/{sheet}/{name}": path for name, path in found.items()}
    copy_files(files, root)
    (root / _SETTINGS).write_text(json.dumps(settings, default=_importable), encoding="utf-8")
    copy = _open(root)
    with classroom.book(sheet) as book, copy.gradebook() as gradebook:
        gradebook.add_assignment(sheet, duedate=book.due)
    copy.sidecar.zone.put(getattr(classroom.zone(), "key", None))
    copy.sidecar.sheets.put(SheetRecord(policy=classroom.sidecar.sheet(sheet).policy), sheet)


@contextmanager
def sheet_without_class(name: str, course: Path | None) -> Iterator[tuple[Path, str]]:
    """Yield what `copy_sheet` makes, and the sheet's name. `name` may be the path of a source notebook."""
    with TemporaryDirectory(prefix="mclib-score-") as scratch:
        source, made = Path(name), Path(scratch, "made")
        if source.suffix == ".ipynb" and not source.is_file():
            raise CourseError(f"There is no notebook {source}.")
        if course is None and source.is_file():
            name = source.stem
            beside = {n: path for n, path in list_files(source.parent).items() if not n.endswith(".ipynb")}
            copy_files(beside | {f"{name}.ipynb": source}, made / "source" / name)
            config = Config({"GenerateAssignment": {"preprocessors": RELEASE_STEPS}})
            classroom = Classroom(CourseDirectory(config=config, root=str(made)))
        else:
            if course is None:
                new_class.init(made, sheets=[name])
            classroom = open_classroom(course or made)
        copy_sheet(classroom, name, Path(scratch, "class"))
        yield Path(scratch, "class"), name


def hidden_tasks(template: Path, sheet: str) -> set[str]:
    """The tasks with a test that students do not have whole."""
    return {
        notebook.task_key(task)
        for notebook in load_sheet(_open(template), sheet).notebooks
        for task in notebook.tasks
        if any(test.has_hidden_part for test in task.tests)
    }


def grade_alone(
    template: Path,
    sheet: str,
    files: Files,
    *,
    time: datetime | None = None,
    extended_to: datetime | None = None,
    hidden: bool = True,
    own_user: bool = False,
    unconfined: bool = False,
    ends: float = math.inf,
    say: Callable[[str], object] | None = None,
) -> Graded:
    """`template` is what `copy_sheet` made. Times are naive UTC. Without `hidden`, no hidden test runs."""
    with TemporaryDirectory(prefix="mclib-score-") as scratch:
        classroom = _open(Path(shutil.copytree(template, Path(scratch, "class"))))
        classroom.config.MclibSandbox.ends = ends
        if own_user:
            classroom.config.MclibSandbox.own_user = True
        if not hidden:  # the grader runs a notebook as it stands at `SaveCells`, or else as it is released
            steps = GenerateAssignment(classroom.directory, config=classroom.config).preprocessors
            kept = [step for step in steps if step is not SaveCells and not str(step).endswith(".SaveCells")]
            classroom.config.GenerateAssignment.preprocessors = kept
        folder = classroom.submitted(_STUDENT, sheet)
        copy_files({name: path for name, path in files.items() if name.split("/")[0] != TIMESTAMP}, folder)
        if time:
            (folder / TIMESTAMP).write_text(f"{time.isoformat(' ')} UTC", encoding="utf-8")
        classroom.sidecar.extensions.put(extended_to, sheet, _STUDENT)
        grader.grade(classroom, sheet, unconfined=unconfined, say=say)
        (result,) = publish(classroom, sheet)
        checks = checks_as_text(classroom, load_sheet(classroom, sheet), result)
        pages = {page.name: page.read_bytes() for page in result.feedback}
        return Graded(replace(result, feedback=()), pages, checks)


def _open(root: Path) -> Classroom:
    """Only its own settings are read: those of the user could name a real class's gradebook."""
    sys.path.append(str(root))  # for the course's plugins
    config = Config(json.loads((root / _SETTINGS).read_bytes()))
    return Classroom(CourseDirectory(config=config, root=str(root)))


def _importable(value: object) -> str:
    if isinstance(value, type) and hasattr(sys.modules.get(value.__module__), value.__name__):
        return f"{value.__module__}.{value.__name__}"
    raise CourseError(
        f"A setting in {CONFIG}, {value!r}, cannot be taken out of the class. "
        "Use plain values, and classes from a module."
    )

"""Update a class's source notebooks from the installed course. Marks and handouts stay as they are."""

import contextlib
import copy
import itertools
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from nbformat import NotebookNode, v4

from mclib._errors import CourseError
from mclib.authoring.corrections import Correction, Resolution, merge
from mclib.authoring.preparing import prepare
from mclib.authoring.sheets import sheet_names
from mclib.classroom.folder import Classroom
from mclib.files.writing import write_whole
from mclib.grading.sheet_source import read_sources, write_notebook


@dataclass(frozen=True)
class Update:
    """What would become of one sheet."""

    sheet: str
    path: Path
    before: dict[Path, NotebookNode]  # the sheet's source notebooks
    after: NotebookNode
    corrections: list[Correction]
    fixed: bool  # it keeps its tasks, order and points

    @property
    def is_waiting(self) -> bool:
        return any(each.resolution is not Resolution.KEEP for each in self.corrections)


def plan_update(classroom: Classroom, sheet: str, take: Collection[str] = (), fixed: bool = False) -> Update:
    """Work out an update, and write nothing. A sheet on which work was handed in is always `fixed`."""
    before = read_sources(classroom, sheet)
    path = min(before or [classroom.source(sheet) / f"{sheet}.ipynb"], key=lambda each: each.stem != sheet)
    fixed = fixed or bool(classroom.submitters(sheet) or classroom.sidecar.gradings.by_student(sheet))
    after = copy.deepcopy(before.get(path, v4.new_notebook()))
    corrections = merge(sheet, after, take, fixed=fixed)
    if unknown := sorted({*take} - {each.piece for each in corrections}):
        raise CourseError(f"{sheet} has no `{unknown[0]}` that differs from the course's.")
    return Update(sheet, path, before, after, corrections, fixed)


def corrections_are_waiting(classroom: Classroom, sheet: str) -> bool:
    return sheet in sheet_names() and plan_update(classroom, sheet).is_waiting


def apply_update(classroom: Classroom, update: Update) -> list[str]:
    """Keep a copy of the notebook as it is, write the new one, and return notices for the instructor."""
    with classroom.lock():
        if read_sources(classroom, update.sheet) != update.before:
            raise CourseError(f"{update.sheet} was saved again meanwhile. Update it once more.")
        update.path.parent.mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(update.path.parent):
            notices = prepare(update.after)
        if update.before:
            folder = classroom.root / "before-update"
            names = (folder / f"{update.sheet}-{number}.ipynb" for number in itertools.count(1))
            kept = next(name for name in names if not name.exists())
            write_whole(kept, update.path.read_bytes())
            notices.append(f"The version before is in {kept}.")
        write_notebook(update.path, update.after)
    return notices

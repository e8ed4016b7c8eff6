"""Give a sheet of release 1.0 its own copy of its tasks, which it imported from `mclib.tasks.sheets`.

They come from the student wheel that was stored with the sheet. `release/` stays as students got it.
"""

import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from mclib.classroom.folder import STUDENT_WHEEL, Classroom
from mclib.classroom.inputs import SheetInputs
from mclib.classroom.records import Grading
from mclib.files.labels import grade_id
from mclib.files.notebooks import read_notebook
from mclib.files.writing import write_whole

_BEFORE, _NOW = b"from mclib.tasks.sheets import", b"from sheet_tasks import"
_IN_THE_WHEEL = "mclib/tasks/sheets/"
_PROBLEM = re.compile(r"```text\n(.*?)```", re.DOTALL)
_MODEL = re.compile(r"### BEGIN SOLUTION\n(.*?)### END SOLUTION", re.DOTALL)
_MOVING = "moving"  # stands for the sheet's digest while its files change


def adopt_tasks(classroom: Classroom) -> None:
    """Move the tasks of each such sheet into its source folder. Its scores stay current."""
    for sheet in classroom.sheets():
        folder = classroom.source(sheet) / "sheet_tasks"
        if _importing(classroom, sheet) and (modules := _modules(classroom, sheet)):
            with classroom.lock():
                _restamp(classroom, sheet, SheetInputs(classroom, sheet).sheet, _MOVING)
                notebooks = _importing(classroom, sheet)
                cells = {grade_id(c): c.source for path in notebooks for c in read_notebook(path).cells}
                for name, code in modules.items():
                    write_whole(folder / name, _with_schemes(code, cells))
                for path in notebooks:
                    write_whole(path, path.read_bytes().replace(_BEFORE, _NOW))
        if folder.is_dir() and _stamped(classroom, sheet, _MOVING):
            with classroom.lock():
                _restamp(classroom, sheet, _MOVING, SheetInputs(classroom, sheet).sheet)


def _importing(classroom: Classroom, sheet: str) -> list[Path]:
    return [path for path in classroom.source(sheet).glob("*.ipynb") if _BEFORE in path.read_bytes()]


def _modules(classroom: Classroom, sheet: str) -> dict[str, bytes]:
    """Read the tasks from the sheet's wheel, or else from that of another sheet. Empty if there is none."""
    names = [sheet, *classroom.sheets()]
    folders = [folder(name) for name in names for folder in (classroom.source, classroom.release)]
    for path in (
        path for folder in folders for path in folder.glob(STUDENT_WHEEL) if zipfile.is_zipfile(path)
    ):
        with zipfile.ZipFile(path) as wheel:
            if found := [name for name in wheel.namelist() if name.startswith(_IN_THE_WHEEL)]:
                return {Path(name).name: wheel.read(name) for name in found}
    return {}


def _with_schemes(module: bytes, cells: dict[str, str]) -> bytes:
    """Give each proof task in a module the even marking scheme of the sheet's model proof."""
    from mclib.proofs import make_scheme  # slow to load, and every command opens a class

    for name in re.findall(r"(?m)^(\w+) = ProofTask\(", module.decode()):
        problem = _PROBLEM.search(cells.get(f"{name}-statement", ""))
        model = _MODEL.search(cells.get(name, ""))
        if problem and model:
            with suppress(ValueError):  # an edited statement need not hold a problem
                scheme = make_scheme(problem[1], [model[1]]).to_json()
                module += f"\n{name} = ProofTask({name!r}, {name}.problem, {scheme!r})\n".encode()
    return module


def _stamped(classroom: Classroom, sheet: str, stamp: str) -> dict[str, Grading]:
    gradings = classroom.sidecar.gradings.by_student(sheet)
    return {student: grading for student, grading in gradings.items() if grading.inputs.sheet == stamp}


def _restamp(classroom: Classroom, sheet: str, before: str, now: str) -> None:
    for student, grading in _stamped(classroom, sheet, before).items():
        restamped = replace(grading, inputs=replace(grading.inputs, sheet=now))
        classroom.sidecar.gradings.put(restamped, sheet, student)

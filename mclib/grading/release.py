"""Release a sheet: prepare its source, examine the handout, try it in the grader, and only then write."""

import contextlib
import copy
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from mclib._errors import CourseError
from mclib.authoring.numbering import stamp
from mclib.authoring.preparing import prepare
from mclib.authoring.wheel import build_student_wheel
from mclib.classroom.folder import STUDENT_WHEEL, Classroom
from mclib.classroom.times import show_time
from mclib.files.trees import Files, copy_files, digest_files, list_files, remove_tree
from mclib.files.writing import write_whole
from mclib.grading import sheet_source
from mclib.grading.controls import solution_submission
from mclib.grading.execution import execute, scored_tests
from mclib.grading.grader import sandbox_for
from mclib.grading.options import Options
from mclib.grading.sandbox.host.launcher import Launcher
from mclib.grading.sandbox.host.reports import CellRun
from mclib.grading.sheet import Sheet
from mclib.grading.sheet_rows import register


@dataclass(frozen=True)
class Release:
    """What was released. `changes` are to a sheet that has submissions already."""

    sheet: Sheet
    version: int
    due: str  # as the sheet says it; empty if there is no deadline
    notices: list[str]
    changes: list[str]
    files: list[str]  # all that students get


def release(
    classroom: Classroom,
    name: str,
    *,
    instructor: str | None = None,
    timeout: float | None = None,
    say: Callable[[str], object] = lambda text: None,
) -> Release:
    """Hand out a sheet, if it holds no secret, its solutions score all and its blank copy nothing.

    Otherwise raise CourseError, and change nothing. If it is killed, running it again finishes the work.
    """
    classroom.require_sheet(name)
    with classroom.lock(say), TemporaryDirectory() as scratch:
        _finish_handing_out(classroom, name)
        sources = sheet_source.read_sources(classroom, name)
        drafts, notices = copy.deepcopy(sources), []
        # These copies are examined and handed out, whatever happens to the originals meanwhile.
        beside = classroom.files(classroom.source(name), follow_links=True)
        copy_files({file: beside[file] for file in beside if not file.endswith(".ipynb")}, Path(scratch))
        files = list_files(Path(scratch))
        with classroom.book(name) as book:
            due = show_time(book.due, classroom.zone()) if book.due else ""
        named = classroom.sidecar.instructor.get() if instructor is None else instructor
        set_by = " ".join((named or "").split())
        try:
            for path, notebook in drafts.items():
                with contextlib.chdir(path.parent):
                    notices += prepare(notebook)
            examiner = sheet_source.examiner_for(classroom, drafts)
            version = stamp([*drafts.values()], set_by, due, digest_files(files) if files else "")
            sheet = sheet_source.load_sheet(classroom, name, drafts)
            examiner.examine(sheet.handouts, files)
            sheet_source.require_runnable(sheet)
            say("Grading the solutions and the blank sheet")
            if faults := [*_faults(classroom, sheet, timeout)]:
                raise CourseError("\n".join(faults))
        except CourseError as error:
            raise CourseError(f"{name} was not released, and nothing was changed.\n{error}") from error
        if sheet_source.read_sources(classroom, name) != sources:
            raise CourseError(f"{name} was saved again while it was being tested. Release it once more.")
        wheel = build_student_wheel(Path(scratch)) if _uses_mclib(sheet) else None
        with classroom.gradebook() as gradebook:
            changes = register(gradebook, sheet)
        for path, notebook in drafts.items():
            if notebook != sources[path]:
                sheet_source.write_notebook(path, notebook)
        if wheel:
            files[wheel.name] = wheel
            _keep_wheel(wheel, classroom.source(name))
        if instructor is not None:
            classroom.sidecar.instructor.put(set_by or None)
        hand_out(classroom, sheet, files)
    return Release(sheet, version, due, notices, changes, [*sheet.handouts, *files])


def hand_out(classroom: Classroom, sheet: Sheet, files: Files) -> None:
    """Replace the sheet's folder in `release/` by its notebooks and `files`. It is never half made."""
    folder = classroom.release(sheet.name)
    draft = folder.with_name(f".{folder.name}.partial")
    remove_tree(draft)
    copy_files(files, draft)
    for name, notebook in sheet.handouts.items():
        sheet_source.write_notebook(draft / name, notebook)
    if folder.exists():
        folder.rename(_set_aside(folder))
    draft.rename(folder)
    classroom.share(folder)
    _finish_handing_out(classroom, sheet.name)


def _finish_handing_out(classroom: Classroom, sheet: str) -> None:
    """Remove the folder that `hand_out` set aside, or put it back if that was killed too early."""
    folder = classroom.release(sheet)
    if _set_aside(folder).exists() and not folder.exists():
        _set_aside(folder).rename(folder)
    remove_tree(_set_aside(folder))


def _set_aside(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.earlier")


def _keep_wheel(wheel: Path, source: Path) -> None:
    """Make `wheel` the one in the source folder, where `nbgrader generate_assignment` finds it."""
    write_whole(source / wheel.name, wheel.read_bytes())
    for other in source.glob(STUDENT_WHEEL):
        if other.name != wheel.name:
            other.unlink()


def _faults(classroom: Classroom, sheet: Sheet, timeout: float | None) -> Iterator[str]:
    options = Options(classroom, timeout)
    with Launcher(sandbox_for(classroom, sheet, options, [])) as launcher:
        for solved in (True, False):
            submission = solution_submission(sheet if solved else _blank(sheet))
            for plan, runs in execute(submission, sheet, launcher, options).runs.items():
                for test, (run, score) in scored_tests(plan, runs).items():
                    points = test.points or 0.0
                    failed = run.errors or score.doubtful or not all(f["passed"] for f in run.findings)
                    what = f"The test `{test.id}` of {plan.notebook.name}.ipynb gives the"
                    if solved and (score.points < points or failed):
                        yield f"{what} solution {score.points:g} of {points:g}. {_why(run, score.remark)}"
                    elif not solved and score.points:
                        yield f"{what} blank sheet {score.points:g} of {points:g}. It passes with no answer."


def _blank(sheet: Sheet) -> Sheet:
    notebooks = (replace(n, cells=tuple(replace(c, solution="") for c in n.cells)) for n in sheet.notebooks)
    return replace(sheet, notebooks=tuple(notebooks))


def _why(run: CellRun, remark: str | None) -> str:
    said = [finding["message"] for finding in run.findings if not finding["passed"]]
    raised = [f"It raises {error['ename']}: {error['evalue']}".rstrip(": ") for error in run.errors]
    return next(iter([*said, *raised]), f"It {remark}." if remark else "")


def _uses_mclib(sheet: Sheet) -> bool:
    cells = (cell for notebook in sheet.notebooks for cell in notebook.cells if cell.type == "code")
    return any(re.search(r"(?m)^\s*(import|from) mclib\b", cell.released) for cell in cells)

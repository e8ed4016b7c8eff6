"""Run a prepared submission in a scratch folder."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from mclib._scoring import score_test
from mclib.files.trees import Files, copy_files, list_files, remove_tree
from mclib.grading.options import Options
from mclib.grading.outputs import score_saved, tidy_outputs
from mclib.grading.repair.placing import PlannedCell
from mclib.grading.repair.plan import Plan
from mclib.grading.sandbox.host.launcher import Launcher
from mclib.grading.sandbox.host.reports import CellRun
from mclib.grading.sandbox.host.session import CellJob, Stage, Timing, run_steps
from mclib.grading.sheet import Sheet, SheetCell
from mclib.grading.submission import Submission

_SPARE_CELLS = 10  # a notebook's total time is that of the sheet's code cells, and this many more
_MAX_MADE = 20 << 20  # bytes kept of the files that a submission makes
_SHELL = re.compile(r"^\s*(\w+\s*=\s*)?(!|%%(bash|sh|script)\b|%(ls|cat|cp|mv|rm|mkdir|sx)\b)", re.MULTILINE)

Runs = dict[PlannedCell, CellRun]


@dataclass
class Execution:
    runs: list[Runs] = field(default_factory=list)  # one for each plan
    made: dict[str, bytes] = field(default_factory=dict)  # the files that its code wrote


def execute(submission: Submission, sheet: Sheet, launcher: Launcher, options: Options) -> Execution:
    execution = Execution()
    files = {**submission.files, **submission.notebooks}
    with launcher.scratch() as scratch, launcher.scratch() as bench:
        student = Stage(scratch, lambda: _furnish(scratch, files, execution.made))
        judge = Stage(bench, lambda: _furnish(bench, {**sheet.editable, **sheet.support}, {}))
        for plan in submission.plans:
            runs = _run(plan, plan.items, launcher, student, judge, options)
            made = _made(scratch / "work", files)
            for order in plan.alternatives:
                if _lost_points(runs):
                    _keep_better(runs, _run(plan, order, launcher, student, judge, options))
            execution.runs.append(runs)
            execution.made = made
    return execution


def _furnish(scratch: Path, files: Files, made: dict[str, bytes]) -> None:
    """A later notebook finds what the earlier ones wrote, as under stock nbgrader."""
    remove_tree(scratch)
    copy_files(files, scratch / "work")
    for name, content in made.items():
        (scratch / "work" / name).parent.mkdir(parents=True, exist_ok=True)
        (scratch / "work" / name).write_bytes(content)


def _made(folder: Path, given: Files) -> dict[str, bytes]:
    """No process of the submission is left, so what is listed here cannot turn into a link."""
    made, room = {}, _MAX_MADE
    taken = {*given, *(parent.as_posix() for name in given for parent in Path(name).parents)}
    for name, path in ({} if folder.is_symlink() else list_files(folder)).items():
        if name in taken or any(parent.as_posix() in given for parent in Path(name).parents):
            continue
        try:
            if path.stat().st_size <= room:
                made[name] = path.read_bytes()
                room -= len(made[name])
        except OSError:
            continue
    return made


def _run(
    plan: Plan, items: list[PlannedCell], launcher: Launcher, student: Stage, judge: Stage, options: Options
) -> Runs:
    code = [item for item in items if item.is_code and item.source.strip()]
    cells = sum(cell.type == "code" for cell in plan.notebook.cells)
    timing = Timing(options.timeout, (options.timeout + 2) * (cells + _SPARE_CELLS))
    student.reset()
    runs = run_steps([_step(item) for item in code], launcher, student, judge, timing)
    for item, run in zip(code, runs, strict=True):
        run.outputs = tidy_outputs(run.outputs, options.ignored_stderr)
        if (test := item.cell) and test.role == "test" and _lost_points({item: run}):
            in_view = not test.judged and 0 < (run.line or 0) <= test.visible_lines
            run.failed_in_view |= in_view or test.source == test.released
    return dict(zip(code, runs, strict=True))


def _step(item: PlannedCell) -> CellJob:
    cell = item.cell
    if cell and cell.judged and cell.role == "test":
        to_compare = item.saved and score_saved(item.saved, cell.points or 0) and cell.released != cell.source
        return CellJob(item.source, "judge", visible=cell.released if to_compare else None)
    if cell and cell.judged:
        return CellJob(item.source, "both", commands=True)
    # `%%timeit` would forget what an answer defines.
    source = re.sub(r"\A\s*%%timeit\b.*", "%%time", item.source) if item.answered else item.source
    return CellJob(source, own=not item.fixed, commands=item.fixed or bool(cell and _has_commands(cell)))


@lru_cache(maxsize=1024)
def _has_commands(cell: SheetCell) -> bool:
    """Where the sheet's own version of a cell uses the shell, the student's may."""
    return bool(_SHELL.search(cell.solution or cell.source))


def _test_points(item: PlannedCell, run: CellRun) -> tuple[float, float]:
    """Earned and possible; nothing for a cell that is no test."""
    if not (item.cell and item.cell.role == "test" and item.cell.points):
        return 0.0, 0.0
    return score_test(run.outputs, item.cell.points).points, item.cell.points


def _lost_points(runs: Runs) -> bool:
    return any(earned < possible for earned, possible in map(_test_points, runs, runs.values()))


def _keep_better(runs: Runs, other: Runs) -> None:
    """This is what guarantees that no repair lowers a score."""
    for item, run in other.items():
        if item in runs and _test_points(item, run) > _test_points(item, runs[item]):
            runs[item] = run

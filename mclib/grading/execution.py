"""Run a prepared submission in a scratch folder.

Code that has seen a hidden test could repeat it in any later output. So the scores come from one run, and
all that the student is shown comes from a second, which has only the tests as they were released.
"""

import contextlib
import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from itertools import filterfalse
from pathlib import Path

from mclib._scoring import Score, score_test
from mclib.files.trees import Files, copy_files, list_files, remove_tree
from mclib.grading.options import Options
from mclib.grading.repair.code import bound_names, statements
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
_Sources = dict[PlannedCell, str]  # the cells to run, each with its code


@dataclass
class Execution:
    runs: dict[Plan, Runs] = field(default_factory=dict)
    made: dict[str, bytes] = field(default_factory=dict)  # the files that its code wrote
    is_native: bool = True

    @property
    def cells(self) -> Runs:
        return {item: run for each in self.runs.values() for item, run in each.items()}


def scored_tests(plan: Plan, runs: Runs) -> dict[SheetCell, tuple[CellRun, Score]]:
    """Return the run and the score of each test of a notebook."""
    by_cell = {item.cell: run for item, run in runs.items()}
    tests = {cell: by_cell.get(cell, CellRun()) for cell in plan.notebook.cells if cell.role == "test"}
    return {test: (run, score_test(run.outputs, test.points or 0.0)) for test, run in tests.items()}


def execute_twice(
    submission: Submission, sheet: Sheet, launcher: Launcher, options: Options, quiet: Collection[SheetCell]
) -> Execution:
    """Run a student's work, and give each cell's run its `public` one. It keeps that run's files.

    What cannot score runs only the second time, or never if it is a `quiet` trial: one that draws nothing.
    """
    run_once = partial(execute, submission, sheet, launcher, options)
    cells = (cell for notebook in sheet.notebooks for cell in notebook.cells)
    if not submission.plans or not any(cell.has_hidden_part for cell in cells):
        return run_once()
    last = submission.plans[-1]
    idle, closing = {item for plan in submission.plans for item in _idle_trials(plan)}, _closing_cells(last)
    execution = run_once(lambda order: _in_full(order, idle | closing if order is last.items else idle))
    unscored = {item for item in idle | closing if not (item in idle and item.cell in quiet)}
    wanted = {item for item, run in execution.cells.items() if execution.made or _has_more_to_show(item, run)}
    public = run_once(partial(_as_released, wanted | unscored, idle)) if wanted or unscored else Execution()
    public_runs = public.cells
    for item, run in execution.cells.items():
        run.public = public_runs.get(item, CellRun())
    both = {item: run for item, run in public_runs.items() if item in unscored} | execution.cells
    runs = {plan: {item: both[item] for item in plan.items if item in both} for plan in submission.plans}
    return replace(execution, runs=runs, made=public.made)


def _idle_trials(plan: Plan) -> set[PlannedCell]:
    """Return the trial cells that define nothing which another cell uses."""
    trials = {item: bound_names(item.source) for item in plan.items if item.cell and item.cell.is_trial}
    used: set[str] = set()
    for item in plan.items:
        for statement in statements(item.source) if item.is_code else ():
            used |= statement.uses.difference(trials.get(item, ()))
    return {item for item, names in trials.items() if item.fixed and used.isdisjoint(names)}


def _closing_cells(plan: Plan) -> set[PlannedCell]:
    """Return the code below the last test, if the student has any."""
    tests = [place for place, item in enumerate(plan.items, 1) if item.cell and item.cell.role == "test"]
    below = {item for item in plan.items[max(tests, default=0) :] if item.is_code and item.source.strip()}
    return below if any(not item.fixed for item in below) else set()


def _has_more_to_show(item: PlannedCell, run: CellRun) -> bool:
    """Whether the student's page or notes would lack something without a second run of this cell."""
    if not (item.cell and item.fixed):
        return bool(run.outputs or run.incidents)
    if item.cell.role != "test":
        return item.cell.is_trial and run.draws
    return bool(item.cell.released.strip()) and (
        _lost_points({item: run}) or (bool(run.outputs) and not run.quotes_nothing)
    )


def _as_released(wanted: set[PlannedCell], idle: set[PlannedCell], order: list[PlannedCell]) -> _Sources:
    """Return the cells as far as the last that is `wanted`, but no check or trial that serves no other."""
    code: _Sources = {}
    for item in reversed(order):
        cell = item.cell if item.fixed else None
        is_check = cell and cell.judged and cell.role == "test"
        if item in wanted or (code and not is_check and item not in idle):
            code[item] = cell.released if cell else item.source
    return dict(reversed(code.items()))


def _in_full(order: list[PlannedCell], but: Collection[PlannedCell] = ()) -> _Sources:
    return {item: item.source for item in order if item not in but}


def execute(
    submission: Submission,
    sheet: Sheet,
    launcher: Launcher,
    options: Options,
    sources_of: Callable[[list[PlannedCell]], _Sources] = _in_full,
) -> Execution:
    """Run each notebook once. `sources_of` picks from an order of cells those to run."""
    execution = Execution(is_native=launcher.is_native)
    files = {**submission.files, **submission.notebooks}
    with launcher.scratch() as scratch, launcher.scratch() as bench:
        student = Stage(scratch, lambda: _furnish(scratch, files, execution.made))
        judge = Stage(bench, lambda: _furnish(bench, {**sheet.editable, **sheet.support}, {}))

        def run(plan: Plan, order: list[PlannedCell]) -> Runs:
            sources = sources_of(order).items()
            steps = {item: _step(item, source) for item, source in sources if item.is_code and source.strip()}
            cells = sum(cell.type == "code" for cell in plan.notebook.cells)
            timing = Timing(options.timeout, (options.timeout + 2) * (cells + _SPARE_CELLS))
            student.reset()
            done = run_steps([*steps.values()], launcher, student, judge, timing)
            for each in done:
                each.outputs = [*filterfalse(options.ignores, each.outputs)]
            return dict(zip(steps, done, strict=True))

        for plan in submission.plans:
            runs = run(plan, plan.items)
            made = _made(scratch / "work", files)
            for order in plan.alternatives:
                if _lost_points(runs):
                    _keep_better(runs, run(plan, order))
            execution.runs[plan], execution.made = runs, made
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
        with contextlib.suppress(OSError):
            if path.stat().st_size <= room:
                made[name] = path.read_bytes()
                room -= len(made[name])
    return made


def _step(item: PlannedCell, source: str) -> CellJob:
    cell = item.cell
    if cell and cell.judged:
        return CellJob(source, "judge") if cell.role == "test" else CellJob(source, "both", commands=True)
    # `%%timeit` would forget what an answer defines.
    source = re.sub(r"\A\s*%%timeit\b.*", "%%time", source) if item.answered else source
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
    """Keep each test's better run of the two, so that a repair never lowers a score."""
    for item, run in other.items():
        if item in runs and _test_points(item, run) > _test_points(item, runs[item]):
            runs[item] = run

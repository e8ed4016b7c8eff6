"""Run a prepared submission in a scratch folder, and score it."""

import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from .assignment import Assignment
from .autograded import notebook_json
from .files import Files, copy_files, list_files, remove_tree
from .incidents import CIRCUMSTANTIAL, DOUBTFUL, describe
from .options import Options
from .records import CellFinding, Concern
from .repair.placing import Item
from .repair.plan import Plan
from .running.launcher import Launcher
from .running.reports import CellRun
from .running.session import Stage, Step, Timing, run_steps
from .scoring import limit_lines, score_test, tidy_outputs
from .submission import Submission
from .template import SheetCell

_SPARE_CELLS = 10  # a notebook's total time is that of the sheet's code cells, and this many more
_MAX_MADE = 20 << 20  # bytes kept of the files that a submission makes
_SHELL = re.compile(r"^\s*(\w+\s*=\s*)?(!|%%(bash|sh|script)\b|%(ls|cat|cp|mv|rm|mkdir|sx)\b)", re.MULTILINE)


@dataclass
class Graded:
    """`scores` are by cell, and None where a person has to mark."""

    notebooks: dict[str, dict[str, Any]] = field(default_factory=dict)
    made: dict[str, bytes] = field(default_factory=dict)
    scores: dict[str, float | None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    findings: list[CellFinding] = field(default_factory=list)
    circumstantial: bool = False


def execute(submission: Submission, assignment: Assignment, launcher: Launcher, options: Options) -> Graded:
    graded = Graded(notes=[*submission.notes], concerns=[*submission.concerns])
    for template in submission.absent:
        graded.scores |= {template.key(cell): 0.0 for group in template.groups for cell in group.scored}
    files = {**submission.files, **submission.notebooks}
    with launcher.scratch() as scratch, launcher.scratch() as bench:
        student = Stage(scratch, lambda: _furnish(scratch, files, graded.made))
        judge = Stage(bench, lambda: _furnish(bench, {**assignment.editable, **assignment.support}, {}))
        for plan in submission.plans:
            runs = _run(plan, plan.items, launcher, student, judge, options)
            made = _made(scratch / "work", files)
            if plan.as_submitted and _lost_points(runs):
                _keep_better(runs, _run(plan, plan.as_submitted, launcher, student, judge, options))
            graded.made = made
            _score(plan, runs, graded, options)
            graded.notebooks[plan.template.name] = notebook_json(plan, runs)
            prefix = f"{plan.template.name}: " if len(assignment.templates) > 1 else ""
            graded.notes += [prefix + note for note in plan.notes]
            graded.concerns += [Concern(prefix + concern.text, concern.cells) for concern in plan.concerns]
    return graded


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
    for name, path in {} if folder.is_symlink() else list_files(folder, ["__pycache__"]).items():
        clashes = any(parent.as_posix() in given for parent in Path(name).parents)
        if name in given or clashes or any(other.startswith(f"{name}/") for other in given):
            continue
        try:
            if path.stat().st_size <= room:
                made[name] = path.read_bytes()
                room -= len(made[name])
        except OSError:
            continue
    return made


def _run(
    plan: Plan, items: list[Item], launcher: Launcher, student: Stage, judge: Stage, options: Options
) -> dict[Item, CellRun]:
    code = [item for item in items if item.is_code and item.source.strip()]
    cells = sum(cell.type == "code" for cell in plan.template.cells)
    timing = Timing(options.timeout, (options.timeout + 2) * (cells + _SPARE_CELLS))
    student.reset()
    runs = run_steps([_step(item) for item in code], launcher, student, judge, timing)
    for run in runs:
        run.outputs = tidy_outputs(run.outputs, options.ignored_stderr)
    return dict(zip(code, runs, strict=True))


def _step(item: Item) -> Step:
    cell = item.cell
    if cell and cell.judged:
        return Step(item.source, "judge" if cell.role == "test" else "both", commands=True)
    return Step(item.source, own=not item.fixed, commands=item.fixed or bool(cell and _has_commands(cell)))


@lru_cache(maxsize=1024)
def _has_commands(cell: SheetCell) -> bool:
    """Where the sheet's own version of a cell uses the shell, the student's may."""
    return bool(_SHELL.search(cell.solution or cell.source))


def _test_points(item: Item, run: CellRun) -> tuple[float, float]:
    """Earned and possible; nothing for a cell that is no test."""
    if not (item.cell and item.cell.role == "test" and item.cell.points):
        return 0.0, 0.0
    return score_test(run.outputs, item.cell.points).points, item.cell.points


def _lost_points(runs: dict[Item, CellRun]) -> bool:
    return any(earned < possible for earned, possible in map(_test_points, runs, runs.values()))


def _keep_better(runs: dict[Item, CellRun], as_submitted: dict[Item, CellRun]) -> None:
    """This is what guarantees that no repair lowers a score."""
    for item, run in as_submitted.items():
        if item in runs and _test_points(item, run) > _test_points(item, runs[item]):
            runs[item] = run


def _score(plan: Plan, runs: dict[Item, CellRun], graded: Graded, options: Options) -> None:
    template = plan.template
    lost = []
    for item in plan.items:
        cell = item.cell
        if cell is None or cell.role in ("locked", "plain"):
            continue
        key, group = template.key(cell), template.group_of[cell]
        if (
            cell.role == "answer"
            and not item.answered
            and not any(i.cell is None for i in plan.answer_to(group))
        ):
            graded.unanswered.add(key)
        if cell.role != "test":
            if cell.points is not None:
                graded.scores[key] = 0.0 if key in graded.unanswered else None
            continue
        run = runs.get(item, CellRun())
        score = score_test(run.outputs, cell.points or 0.0)
        graded.scores[key] = score.points
        lost += [key] if score.points < (cell.points or 0.0) else []
        if score.doubtful:
            plan.concerns.append(Concern(f"The test `{cell.id}` {score.remark}.", (key,)))
        elif score.remark:
            plan.notes.append(f"The test `{cell.id}` {score.remark}.")
        for finding in run.findings:
            graded.findings.append(replace(CellFinding(template.name, cell.id, **finding), task=group.name))
            if finding["needs_review"]:
                text = (
                    f"The proof `{group.name}` is undecided: the checker can neither confirm nor refute it."
                )
                plan.concerns.append(Concern(text, (key,)))
    for group in template.groups:
        if any(template.key(test) in lost for test in group.tests) and (name := plan.redefined_below(group)):
            plan.notes.append(
                f"`{name}` is defined again below its test, which saw only the earlier version."
            )
    answers = {template.key(cell) for cell in template.cells if cell.role == "answer"}
    if answers and answers <= graded.unanswered:
        plan.notes.append("No answer cell was filled in. Was this the right file, and was it saved?")
    for run in runs.values():
        if limit_lines(run.outputs, options.max_lines):
            run.incidents["output"] = ""
    _report_incidents(plan, runs, tuple(lost), options)
    graded.circumstantial |= any(CIRCUMSTANTIAL & run.incidents.keys() for run in runs.values())


def _report_incidents(plan: Plan, runs: dict[Item, CellRun], lost: tuple[str, ...], options: Options) -> None:
    """One sentence for each kind, however many cells it happened in."""
    cells: dict[str, list[Item]] = {}
    for item, run in runs.items():
        for kind in run.incidents:
            cells.setdefault(kind, []).append(item)
    for kind, (first, *others) in cells.items():
        secret = first.cell and first.cell.source != first.cell.released and kind not in ("ended", "judge")
        names = ", ".join(_name(plan, item) for item in [first, *others][:4])
        more = f" and {len(others) - 3} more" if len(others) > 3 else ""
        what = describe(kind, "" if secret else runs[first].incidents[kind], options)
        text = f"Each of the cells {names}{more} {what}." if others else f"Cell {names} {what}."
        if kind == "judge":
            keys = tuple(plan.template.key(item.cell) for item in (first, *others) if item.cell)
            plan.concerns.append(Concern(text, keys))
        elif kind in DOUBTFUL and lost:
            plan.concerns.append(Concern(text, lost))
        else:
            plan.notes.append(text)


def _name(plan: Plan, item: Item) -> str:
    if item.cell and item.cell.id:
        return f"`{item.cell.id}`"
    start = " ".join(item.source.replace("`", " ").split())
    return f"{plan.items.index(item) + 1} (`{start[:30]}{'…' if len(start) > 30 else ''}`)"

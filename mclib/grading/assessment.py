"""From what a submission's cells did to its scores, its notes and the reasons for a review."""

import re
import sys
import textwrap
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from mclib.authoring.task import Kind
from mclib.classroom.records import CellFinding, Concern, Doubt
from mclib.grading.autograded import notebook_json
from mclib.grading.controls import SolutionRun, worked_for_its_author
from mclib.grading.execution import Execution, Runs, scored_tests
from mclib.grading.options import Options
from mclib.grading.repair.placing import PlannedCell
from mclib.grading.repair.plan import NO_COST, Plan
from mclib.grading.sandbox.child.capture import CUT
from mclib.grading.sandbox.host.reports import CellRun, Output
from mclib.grading.sandbox.incidents import Cause, Incident
from mclib.grading.sheet import SheetCell, SheetTask
from mclib.grading.submission import Submission

_PYTHON = "{}.{}".format(*sys.version_info)
_QUOTED = 120  # characters of a proof's line
_NO_FALSE_STEP = " It found no false step. If this is a new route, you can add it to the task's model proofs."
_NOT_PYTHON = ("SyntaxError", "IndentationError", "TabError")
_BELOW_THE_STUB = re.compile(
    r"^([ \t]*)raise NotImplementedError\(\)[ \t]*\n(?:[ \t]*(?:#.*)?\n)*\1[^\s#]", re.MULTILINE
)


@dataclass
class Assessment:
    """`scores` are by cell, and None where a person has to mark. `causes` are of all that went wrong."""

    notebooks: dict[str, dict[str, Any]] = field(default_factory=dict)
    made: dict[str, bytes] = field(default_factory=dict)
    scores: dict[str, float | None] = field(default_factory=dict)
    unanswered: set[str] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    concerns: list[Concern] = field(default_factory=list)
    findings: list[CellFinding] = field(default_factory=list)
    causes: set[Cause] = field(default_factory=set)


def assess(
    submission: Submission, execution: Execution, solution: SolutionRun, options: Options
) -> Assessment:
    whole = Assessment(made=execution.made, notes=[*submission.notes], concerns=[*submission.concerns])
    for notebook in submission.absent:
        whole.scores |= dict.fromkeys(notebook.points, 0.0)
    several = len(submission.plans) + len(submission.absent) > 1
    for plan, runs in execution.runs.items():
        _score_answers(plan, whole)
        lost = _score_tests(plan, runs, whole)
        for item, run in runs.items():
            limit_lines(run.public.outputs if run.public else [], options.max_lines)
            if limit_lines(run.outputs, options.max_lines):
                run.incidents[Incident.OUTPUT] = ""
            if not (item.cell and item.cell.points) or item.cell in solution.wildcards:
                run.incidents.pop(Incident.WILDCARD, None)
            whole.causes |= {kind.cause for kind in run.shown.incidents} & {Cause.MACHINE}
        _report_incidents(plan, runs, lost, whole, options, execution.is_native)
        _apply_controls(plan, runs, lost, solution, whole)
        whole.notebooks[plan.notebook.name] = notebook_json(plan, runs)
        prefix = f"{plan.notebook.name}: " if several else ""
        whole.notes += [prefix + note for note in plan.notes]
        whole.concerns += [replace(concern, text=prefix + concern.text) for concern in plan.concerns]
    return whole


def limit_lines(outputs: list[Output], max_lines: int) -> bool:
    """Cut the printed text as `LimitOutput.max_lines` asks, and say whether there was any to cut."""
    room, cut = max_lines, False
    for output in outputs if max_lines >= 0 else ():
        if output["output_type"] == "stream":
            lines = output["text"].splitlines(keepends=True)
            if len(lines) > room:
                output["text"], cut = "".join(lines[:room]) + ("" if cut else CUT), True
            room = max(0, room - len(lines))
    return cut


def _score_answers(plan: Plan, whole: Assessment) -> None:
    """What is marked by hand scores 0 if it is blank, and otherwise waits."""
    notebook = plan.notebook
    answered = {item.cell for item in plan.items if item.answered}
    for task in notebook.tasks:
        elsewhere = any(item.cell is None for item in plan.answer_to(task))
        for cell in task.answers:
            if cell.role == "answer" and cell not in answered and not elsewhere:
                whole.unanswered.add(notebook.key(cell))
            if cell.points is not None:
                whole.scores[notebook.key(cell)] = 0.0 if notebook.key(cell) in whole.unanswered else None
    answers = {notebook.key(cell) for cell in notebook.cells if cell.role == "answer"}
    if answers and answers <= whole.unanswered:
        plan.notes.append("No answer cell was filled in. Was this the right file, and was it saved?")


def _score_tests(plan: Plan, runs: Runs, whole: Assessment) -> list[SheetCell]:
    """Returns the tests that lost points."""
    notebook, tests, lost = plan.notebook, scored_tests(plan, runs), []
    for task in notebook.tasks:
        for test in task.tests:
            run, score = tests[test]
            whole.scores[notebook.key(test)] = score.points
            if score.points < (test.points or 0.0):
                lost.append(test)
                if run.shown is not run and any(finding["passed"] for finding in run.shown.findings):
                    plan.notes.append(f"`{test.id}` failed when it was scored, but passed in a second run.")
            if score.doubtful:
                plan.doubt(Doubt.TEST, f"The test `{test.id}` {score.remark}.", [test])
            elif score.remark:
                plan.notes.append(f"The test `{test.id}` {score.remark}.")
            for fields in run.findings:
                place = {"notebook": notebook.name, "grade_id": test.id, "task": task.name}
                whole.findings.append(finding := msgspec.convert(fields | place, CellFinding))
                is_blank = task.kind is Kind.QUESTION and notebook.task_key(task) in whole.unanswered
                if finding.needs_review and test.points and not is_blank:
                    plan.doubt(Doubt.UNDECIDED, _why_undecided(task, run), [test])
        if any(test in lost for test in task.tests):
            _explain_loss(plan, task, runs)
        has_lost = any(c.points and (whole.scores[notebook.key(c)] == 0 or c in lost) for c in task.scored)
        if task in plan.from_older_sheet and has_lost:
            text = f"`{task.name}` is absent or different here: this may be an older version of the sheet."
            plan.doubt(Doubt.OLDER_SHEET, text, task.scored)
    return lost


def _why_undecided(task: SheetTask, run: CellRun) -> str:
    if task.kind is Kind.QUESTION:
        return f"The answer to `{task.name}` may have lost its points only by the way it is typed."
    line = next((each["proof_line"] for each in run.shown.findings if each["proof_line"]), "")
    line = textwrap.shorten(line.replace("`", ""), _QUOTED)
    where = f" It stopped at `{line}`." if line else _NO_FALSE_STEP
    return f"The checker is not sure of its mark for the proof `{task.name}`.{where}"


def _explain_loss(plan: Plan, task: SheetTask, runs: Runs) -> None:
    """Ways in which work that may be right never reached its test."""
    if name := plan.redefined_below(task):
        plan.notes.append(f"`{name}` is defined again below its test, which saw only the earlier version.")
    for item in plan.answer_to(task):
        if item in runs and any(error["ename"] in _NOT_PYTHON for error in runs[item].errors):
            plan.notes.append(f"Cell {_name(plan, item)} has a syntax error, so none of it was run.")
        elif item in runs and item.answered and _BELOW_THE_STUB.search(item.source):
            text = f"In `{task.name}`, there is code below a `raise NotImplementedError()` that was left in."
            plan.doubt(Doubt.REPAIR, text, task.scored)


def _apply_controls(
    plan: Plan, runs: Runs, lost: list[SheetCell], solution: SolutionRun, whole: Assessment
) -> None:
    explained = {key for concern in plan.concerns for key in concern.cells}
    for test in lost:
        key = plan.notebook.key(test)
        if key in solution.failures:
            text = f"The test `{test.id}` may be wrong: the instructor's own solution does not pass it."
            plan.doubt(Doubt.SOLUTION_FAILS, text, [test])
            whole.causes.add(Cause.MACHINE if solution.machine_failed else Cause.ENVIRONMENT)
        elif key not in explained and worked_for_its_author(plan, runs, test):
            text = (
                f"`{test.id}` lost points here, but the saved outputs show that the work ran for its author."
            )
            plan.doubt(Doubt.SAVED_RUN, text, [test])
            whole.causes.add(Cause.ENVIRONMENT)


def _report_incidents(
    plan: Plan, runs: Runs, lost: list[SheetCell], whole: Assessment, options: Options, is_native: bool
) -> None:
    """One sentence for each kind, however many cells it happened in."""
    notebook = plan.notebook
    cells: dict[Incident, list[PlannedCell]] = {}
    for item, run in runs.items():
        for kind in run.incidents:
            # An error that the author saw too, or met in our version of Python, is no matter of versions.
            is_familiar = (is_native and plan.python in (None, _PYTHON)) or (item.saved and item.saved.failed)
            if kind is not Incident.VERSION or not is_familiar:
                cells.setdefault(kind, []).append(item)
    for kind, items in cells.items():
        first = runs[items[0]]
        told = first if kind is Incident.JUDGE else first.public or first
        text = _sentence(plan, kind, items, told.incidents.get(kind, ""), options)
        met_in = {notebook.task_of.get(item.cell) for item in items if item.cell}
        attempted = [
            test
            for test in lost
            if (task := notebook.task_of[test]) in met_in or notebook.task_key(task) not in whole.unanswered
        ]
        if kind in (Incident.JUDGE, Incident.WILDCARD):
            plan.doubt(Doubt.TEST, text, [item.cell for item in items if item.cell])
        elif attempted and kind.may_be_ours(is_native):
            plan.doubt(Doubt.ENVIRONMENT, text, attempted)
            whole.causes.add(Cause.ENVIRONMENT)
        elif kind is not Incident.VERSION:
            cost = "This may have cost points." if attempted and kind is not Incident.OUTPUT else NO_COST
            plan.notes.append(f"{text} {cost}")
        if lost or kind.cause is Cause.MACHINE:
            whole.causes.add(kind.cause)


def _sentence(plan: Plan, kind: Incident, items: list[PlannedCell], detail: str, options: Options) -> str:
    quoted = f" (`{detail.replace('`', ' ')}`)" if detail else ""
    what = kind.wording.format(detail=quoted, timeout=options.timeout, limits=options.sandbox)
    names = ", ".join(_name(plan, item) for item in items[:4])
    more = f" and {len(items) - 4} more" if len(items) > 4 else ""
    return f"Each of the cells {names}{more} {what}." if items[1:] else f"Cell {names} {what}."


def _name(plan: Plan, item: PlannedCell) -> str:
    if item.cell and item.cell.id:
        return f"`{item.cell.id}`"
    start = " ".join(item.source.replace("`", " ").split())
    return f"{plan.items.index(item) + 1} (`{start[:30]}{'…' if len(start) > 30 else ''}`)"
